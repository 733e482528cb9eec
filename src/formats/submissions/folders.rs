//! What the name of a folder in `submissions/` promises of the programs in it.

use crate::formats::contest::labels::FAILURES;
use crate::model::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};

/// Kattis has one verdict for the three.
pub(super) const CRASHES: &[Verdict] = &[Re, Mle, Ole];
const TOO_COSTLY: &[Verdict] = &[Tle, Re, Mle, Ole];

pub(super) struct VerdictFolder {
    names: &'static [&'static str],
    /// Some case must get one of these.
    pub required: &'static [Verdict],
    /// What else a case may get, beside `AC`, under the legacy rules.
    pub tolerated: &'static [Verdict],
    /// It must earn some points but not all.
    pub is_partial: bool,
}

const fn row(
    names: &'static [&'static str],
    required: &'static [Verdict],
    tolerated: &'static [Verdict],
) -> VerdictFolder {
    VerdictFolder { names, required, tolerated, is_partial: false }
}

const TABLE: &[VerdictFolder] = &[
    row(&["accepted", "ac", "correct"], &[Ac], &[]),
    row(&["wrong_answer", "wa"], &[Wa], &[]),
    row(&["time_limit_exceeded", "tle", "timelimit"], &[Tle], &[Wa]),
    row(&["run_time_error", "runtime_error", "re", "rte", "run_error"], CRASHES, FAILURES),
    row(&["memory_limit_exceeded", "mle"], &[Mle], &[Wa]),
    row(&["output_limit_exceeded", "ole"], &[Ole], &[Wa]),
    row(&["compile_error", "compiler_error", "compilation_error", "ce"], &[Ce], &[]),
    row(&["rejected"], FAILURES, &[]),
    row(&["brute_force"], TOO_COSTLY, &[]),
    VerdictFolder { is_partial: true, ..row(&["partially_accepted", "pac"], FAILURES, &[]) },
];

pub(super) fn of_folder(folder: &str) -> Option<&'static VerdictFolder> {
    let name = folder.to_lowercase().replace(['-', ' '], "_");
    TABLE.iter().find(|row| row.names.contains(&&*name))
}
