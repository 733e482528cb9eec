//! A case's files, read and ready to be tried.

use std::borrow::Cow;
use std::io;

use anyhow::{Context, Result};

use super::Problem;
use crate::model::Limits;
use crate::model::units::KIB;
use crate::suite::{Case, CaseRules};
use crate::text::{Cleaned, Content, clean, show_path};

/// One input and its answer, from a suite or from a generator.
pub(crate) struct LoadedCase<'a> {
    pub name: &'a str,
    /// As the program gets it.
    pub input: Content,
    pub answer: Option<Content>,
    pub rules: Option<&'a CaseRules>,
}

impl<'a> LoadedCase<'a> {
    pub(crate) fn load(case: &'a Case, problem: &Problem) -> Result<Self> {
        let open =
            |path| Content::open(path).with_context(|| format!("cannot read {}", show_path(path)));
        let mut input = open(&case.input)?;
        if problem.settings.raw_input != Some(true) {
            input = cleaned(input)?;
        }
        let answer = case.answer.as_deref().map(open).transpose()?;
        Ok(Self { name: &case.name, input, answer, rules: case.rules.as_deref() })
    }

    /// The program's `limits`, with the room that this case's size calls for.
    pub(super) fn limits(&self, problem: &Problem, mut limits: Limits) -> Limits {
        let settings = &problem.settings;
        if settings.output_limit.is_none() {
            limits.output = limits.output.max(2 * self.answer.as_ref().map_or(0, Content::len));
        }
        // The input and output files do not count against the working folder.
        if settings.input_file.is_some() {
            limits.disk += self.input.len().next_multiple_of(64 * KIB);
            limits.files += 1;
        }
        if settings.output_file.is_some() {
            limits.disk += limits.output;
            limits.files += 1;
        }
        limits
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
