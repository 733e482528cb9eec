//! The least program that works. If even it fails, the machine is at fault.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::command::CommandLine;
use super::recipe::Kind;
use super::toolchain::{InstalledTool, family};
use super::{Builder, Program, Recipe};
use crate::run::Runner;

/// The argument with which each of some interpreters starts, does nothing and succeeds.
const IDLE_ARGUMENTS: [(&str, &str); 2] =
    [("python pypy node ruby perl lua php sh dash bash", "/dev/null"), ("java", "-version")];

impl Builder {
    /// Builds the trivial program that has the tools, commands and limits of `recipe`, if one is
    /// known. It exits with 0, and its standard output is empty.
    pub(crate) fn build_trivial(
        &self,
        recipe: &Recipe,
        runner: &Runner,
    ) -> Result<Option<Program>> {
        let (kind, has_own_commands) = match &recipe.kind {
            Kind::Function(_) | Kind::Builtin(_) | Kind::OnlyTests => (None, false),
            Kind::Command(command) => (command.tool.as_ref().and_then(idle), false),
            Kind::Project(project) => (project.interpreter().and_then(idle), false),
            Kind::Source(program) if program.language.is_run_by_a_harness() => (None, false),
            Kind::Source(program) => match program.trivial() {
                Some(it) => (Some(Kind::Source(Arc::new(it))), program.language.is_customised()),
                None => (program.interpreter().and_then(idle), false),
            },
        };
        let Some(kind) = kind else { return Ok(None) };
        match self.build(&Recipe::new(kind, recipe.limits), runner) {
            Ok(Ok(program)) => Ok(Some(program)),
            // The user's command may link a `main` of its own, or need more than a `main`.
            Ok(Err(_)) | Err(_) if has_own_commands => Ok(runner.cancel.check().map(|()| None)?),
            Ok(Err(failure)) => bail!("an empty program does not compile\n{}", failure.message),
            Err(error) => Err(error),
        }
    }
}

fn idle(tool: &InstalledTool) -> Option<Kind> {
    let is_among = |names: &str| names.split(' ').any(|name| name == family(&tool.path));
    let (_, argument) = IDLE_ARGUMENTS.iter().find(|(names, _)| is_among(names))?;
    let mut command = CommandLine::of_tool(tool);
    command.argv.push(argument.into());
    Some(Kind::Command(Box::new(command)))
}
