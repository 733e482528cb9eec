//! A head start for a compiler that builds its standard library anew for every empty cache.
//!
//! The seed is made from the judge's own source. A build gets links to its files, which it can read
//! but not change, so nothing of one submission reaches another.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Builder;
use super::cache::Entry;
use super::compile::{self, write_file};
use super::source_program::{Places, SourceProgram};
use crate::model::Limits;
use crate::run::{Runner, Session};

/// To build a standard library takes far longer than to build a program.
pub(super) const LIMITS: Limits = {
    let Limits { time, wall, .. } = Limits::new(Duration::from_secs(300), compile::LIMITS.memory);
    Limits { time, wall, ..compile::LIMITS }
};

#[derive(Debug)]
pub(super) struct Seed {
    /// A program that uses the libraries which most programs do.
    pub source: &'static str,
    /// The compiler's cache, within its home.
    pub folder: &'static str,
}

impl Builder {
    /// Returns the seed for the program's language, and makes it if nobody has yet.
    pub(super) fn seed(&self, program: &SourceProgram, runner: &Runner) -> Result<Option<Entry>> {
        // Without a sandbox the compiler has the user's own cache.
        let Some(seed) = program.language.seed.filter(|_| self.policy.is_isolated) else {
            return Ok(None);
        };
        let Some(sample) = program.with_source(seed.source) else { return Ok(None) };
        let mut key = sample.tools_digest();
        sample.add_to(&mut key);
        let key = format!("seed-{}", key.finish());
        let _turn = self.take_turn(&key)?;
        if let Some(entry) = self.cache.find(&key)? {
            return Ok(Some(entry));
        }
        let keep = |session: &Session<'_>, folder: &Path| {
            // The files at the top are the cache's own records, which a build must be able to write.
            let names = session.list(seed.folder.as_ref())?.into_iter();
            for name in names.filter(|name| name.components().count() > 1) {
                let name = Path::new(seed.folder).join(name);
                if let Some(file) = session.take(&name) {
                    write_file(&folder.join(name), file.reader())?;
                }
            }
            Ok(())
        };
        let command = sample.fill(&sample.language.compile, &Places::of_build(&[]), &LIMITS);
        let files = sample.sources.files.iter().map(|(name, text)| (name.as_path(), &text[..]));
        self.try_shortcut(&key, runner, || {
            self.run_compiler(command, files, None, LIMITS, runner, |session, _| {
                self.cache.store(&key, |folder| keep(session, folder))
            })
        })
    }
}

/// Links the seed's files into a build's home. That comes last, since the judge itself would
/// write through a link.
pub(super) fn plant(seed: Option<&Entry>, session: &Session<'_>) -> Result<()> {
    let Some(Entry { path, .. }) = seed else { return Ok(()) };
    for file in walkdir::WalkDir::new(path).min_depth(2) {
        let file = file?;
        if file.file_type().is_file() {
            session.link(&file.path().strip_prefix(path)?.to_string_lossy(), file.path())?;
        }
    }
    Ok(())
}
