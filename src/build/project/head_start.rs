//! The parts of a build that were made before, so that an edit costs about what it does in the tool.
//!
//! A part is made in a sandbox of its own, and filed under every file and command that was there.
//! It therefore serves only a project that holds the very same, and nothing that is one submission's
//! alone can reach another's build.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::systems::TABLE;
use super::{Project, files_in};
use crate::build::Builder;
use crate::build::cache::CacheEntry;
use crate::build::source_program::COPIES;
use crate::run::{Execution, Runner, Session};

pub(super) type Files<'a> = BTreeMap<&'a Path, &'a [u8]>;

#[derive(Default)]
pub(in crate::build) struct HeadStart {
    /// The build can read them, and gets copies of what they hold in [`COPIES`].
    pub(super) parts: Vec<CacheEntry>,
    /// Shell commands that come before the build's, each with its line end.
    pub(super) shell: String,
    /// A compile error cannot be due to it.
    pub(super) is_harmless: bool,
}

/// Runs shell lines with a project's tools.
#[derive(Clone, Copy)]
pub(in crate::build) struct Workshop<'a> {
    pub(super) builder: &'a Builder,
    pub(super) project: &'a Project,
    pub(super) runner: &'a Runner,
    /// They run in a folder of the project's own name.
    pub(super) is_named: bool,
}

impl Workshop<'_> {
    /// There is one only if the build is a single call of a known tool.
    pub(super) fn head_start(self) -> Option<HeadStart> {
        // A key cannot cover files that the judge has not read.
        let line = self.project.build.as_deref().filter(|_| !self.builder.policy.is_loosened())?;
        let tool = plain_words(line)?.into_iter().next()?;
        let make = TABLE.iter().find(|system| system.tool == tool)?.head_start?;
        make(self, line).inspect_err(|cause| log::debug!("no head start: {cause:#}")).ok()
    }

    /// Runs `line` in a folder of `files`, and then `harvest` on that folder.
    pub(super) fn run<T>(
        self,
        line: &str,
        files: &Files<'_>,
        start: &HeadStart,
        seed: Option<&CacheEntry>,
        harvest: impl FnOnce(&Session<'_>, Execution) -> Result<T>,
    ) -> Result<T> {
        let (mut command, prelude) = self.project.workshop();
        command.folder_name.take_if(|_| !self.is_named);
        let script = format!("{prelude}{}{line}", start.shell);
        command.argv = ["/bin/sh", "-c", &script, "sh"].map(Into::into).into();
        command.readable.extend(start.parts.iter().chain(seed).map(|it| it.path.clone()));
        let shell = Arc::new(self.builder.executable(command)?);
        let mut session = self.runner.open(&shell, self.project.limits())?;
        let mut names = Vec::from_iter(files.keys().map(|name| name.to_path_buf()));
        // A part is made from some of the files, and must not depend on what else there is.
        let is_whole = *files == self.project.files();
        let is_file = |name: &str| Path::new(name).ancestors().any(|it| files.contains_key(it));
        let mut folders = self.project.folders.iter().filter(|it| is_whole && !is_file(it));
        folders.try_for_each(|it| session.make_folder(it))?;
        for root in start.parts.iter().map(|part| part.path.join(COPIES)) {
            for name in files_in(&root).into_iter().filter(|it| !files.contains_key(&**it)) {
                session.put(&name, std::fs::File::open(root.join(&name))?)?;
                names.push(name);
            }
        }
        files.iter().try_for_each(|(name, bytes)| session.put(name, *bytes))?;
        session.give_same_age(names.iter())?;
        crate::build::seed::plant(seed, &session)?;
        let execution = session.run(&[], io::empty())?;
        harvest(&session, execution)
    }

    /// Returns the part that `keep` takes from a run of `line`, and makes it if nobody has yet.
    pub(super) fn part(
        self,
        line: &str,
        files: &Files<'_>,
        start: &HeadStart,
        keep: impl FnOnce(&Session<'_>, &Execution, &Path) -> Result<()>,
    ) -> Result<CacheEntry> {
        let mut key = self.builder.toolchains.digest(&self.project.tools, Vec::new());
        let prelude = self.project.workshop().1;
        [&prelude, &start.shell, line].iter().for_each(|text| key.add(text));
        // Projects of any name share a part, unless it holds their paths, as vendored crates do.
        let name = self.project.name.as_ref().map(|name| format!("/{}", name.display()));
        let has_vendored = files.keys().any(|file| file.ends_with(".cargo-checksum.json"));
        let name = name.filter(|name| has_vendored || line.contains(name));
        key.add(name.as_deref().unwrap_or_default());
        files.iter().for_each(|(name, bytes)| key.add_named(name, bytes));
        let (key, cache) = (format!("part-{}", key.finish()), &self.builder.cache);
        let _turn = self.builder.take_turn(&key)?;
        if let Some(entry) = cache.find(&key)? {
            log::debug!("reusing the part that `{line}` made");
            return Ok(entry);
        }
        Self { is_named: name.is_some(), ..self }.run(
            line,
            files,
            start,
            None,
            |session, execution| cache.store(&key, |folder| keep(session, &execution, folder)),
        )
    }
}

/// Returns the words of a line that is one command, with nothing for a shell to work out.
pub(super) fn plain_words(line: &str) -> Option<Vec<String>> {
    let is_plain = !line.trim().contains([';', '|', '&', '<', '>', '$', '`', '\n']);
    shlex::split(line).filter(|words| is_plain && !words.is_empty())
}
