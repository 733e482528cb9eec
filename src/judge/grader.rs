//! A suite's own program for scoring groups.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::Tool;
use crate::check::execution_failure;
use crate::check::protocol::{grader_input, read_grader};
use crate::model::{ExitRule, Invocation, Outcome};
use crate::run::Runner;
use crate::text::{Content, excerpt};

pub(super) struct Grader {
    pub tool: Tool,
    /// By arguments and input. The programs of a class mostly fare alike.
    answers: Mutex<HashMap<(Vec<String>, String), Outcome>>,
}

impl Grader {
    pub(super) fn new(tool: Tool) -> Self {
        Self { tool, answers: Mutex::default() }
    }

    pub(super) fn ask(
        &self,
        runner: &Runner,
        arguments: &[String],
        items: &[Outcome],
    ) -> Result<Outcome> {
        let question = (arguments.to_vec(), grader_input(items));
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = answers.get(&question) {
            return Ok(known);
        }
        let Tool { title, program, .. } = &self.tool;
        let execution = {
            let mut invocation =
                Invocation::reading(Some(Content::Memory(question.1.clone().into()).into()));
            invocation.arguments = arguments.iter().map(Into::into).collect();
            runner.run(&program.runnable, &invocation, &[], program.recipe.limits)
        };
        let execution = execution.with_context(|| title.clone())?;
        let start = |stream: &Content| excerpt::head(stream.reader(), 8).text;
        let (printed, errors) =
            (start(&execution.stdout), || program.restore_paths(&start(&execution.stderr)));
        let limits = &program.recipe.limits;
        if let Some(failure) =
            execution_failure(&execution.facts, limits, ExitRule::SUCCESS, errors)
        {
            bail!("{}", format!("{title} {}\n{}", failure.headline(), errors()).trim_end());
        }
        let outcome = read_grader(&printed).with_context(|| {
            format!("{title} printed {:?} where a verdict and points were due", printed.trim())
        })?;
        answers.insert(question, outcome);
        Ok(outcome)
    }
}
