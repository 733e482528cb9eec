//! How to get a program, with every tool that it needs found.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::command::CommandLine;
use super::project::Project;
use super::source_program::SourceProgram;
use super::unit_tests::TestRecipe;
use super::{Sources, Toolchains};
use crate::exec::Function;
use crate::files::Digest;
use crate::model::Limits;
use crate::puzzles::Solver;

#[derive(Clone)]
pub(crate) struct Recipe {
    /// With the language's allowance.
    pub limits: Limits,
    /// What the resolver left out.
    pub notes: Vec<String>,
    /// Says that other files might be the program instead.
    pub doubt: Option<String>,
    /// It is built with checks that its author did not ask for.
    pub has_checks: bool,
    pub(super) kind: RecipeKind,
    pub(super) fallback: Option<Arc<Fallback>>,
    pub(super) toolchains: Toolchains,
    /// The same submission as the suite's unit tests see it.
    pub(super) tests: Option<Arc<TestRecipe>>,
}

/// Another way to build the same program.
pub(super) struct Fallback {
    pub recipe: Recipe,
    /// It is judged if the first way does not work. Otherwise it only helps to explain failures.
    pub stands_in: bool,
    /// Why it was taken, once it has been.
    pub note: OnceLock<String>,
}

#[derive(Clone)]
pub(super) enum RecipeKind {
    Function(Function),
    Builtin(&'static Solver),
    Command(Box<CommandLine>),
    Source(Arc<SourceProgram>),
    Project(Arc<Project>),
    /// Nothing starts it but unit tests.
    OnlyTests,
}

impl Recipe {
    pub(super) fn new(kind: RecipeKind, limits: Limits) -> Self {
        let (notes, doubt, fallback, toolchains, tests) = Default::default();
        Self { limits, kind, has_checks: false, notes, doubt, fallback, toolchains, tests }
    }

    pub(super) fn with_fallback(self, recipe: Self, stands_in: bool) -> Self {
        let fallback = Fallback { recipe, stands_in, note: OnceLock::new() };
        Self { fallback: Some(Arc::new(fallback)), ..self }
    }

    /// Whether it builds a whole folder, rather than the sources that the resolver chose.
    pub(crate) fn is_project(&self) -> bool {
        matches!(self.kind, RecipeKind::Project(_))
    }

    pub(crate) fn of_function(function: Function, limits: Limits) -> Self {
        Self::new(RecipeKind::Function(function), limits)
    }

    /// A built-in solver's failure is the judge's own.
    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.kind, RecipeKind::Builtin(_))
    }

    pub(crate) fn sources(&self) -> Option<&Sources> {
        match &self.kind {
            RecipeKind::Source(program) => Some(&program.sources),
            RecipeKind::Project(project) => Some(&project.sources),
            _ => None,
        }
    }

    /// The user's files that it is made of.
    pub(crate) fn files(&self) -> &[PathBuf] {
        match &self.kind {
            RecipeKind::Source(program) => &program.sources.read_from,
            RecipeKind::Project(project) => &project.sources.read_from,
            RecipeKind::Command(command) => &command.own,
            RecipeKind::Function(_) | RecipeKind::Builtin(_) => &[],
            RecipeKind::OnlyTests => self.tests.as_ref().map_or(&[], |tests| &tests.read_from),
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
        let RecipeKind::Source(program) = &self.kind else { return None };
        program.note.get().map(String::as_str)
    }

    /// The standards that it may be built in, where there is a choice.
    pub(crate) fn choice_of_standards(&self) -> Option<String> {
        let RecipeKind::Source(program) = &self.kind else { return None };
        program.language.choice_of_standards()
    }

    /// Names the data in its working folder, if it has any.
    pub(crate) fn digest_of_data(&self) -> Option<String> {
        let data = Some(&self.sources()?.working_data).filter(|data| !data.is_empty())?;
        let mut digest = Digest::default();
        data.iter().for_each(|(name, bytes)| digest.add_named(name, bytes));
        Some(digest.finish())
    }

    /// Names what this machine adds to it: the tools that build or run it, and their libraries.
    pub(crate) fn digest_of_tools(&self) -> String {
        let toolchains = &self.toolchains;
        let mut digest = match &self.kind {
            RecipeKind::Source(program) => {
                let mut digest = program.tools_digest(toolchains);
                digest.add([u8::from(program.sources.may_lack_libraries)]);
                digest
            }
            RecipeKind::Project(project) => project.tools_digest(toolchains),
            RecipeKind::Command(command) => toolchains.digest(command.all_tools(), Vec::new()),
            RecipeKind::Function(_) | RecipeKind::Builtin(_) => return String::new(),
            RecipeKind::OnlyTests => Digest::default(),
        };
        self.tests.iter().for_each(|tests| digest.add(tests.tools_digest(toolchains).finish()));
        self.fallback.iter().for_each(|fallback| digest.add(fallback.recipe.digest_of_tools()));
        digest.finish()
    }

    /// Names the program by its content and its build commands: the same on every machine.
    pub(crate) fn digest(&self) -> Result<String> {
        let mut digest = Digest::default();
        match &self.kind {
            RecipeKind::Function(_) => bail!("a function has no content to name it by"),
            RecipeKind::Builtin(solver) => digest.add(solver.name),
            RecipeKind::OnlyTests => {}
            RecipeKind::Command(command) => command.add_to(&mut digest)?,
            RecipeKind::Source(program) => program.add_to(&mut digest),
            RecipeKind::Project(project) => {
                project.add_to(&mut digest);
                if let Some(fallback) = &self.fallback {
                    digest.add(fallback.recipe.digest()?);
                }
            }
        }
        self.tests.iter().try_for_each(|tests| tests.add_to(&mut digest))?;
        Ok(digest.finish())
    }
}
