//! How to get a program, with every tool that it needs found.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::Sources;
use super::command::CommandLine;
use super::project::Project;
use super::source_program::SourceProgram;
use crate::model::Limits;
use crate::puzzles::Solver;
use crate::run::Function;
use crate::text::{Digest, Stamp};

#[derive(Clone)]
pub(crate) struct Recipe {
    /// With the language's allowance.
    pub limits: Limits,
    /// What the resolver left out.
    pub notes: Vec<String>,
    /// Says that other files might be the program instead.
    pub doubt: Option<String>,
    pub(super) kind: Kind,
    pub(super) fallback: Option<Arc<Fallback>>,
}

/// Another way to build the same program, for when the first does not work.
pub(super) struct Fallback {
    pub recipe: Recipe,
    /// Why it was taken, once it has been.
    pub note: OnceLock<String>,
}

#[derive(Clone)]
pub(super) enum Kind {
    Function(Function),
    Builtin(&'static Solver),
    Command(Box<CommandLine>),
    Source(Arc<SourceProgram>),
    Project(Arc<Project>),
}

impl Recipe {
    pub(super) fn new(kind: Kind, limits: Limits) -> Self {
        Self { limits, kind, notes: Vec::new(), doubt: None, fallback: None }
    }

    pub(super) fn or_else(self, recipe: Self) -> Self {
        Self { fallback: Some(Arc::new(Fallback { recipe, note: OnceLock::new() })), ..self }
    }

    /// Whether it builds a whole folder, rather than the sources that the resolver chose.
    pub(crate) fn is_project(&self) -> bool {
        matches!(self.kind, Kind::Project(_))
    }

    pub(crate) fn of_function(function: Function, limits: Limits) -> Self {
        Self::new(Kind::Function(function), limits)
    }

    /// A built-in solver's failure is the judge's own.
    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.kind, Kind::Builtin(_))
    }

    pub(crate) fn sources(&self) -> Option<&Sources> {
        match &self.kind {
            Kind::Source(program) => Some(&program.sources),
            Kind::Project(project) => Some(&project.sources),
            _ => None,
        }
    }

    /// The user's files that it is made of.
    pub(crate) fn files(&self) -> &[PathBuf] {
        match &self.kind {
            Kind::Source(program) => &program.sources.read_from,
            Kind::Project(project) => &project.sources.read_from,
            Kind::Command(command) => &command.own,
            Kind::Function(_) | Kind::Builtin(_) => &[],
        }
    }

    /// What a shell line may call it: the name of its main file or of its folder, each without
    /// and with the extension.
    pub(crate) fn names(&self) -> Vec<String> {
        let paths = match self.sources() {
            Some(sources) => sources.origin.iter().chain([&sources.main]).collect(),
            None => Vec::from_iter(self.files().first()),
        };
        let names = paths.into_iter().flat_map(|path| [path.file_stem(), path.file_name()]);
        names.flatten().map(|name| name.to_string_lossy().into_owned()).collect()
    }

    /// What users should know of how it was built, once it has been.
    pub(crate) fn build_note(&self) -> Option<&str> {
        if let Some(note) = self.fallback.as_ref().and_then(|fallback| fallback.note.get()) {
            return Some(note);
        }
        let Kind::Source(program) = &self.kind else { return None };
        program.note.get().map(String::as_str)
    }

    /// The standards that it may be built in, where there is a choice. They are no part of the
    /// digest, which also names checkers: one that compiled before is still the same checker.
    pub(crate) fn choice_of_standards(&self) -> Option<String> {
        let Kind::Source(program) = &self.kind else { return None };
        program.language.choice_of_standards()
    }

    /// Names the data in its working folder, if it has any. That is no part of the digest, for the
    /// same reason.
    pub(crate) fn digest_of_data(&self) -> Option<String> {
        let data = Some(&self.sources()?.working_data).filter(|data| !data.is_empty())?;
        let mut digest = Digest::default();
        data.iter().for_each(|(name, bytes)| digest.add_named(name, bytes));
        Some(digest.finish())
    }

    /// Names the installed tools that build or run it, as they are on this machine now.
    pub(crate) fn digest_of_tools(&self) -> String {
        match &self.kind {
            Kind::Source(program) => program.tools_digest().finish(),
            Kind::Project(project) => project.tool_versions(),
            Kind::Command(command) => {
                format!("{:?}", Stamp::of(command.argv[0].as_ref()))
            }
            Kind::Function(_) | Kind::Builtin(_) => String::new(),
        }
    }

    /// Names the program by its content and its build commands: the same on every machine.
    pub(crate) fn digest(&self) -> Result<String> {
        let mut digest = Digest::default();
        match &self.kind {
            Kind::Function(_) => bail!("a function has no content to name it by"),
            Kind::Builtin(solver) => digest.add(solver.name),
            Kind::Command(command) => command.add_to(&mut digest)?,
            Kind::Source(program) => program.add_to(&mut digest),
            Kind::Project(project) => {
                project.add_to(&mut digest);
                if let Some(fallback) = &self.fallback {
                    digest.add(fallback.recipe.digest()?);
                }
            }
        }
        Ok(digest.finish())
    }
}
