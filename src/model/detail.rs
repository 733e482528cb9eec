//! The evidence kept of a failed case.
//!
//! Text here is as the user's program wrote it, with invalid UTF-8 spelled `\xFF`. It may hold
//! control characters and markup, so each report format escapes it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Detail {
    /// The case's shell line, or the program with the case's arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Excerpt>,
    /// The input's path within the suite, where the excerpt is not all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    /// For standard error and for files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_diffs: Vec<OtherDiff>,
    /// The start of the output, where there is no diff to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<Excerpt>,
    /// The end of an interaction: `> ` before the program's lines, `< ` before the interactor's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// The shell command that judges this case alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// The output, stderr and transcript are whole. A case that passed has a detail only then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
    /// The case's message names a line of the program.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub diagnosed: bool,
    /// The evidence as students read it, where a trace quotes the suite's own files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub for_students: Option<Box<Detail>>,
}

/// A few lines of a text that may be huge. A line that was shortened has `…` at the cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    /// Counted from 1.
    pub first_line: u64,
    /// With its line ends.
    pub text: String,
    /// More follows.
    pub cut: bool,
}

/// Both sides around their first difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Diff {
    pub expected: Excerpt,
    pub actual: Excerpt,
    /// Spaces at a line's end and the line ends themselves count, so a report must show them.
    pub spaces_matter: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OtherDiff {
    /// Such as `standard error` or `the file out.txt`.
    pub output: String,
    #[serde(flatten)]
    pub diff: Diff,
}

impl Detail {
    /// Returns every diff, under a label.
    pub(crate) fn diffs(&self) -> impl Iterator<Item = (String, &Diff)> {
        let others = self.other_diffs.iter();
        let others = others.map(|diff| (format!("difference in {}", diff.output), &diff.diff));
        self.diff.iter().map(|diff| ("difference".to_owned(), diff)).chain(others)
    }
}

/// Why a puzzle's answer is what it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Explanation {
    pub summary: String,
    pub frames: Vec<Frame>,
}

/// One drawn board of a play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub caption: String,
    pub rows: Vec<String>,
}
