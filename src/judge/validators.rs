//! Everything that decides whether an input is valid.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Error, Result};

use super::{LoadedCase, Problem, Tool};
use crate::build::Builder;
use crate::check::Role;
use crate::model::Invocation;
use crate::run::{Cancelled, Runner};
use crate::settings::ProgramSpec;
use crate::suite::{Case, Validator};
use crate::text::Digest;

/// The user's own validator may follow either convention.
const SUCCESS_CODES: &[i32] = &[0, 42];

pub(crate) struct Validators<'a> {
    problem: &'a Problem,
    /// Each with its success codes, and with its path if the suite's format brought it.
    tools: Vec<(Tool, &'static [i32], Option<&'a PathBuf>)>,
    /// Those of the suite's that cannot be run here, with the reason.
    pub unusable: Vec<(PathBuf, Error)>,
}

impl<'a> Validators<'a> {
    /// Builds the problem's `validator`, or else those that its format brings.
    pub(crate) fn new(problem: &'a Problem, builder: &Builder, runner: &Runner) -> Result<Self> {
        let settings = &problem.settings;
        let build =
            |spec: &ProgramSpec| Tool::new(Role::Validator, spec, settings, builder, runner);
        let (mut tools, mut unusable) = (Vec::new(), Vec::new());
        if let Some(spec) = &settings.validator {
            tools.push((build(spec)?, SUCCESS_CODES, None));
            return Ok(Self { problem, tools, unusable });
        }
        for Validator { path, success_codes } in &problem.suite.validators {
            let spec = ProgramSpec::Path(path.clone());
            // One that does not build may be only a helper's source, and must not stop the others.
            match success_codes.map_err(Error::msg).and_then(|codes| Ok((build(&spec)?, codes))) {
                Ok((tool, codes)) => tools.push((tool, codes, Some(path))),
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(reason) => unusable.push((path.clone(), reason)),
            }
        }
        Ok(Self { problem, tools, unusable })
    }

    /// Returns the names of those that run.
    pub(crate) fn titles(&self) -> Vec<String> {
        let tools = self.tools.iter().map(|(tool, ..)| tool.title.clone());
        self.problem.puzzle_rules_title().into_iter().chain(tools).collect()
    }

    /// Covers the case and the programs that rule on it, if there are any.
    pub(crate) fn digest(&self, case: &Case) -> Result<Option<String>> {
        if self.tools.is_empty() {
            return Ok(None);
        }
        let (mut digest, rules) = (Digest::default(), &self.problem.suite.rules[case.rules]);
        digest.add(self.problem.invocation_digest(case)?);
        for (tool, _, path) in &self.tools {
            let arguments = path.and_then(|path| rules.validator_arguments.get(path));
            let puzzle = &self.problem.settings.puzzle;
            digest.add(serde_json::to_string(&(tool.program.recipe.digest()?, arguments, puzzle))?);
        }
        Ok(Some(digest.finish()))
    }

    /// Returns why the case's input is invalid, if it is. An error is a validator's own failure.
    pub(crate) fn rejection(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
    ) -> Result<Option<String>> {
        if let Some(error) = self.problem.board_error(&case.input)? {
            return Ok(Some(error));
        }
        for (tool, codes, path) in &self.tools {
            let lists = path.and_then(|path| case.rules.validator_arguments.get(path));
            for arguments in lists.unwrap_or(&vec![Vec::new()]) {
                let arguments = arguments.iter().map(OsString::from).collect();
                let mut invocation =
                    Invocation { arguments, ..Invocation::reading(Some(case.input.clone())) };
                // A format's validator checks all that the program is given.
                if path.is_some() {
                    invocation.arguments.extend_from_slice(&case.invocation.arguments);
                    invocation.files.clone_from(&case.invocation.files);
                }
                if let Some(rejection) = tool.validate(runner, invocation, codes)? {
                    return Ok(Some(rejection));
                }
            }
        }
        Ok(None)
    }
}
