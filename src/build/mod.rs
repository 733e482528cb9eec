//! From what the user named to a program that can run.

mod cache;
mod command;
mod compile;
mod confirm;
mod debugging;
mod expected;
mod java;
mod java_batch;
mod language_table;
mod languages;
mod libraries;
mod manifest;
mod opened_files;
mod plan;
mod precompiled;
mod preload;
mod project;
mod provided;
mod recipe;
mod references;
mod resolve;
mod sandbox_policy;
mod screening;
mod seed;
mod shortcut;
mod source_program;
mod sources;
mod standards;
mod toolchain;
mod trivial;
mod unit_tests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

pub(crate) use cache::CacheEntry;
pub(crate) use debugging::Search;
pub(crate) use languages::{Language, Languages};
pub(crate) use recipe::Recipe;
pub(crate) use resolve::NotHandedIn;
#[cfg(any(test, fuzzing))]
pub(crate) use resolve::check_dependencies;
pub(crate) use resolve::{Entry, Owner, Rules, SourceFile, resolve};
pub(crate) use sandbox_policy::SandboxPolicy;
pub(crate) use sources::Sources;
pub(crate) use toolchain::Toolchains;
pub(crate) use unit_tests::{Lister, PartProgram};

use self::command::CommandLine;
use self::recipe::Kind;
use self::source_program::SourceProgram;
use crate::model::Diagnostic;
use crate::run::{Executable, Function, Runnable, Runner, c_string};
use crate::settings::ProgramSpec;
use crate::text::Stamps;

pub(crate) struct Builder {
    pub policy: SandboxPolicy,
    /// Run built-in solvers as child processes.
    pub subprocess: bool,
    /// The programs whose builds have been announced and have not begun.
    expected: Mutex<Vec<Arc<SourceProgram>>>,
    toolchains: Toolchains,
    /// Whether a compiler has a standard, by a digest of the compiler and its flags.
    standards: Mutex<HashMap<String, bool>>,
    pub cache: cache::Cache,
}

pub(crate) struct Program {
    pub runnable: Runnable,
    pub recipe: Recipe,
    /// Keeps the build from being evicted while it is in use.
    cache_entry: Option<CacheEntry>,
    _needed: Vec<CacheEntry>,
    /// The files that it runs from.
    stamps: Stamps,
    /// One for each part of the suite's unit tests.
    pub parts: Vec<PartProgram>,
}

/// The outer error is the judge's own failure.
pub(crate) type Built<T> = Result<Result<T, BuildFailure>>;

#[derive(Clone)]
pub(crate) struct BuildFailure {
    pub fault: Fault,
    /// The compiler's output, or what kept it from running.
    pub message: Diagnostic,
}

/// Whose fault it is that a build failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    /// The compiler rejected the sources.
    Source,
    /// The compiler hit a limit or crashed, which a busy machine may have caused.
    CompilerStopped,
    /// The machine lacks a dependency, the suite's own files do not build, or it is unclear what to
    /// run. To its callers the builder gives this as the judge's fault.
    Setup,
    Judge,
}

/// The machine lacks a compiler or interpreter. That is never the program's fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct MissingTool(String);

impl MissingTool {
    fn named(name: &str, install: &str) -> Self {
        Self(format!("{name} was not found; install {install} and put it on your PATH"))
    }
}

impl Builder {
    pub(crate) fn new(mut policy: SandboxPolicy) -> Result<Self> {
        let cache = cache::Cache::new()?;
        policy.hide(cache.location());
        let inherited = libraries::places_in_environment().filter(|_| !policy.is_isolated);
        let toolchains = Toolchains::new(inherited.chain(policy.allow_read.clone()).collect());
        let (subprocess, expected, standards) = Default::default();
        Ok(Self { policy, subprocess, expected, toolchains, standards, cache })
    }

    pub(crate) fn build(&self, recipe: &Recipe, runner: &Runner) -> Built<Program> {
        let program = self.build_program(recipe, runner)?;
        let (Ok(_), Some(tests)) = (&program, &recipe.tests) else { return Ok(program) };
        Ok(match self.build_tests(tests, runner)? {
            Ok(parts) => {
                program.map(|program| Program { parts, recipe: recipe.clone(), ..program })
            }
            Err(failure) if failure.fault == Fault::Setup => {
                Err(BuildFailure { fault: Fault::Judge, ..failure })
            }
            Err(failure) => Err(failure),
        })
    }

