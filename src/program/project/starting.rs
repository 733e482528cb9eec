//! From a project's finished build to the command that starts it, and its working folder's files.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Project, ProjectStart, files_in};
use crate::files::text::names::has_word;
use crate::files::{Content, hash_file, is_compiled, program_kind};
use crate::model::units::abridged_list;
use crate::program::cache::CacheEntry;
use crate::program::command::CommandLine;
use crate::program::sandbox_policy::is_shared_object;
use crate::program::source_program::COPIES;
use crate::program::{BuildError, BuildFailure, Fault};

impl Project {
    /// It fails if it is unclear what to start.
    pub(in crate::program) fn command(
        &self,
        entry: &CacheEntry,
    ) -> Result<CommandLine, BuildError> {
        let root = entry.path.join(COPIES);
        let mut files = files_in(&root);
        files.retain(|name| self.left_out.as_ref().is_none_or(|glob| !glob.is_match(name)));
        let products = self.products(&root, &files);
        let (program, arguments) = match &self.start {
            ProjectStart::Scripts => (Ok(None), &[][..]),
            ProjectStart::Words(words, Some(_)) => (Ok(None), &words[1..]),
            ProjectStart::Words(words, None) => {
                (named(&words[0], &files, &products).map(Some), &words[1..])
            }
            ProjectStart::Product => (only(&root, &products).map(Some), &[][..]),
        };
        let program = match program {
            Ok(program) => program,
            Err(cause) => {
                let message = crate::model::Diagnostic::from(format!("{} {cause}", self.title()));
                let message = message.advice("; set `build` and `run` to say what the program is");
                return Err(BuildFailure { fault: Fault::Setup, message }.into());
            }
        };
        let names_a_file =
            |word: &String| files.iter().any(|file: &PathBuf| file.starts_with(plain(word)));
        let binary = program.map(|name| root.join(name)).filter(|path| is_compiled(path));
        let mut command = match binary.filter(|_| !arguments.iter().any(names_a_file)) {
            // It needs no more than a program from plain sources, and starts as quickly.
            Some(binary) => CommandLine {
                argv: [binary.into()].into_iter().chain(arguments.iter().map(Into::into)).collect(),
                files: self.sources.working_files(),
                products: products.iter().map(|&name| root.join(name)).collect(),
                called: self.called.clone(),
                folder_name: self.name.clone(),
                ..CommandLine::default()
            },
            None => self.in_whole_folder(program, arguments, &root, &files)?,
        };
        // A build tells a program where its libraries were, and they are no longer there.
        let libraries = files.iter().filter(|name| is_library(name)).map(|name| root.join(name));
        let folders =
            BTreeSet::from_iter(libraries.filter_map(|library| Some(library.parent()?.to_owned())));
        command.libraries = folders.into_iter().collect();
        command.readable.push(entry.path.clone());
        command.stamps = entry.stamps.clone();
        Ok(command)
    }

    /// Every working folder starts as a copy of the built folder.
    fn in_whole_folder(
        &self,
        program: Option<&Path>,
        arguments: &[String],
        root: &Path,
        files: &[PathBuf],
    ) -> Result<CommandLine> {
        let (mut command, prelude) = self.build_command();
        let is_free = |name: &&String| !files.iter().any(|file| Path::new(name).starts_with(file));
        let folders = self.folders.iter().filter(is_free);
        let folders = folders.map(|name| (format!("{name}/").into(), Arc::new(Content::EMPTY)));
        command.files.extend(folders);
        for name in files {
            command.files.push((name.clone(), Arc::new(Content::open(&root.join(name))?)));
        }
        let first = program.map(|name| Path::new(".").join(name));
        match first.or(self.interpreter().map(|tool| tool.path.clone())) {
            Some(first) => {
                let script = prelude + "exec \"$@\"";
                command.argv = ["/bin/sh", "-c", &script, "sh"].map(OsString::from).into();
                command.argv.push(first.into());
                command.argv.extend(arguments.iter().map(Into::into));
                command.tool = self.interpreter().cloned();
            }
            None => command.prelude = prelude,
        }
        Ok(command)
    }

    /// Returns the programs that the build made.
    fn products<'a>(&self, root: &Path, files: &'a [PathBuf]) -> Vec<&'a Path> {
        let folder = self.system.and_then(|system| system.products).map(Path::new);
        let is_product = |name: &&Path| {
            !self.sources.files.contains_key(*name)
                && folder.is_none_or(|folder| name.parent() == Some(folder))
                && !is_library(name)
                && program_kind(&root.join(name)).is_some()
        };
        files.iter().map(PathBuf::as_path).filter(is_product).collect()
    }
}

fn plain(word: &str) -> &Path {
    Path::new(word.trim_start_matches("./"))
}

fn is_library(name: &Path) -> bool {
    is_shared_object(name) || name.as_os_str().as_encoded_bytes().ends_with(b".dylib")
}

/// `./wcat` also means a `wcat` that the build has put into some folder of its own.
fn named<'a>(word: &str, files: &'a [PathBuf], products: &[&'a Path]) -> Result<&'a Path, String> {
    let exact = files.iter().map(PathBuf::as_path).find(|&name| name == plain(word));
    let alike = products.iter().copied().filter(|path| path.file_name() == plain(word).file_name());
    let found = exact.or(alike.min_by_key(|name| name.components().count()));
    found.ok_or_else(|| match products {
        [] => format!("made no {word}"),
        _ => format!("made no {word}, but {}", listed(products)),
    })
}

/// Copies count once, and unit tests only if there is nothing else.
fn only<'a>(root: &Path, products: &[&'a Path]) -> Result<&'a Path, String> {
    let mut seen = BTreeSet::new();
    let mut distinct = products.to_vec();
    distinct.sort_by_key(|name| name.components().count());
    distinct
        .retain(|name| seen.insert(hash_file(&root.join(name)).ok().map(|hash| *hash.as_bytes())));
    let is_test = |name: &Path| {
        let words = ["test", "tests", "unittest", "unittests"];
        name.iter().any(|part| has_word(&part.to_string_lossy(), &words))
    };
    let programs = Vec::from_iter(distinct.iter().copied().filter(|name| !is_test(name)));
    match (&programs[..], &distinct[..]) {
        ([only], _) | (_, [only]) => Ok(only),
        (_, []) => Err("made no program".to_owned()),
        _ => Err(format!("made several programs: {}", listed(&distinct))),
    }
}

fn listed(products: &[&Path]) -> String {
    let names = products.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    abridged_list(Vec::from_iter(names).iter().map(|name| &**name), 5)
}
