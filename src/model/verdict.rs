//! What the judge says of a case or a run.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Verdict {
    Ac,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Skip,
    Na,
    Je,
}

impl Verdict {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::Ac => "AC",
            Self::Wa => "WA",
            Self::Tle => "TLE",
            Self::Mle => "MLE",
            Self::Ole => "OLE",
            Self::Re => "RE",
            Self::Ce => "CE",
            Self::Skip => "SKIP",
            Self::Na => "NA",
            Self::Je => "JE",
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "runtime error",
            Self::Ce => "compile error",
            Self::Skip => "not run",
            Self::Na => "no answer to check against",
            Self::Je => "judge error",
        }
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
