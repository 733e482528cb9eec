//! When an output counts as equal to the answer.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Equal but for line ends, spaces at a line's end and blank lines at the file's end.
    #[default]
    Lines,
    /// Any white space separates.
    Tokens,
    /// Byte for byte.
    Exact,
    /// Tokens, and the same white space around them. Only a format's own settings choose it.
    #[value(skip)]
    TokensAndSpaces,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Comparison {
    pub mode: Mode,
    /// Either tolerance suffices, bound included. They apply in the two token modes.
    pub abs_tolerance: Option<f64>,
    pub rel_tolerance: Option<f64>,
    pub ignore_case: bool,
}
