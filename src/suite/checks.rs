//! What a suite brings for checking itself, beside its input validators and example programs.

use std::path::PathBuf;
use std::time::Duration;

use super::{Case, Validator};

#[derive(Clone, Debug, Default)]
pub(crate) struct Checks {
    pub timing: Timing,
    /// Each reads an answer, and gets the input's path and the checker's arguments.
    pub answer_validators: Vec<Validator>,
    pub tool_tests: Vec<ToolTest>,
    /// Why the tests of its tools cannot be read. That keeps nobody from being judged.
    pub unreadable: Option<String>,
}

/// How a time limit follows from the example programs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The limit is at least this many times what a program takes that must keep to it.
    pub ac_to_limit: f64,
    /// A program that must be too slow takes at least this many times the limit.
    pub limit_to_tle: f64,
    /// The limit is a multiple of this.
    pub resolution: Duration,
    /// Wrong programs count too, unless they may be too slow.
    pub counts_wrong_programs: bool,
    /// The format defines the limit in this way wherever none is stated.
    pub defines_limit: bool,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            ac_to_limit: 2.0,
            limit_to_tle: 1.5,
            resolution: Duration::from_secs(1),
            counts_wrong_programs: false,
            defines_limit: false,
        }
    }
}

/// A case on which no program is judged, as it tests the validators or the checker.
#[derive(Clone, Debug)]
pub(crate) struct ToolTest {
    pub case: Case,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    InvalidInput,
    InvalidAnswer,
    WrongOutput(PathBuf),
    RightOutput(PathBuf),
}
