//! Running a project's build in the sandbox, on a copy, and keeping what it makes.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::dependencies::quoted;
use super::head_start::{Files, HeadStart, Workshop};
use super::{Project, Start};
use crate::build::cache::CacheEntry;
use crate::build::compile::{self, copy_out, failure_of, keep_copies};
use crate::build::source_program::COPIES;
use crate::build::toolchain::family;
use crate::build::{BuildFailure, Builder, Built, Fault};
use crate::model::units::GIB;
use crate::model::{Ending, Limits};
use crate::run::{Runner, Session};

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

impl Builder {
    /// The entry holds the folder as the build left it.
    pub(in crate::build) fn build_project(
        &self,
        project: &Project,
        runner: &Runner,
    ) -> Built<CacheEntry> {
        let mut key = project.tools_digest(&self.toolchains);
        project.add_to(&mut key);
        self.policy.add_to(&mut key, self.policy.is_loosened() && project.build.is_some());
        let key = key.finish();
        if let Some(entry) = self.cache.find(&key)? {
            log::debug!("reusing the build {}", entry.path.display());
            return Ok(Ok(entry));
        }
        let Some(line) = project.build_line() else {
            return self.cache.store(&key, |folder| keep_copies(&project.sources, folder)).map(Ok);
        };
        let workshop = Workshop { builder: self, project, runner, is_named: true };
        let start = RefCell::new(workshop.head_start());
        let ending = Cell::new(None);
        let attempt = || {
            if let Some(taken) = start.take() {
                match self.run_build(workshop, &line, &key, &taken, &ending)? {
                    Ok(entry) => return Ok(Ok(entry)),
                    Err(failure) if failure.fault == Fault::Source && taken.is_harmless => {
                        start.replace(Some(taken));
                        return Ok(Err(failure));
                    }
                    Err(_) => log::debug!("building again without the head start"),
                }
            }
            self.run_build(workshop, &line, &key, &HeadStart::default(), &ending)
        };
        match self.confirmed((&project.sources, project.control.as_ref()), None, runner, attempt)? {
            Err(failure) if failure.fault == Fault::Source => {
                workshop.blame(failure, ending.get() == Some(NOT_FOUND)).map(Err)
            }
            built => Ok(built),
        }
    }

    fn run_build(
        &self,
        workshop: Workshop<'_>,
        line: &str,
        key: &str,
        start: &HeadStart,
        ending: &Cell<Option<Ending>>,
    ) -> Built<CacheEntry> {
        let Workshop { project, runner, .. } = workshop;
        let line = format!("(\n{line}\n) || exit\n{COPY_LINKS}");
        let seed = project.control.as_ref().and_then(|it| self.seed(it, runner).unwrap_or(None));
        workshop.run(&line, &project.files(), start, seed.as_ref(), |session, execution| {
            ending.set(Some(execution.facts.ending));
            let screen = |output: &str| project.provided.screen(output, &project.sources);
            let Some(failure) = failure_of(&execution, &project.limits(), screen) else {
                return self.cache.store(key, |folder| keep(project, session, folder)).map(Ok);
            };
            Ok(Err(
                match project.module_to_start().filter(|_| session.take(LACKED_MODULE).is_some()) {
                    Some((_, name)) => {
                        BuildFailure::of_lack(&format!("the Python module {name}"), failure.message)
                    }
                    None => failure,
                },
            ))
        })
    }
}

impl Project {
    pub(super) fn limits(&self) -> Limits {
        let seconds = self.system.map_or(CPU_SECONDS, |system| system.cpu_seconds);
        let roomy = Limits { memory: 4 * GIB, disk: 2 * GIB, files: 100_000, ..compile::LIMITS };
        roomy.with_time(Duration::from_secs(seconds))
    }

    pub(super) fn files(&self) -> Files<'_> {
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
        let Start::Words(words, Some(tool)) = &self.start else { return None };
        let name = words.windows(2).find(|pair| pair[0] == "-m")?[1].split('.').next()?;
        let is_python = ["python", "pypy"].contains(&family(&tool.path));
        (is_python && !self.has_python_module(name)).then_some((&words[0], name))
    }

    fn has_python_module(&self, name: &str) -> bool {
        let file = Path::new(name).with_extension("py");
        self.sources.files.keys().any(|it| it.starts_with(name) || *it == file)
    }
}

fn keep(project: &Project, session: &Session<'_>, folder: &Path) -> Result<()> {
    let is_work = |name: &PathBuf| {
        let is_in = |folders: &[&str]| name.iter().any(|part| folders.iter().any(|it| part == *it));
        is_in(&WORK_FOLDERS)
            || (name.starts_with("target") && is_in(&["deps", "build"]))
            || WORK_EXTENSIONS.iter().any(|it| name.extension() == Some(it.as_ref()))
    };
    let is_wanted = |name: &PathBuf| project.sources.files.contains_key(name) || !is_work(name);
    let names = session.list(".".as_ref())?.into_iter().filter(is_wanted);
    copy_out(session, ".", names, &folder.join(COPIES))
}
