//! Everything that decides whether an input is valid.

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Error, Result};

use super::{Problem, Tool};
use crate::build::Builder;
use crate::model::ProgramSpec;
use crate::puzzles::Puzzle;
use crate::run::Runner;
use crate::suite::CaseRules;
use crate::text::Content;

const KATTIS_ACCEPTS: i32 = 42;

pub(crate) struct Validators {
    puzzle: Option<&'static Puzzle>,
    /// With its path, if it is a package's.
    programs: Vec<(Tool, Option<PathBuf>)>,
    /// Those of a package's that cannot be run here, with the reason.
    pub unusable: Vec<(PathBuf, Error)>,
}

impl Validators {
    /// The puzzle's rules, and the problem's `validator` or else the package's input validators.
    pub(crate) fn new(problem: &Problem, builder: &Builder, runner: &Runner) -> Result<Self> {
        let build = |spec: &ProgramSpec| Tool::new("validator", spec, problem, builder, runner);
        let (mut programs, mut unusable) = (Vec::new(), Vec::new());
        if let Some(spec) = &problem.settings.validator {
            programs.push((build(spec)?, None));
        } else if let Some(package) = &problem.suite.package {
            for path in &package.input_grammars {
                let reason = Error::msg("casejudge does not run Checktestdata or VIVA files");
                unusable.push((path.clone(), reason));
            }
            for path in &package.input_validators {
                let spec = ProgramSpec::Path(path.clone());
                match Tool::plan(&spec, problem, builder) {
                    Ok(_) => programs.push((build(&spec)?, Some(path.clone()))),
                    Err(reason) => unusable.push((path.clone(), reason)),
                }
            }
        }
        Ok(Self { puzzle: problem.puzzle, programs, unusable })
    }

    /// Of those that run.
    pub(crate) fn titles(&self) -> Vec<String> {
        let rules = self.puzzle.map(|puzzle| format!("the rules of {}", puzzle.name));
        let programs = self.programs.iter().map(|(tool, _)| tool.title.clone());
        rules.into_iter().chain(programs).collect()
    }

    /// Why the input is invalid, if it is. An error is a validator's own failure.
    pub(crate) fn rejection(
        &self,
        runner: &Runner,
        input: &Content,
        rules: Option<&CaseRules>,
    ) -> Result<Option<String>> {
        if let Some(puzzle) = self.puzzle {
            let mut board = Vec::new();
            input.reader().read_to_end(&mut board)?;
            if let Err(error) = (puzzle.validate)(&board) {
                return Ok(Some(error.to_string()));
            }
        }
        for (tool, path) in &self.programs {
            let words = rules.zip(path.as_ref()).map(|(rules, path)| rules.arguments_for(path));
            let arguments = Vec::from_iter(words.unwrap_or_default().iter().map(OsString::from));
            let codes: &[i32] =
                if path.is_some() { &[KATTIS_ACCEPTS] } else { &[0, KATTIS_ACCEPTS] };
            if let Some(rejection) = tool.rejection(runner, &arguments, input, codes)? {
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }
}
