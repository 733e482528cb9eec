//! Everything that decides whether an input or an answer is valid.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Error, Result};

use super::{LoadedCase, Problem, Tool, identity, puzzle};
use crate::check::Role;
use crate::exec::Runner;
use crate::files::Digest;
use crate::model::Invocation;
use crate::program::Builder;
use crate::settings::ProgramSpec;
use crate::suite::{Case, Validator, ValidatorKind};

/// The user's own validator may follow either convention.
pub(crate) const SUCCESS_CODES: &[i32] = &[0, 42];

/// What an answer validator finds the input under.
const INPUT_FILE: &str = "testcase.in";

pub(crate) struct Validators<'a> {
    problem: &'a Problem,
    /// Each with its success codes, and with its path if it takes the format's arguments.
    tools: Vec<BuiltValidator<'a>>,
    for_answers: Vec<BuiltValidator<'a>>,
    /// Those of the suite's that cannot be run here, with the reason.
    pub unusable: Vec<(PathBuf, Error)>,
}

type BuiltValidator<'a> = (Tool, &'static [i32], Option<&'a PathBuf>);

impl<'a> Validators<'a> {
    /// Builds the problem's `validator`, or else those that its format brings.
    pub(crate) fn new(problem: &'a Problem, builder: &Builder, runner: &Runner) -> Result<Self> {
        let mut all =
            Self { problem, tools: Vec::new(), for_answers: Vec::new(), unusable: Vec::new() };
        all.tools = match &problem.settings.validator {
            Some(spec) => {
                let tool = Tool::new(Role::Validator, spec, &problem.settings, builder, runner)?;
                vec![(tool, SUCCESS_CODES, None)]
            }
            None => all.build(&problem.suite.validators, builder, runner)?,
        };
        Ok(all)
    }

    /// Builds the suite's answer validators too.
    pub(crate) fn with_answers(mut self, builder: &Builder, runner: &Runner) -> Result<Self> {
        let problem = self.problem;
        self.for_answers = self.build(&problem.suite.checks.answer_validators, builder, runner)?;
        Ok(self)
    }

    fn build(
        &mut self,
        all: &'a [Validator],
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Vec<BuiltValidator<'a>>> {
        let settings = &self.problem.settings;
        let tool = |spec| Tool::new(Role::Validator, &spec, settings, builder, runner);
        let build = |Validator { path, kind }: &'a Validator| {
            let spec = ProgramSpec::Path(path.clone());
            let (runners, lack) = match *kind {
                ValidatorKind::Program(codes) => return Ok((tool(spec)?, codes, Some(path))),
                ValidatorKind::Unusable(reason) => return Err(Error::msg(reason)),
                ValidatorKind::Grammar { runners, lack } => (runners, lack),
            };
            let grammar = shlex::try_quote(path.to_str().context("its path is not UTF-8")?)?;
            let mut lines = runners.iter().map(|name| format!("{name} {grammar}"));
            let mut found =
                lines.find_map(|line| tool(ProgramSpec::Command(line)).ok()).context(lack)?;
            found.title = Role::Validator.title(&spec);
            anyhow::Ok((found, SUCCESS_CODES, None))
        };
        let mut built = Vec::new();
        for validator in all {
            // One that does not build may be only a helper's source, and must not stop the others.
            match build(validator) {
                Ok(tool) => built.push(tool),
                Err(error) if runner.cancel.is_set() => return Err(error),
                Err(reason) => self.unusable.push((validator.path.clone(), reason)),
            }
        }
        Ok(built)
    }

    pub(crate) fn answer_titles(&self) -> Vec<String> {
        self.for_answers.iter().map(|(tool, ..)| tool.title.clone()).collect()
    }

    /// Returns why the case's answer is invalid, if it has one and it is.
    pub(crate) fn answer_rejection(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
    ) -> Result<Option<String>> {
        let Some(answer) = case.answer() else { return Ok(None) };
        for (tool, codes, path) in &self.for_answers {
            let mut invocation = Invocation::reading(Some(answer.clone()));
            if path.is_some() {
                invocation.files.push((INPUT_FILE.into(), case.input.clone()));
                let own = case.rules.checker_arguments.iter().map(OsString::from);
                invocation.arguments = [INPUT_FILE.into()].into_iter().chain(own).collect();
            }
            if let Some(rejection) = tool.validate(runner, invocation, codes)? {
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    /// Returns the names of those that run.
    pub(crate) fn titles(&self) -> Vec<String> {
        let tools = self.tools.iter().map(|(tool, ..)| tool.title.clone());
        puzzle::rules_title(self.problem).into_iter().chain(tools).collect()
    }

    /// Returns the files that the input validators are made of.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.tools.iter().flat_map(|(tool, ..)| tool.recipe().files())
    }

    /// Covers the case and the programs that rule on it, if there are any.
    pub(crate) fn digest(&self, case: &Case) -> Result<Option<String>> {
        if self.tools.is_empty() {
            return Ok(None);
        }
        let (mut digest, rules) = (Digest::default(), &self.problem.suite.rules[case.rules]);
        digest.add(identity::invocation_digest(self.problem, case)?);
        for (tool, _, path) in &self.tools {
            let arguments = path.and_then(|path| rules.validator_arguments.get(path));
            let puzzle = &self.problem.settings.puzzle;
            digest.add(serde_json::to_string(&(tool.program.recipe.digest()?, arguments, puzzle))?);
        }
        Ok(Some(digest.finish()))
    }

    /// Covers the case's answer too, and all that rules on either.
    pub(crate) fn digest_with_answer(&self, case: &Case) -> Result<String> {
        let (mut digest, settings) = (Digest::default(), &self.problem.settings);
        let arguments = &self.problem.suite.rules[case.rules].checker_arguments;
        let rules = (self.digest(case)?, arguments, &settings.puzzle, settings.raw_input);
        digest.add(serde_json::to_string(&rules)?);
        digest.add(identity::case_digest(self.problem, case)?);
        for (tool, ..) in &self.for_answers {
            digest.add(tool.program.recipe.digest()?);
        }
        Ok(digest.finish())
    }

    /// Returns why the case's input is invalid, if it is. An error is a validator's own failure.
    pub(crate) fn rejection(
        &self,
        runner: &Runner,
        case: &LoadedCase<'_>,
    ) -> Result<Option<String>> {
        if let Some(error) = puzzle::board_error(self.problem, &case.input)? {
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
