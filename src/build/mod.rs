//! From what the user named to a program that can run.
//!
//! [`Builder::plan`] is quick and finds every mistake of the user's; [`Builder::build`] may compile.

mod cache;
mod command;
mod compile;
mod entry_point;
mod java;
mod languages;
mod precompiled;
mod sandbox_policy;
mod scan;
mod source_program;
mod sources;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub(crate) use languages::{Language, Languages};
pub(crate) use sandbox_policy::SandboxPolicy;
pub(crate) use sources::Sources;
pub(crate) use toolchain::Toolchains;

use self::command::CommandLine;
use self::toolchain::InstalledTool;
use crate::model::{Limits, ProgramSpec, Settings};
use crate::puzzles::{self, Solver};
use crate::run::{Executable, Function, Runnable, Runner};
use crate::text::show_path;

pub(crate) struct Builder {
    pub policy: SandboxPolicy,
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
    Command(CommandLine),
    Source(Arc<source_program::SourceProgram>),
}

pub(crate) struct Program {
    pub runnable: Runnable,
    pub recipe: Recipe,
    /// Keeps the build from being evicted while it is in use.
    _built: Option<cache::Entry>,
}

pub(crate) enum Built {
    Ready(Program),
    /// The compiler's argv.
    Rejected(String),
}

/// The machine lacks a compiler or interpreter. That is never the program's fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct MissingTool(String);

impl Builder {
    pub(crate) fn new(mut policy: SandboxPolicy) -> Result<Self> {
        let cache = cache::Cache::new()?;
        policy.hide(cache.location());
        Ok(Self {
            policy,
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
                Kind::Command(CommandLine::of_command(line, &self.toolchains, &self.policy)?)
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
        let script = CommandLine::of_file(path, language.is_some(), &self.toolchains, &self.policy);
        // A source's `#!` line may choose which Python or Node.js runs it, such as a virtual
        // environment's. Only if it names something else is the source taken as a plain script.
        let chosen = match (script, language) {
            (Ok(Some(script)), Some(language)) if script.is_run_by(&language.tools()) => {
                Some(InstalledTool::at(script.argv[0].as_ref()))
            }
            (Ok(Some(script)), _) => return Ok(Recipe { limits, kind: Kind::Command(script) }),
            (Err(error), None) => return Err(error),
            _ => None,
        };
        let (language, sources) = Sources::gather(path, &languages)?;
        let program = source_program::SourceProgram::new(
            language.clone(),
            sources,
            &self.toolchains,
            chosen.as_ref(),
        )?;
        Ok(Recipe { limits: language.limits(settings), kind: Kind::Source(Arc::new(program)) })
    }

    pub(crate) fn build(&self, recipe: &Recipe, runner: &Runner) -> Result<Built> {
        let ready = |runnable, _built| {
            Ok(Built::Ready(Program { runnable, recipe: recipe.clone(), _built }))
        };
        let (command, entry) = match &recipe.kind {
            Kind::Function(function) => return ready(Runnable::InProcess(function.clone()), None),
            &Kind::Builtin(solver) if !self.subprocess => {
                let solve = move |board: &[u8]| {
                    Ok([(solver.solve)(board).context("the case is invalid")?.answer(), "\n"]
                        .concat())
                };
                return ready(Runnable::InProcess(Function(Arc::new(solve))), None);
            }
            Kind::Builtin(solver) => (CommandLine::of_solver(solver.name)?, None),
            Kind::Command(command) => (command.clone(), None),
            Kind::Source(program) => match self.compile(program, runner)? {
                Ok(entry) => (program.command(&entry, &recipe.limits, &self.policy), Some(entry)),
                Err(argv) => return Ok(Built::Rejected(argv)),
            },
        };
        ready(Runnable::Process(self.executable(command)?), entry)
    }

    fn executable(&self, command: CommandLine) -> Result<Arc<Executable>> {
        let profile = self.policy.profile(&command.readable, &command.search_first)?;
        Executable::new(command.argv, profile)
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
            Kind::Source(program) => Some(&program.sources),
            _ => None,
        }
    }

    /// The user's files that it is made of.
    pub(crate) fn files(&self) -> &[PathBuf] {
        match &self.kind {
            Kind::Source(program) => &program.sources.read_from,
            Kind::Command(command) => &command.own,
            Kind::Function(_) | Kind::Builtin(_) => &[],
        }
    }

    /// Names the program by its content and its build commands: the same on every machine.
    pub(crate) fn digest(&self) -> Result<String> {
        let mut digest = crate::text::Digest::default();
        match &self.kind {
            Kind::Function(_) => bail!("a function has no content to name it by"),
            Kind::Builtin(solver) => digest.add(solver.name),
            Kind::Command(command) => command.add_to(&mut digest)?,
            Kind::Source(program) => program.add_to(&mut digest),
        }
        Ok(digest.finish())
    }
}

/// The files that a command line names, which the judge must tell from case files.
pub(crate) fn files_named(spec: &ProgramSpec) -> Vec<PathBuf> {
    let ProgramSpec::Command(line) = spec else { return Vec::new() };
    let argv = shlex::split(line).unwrap_or_default().into_iter();
    argv.map(PathBuf::from).filter(|word| word.is_file()).collect()
}
