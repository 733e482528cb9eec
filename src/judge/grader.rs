//! A suite's own program for scoring groups.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::Tool;
use crate::check::protocol::{grader_input, read_grader};
use crate::exec::Runner;
use crate::files::Content;
use crate::files::lock::lock;
use crate::files::text::excerpt;
use crate::model::{Invocation, Outcome};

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
        let mut answers = lock(&self.answers);
        if let Some(&known) = answers.get(&question) {
            return Ok(known);
        }
        let input = Content::Memory(question.1.clone().into());
        let arguments = arguments.iter().map(Into::into).collect();
        let invocation = Invocation { arguments, ..Invocation::reading(Some(input.into())) };
        let printed = excerpt::head(self.tool.run(runner, invocation)?.stdout.reader(), 8).text;
        let title = &self.tool.title;
        let outcome = read_grader(&printed).with_context(|| {
            format!("{title} printed {:?} where a verdict and points were due", printed.trim())
        })?;
        answers.insert(question, outcome);
        Ok(outcome)
    }
}
