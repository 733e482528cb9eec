//! What the judge says of a case or a run.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Verdict {
    Ac,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    #[default]
    Skip,
    Na,
    Je,
}

impl Verdict {
    fn code_and_description(self) -> (&'static str, &'static str) {
        match self {
            Self::Ac => ("AC", "accepted"),
            Self::Wa => ("WA", "wrong answer"),
            Self::Tle => ("TLE", "time limit exceeded"),
            Self::Mle => ("MLE", "memory limit exceeded"),
            Self::Ole => ("OLE", "output limit exceeded"),
            Self::Re => ("RE", "runtime error"),
            Self::Ce => ("CE", "compile error"),
            Self::Skip => ("SKIP", "not run"),
            Self::Na => ("NA", "no answer to check against"),
            Self::Je => ("JE", "judge error"),
        }
    }

    pub(crate) fn code(self) -> &'static str {
        self.code_and_description().0
    }

    pub(crate) fn description(self) -> &'static str {
        self.code_and_description().1
    }

    /// The program itself is to blame.
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::Wa | Self::Tle | Self::Mle | Self::Ole | Self::Re | Self::Ce)
    }

    /// The judge or the suite is to blame, so nothing is known of the program.
    pub(crate) fn is_undecided(self) -> bool {
        matches!(self, Self::Na | Self::Je)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.code())
    }
}
