//! The flags that say when an output counts as right, shared by every command that compares.

use anyhow::bail;

use crate::model::{Mode, Settings};

/// Set on each flag: `next_help_heading` would also take in the flags that a command lists next.
const HEADING: &str = "Comparison";

#[derive(clap::Args)]
pub(super) struct ComparisonFlags {
    /// What must be equal [default: lines]
    #[arg(help_heading = HEADING, long, value_name = "MODE")]
    compare: Option<ModeName>,

    /// Accept numbers within this absolute or relative error; implies --compare tokens
    #[arg(help_heading = HEADING, long, value_name = "ERROR")]
    #[arg(value_parser = tolerance, allow_hyphen_values = true)]
    tolerance: Option<f64>,

    /// Accept numbers that differ from the answer by at most this
    #[arg(help_heading = HEADING, long, value_name = "ERROR")]
    #[arg(value_parser = tolerance, allow_hyphen_values = true)]
    abs_tolerance: Option<f64>,

    /// Accept numbers that differ by at most this fraction of the answer
    #[arg(help_heading = HEADING, long, value_name = "ERROR")]
    #[arg(value_parser = tolerance, allow_hyphen_values = true)]
    rel_tolerance: Option<f64>,

    /// Take A to Z as equal to a to z
    #[arg(help_heading = HEADING, long)]
    ignore_case: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeName {
    /// Equal but for line ends, spaces at a line's end and blank lines at the file's end
    Lines,
    /// Any white space separates
    Tokens,
    /// Byte for byte
    Exact,
}

impl ComparisonFlags {
    pub(super) fn settings(&self) -> anyhow::Result<Settings> {
        let settings = Settings {
            compare: self.compare.map(|name| match name {
                ModeName::Lines => Mode::Lines,
                ModeName::Tokens => Mode::Tokens,
                ModeName::Exact => Mode::Exact,
            }),
            abs_tolerance: self.abs_tolerance.or(self.tolerance),
            rel_tolerance: self.rel_tolerance.or(self.tolerance),
            ignore_case: self.ignore_case.then_some(true),
            ..Settings::default()
        };
        if settings.compare.is_some_and(|mode| mode != settings.comparison().mode) {
            bail!(
                "a tolerance applies to tokens only; use --compare tokens or leave --compare out"
            );
        }
        Ok(settings)
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let valid = text.parse().ok().filter(|error: &f64| error.is_finite() && *error >= 0.0);
    valid.ok_or("expected a number that is zero or more, such as 0.001 or 1e-6")
}
