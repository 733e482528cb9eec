//! From what the user named to a program that can run.

mod batch;
mod cache;
mod command;
mod compile;
mod compiler_cache;
mod confirm;
mod debugging;
mod fork_server;
mod java;
mod language_table;
mod languages;
mod libraries;
mod manifest;
pub(crate) mod mutants;
mod opened_files;
mod outside_headers;
pub(crate) mod plan;
mod precompiled;
mod preload;
mod project;
mod provided;
mod recipe;
mod references;
mod resolve;
mod sandbox_policy;
mod screening;
mod shortcut;
mod source_program;
mod sources;
mod standards;
mod toolchain;
pub(crate) mod trivial;
pub(crate) mod unit_tests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

pub(crate) use self::cache::CacheEntry;
use self::command::CommandLine;
pub(crate) use self::debugging::{Search, limits_with_checks};
pub(crate) use self::languages::{Language, Languages};
use self::project::building;
pub(crate) use self::recipe::Recipe;
use self::recipe::RecipeKind;
#[cfg(any(test, fuzzing))]
pub(crate) use self::resolve::check_dependencies;
pub(crate) use self::resolve::{Entry, NotHandedIn, Owner, Rules, SourceFile, resolve};
pub(crate) use self::sandbox_policy::SandboxPolicy;
use self::source_program::SourceProgram;
pub(crate) use self::sources::Sources;
pub(crate) use self::toolchain::Toolchains;
pub(crate) use self::unit_tests::{Lister, PartProgram};
use crate::exec::{Executable, Function, Runnable, Runner, c_string};
use crate::files::Stamps;
use crate::files::lock::lock;
use crate::model::Diagnostic;
use crate::settings::ProgramSpec;

pub(crate) struct Builder {
    pub policy: SandboxPolicy,
    /// Run built-in solvers as child processes.
    pub subprocess: bool,
    /// The programs whose builds have been announced and have not begun.
    pending: Mutex<Vec<Arc<SourceProgram>>>,
    pending_tests: Mutex<Vec<Arc<unit_tests::TestRecipe>>>,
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

/// Why there is no program.
pub(crate) enum BuildError {
    /// The build ran and failed. That is a result, and gets a verdict.
    Failed(BuildFailure),
    /// The judge could not do its work.
    Judge(anyhow::Error),
}

impl BuildError {
    /// For a build that has no verdict of its own, such as that of the suite's tests.
    pub(crate) fn into_error(self) -> anyhow::Error {
        self.into_failure().map_or_else(|error| error, |failure| failure.message.into())
    }

