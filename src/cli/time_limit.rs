//! `-t`, which is a time or `auto`, and the limits that are derived from a suite's programs.

use std::time::Duration;

use anyhow::Result;

use super::exit::{note, warn};
use super::setup::Setup;
use crate::judge::{Job, Options, Problem};
use crate::model::units::{parse_duration, show_duration};
use crate::verify::{self, DerivedLimit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TimeLimit {
    Stated(Duration),
    Auto,
}

impl TimeLimit {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        if text == "auto" { Ok(Self::Auto) } else { parse_duration(text).map(Self::Stated) }
    }

    /// The limit that holds until one has been derived.
    pub(super) fn at_first(self) -> Duration {
        if let Self::Stated(limit) = self { limit } else { verify::LIMIT_FOR_TIMING }
    }
}

/// Derives the limit, and says what it is.
pub(super) fn derive(problem: &Problem, setup: &Setup) -> Result<DerivedLimit> {
    let judge = |jobs: &[Job<'_>], options: &Options| setup.judge_quietly("timing", jobs, options);
    let derived = verify::derive_limit(problem, &setup.builder, &setup.options, &judge, warn)?;
    let (name, limit) = (&problem.suite.name, show_duration(derived.limit));
    note(&format!("the time limit of {name} is {limit}: {}", derived.basis));
    Ok(derived)
}
