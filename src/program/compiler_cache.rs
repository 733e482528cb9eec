//! A head start for a compiler that builds its standard library anew for every empty cache.
//!
//! The cache is made from the judge's own source. A build gets links to its files, which it can read
//! but not change, so nothing of one submission reaches another.

use std::time::Duration;

use anyhow::Result;

use super::cache::CacheEntry;
use super::compile::{self, copy_out};
use super::source_program::{Places, SourceProgram};
use super::{Builder, shortcut};
use crate::exec::{Runner, Session};
use crate::model::Limits;

/// To build a standard library takes far longer than to build a program.
pub(super) const LIMITS: Limits = compile::LIMITS.with_time(Duration::from_secs(300));

#[derive(Debug)]
pub(super) struct CompilerCache {
    /// A program that uses the libraries which most programs do.
    pub source: &'static str,
    /// The compiler's cache, within its home.
    pub folder: &'static str,
}

/// Returns the filled cache for the program's language, and makes it if nobody has yet.
pub(super) fn filled_for(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<Option<CacheEntry>> {
    // Without a sandbox the compiler has the user's own cache.
    let Some(filled) = program.language.compiler_cache.filter(|_| builder.policy.is_isolated)
    else {
        return Ok(None);
    };
    let Some(sample) = program.with_source(filled.source) else { return Ok(None) };
    let mut key = sample.tools_digest(&builder.toolchains);
    sample.add_to(&mut key);
    let key = format!("compiler-cache-{}", key.finish());
    let _turn = shortcut::take_turn(builder, &key)?;
    if let Some(entry) = builder.cache.find(&key)? {
        return Ok(Some(entry));
    }
    let command = sample.fill(&sample.language.compile, &Places::of_build(&[]), &LIMITS);
    shortcut::try_shortcut(
        builder,
        &key,
        runner,
        (command, LIMITS),
        sample.sources.texts(),
        |session| {
            // The files at the top are the cache's own records, which a build must be able to write.
            let names = session.list(filled.folder.as_ref())?.into_iter();
            let names = names.filter(|name| name.components().count() > 1);
            builder
                .cache
                .store(&key, |to| copy_out(session, filled.folder, names, &to.join(filled.folder)))
        },
    )
}

/// Links the cache's files into a build's home. That comes last, since the judge itself would
/// write through a link.
pub(super) fn link_into(filled: Option<&CacheEntry>, session: &Session<'_>) -> Result<()> {
    let Some(CacheEntry { path, .. }) = filled else { return Ok(()) };
    for file in walkdir::WalkDir::new(path).min_depth(2) {
        let file = file?;
        if file.file_type().is_file() {
            session.link(&file.path().strip_prefix(path)?.to_string_lossy(), file.path())?;
        }
    }
    Ok(())
}
