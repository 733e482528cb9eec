//! A head start for a compiler that builds its standard library anew for every empty cache.
//!
//! The seed is made from the judge's own source. A build gets links to its files, which it can read
//! but not change, so nothing of one submission reaches another.

use std::time::Duration;

use anyhow::Result;

use super::Builder;
use super::cache::CacheEntry;
use super::compile::{self, copy_out};
use super::source_program::{Places, SourceProgram};
use crate::model::Limits;
use crate::run::{Runner, Session};

/// To build a standard library takes far longer than to build a program.
pub(super) const LIMITS: Limits = compile::LIMITS.with_time(Duration::from_secs(300));

#[derive(Debug)]
pub(super) struct Seed {
    /// A program that uses the libraries which most programs do.
    pub source: &'static str,
    /// The compiler's cache, within its home.
    pub folder: &'static str,
}

impl Builder {
    /// Returns the seed for the program's language, and makes it if nobody has yet.
    pub(super) fn seed(
        &self,
        program: &SourceProgram,
        runner: &Runner,
    ) -> Result<Option<CacheEntry>> {
        // Without a sandbox the compiler has the user's own cache.
        let Some(seed) = program.language.seed.filter(|_| self.policy.is_isolated) else {
            return Ok(None);
        };
        let Some(sample) = program.with_source(seed.source) else { return Ok(None) };
        let mut key = sample.tools_digest(&self.toolchains);
        sample.add_to(&mut key);
        let key = format!("seed-{}", key.finish());
        let _turn = self.take_turn(&key)?;
        if let Some(entry) = self.cache.find(&key)? {
            return Ok(Some(entry));
        }
        let command = sample.fill(&sample.language.compile, &Places::of_build(&[]), &LIMITS);
        self.try_shortcut(&key, runner, (command, LIMITS), sample.sources.texts(), |session| {
            // The files at the top are the cache's own records, which a build must be able to write.
            let names = session.list(seed.folder.as_ref())?.into_iter();
            let names = names.filter(|name| name.components().count() > 1);
            self.cache
                .store(&key, |to| copy_out(session, seed.folder, names, &to.join(seed.folder)))
        })
    }
}

/// Links the seed's files into a build's home. That comes last, since the judge itself would
/// write through a link.
pub(super) fn plant(seed: Option<&CacheEntry>, session: &Session<'_>) -> Result<()> {
    let Some(CacheEntry { path, .. }) = seed else { return Ok(()) };
    for file in walkdir::WalkDir::new(path).min_depth(2) {
        let file = file?;
        if file.file_type().is_file() {
            session.link(&file.path().strip_prefix(path)?.to_string_lossy(), file.path())?;
        }
    }
    Ok(())
}
