//! From what the user named to a recipe. It is quick, and finds every mistake of the user's.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::command::CommandLine;
use super::recipe::Kind;
use super::resolve::{self, Choice, Method, Owner, Resolution, resolve};
use super::source_program::SourceProgram;
use super::toolchain::{InstalledTool, anchored, is_executable};
use super::{Builder, Language, Languages, Recipe, Sources};
use crate::puzzles;
use crate::settings::{ProgramSettings, ProgramSpec};
use crate::text::show_path;

impl Builder {
    pub(crate) fn plan(&self, spec: &ProgramSpec, settings: &ProgramSettings) -> Result<Recipe> {
        let kind = match spec {
            ProgramSpec::Builtin(name) => Kind::Builtin(puzzles::solver(name)?),
            ProgramSpec::Command(line) => Kind::Command(CommandLine::of_command(
                line,
                &settings.working_files,
                &self.toolchains,
                &self.policy,
            )?),
            ProgramSpec::Path(path) => {
                return self.plan_path(path, settings).with_context(|| show_path(path));
            }
        };
        Ok(Recipe::new(kind, settings.limits))
    }

    fn plan_path(&self, path: &Path, settings: &ProgramSettings) -> Result<Recipe> {
        if let Err(error) = path.metadata() {
            bail!(
                "{error}; name an executable, a source file or builtin:NAME, or give a command with -c"
            );
        }
        let (languages, origin) = (Languages::new(&settings.languages)?, anchored(path));
        if path.is_dir() {
            let entries = resolve::contents(&origin)?;
            let (resolution, choice) =
                resolve(&entries, Owner::User(&self.policy.secret), &languages)?;
            let resolution = Resolution { origin: Some(origin), ..resolution };
            return self.plan_resolved(&resolution, &choice?, &languages, settings);
        }
        let script = || CommandLine::of_file(path, &self.toolchains, &self.policy);
        let Some(language) = languages.of(path) else {
            let known = languages.all.iter().flat_map(|language| &language.extensions);
            let known = String::from_iter(known.map(|extension| format!(" .{extension}")));
            let command = script()?.with_context(|| {
                format!("it is not a binary, has no #! line, and its name ends in none of{known}; give its command with -c")
            })?;
            return Ok(Recipe::new(Kind::Command(command), settings.limits));
        };
        // A source's `#!` line may choose which Python or Node.js runs it, such as a virtual
        // environment's. Only if it names something else is the source taken as a plain script.
        let tool = match is_executable(path).then(script) {
            Some(Ok(Some(script))) if script.is_run_by(&language.tools()) => script.tool,
            Some(Ok(Some(script))) => {
                return Ok(Recipe::new(Kind::Command(script), language.limits(settings)));
            }
            _ => None,
        };
        let (resolution, choice) =
            resolve::resolve_file(&origin, language, &languages, &self.policy.secret)?;
        self.plan_sources(&resolution, &choice, language.clone(), tool, settings)
    }

    /// Plans the program that the resolver chose.
    pub(crate) fn plan_resolved(
        &self,
        resolution: &Resolution,
        choice: &Choice,
        languages: &Languages,
        settings: &ProgramSettings,
    ) -> Result<Recipe> {
        let (language, tool) = match &choice.method {
            Method::Language(language) => (Language::clone(language), None),
            Method::BuildScript => (languages.scripted.clone(), None),
            Method::Execute => {
                let main = resolution.files.iter().find(|file| file.name == choice.main);
                let start = main.map_or(&[][..], |file| &file.bytes);
                let command = CommandLine::to_execute(start, &self.toolchains, &self.policy)?;
                let command = command.context("it is neither a binary nor a script")?;
                (languages.executed_by(&command.portable_argv()), command.tool)
            }
        };
        self.plan_sources(resolution, choice, language, tool, settings)
    }

    fn plan_sources(
        &self,
        resolution: &Resolution,
        choice: &Choice,
        mut language: Language,
        tool: Option<InstalledTool>,
        settings: &ProgramSettings,
    ) -> Result<Recipe> {
        language.tries_newest_first = settings.newest_standard_first;
        let (sources, limits) =
            (Sources::new(resolution, &choice.main, &language)?, language.limits(settings));
        log::debug!("chose {} of {:?}, as {}", choice.main, sources.files.keys(), language.name);
        let program = SourceProgram::new(language, sources, &self.toolchains, tool.as_ref())?;
        let (notes, doubt) = (resolution.notes.clone(), choice.doubt.clone());
        Ok(Recipe { limits, notes, doubt, kind: Kind::Source(Arc::new(program)) })
    }
}