    fn build_program(&self, recipe: &Recipe, runner: &Runner) -> Built<Program> {
        let mut failure = match self.build_first_choice(recipe, runner)? {
            Ok(program) => return Ok(Ok(program)),
            Err(failure) => failure,
        };
        if let Some(fallback) = recipe.fallback.as_ref().filter(|fallback| fallback.stands_in) {
            match self.build_first_choice(&fallback.recipe, runner)? {
                Ok(program) => {
                    let _ = fallback.note.set(note_on_fallback(&fallback.recipe, &failure));
                    return Ok(Ok(program));
                }
                // The plain sources might have built, had the suite and the machine let them.
                Err(second) if failure.fault == Fault::Source && second.fault == Fault::Setup => {
                    failure = second;
                }
                // A build that was stopped may have been about to succeed.
                Err(second)
                    if failure.fault == Fault::Source && second.fault == Fault::CompilerStopped =>
                {
                    failure.fault = second.fault;
                }
                Err(_) => {}
            }
        }
        if let Some(hint) = recipe.compile_hint(&failure) {
            failure.message = failure.message.hint(hint);
        }
        let is_strained = recipe.sources().is_some_and(|sources| failure.tells_of_strain(sources));
        if failure.fault == Fault::Source && is_strained {
            let hint = "the compiler tells of a shortage that casejudge did not find on this \
                        machine, so this result is not kept";
            failure.message = failure.message.hint(Diagnostic::for_operator(hint));
            failure.fault = Fault::CompilerStopped;
        }
        if failure.fault == Fault::Setup {
            failure.fault = Fault::Judge;
        }
        Ok(Err(failure))
    }

    fn build_first_choice(&self, recipe: &Recipe, runner: &Runner) -> Built<Program> {
        let ready = |runnable, cache_entry, _needed, stamps| {
            let (recipe, parts) = (recipe.clone(), Vec::new());
            Ok(Ok(Program { runnable, recipe, cache_entry, _needed, stamps, parts }))
        };
        let in_process =
            |function| ready(Runnable::InProcess(function), None, Vec::new(), Stamps::default());
        let (mut command, entry) = match &recipe.kind {
            Kind::Function(function) => return in_process(function.clone()),
            &Kind::Builtin(solver) if !self.subprocess => {
                let solve = move |board: &[u8]| {
                    Ok([(solver.solve)(board).context("the case is invalid")?.answer(), "\n"]
                        .concat())
                };
                return in_process(Function(Arc::new(solve)));
            }
            Kind::Builtin(solver) => (CommandLine::of_solver(solver.name)?, None),
            Kind::Command(command) => (*command.clone(), None),
            Kind::OnlyTests => (CommandLine::default(), None),
            Kind::Source(program) => match self.compile(program, runner)? {
                Ok(entry) => (program.command(&entry, &recipe.limits, &self.policy), Some(entry)),
                Err(failure) => return Ok(Err(failure)),
            },
            Kind::Project(project) => match self.build_project(project, runner)? {
                Ok(entry) => match project.command(&entry)? {
                    Ok(command) => (command, Some(entry)),
                    Err(failure) => return Ok(Err(failure)),
                },
                Err(failure) => return Ok(Err(failure)),
            },
        };
        let preloads = self.preload(&mut command)?;
        let stamps = command.stamps.clone();
        let executable = Executable { names: recipe.names(), ..self.executable(command)? };
        ready(Runnable::Process(Arc::new(executable)), entry, preloads, stamps)
    }

    fn executable(&self, command: CommandLine) -> Result<Executable> {
        let profile = self.policy.profile(&command)?;
        let CommandLine { argv, files, products, prelude, .. } = command;
        let argv = argv.into_iter().map(c_string).collect::<Result<_>>()?;
        Ok(Executable { argv, profile, names: Vec::new(), files, products, prelude })
    }
}

fn note_on_fallback(taken: &Recipe, failure: &BuildFailure) -> String {
    let said = failure.message.for_students();
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let error = lines.clone().find(|line| line.to_lowercase().contains("error"));
    let cause =
        error.filter(|_| failure.fault == Fault::Source).or(lines.next()).unwrap_or_default();
    match &taken.kind {
        Kind::Project(project) => {
            format!("built by {}, since its plain sources do not compile", project.title())
        }
        _ => format!("built from its plain sources, since its own build did not work: {cause}"),
    }
}

impl Program {
    /// Fails if a file that it runs from is no longer the one that its digest names.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        let mut parts = self.parts.iter().filter_map(|part| part.program.as_ref().ok());
        parts.try_for_each(Self::check_unchanged).and(self.stamps.check())
    }

    /// Puts the user's own paths in the place of the copies', which tracebacks would show.
    pub(crate) fn restore_paths(&self, text: &str) -> String {
        let Some((entry, sources)) = self.cache_entry.as_ref().zip(self.recipe.sources()) else {
            return text.to_owned();
        };
        let folder = sources.folder().map(|folder| format!("{}/", folder.display()));
        let copies = format!("{}/{}/", entry.path.display(), source_program::COPIES);
        text.replace(&copies, &folder.unwrap_or_default())
    }
}

/// The files that a command line names, which the judge must tell from case files.
pub(crate) fn files_named(spec: &ProgramSpec) -> Vec<PathBuf> {
    let ProgramSpec::Command(line) = spec else { return Vec::new() };
    let argv = shlex::split(line).unwrap_or_default().into_iter();
    argv.map(PathBuf::from).filter(|word| word.is_file()).collect()
}