    /// Returns the failed build, or passes the judge's own error on.
    pub(crate) fn into_failure(self) -> Result<BuildFailure> {
        match self {
            Self::Failed(failure) => Ok(failure),
            Self::Judge(error) => Err(error),
        }
    }
}

impl From<BuildFailure> for BuildError {
    fn from(failure: BuildFailure) -> Self {
        Self::Failed(failure)
    }
}

impl<E: Into<anyhow::Error>> From<E> for BuildError {
    fn from(error: E) -> Self {
        Self::Judge(error.into())
    }
}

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
        let (subprocess, pending, pending_tests, standards) = Default::default();
        Ok(Self { policy, subprocess, pending, pending_tests, toolchains, standards, cache })
    }

    pub(crate) fn build(&self, recipe: &Recipe, runner: &Runner) -> Result<Program, BuildError> {
        let built = self.build_program(recipe, runner).and_then(|program| {
            let Some(tests) = &recipe.tests else { return Ok(program) };
            Ok(Program {
                parts: unit_tests::build_tests(self, tests, runner)?,
                recipe: recipe.clone(),
                ..program
            })
        });
        built.map_err(|error| match error {
            BuildError::Failed(failure) if failure.fault == Fault::Setup => {
                BuildFailure { fault: Fault::Judge, ..failure }.into()
            }
            other => other,
        })
    }

    fn build_program(&self, recipe: &Recipe, runner: &Runner) -> Result<Program, BuildError> {
        let mut failure = match self.build_first_choice(recipe, runner) {
            Ok(program) => return Ok(program),
            Err(error) => error.into_failure()?,
        };
        if let Some(fallback) = recipe.fallback.as_ref().filter(|fallback| fallback.stands_in) {
            let second = match self.build_first_choice(&fallback.recipe, runner) {
                Ok(program) => {
                    let _ = fallback.note.set(note_on_fallback(&fallback.recipe, &failure));
                    return Ok(program);
                }
                Err(error) => error.into_failure()?,
            };
            match (failure.fault, second.fault) {
                // The plain sources might have built, had the suite and the machine let them.
                (Fault::Source, Fault::Setup) => failure = second,
                // A build that was stopped may have been about to succeed.
                (Fault::Source, Fault::CompilerStopped) => failure.fault = second.fault,
                _ => {}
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
        Err(failure.into())
    }

    fn build_first_choice(&self, recipe: &Recipe, runner: &Runner) -> Result<Program, BuildError> {
        let ready = |runnable, cache_entry, _needed, stamps| {
            let (recipe, parts) = (recipe.clone(), Vec::new());
            Ok(Program { runnable, recipe, cache_entry, _needed, stamps, parts })
        };
        let in_process =
            |function| ready(Runnable::InProcess(function), None, Vec::new(), Stamps::default());
        let (mut command, entry) = match &recipe.kind {
            RecipeKind::Function(function) => return in_process(function.clone()),
            &RecipeKind::Builtin(solver) if !self.subprocess => {
                let solve = move |board: &[u8]| {
                    Ok([(solver.solve)(board).context("the case is invalid")?.answer(), "\n"]
                        .concat())
                };
                return in_process(Function(Arc::new(solve)));
            }
            RecipeKind::Builtin(solver) => (CommandLine::of_solver(solver.name)?, None),
            RecipeKind::Command(command) => (*command.clone(), None),
            RecipeKind::OnlyTests => (CommandLine::default(), None),
            RecipeKind::Source(program) => {
                let entry = compile::build_sources(self, program, runner)?;
                (program.command(&entry, &recipe.limits, &self.policy), Some(entry))
            }
            RecipeKind::Project(project) => {
                let entry = building::build_project(self, project, runner)?;
                (project.command(&entry)?, Some(entry))
            }
        };
        let mut preloads = preload::add_to(self, &mut command)?;
        if let RecipeKind::Source(program) = &recipe.kind {
            preloads.extend(fork_server::add_to(self, program, &mut command, runner)?);
        }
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

    /// Announces builds, in their order. It changes only how long they take.
    pub(crate) fn announce<'a>(&self, recipes: impl Iterator<Item = &'a Recipe>) {
        let recipes = Vec::from_iter(recipes);
        *lock(&self.pending_tests) =
            recipes.iter().filter_map(|recipe| recipe.tests.clone()).collect();
        let programs = recipes.iter().filter_map(|recipe| match &recipe.kind {
            RecipeKind::Source(program) => Some(Arc::clone(program)),
            _ => None,
        });
        *lock(&self.pending) = programs.collect();
    }

    /// Returns at most `most` of the announced programs that are `wanted` and not in the cache.
    fn unbuilt(
        &self,
        most: usize,
        wanted: impl Fn(&SourceProgram) -> bool,
    ) -> Vec<Arc<SourceProgram>> {
        let pending = lock(&self.pending);
        let unbuilt = pending.iter().filter(|program| {
            wanted(program) && !self.cache.has(&compile::cache_key(self, program))
        });
        unbuilt.take(most).cloned().collect()
    }

    fn drop_pending(&self, program: &SourceProgram) {
        lock(&self.pending).retain(|source_program| !std::ptr::eq(&**source_program, program));
    }
}

fn note_on_fallback(taken: &Recipe, failure: &BuildFailure) -> String {
    let said = failure.message.for_students();
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let error = lines.clone().find(|line| line.to_lowercase().contains("error"));
    let cause =
        error.filter(|_| failure.fault == Fault::Source).or(lines.next()).unwrap_or_default();
    match &taken.kind {
        RecipeKind::Project(project) => {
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
