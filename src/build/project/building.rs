//! Running a project's build in the sandbox, on a copy, and keeping what it makes.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::dependencies::{lacking, quoted};
use super::head_start::{Files, HeadStart, Workshop};
use super::{Project, Start};
use crate::build::cache::CacheEntry;
use crate::build::compile::{self, copy_out, failure_of, keep_copies};
use crate::build::source_program::COPIES;
use crate::build::toolchain::family;
use crate::build::{BuildFailure, Builder, Built, Fault};
use crate::model::units::GIB;
use crate::model::{Diagnostic, Limits};
use crate::run::{Runner, Session};

const CPU_SECONDS: u64 = 600;
/// The judge follows no link that a build leaves, so they become copies while still in the sandbox.
const COPY_LINKS: &str = "find . -path ./.tmp -prune -o -path ./.cache -prune -o -type l -exec sh -c \
    'for it; do [ -f \"$it\" ] && cp \"$it\" .tmp/link && mv .tmp/link \"$it\"; done; :' sh {} +";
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
        let attempt = || {
            if let Some(taken) = start.take() {
                match self.run_build(workshop, &line, &key, &taken)? {
                    Ok(entry) => return Ok(Ok(entry)),
                    Err(failure) if failure.fault == Fault::Source && taken.is_harmless => {
                        start.replace(Some(taken));
                        return Ok(Err(failure));
                    }
                    Err(_) => log::debug!("building again without the head start"),
                }
            }
            self.run_build(workshop, &line, &key, &HeadStart::default())
        };
        self.confirmed(project.control.as_ref(), None, runner, attempt)
    }

    fn run_build(
        &self,
        workshop: Workshop<'_>,
        line: &str,
        key: &str,
        start: &HeadStart,
    ) -> Built<CacheEntry> {
        let Workshop { project, runner, .. } = workshop;
        let line = format!("(\n{line}\n) || exit\n{COPY_LINKS}");
        let seed = project.control.as_ref().and_then(|it| self.seed(it, runner).unwrap_or(None));
        workshop.run(&line, &project.files(), start, seed.as_ref(), |session, execution| {
            let texts = Vec::from_iter(project.files().into_values());
            let Some(failure) = failure_of(&execution, &project.limits(), &texts) else {
                return self.cache.store(key, |folder| keep(project, session, folder)).map(Ok);
            };
            let mut output = Vec::new();
            execution.stderr.reader().chain(execution.stdout.reader()).read_to_end(&mut output)?;
            Ok(Err(match lacking(&String::from_utf8_lossy(&output), &project.sources) {
                Some(cause) if failure.fault == Fault::Source => {
                    BuildFailure::of_lack(cause, failure.message)
                }
                _ => failure,
            }))
        })
    }
}

impl BuildFailure {
    /// `cause` is the line of the `output` that tells what is lacking.
    pub(in crate::build) fn of_lack(cause: &str, output: Diagnostic) -> Self {
        let message =
            Diagnostic::from(format!("it needs something that this machine lacks: {cause}"));
        let advice = "builds are offline; install or download it first, or see --allow-read";
        let message = message.hint(Diagnostic::for_operator(advice)).hint(output);
        Self { fault: Fault::Setup, message }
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
        let check = match &self.start {
            Start::Words(words, Some(tool)) if ["python", "pypy"].contains(&family(&tool.path)) => {
                let module = words.windows(2).find(|pair| pair[0] == "-m").map(|pair| &pair[1]);
                let module = module.and_then(|name| name.split('.').next());
                module.filter(|name| !self.has_python_module(name)).map(|name| {
                    let (python, code) = (quoted(&words[0]), quoted(&format!("import {name}")));
                    let said = quoted(&format!("the Python module {name}: not found"));
                    format!("{python} -c {code} 2>/dev/null || {{ echo {said} >&2; exit 1; }}")
                })
            }
            _ => None,
        };
        match (self.build.clone(), check) {
            (Some(build), Some(check)) => Some(format!("(\n{build}\n) || exit\n{check}")),
            (build, check) => build.or(check),
        }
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
