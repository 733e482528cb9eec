//! Telling whose fault a project's failed build is, by builds that hold nothing of its code.

use std::path::Path;

use anyhow::Result;

use super::dependencies::quoted;
use super::head_start::{BuildFiles, BuildShell, HeadStart};
use super::{BuildSystem, versions};
use crate::check::phrases::build_failures::SIGNS_OF_LACK;
use crate::model::Diagnostic;
use crate::program::compile::failure_of;
use crate::program::confirm::fails_on_nothing;
use crate::program::provided::{self, same_error};
use crate::program::{BuildFailure, Fault};

impl BuildShell<'_> {
    /// Returns the failure as it is, unless a control shows that it is the machine's or the suite's.
    /// `lacked_a_command` says that the shell could not find one.
    pub(super) fn blame(
        self,
        mut failure: BuildFailure,
        lacked_a_command: bool,
    ) -> Result<BuildFailure> {
        let Self { builder, project, runner, .. } = self;
        if let Some(missing) = &project.missing_compiler {
            return Ok(BuildFailure { fault: Fault::Setup, message: missing.into() });
        }
        for name in project.absent_commands.iter().filter(|_| lacked_a_command) {
            // It may be one of the shell's own.
            if self.try_line(&format!("command -v {}", quoted(name)), &BuildFiles::new())?.is_some()
            {
                return Ok(BuildFailure::of_lack(&format!("the command {name}"), failure.message));
            }
        }
        if let Some(system) = project.system.filter(|system| !system.trivial.is_empty())
            && let Some(control) =
                self.try_line(&[system.trivial, system.line].join("\n"), &BuildFiles::new())?
        {
            return Err(fails_on_nothing(system.tool, control.message));
        }
        let system =
            BuildSystem::among(project.sources.files.keys().filter_map(|name| name.to_str()));
        if let Some(newer) = system.map(|system| self.newer_tool(system)).transpose()?.flatten() {
            return Ok(BuildFailure::of_lack(&newer, failure.message));
        }
        if let Some(line) = system.and_then(|system| system.finds_dependencies)
            && self.try_line(line, &project.files())?.is_some()
        {
            return Ok(BuildFailure::of_lacking_dependency(failure.message));
        }
        let output = failure.message.to_string();
        if let Some(suites) = self.fault_in_provided_makefile(&output)? {
            return Ok(suites);
        }
        let files = (&project.sources, &project.provided);
        if let Some(like) = &project.control
            && let Some(suites) = provided::fault_in(builder, like, files, &failure, runner)?
        {
            return Ok(suites);
        }
        if SIGNS_OF_LACK.iter().any(|sign| output.contains(sign)) {
            let hint = format!("if that name is right, note that {}", BuildFailure::OFFLINE);
            failure.message = failure.message.hint(Diagnostic::for_operator(hint));
        }
        Ok(failure)
    }

    /// Names the version that the build file asks for, if the installed tool is older.
    fn newer_tool(self, system: &BuildSystem) -> Result<Option<String>> {
        let Some((read, line)) = system.version else { return Ok(None) };
        let text = self.project.sources.files.get(Path::new(system.files[0]));
        let Some(wanted) = text.and_then(|text| read(&String::from_utf8_lossy(text))) else {
            return Ok(None);
        };
        let said =
            self.run(line, &BuildFiles::new(), &HeadStart::default(), None, |_, execution| {
                anyhow::Ok(execution.stdout.to_vec()?)
            })?;
        let installed = versions::first_in(&String::from_utf8_lossy(&said));
        let number = Vec::from_iter(wanted.iter().map(u32::to_string)).join(".");
        let is_older = installed.is_some_and(|installed| installed < wanted);
        anyhow::Ok(is_older.then(|| format!("{} {number}", system.tool)))
    }

    /// A dry run names a line of the Makefile only if it cannot make sense of it.
    fn fault_in_provided_makefile(self, output: &str) -> Result<Option<BuildFailure>> {
        let provided = &self.project.provided;
        let is_makefile = |name: &&Path| {
            name.to_str().and_then(BuildSystem::of).is_some_and(|system| system.tool == "make")
        };
        let Some(makefile) = provided.with_errors(output).find(is_makefile) else {
            return Ok(None);
        };
        let alone = provided.alone(&self.project.sources);
        let control = self.try_line("make --dry-run --silent", &alone.texts().collect())?;
        Ok(control.and_then(|control| same_error(makefile, output, &control)))
    }

    /// Returns how a shell line fails, if it does.
    fn try_line(self, line: &str, files: &BuildFiles<'_>) -> Result<Option<BuildFailure>> {
        self.run(line, files, &HeadStart::default(), None, |_, execution| {
            Ok(failure_of(&execution, &self.project.limits(), |_| None))
        })
    }
}
