//! The least program that works. If even it fails, the machine is at fault.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::command::CommandLine;
use super::recipe::RecipeKind;
use super::toolchain::{InstalledTool, family};
use super::{Builder, Program, Recipe};
use crate::exec::Runner;

/// The argument with which each of some interpreters starts, does nothing and succeeds.
const IDLE_ARGUMENTS: [(&str, &str); 2] =
    [("python pypy node ruby perl lua php sh dash bash", "/dev/null"), ("java", "-version")];

/// Builds the trivial program that has the tools, commands and limits of `recipe`, if one is
/// known. It exits with 0, and its standard output is empty.
pub(crate) fn build(
    builder: &Builder,
    recipe: &Recipe,
    runner: &Runner,
) -> Result<Option<Program>> {
    let (kind, has_own_commands) = match &recipe.kind {
        RecipeKind::Function(_) | RecipeKind::Builtin(_) | RecipeKind::OnlyTests => (None, false),
        RecipeKind::Command(command) => (command.tool.as_ref().and_then(idle), false),
        RecipeKind::Project(project) => (project.interpreter().and_then(idle), false),
        RecipeKind::Source(program) if program.language.is_run_by_a_harness() => (None, false),
        RecipeKind::Source(program) => match program.trivial() {
            Some(it) => (Some(RecipeKind::Source(Arc::new(it))), program.language.is_customised()),
            None => (program.interpreter().and_then(idle), false),
        },
    };
    let Some(kind) = kind else { return Ok(None) };
    match builder.build(&Recipe::new(kind, recipe.limits), runner) {
        Ok(program) => Ok(Some(program)),
        // The user's command may link a `main` of its own, or need more than a `main`.
        Err(_) if has_own_commands => Ok(runner.cancel.check().map(|()| None)?),
        Err(error) => {
            bail!("an empty program does not compile\n{}", error.into_failure()?.message)
        }
    }
}

fn idle(tool: &InstalledTool) -> Option<RecipeKind> {
    let is_among = |names: &str| names.split(' ').any(|name| name == family(&tool.path));
    let (_, argument) = IDLE_ARGUMENTS.iter().find(|(names, _)| is_among(names))?;
    let mut command = CommandLine::of_tool(tool);
    command.argv.push(argument.into());
    Some(RecipeKind::Command(Box::new(command)))
}
