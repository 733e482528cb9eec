//! A head start for a compiler that builds its standard library anew for every empty cache.
//!
//! The seed is made from the judge's own source. A build gets links to its files, which it can read
//! but not change, so nothing of one submission reaches another.

use std::fs::File;
use std::path::Path;

use anyhow::Result;

use super::Builder;
use super::cache::Entry;
use super::compile::write_file;
use super::source_program::{Places, SourceProgram};
use crate::run::{Runner, Session};

#[derive(Debug)]
pub(super) struct Seed {
    /// A program that uses the libraries which most programs do.
    pub source: &'static str,
    /// The compiler's cache, within its home.
    pub folder: &'static str,
}

impl Builder {
    /// Waits for whoever is making the entry `key`, which is quicker than to make it again.
    pub(super) fn take_turn(&self, key: &str) -> Result<File> {
        // Keys share a few files, which would otherwise pile up.
        let name = format!("{}.turn", &key[key.len() - 2..]);
        let turn = File::create(self.cache.folder()?.join(name))?;
        let _ = turn.lock();
        Ok(turn)
    }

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
        let command =
            sample.fill(&sample.language.compile, &Places::of_build(&[]), &super::compile::LIMITS);
        let files = sample.sources.files.iter().map(|(name, text)| (name.as_path(), &text[..]));
        let store = |session: &Session<'_>| self.cache.store(&key, |folder| keep(session, folder));
        Ok(self.run_compiler(command, files, None, runner, store)?.ok())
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
