//! Whether results are good enough.

use std::sync::Arc;

use super::baseline;
use crate::model::{Baseline, Results, Run, Verdict};

/// With any gate given, the gates decide in place of "every case passes".
pub(crate) struct Gates {
    /// In percent.
    pub min_pass_rate: Option<f64>,
    pub baseline: Option<Arc<Baseline>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GateResult {
    Passed,
    Failed,
    /// Nothing is known of some program.
    Undecided,
}

/// What a gate reports about the results.
#[derive(Default)]
pub(crate) struct GateFinding {
    /// Whether the gate passed. It is `None` for a note that decides nothing.
    pub holds: Option<bool>,
    pub text: String,
    pub items: Vec<String>,
    /// Where the items are new failures, the index of each one's run and its index in that run.
    pub failures: Vec<(usize, usize)>,
}

impl GateFinding {
    pub(super) fn gate(holds: bool, text: String) -> Self {
        Self { holds: Some(holds), text, ..Self::default() }
    }
}

impl Gates {
    pub(crate) fn check(&self, results: &Results) -> (GateResult, Vec<GateFinding>) {
        let judged =
            || results.runs.iter().filter(|run| run.total > 0 || run.verdict == Verdict::Ce);
        let mut findings = Vec::new();
        let passed = if self.min_pass_rate.is_none() && self.baseline.is_none() {
            judged().all(|run| run.verdict == Verdict::Ac)
        } else {
            let unbuilt = judged().filter(|run| run.verdict == Verdict::Ce);
            findings.extend(unbuilt.map(|run| {
                GateFinding::gate(false, format!("{}: a compile error passes no gate", run.title()))
            }));
            if let Some(least) = self.min_pass_rate {
                let built = judged().filter(|run| run.verdict != Verdict::Ce);
                findings.extend(built.map(|run| pass_rate(run, least)));
            }
            if let Some(old) = &self.baseline {
                findings.extend(baseline::compare(old, results));
            }
            findings.iter().all(|finding| finding.holds != Some(false))
        };
        let is_blank = |run: &Run| run.total == 0 && results.shard.is_none();
        let is_unknown = |run: &Run| run.verdict.is_undecided() || is_blank(run);
        let outcome = if results.runs.is_empty() || results.runs.iter().any(is_unknown) {
            GateResult::Undecided
        } else if passed {
            GateResult::Passed
        } else {
            GateResult::Failed
        };
        (outcome, findings)
    }
}

fn pass_rate(run: &Run, least: f64) -> GateFinding {
    // The margin lets 333 of 1,000 reach 33.3, which has no exact binary form.
    let holds = run.passed as f64 * 100.0 / run.total as f64 >= least - 1e-9;
    let (rate, verb) = (run.tally().percent(), if holds { "meets" } else { "is below" });
    let text = format!("{}: {rate} {verb} the minimum pass rate of {least}%", run.title());
    GateFinding::gate(holds, text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CaseResult, Shard};

    #[test]
    fn a_shard_with_no_cases_of_its_own_passes_every_gate() {
        let empty = Run::new("suite".into(), "program".into());
        let cases = vec![CaseResult::new("1", Verdict::Ac, None)];
        let baseline =
            Some(Arc::new(Baseline::new(Results::new(vec![Run { cases, ..empty.clone() }]))));
        let part =
            Results { shard: Some(Shard { index: 2, count: 2 }), ..Results::new(vec![empty]) };
        for (min_pass_rate, baseline) in [(None, None), (Some(100.0), baseline)] {
            assert!(Gates { min_pass_rate, baseline }.check(&part).0 == GateResult::Passed);
        }
    }
}
