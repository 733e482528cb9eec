//! A failure that was found, and the account of how it was made small.

use anyhow::Error;

use super::Failure;
use crate::model::units::count;

pub(crate) struct Counterexample {
    pub failure: Failure,
    /// The seed that failed first, and in which run.
    pub first: Option<(u64, u64)>,
    pub stop_reason: StopReason,
    /// The size of the first failing input, in bytes.
    pub(super) first_size: usize,
    pub(super) method: Reduction,
    /// How many candidates a tool failed on, and how it failed on the first.
    pub(super) tool_errors: Option<(usize, String)>,
    /// The program passed this input when it was run once more.
    pub(super) is_flaky: bool,
}

pub(super) enum Reduction {
    Shrunk,
    /// There is no validator, so the smallest of this many generated inputs was kept.
    ShortestOf(u64),
    NotText,
}

/// Why shrinking stopped. In every case the best input so far is kept.
pub(crate) enum StopReason {
    Finished,
    OutOfTime,
    Interrupted,
    Failed(Error),
}

impl Counterexample {
    pub(crate) fn summary(&self) -> Vec<String> {
        let (verdict, size) = (self.failure.result.verdict, self.failure.input.len());
        let bytes = count(size, "byte");
        let first =
            self.first.map(|(seed, run)| format!("{verdict} in run {run}, on seed {seed}."));
        let mut lines = Vec::from_iter(first);
        match self.method {
            Reduction::Shrunk if size < self.first_size => {
                lines.push(format!("Shrunk from {} to {bytes}.", self.first_size));
            }
            Reduction::Shrunk => {
                lines.push(format!("No input under {bytes} was found to fail so."))
            }
            Reduction::ShortestOf(runs) => lines.extend([
                format!(
                    "Kept the smallest failing input of {runs} generated: {bytes}, from seed {}.",
                    self.failure.seed.unwrap_or_default()
                ),
                "It is not shrunk, as there is no validator; pass --validator.".to_owned(),
            ]),
            Reduction::NotText => {
                lines.push("It is not shrunk, as it is not UTF-8 text.".to_owned())
            }
        }
        let cut_short = match self.stop_reason {
            StopReason::Finished => return lines,
            StopReason::OutOfTime => "Shrinking was cut short; --shrink-time gives it longer.",
            StopReason::Interrupted => "Interrupted; this is the smallest input so far.",
            StopReason::Failed(_) => "Stopped by an error; this is the smallest input so far.",
        };
        lines.push(cut_short.to_owned());
        lines
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let tool_errors = self.tool_errors.iter().map(|(number, first)| {
            let inputs = count(*number, "smaller input");
            format!("{inputs} could not be judged; the validator may be too lenient\n{first}")
        });
        let flaky = "the program passed this input when run again; it is near a limit, \
                     or depends on chance or on uninitialised memory";
        tool_errors.chain(self.is_flaky.then(|| flaky.to_owned())).collect()
    }
}
