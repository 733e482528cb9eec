//! Running a project's build in the sandbox, on a copy, and keeping what it makes.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::dependencies::quoted;
use super::head_start::{BuildFiles, BuildShell, HeadStart};
use super::{Project, ProjectStart};
use crate::exec::{Runner, Session};
use crate::model::units::GIB;
use crate::model::{Ending, Limits};
use crate::program::cache::CacheEntry;
use crate::program::compile::{self, copy_out, failure_of, keep_copies};
use crate::program::source_program::COPIES;
use crate::program::toolchain::family;
use crate::program::{BuildError, BuildFailure, Builder, Fault, compiler_cache, confirm};

const CPU_SECONDS: u64 = 600;
/// The judge follows no link that a build leaves, so they become copies while still in the sandbox.
const COPY_LINKS: &str = "find . -path ./.tmp -prune -o -path ./.cache -prune -o -type l -exec sh -c \
    'for it; do [ -f \"$it\" ] && cp \"$it\" .tmp/link && mv .tmp/link \"$it\"; done; :' sh {} +";
/// A build leaves this file if Python lacks the module that `run` starts.
const LACKED_MODULE: &str = ".tmp/lacked-module";
/// The exit code of a shell that cannot find a command.
const NOT_FOUND: Ending = Ending::Exited(127);
/// What only a build needs.
const WORK_FOLDERS: [&str; 7] =
    [".tmp", ".cache", ".config", "CMakeFiles", ".fingerprint", "incremental", "__pycache__"];
const WORK_EXTENSIONS: [&str; 5] = ["o", "d", "rlib", "rmeta", "gch"];

/// The entry holds the folder as the build left it.
pub(in crate::program) fn build_project(
    builder: &Builder,
    project: &Project,
    runner: &Runner,
) -> Result<CacheEntry, BuildError> {
    let key = cache_key(builder, project);
    if let Some(entry) = builder.cache.find(&key)? {
        log::debug!("reusing the build {}", entry.path.display());
        return Ok(entry);
    }
    let Some(line) = project.build_line() else {
        return Ok(builder.cache.store(&key, |folder| keep_copies(&project.sources, folder))?);
    };
    let shell = BuildShell { builder, project, runner, is_named: true };
    let start = RefCell::new(shell.head_start());
    let ending = Cell::new(None);
    let attempt = || {
        if let Some(taken) = start.take() {
            match run_build(builder, shell, &line, &key, &taken, &ending) {
                Err(BuildError::Failed(failure))
                    if failure.fault == Fault::Source && taken.is_harmless =>
                {
                    start.replace(Some(taken));
                    return Err(failure.into());
                }
                built @ (Ok(_) | Err(BuildError::Judge(_))) => return built,
                Err(BuildError::Failed(_)) => {
                    log::debug!("building again without the head start")
                }
            }
        }
        run_build(builder, shell, &line, &key, &HeadStart::default(), &ending)
    };
    match confirm::confirmed(
        builder,
        (&project.sources, project.control.as_ref()),
        None,
        runner,
        attempt,
    ) {
        Err(BuildError::Failed(failure)) if failure.fault == Fault::Source => {
            Err(shell.blame(failure, ending.get() == Some(NOT_FOUND))?.into())
        }
        built => built,
    }
}

pub(in crate::program) fn cache_key(builder: &Builder, project: &Project) -> String {
    let mut key = project.tools_digest(&builder.toolchains);
    project.add_to(&mut key);
    builder.policy.add_to(&mut key, builder.policy.is_loosened() && project.build.is_some());
    key.finish()
}

fn run_build(
    builder: &Builder,
    shell: BuildShell<'_>,
    line: &str,
    key: &str,
    start: &HeadStart,
    ending: &Cell<Option<Ending>>,
) -> Result<CacheEntry, BuildError> {
    let BuildShell { project, runner, .. } = shell;
    let line = format!("(\n{line}\n) || exit\n{COPY_LINKS}");
    let filled = project
        .control
        .as_ref()
        .and_then(|program| compiler_cache::filled_for(builder, program, runner).unwrap_or(None));
    shell.run(&line, &project.files(), start, filled.as_ref(), |session, execution| {
        ending.set(Some(execution.facts.ending));
        let screen = |output: &str| project.provided.screen(output, &project.sources);
        let Some(failure) = failure_of(&execution, &project.limits(), screen) else {
            return Ok(builder.cache.store(key, |folder| keep(project, session, folder))?);
        };
        let lacked = project.module_to_start().filter(|_| session.take(LACKED_MODULE).is_some());
        Err(BuildError::Failed(match lacked {
            Some((_, name)) => {
                BuildFailure::of_lack(&format!("the Python module {name}"), failure.message)
            }
            None => failure,
        }))
    })
}

impl Project {
    pub(super) fn limits(&self) -> Limits {
        let seconds = self.system.map_or(CPU_SECONDS, |system| system.cpu_seconds);
        let roomy = Limits { memory: 4 * GIB, disk: 2 * GIB, files: 100_000, ..compile::LIMITS };
        roomy.with_time(Duration::from_secs(seconds))
    }

    pub(super) fn files(&self) -> BuildFiles<'_> {
        self.sources.texts().collect()
    }

    /// Adds a check that Python has the module which `run` starts, or every case would fail.
    fn build_line(&self) -> Option<String> {
        let check = self.module_to_start().map(|(python, name)| {
            let (python, code) = (quoted(python), quoted(&format!("import {name}")));
            format!("{python} -c {code} || {{ : >{LACKED_MODULE}; exit 1; }}")
        });
        match (self.build.clone(), check) {
            (Some(build), Some(check)) => Some(format!("(\n{build}\n) || exit\n{check}")),
            (build, check) => build.or(check),
        }
    }

    /// Returns the Python that `run` names and the module that it starts, if that is an installed one.
    fn module_to_start(&self) -> Option<(&str, &str)> {
        let ProjectStart::Words(words, Some(tool)) = &self.start else { return None };
        let name = words.windows(2).find(|pair| pair[0] == "-m")?[1].split('.').next()?;
        let is_python = ["python", "pypy"].contains(&family(&tool.path));
        (is_python && !self.has_python_module(name)).then_some((&words[0], name))
    }

    fn has_python_module(&self, name: &str) -> bool {
        let file = Path::new(name).with_extension("py");
        self.sources.files.keys().any(|key| key.starts_with(name) || *key == file)
    }
}

fn keep(project: &Project, session: &Session<'_>, folder: &Path) -> Result<()> {
    let is_work = |name: &PathBuf| {
        let is_in =
            |folders: &[&str]| name.iter().any(|part| folders.iter().any(|folder| part == *folder));
        is_in(&WORK_FOLDERS)
            || (name.starts_with("target") && is_in(&["deps", "build"]))
            || WORK_EXTENSIONS.iter().any(|extension| name.extension() == Some(extension.as_ref()))
    };
    let is_wanted = |name: &PathBuf| project.sources.files.contains_key(name) || !is_work(name);
    let names = session.list(".".as_ref())?.into_iter().filter(is_wanted);
    copy_out(session, ".", names, &folder.join(COPIES))
}
