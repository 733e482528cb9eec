//! A case with its bytes loaded, and with the settings that shape its run applied.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Problem;
use crate::model::units::KIB;
use crate::model::{Channel, Comparison, Expectation, Invocation, Limits};
use crate::suite::{Case, CaseRules, Source};
use crate::text::{Cleaned, Content, clean, show_path};

/// It comes from a suite or from a generator.
pub(crate) struct LoadedCase<'a> {
    pub name: &'a str,
    /// What checkers, validators and reports take as the input, however it reaches the program.
    pub input: Arc<Content>,
    pub rules: &'a CaseRules,
    pub(super) invocation: Invocation<Arc<Content>>,
    pub(super) expectation: Expectation<Arc<Content>>,
    /// Where the program leaves the output that the answer is for.
    pub(super) answer_channel: Channel,
    pub(super) comparison: Comparison,
}

impl<'a> LoadedCase<'a> {
    pub(crate) fn load(case: &'a Case, problem: &'a Problem) -> Result<Self> {
        let Case { name, invocation, expectation, rules, .. } = case;
        let mut stdin = invocation.stdin.as_ref().map_or(Ok(Content::EMPTY), open)?;
        if !problem.settings.raw_input {
            stdin = cleaned(stdin)?;
        }
        let mut loaded = Self::of_input(name, stdin, *rules, problem);
        loaded.invocation.arguments.clone_from(&invocation.arguments);
        loaded.expectation.exit_code = expectation.exit_code;
        for (name, source) in &invocation.files {
            loaded.invocation.files.push((name.clone(), Arc::new(open(source)?)));
        }
        for (channel, source) in &expectation.outputs {
            loaded.expect(channel, Arc::new(open(source)?));
        }
        Ok(loaded)
    }

    /// Makes a case that expects nothing yet. `rules` is an index into the suite's.
    pub(crate) fn of_input(
        name: &'a str,
        input: Content,
        rules: usize,
        problem: &'a Problem,
    ) -> Self {
        let (input, settings) = (Arc::new(input), &problem.settings);
        let mut invocation = Invocation::reading(None);
        match &settings.input_file {
            Some(name) => invocation.files.push((name.into(), input.clone())),
            None => invocation.stdin = Some(input.clone()),
        }
        Self {
            name,
            input,
            rules: &problem.suite.rules[rules],
            invocation,
            expectation: Expectation::printing(None),
            answer_channel: settings
                .output_file
                .as_ref()
                .map_or(Channel::Stdout, |it| Channel::File(it.into())),
            comparison: problem.comparisons[rules],
        }
    }

    /// What is expected on standard output is the answer, wherever the settings send that.
    pub(crate) fn expect(&mut self, channel: &Channel, content: Arc<Content>) {
        let channel = if *channel == Channel::Stdout { &self.answer_channel } else { channel };
        self.expectation.outputs.push((channel.clone(), content));
    }

    pub(crate) fn answer(&self) -> Option<&Arc<Content>> {
        self.expectation.on(&self.answer_channel)
    }

    /// Returns `limits` with the room that this case's size calls for.
    pub(super) fn limits(&self, problem: &Problem, mut limits: Limits) -> Limits {
        let expected = &self.expectation.outputs;
        if problem.settings.output_limit.is_none() {
            limits.output =
                expected.iter().map(|(_, it)| 2 * it.len()).fold(limits.output, u64::max);
        }
        // The files that it is given, and those that it must write, do not count against it.
        let given =
            self.invocation.files.iter().map(|(_, file)| file.len().next_multiple_of(64 * KIB));
        let written =
            self.channels().into_iter().filter(|channel| matches!(channel, Channel::File(_)));
        let output = limits.output;
        for size in given.chain(written.map(|_| output)) {
            limits.disk += size;
            limits.files += 1;
        }
        limits
    }

    /// Returns the places where output is looked for, the answer's first.
    pub(super) fn channels(&self) -> Vec<&Channel> {
        let others = self.expectation.outputs.iter().map(|(channel, _)| channel);
        let others = others.filter(|&channel| *channel != self.answer_channel);
        [&self.answer_channel].into_iter().chain(others).collect()
    }
}

fn open(source: &Source) -> Result<Content> {
    match source {
        Source::File(path) => {
            Content::open(path).with_context(|| format!("cannot read {}", show_path(path)))
        }
        Source::Text(text) => Ok(Content::Memory(text.as_bytes().to_vec())),
    }
}

fn cleaned(content: Content) -> io::Result<Content> {
    match &content {
        Content::Memory(bytes) => Ok(match clean(bytes) {
            Cow::Borrowed(_) => content,
            Cow::Owned(bytes) => Content::Memory(bytes),
        }),
        Content::File { .. } => Content::from_stream(Cleaned::new(content.reader())),
    }
}
