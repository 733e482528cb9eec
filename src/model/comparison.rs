//! When an output counts as equal to the answer.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    Lines,
    Tokens,
    Exact,
    Contains,
    Regex,
    Unordered,
    /// Tokens, and the same white space around them. Only a format's own settings choose it.
    TokensAndSpaces,
    /// The same tokens on each line, as in CMS.
    TokensByLine,
    /// The same tokens on each line that is not blank, as in DMOJ.
    TokensByFilledLine,
    /// Equal once the whole text and each line are trimmed at both ends, as in CPH.
    TrimmedLines,
    /// As one of GitHub Classroom's graders compares.
    Classroom(ClassroomGrader, ClassroomMethod),
    /// As Moodle VPL compares. The answer's own form chooses numbers, words, exact text or a
    /// regular expression. It may hold several, with [`Mode::VPL_SEPARATOR`] between them.
    Vpl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ClassroomGrader {
    /// `education/autograding`, which reads `autograding.json`.
    Json,
    /// `autograding-io-grader`, a step of a workflow.
    Workflow,
    /// Classroom 50's runner.
    Fifty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ClassroomMethod {
    Exact,
    /// Called `included` in `autograding.json`.
    Contains,
    Regex,
}

impl super::Choice for Mode {
    const ALL: &[(Self, &str, &str)] = &[
        (
            Self::Lines,
            "lines",
            "Equal but for line ends, spaces at a line's end and blank lines at the file's end",
        ),
        (Self::Tokens, "tokens", "Any white space separates"),
        (Self::Exact, "exact", "Byte for byte"),
        (
            Self::Contains,
            "contains",
            "Each line of the answer appears in the output, in order, whatever stands around it",
        ),
        (Self::Regex, "regex", "The answer is a regular expression for the whole output"),
        (Self::Unordered, "unordered", "The same lines, as often, in any order"),
    ];
}

impl Mode {
    /// Separates the alternatives in one answer. VPL's own files cannot hold a NUL.
    pub(crate) const VPL_SEPARATOR: &str = "\0";

    /// Whether an answer describes right outputs and need not be one itself.
    pub(crate) fn answers_are_patterns(self) -> bool {
        match self {
            Self::Lines | Self::Tokens | Self::Exact | Self::Unordered => false,
            Self::TokensAndSpaces | Self::TrimmedLines => false,
            Self::TokensByLine | Self::TokensByFilledLine => false,
            Self::Contains | Self::Regex | Self::Vpl => true,
            Self::Classroom(_, method) => method != ClassroomMethod::Exact,
        }
    }

    pub(crate) fn takes_tolerance(self) -> bool {
        matches!(self, Self::Tokens | Self::TokensAndSpaces | Self::Contains | Self::Unordered)
            || matches!(self, Self::TokensByLine | Self::TokensByFilledLine)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Comparison {
    pub mode: Mode,
    /// Either tolerance suffices, bound included. They apply if [`Mode::takes_tolerance`].
    pub abs_tolerance: Option<f64>,
    pub rel_tolerance: Option<f64>,
    pub ignore_case: bool,
}
