//! From what the user named to a program that can run.
//!
//! [`Builder::plan`] is quick and finds every mistake of the user's; [`Builder::build`] may compile.

mod cache;
mod command;
mod compile;
mod entry_point;
mod java;
mod job;
mod languages;
mod precompiled;
mod scan;
mod sources;
mod surroundings;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub(crate) use languages::{Language, Languages};
pub(crate) use sources::Sources;
pub(crate) use surroundings::Surroundings;
pub(crate) use toolchain::Toolchains;

use self::command::Invocation;
use self::toolchain::Tool;
use crate::model::{Limits, ProgramSpec, Settings};
use crate::puzzles::{self, Solver};
use crate::run::{Executable, Function, Runnable, Runner};
use crate::text::show_path;

pub(crate) struct Builder {
    pub surroundings: Surroundings,
    /// Run built-in solvers as child processes.
    pub subprocess: bool,
    /// So many programs will be built that work shared between builds pays at once.
    pub builds_many: bool,
    toolchains: Toolchains,
    cache: cache::Cache,
    compilers: compile::Checked,
}

/// How to get a program, with every tool that it needs found.
#[derive(Clone)]
pub(crate) struct Recipe {
    /// With the language's allowance.
    pub limits: Limits,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Function(Function),
    Builtin(&'static Solver),
    Command(Invocation),
    Source(Arc<job::Job>),
}

pub(crate) struct Program {
    pub runnable: Runnable,
    pub recipe: Recipe,
    /// Keeps the build from being evicted while it is in use.
    _built: Option<cache::Entry>,
}

pub(crate) enum Built {
    Ready(Program),
    /// The compiler's words.
    Rejected(String),
}

/// The machine lacks a compiler or interpreter. That is never the program's fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct MissingTool(String);

impl Builder {
    pub(crate) fn new(mut surroundings: Surroundings) -> Result<Self> {
        let cache = cache::Cache::new()?;
        surroundings.hide(cache.location());
        Ok(Self {
            surroundings,
            subprocess: false,
            builds_many: false,
            toolchains: Toolchains::default(),
            cache,
            compilers: compile::Checked::default(),
        })
    }

    pub(crate) fn plan(&self, spec: &ProgramSpec, settings: &Settings) -> Result<Recipe> {
        let kind = match spec {
            ProgramSpec::Builtin(name) => Kind::Builtin(puzzles::solver(name)?),
            ProgramSpec::Command(line) => {
                Kind::Command(Invocation::of_command(line, &self.toolchains, &self.surroundings)?)
            }
            ProgramSpec::Path(path) => {
                return self.plan_path(path, settings).with_context(|| show_path(path));
            }
        };
        Ok(Recipe { limits: settings.limits(), kind })
    }

    fn plan_path(&self, path: &Path, settings: &Settings) -> Result<Recipe> {
        if let Err(error) = path.metadata() {
            bail!(
                "{error}; name an executable, a source file or builtin:NAME, or give a command with -c"
            );
        }
        let languages = Languages::new(settings)?;
        let language = languages.of(path);
        let limits = language.map_or(settings.limits(), |language| language.limits(settings));
        let script =
            Invocation::of_file(path, language.is_some(), &self.toolchains, &self.surroundings);
        // A source's `#!` line may choose which Python or Node.js runs it, such as a virtual
        // environment's. Only if it names something else is the source taken as a plain script.
        let chosen = match (script, language) {
            (Ok(Some(script)), Some(language)) if script.is_run_by(&language.tools()) => {
                Some(Tool::at(script.words[0].as_ref()))
            }
            (Ok(Some(script)), _) => return Ok(Recipe { limits, kind: Kind::Command(script) }),
            (Err(error), None) => return Err(error),
            _ => None,
        };
        let (language, sources) = Sources::gather(path, &languages)?;
        let job = job::Job::new(language.clone(), sources, &self.toolchains, chosen.as_ref())?;
        Ok(Recipe { limits: language.limits(settings), kind: Kind::Source(Arc::new(job)) })
    }

    pub(crate) fn build(&self, recipe: &Recipe, runner: &Runner) -> Result<Built> {
        let ready = |runnable, _built| {
            Ok(Built::Ready(Program { runnable, recipe: recipe.clone(), _built }))
        };
        let (invocation, entry) = match &recipe.kind {
            Kind::Function(function) => return ready(Runnable::InProcess(function.clone()), None),
            &Kind::Builtin(solver) if !self.subprocess => {
                let solve = move |board: &[u8]| {
                    Ok([(solver.solve)(board).context("the case is invalid")?.answer(), "\n"]
                        .concat())
                };
                return ready(Runnable::InProcess(Function(Arc::new(solve))), None);
            }
            Kind::Builtin(solver) => (Invocation::of_solver(solver.name)?, None),
            Kind::Command(invocation) => (invocation.clone(), None),
            Kind::Source(job) => match self.compile(job, runner)? {
                Ok(entry) => {
                    (job.invocation(&entry, &recipe.limits, &self.surroundings), Some(entry))
                }
                Err(words) => return Ok(Built::Rejected(words)),
            },
        };
        ready(Runnable::Process(self.executable(invocation)?), entry)
    }

    fn executable(&self, invocation: Invocation) -> Result<Arc<Executable>> {
        let profile = self.surroundings.profile(&invocation.readable, &invocation.search_first)?;
        Executable::new(invocation.words, profile)
    }
}

impl Recipe {
    pub(crate) fn of_function(function: Function, limits: Limits) -> Self {
        Self { limits, kind: Kind::Function(function) }
    }

    /// A built-in solver's failure is the judge's own.
    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.kind, Kind::Builtin(_))
    }

    pub(crate) fn sources(&self) -> Option<&Sources> {
        match &self.kind {
            Kind::Source(job) => Some(&job.sources),
            _ => None,
        }
    }

    /// The user's files that it is made of.
    pub(crate) fn files(&self) -> &[PathBuf] {
        match &self.kind {
            Kind::Source(job) => &job.sources.read_from,
            Kind::Command(invocation) => &invocation.own,
            Kind::Function(_) | Kind::Builtin(_) => &[],
        }
    }

    /// Names the program by its content and its build commands: the same on every machine.
    pub(crate) fn digest(&self) -> Result<String> {
        let mut digest = crate::text::Digest::default();
        match &self.kind {
            Kind::Function(_) => bail!("a function has no content to name it by"),
            Kind::Builtin(solver) => digest.add(solver.name),
            Kind::Command(invocation) => invocation.add_to(&mut digest)?,
            Kind::Source(job) => job.add_to(&mut digest),
        }
        Ok(digest.finish())
    }
}

/// The files that a command line names, which the judge must tell from case files.
pub(crate) fn files_named(spec: &ProgramSpec) -> Vec<PathBuf> {
    let ProgramSpec::Command(line) = spec else { return Vec::new() };
    let words = shlex::split(line).unwrap_or_default().into_iter();
    words.map(PathBuf::from).filter(|word| word.is_file()).collect()
}
