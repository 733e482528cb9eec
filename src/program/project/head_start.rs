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
use crate::exec::{Execution, Runner, Session};
use crate::program::cache::CacheEntry;
use crate::program::source_program::COPIES;
use crate::program::{Builder, shortcut};

pub(super) type BuildFiles<'a> = BTreeMap<&'a Path, &'a [u8]>;

#[derive(Default)]
pub(in crate::program) struct HeadStart {
    /// The build can read them, and gets copies of what they hold in [`COPIES`].
    pub(super) parts: Vec<CacheEntry>,
    /// Shell commands that come before the build's, each with its line end.
    pub(super) shell: String,
    /// A compile error cannot be due to it.
    pub(super) is_harmless: bool,
}

/// Runs shell lines with a project's tools.
#[derive(Clone, Copy)]
pub(in crate::program) struct BuildShell<'a> {
    pub(super) builder: &'a Builder,
    pub(super) project: &'a Project,
    pub(super) runner: &'a Runner,
    /// They run in a folder of the project's own name.
    pub(super) is_named: bool,
}

impl BuildShell<'_> {
    /// There is one only if the build is a single call of a known tool.
    pub(super) fn head_start(self) -> Option<HeadStart> {
        // A key cannot cover files that the judge has not read.
        let line = self.project.build.as_deref().filter(|_| !self.builder.policy.is_loosened())?;
        let tool = plain_words(line)?.into_iter().next()?;
        let make = TABLE.iter().find(|system| system.tool == tool)?.head_start?;
        make(self, line).inspect_err(|cause| log::debug!("no head start: {cause:#}")).ok()
    }

    /// Runs `line` in a folder of `files`, and then `collect` on that folder.
    pub(super) fn run<T, E: From<anyhow::Error> + From<io::Error>>(
        self,
        line: &str,
        files: &BuildFiles<'_>,
        start: &HeadStart,
        filled: Option<&CacheEntry>,
        collect: impl FnOnce(&Session<'_>, Execution) -> Result<T, E>,
    ) -> Result<T, E> {
        let (mut command, prelude) = self.project.build_command();
        command.folder_name.take_if(|_| !self.is_named);
        let script = format!("{prelude}{}{line}", start.shell);
        command.argv = ["/bin/sh", "-c", &script, "sh"].map(Into::into).into();
        command.readable.extend(start.parts.iter().chain(filled).map(|entry| entry.path.clone()));
        let shell = Arc::new(self.builder.executable(command)?);
        let mut session = self.runner.open(&shell, self.project.limits())?;
        let mut names = Vec::from_iter(files.keys().map(|name| name.to_path_buf()));
        // A part is made from some of the files, and must not depend on what else there is.
        let is_whole = *files == self.project.files();
        let is_file =
            |name: &str| Path::new(name).ancestors().any(|ancestor| files.contains_key(ancestor));
        let mut folders = self.project.folders.iter().filter(|folder| is_whole && !is_file(folder));
        folders.try_for_each(|folder| session.make_folder(folder))?;
        for root in start.parts.iter().map(|part| part.path.join(COPIES)) {
            for name in files_in(&root).into_iter().filter(|path| !files.contains_key(&**path)) {
                session.put(&name, std::fs::File::open(root.join(&name))?)?;
                names.push(name);
            }
        }
        files.iter().try_for_each(|(name, bytes)| session.put(name, *bytes))?;
        session.give_same_age(names.iter())?;
        crate::program::compiler_cache::link_into(filled, &session)?;
        let execution = session.run(&[], io::empty())?;
        collect(&session, execution)
    }

    /// Returns the part that `keep` takes from a run of `line`, and makes it if nobody has yet.
    pub(super) fn part(
        self,
        line: &str,
        files: &BuildFiles<'_>,
        start: &HeadStart,
        keep: impl FnOnce(&Session<'_>, &Execution, &Path) -> Result<()>,
    ) -> Result<CacheEntry> {
        let mut key = self.builder.toolchains.digest(&self.project.tools, Vec::new());
        let prelude = self.project.build_command().1;
        [&prelude, &start.shell, line].iter().for_each(|text| key.add(text));
        // Projects of any name share a part, unless it holds their paths, as vendored crates do.
        let name = self.project.name.as_ref().map(|name| format!("/{}", name.display()));
        let has_vendored = files.keys().any(|file| file.ends_with(".cargo-checksum.json"));
        let name = name.filter(|name| has_vendored || line.contains(name));
        key.add(name.as_deref().unwrap_or_default());
        files.iter().for_each(|(name, bytes)| key.add_named(name, bytes));
        let (key, cache) = (format!("part-{}", key.finish()), &self.builder.cache);
        let _turn = shortcut::take_turn(self.builder, &key)?;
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
