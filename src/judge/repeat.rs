//! One result from several runs of a case.

use crate::model::summary::frequencies;
use crate::model::{CaseResult, Verdict};

/// What is kept of a case's runs: every verdict, and the result that says the most.
#[derive(Default)]
pub(super) struct Repeats {
    verdicts: Vec<Verdict>,
    worst: Option<CaseResult>,
}

impl Repeats {
    pub(super) fn add(&mut self, result: CaseResult) {
        let rank =
            |result: &CaseResult| (result.verdict.is_undecided(), result.verdict.is_failure());
        self.verdicts.push(result.verdict);
        if self.worst.as_ref().is_none_or(|worst| rank(&result) > rank(worst)) {
            self.worst = Some(result);
        }
    }

    pub(super) fn finish(self) -> Option<CaseResult> {
        let mut result = self.worst?;
        if result.verdict.is_failure() && self.verdicts.iter().any(|&other| other != result.verdict)
        {
            let mut counts = Vec::from_iter(frequencies(self.verdicts.iter().copied()));
            counts.sort();
            let counts =
                Vec::from_iter(counts.iter().map(|(verdict, times)| format!("{times} {verdict}")));
            for message in result.message.iter_mut().chain(&mut result.student_message) {
                *message = format!("flaky ({}): {message}", counts.join(", ")).into();
            }
            result.flaky = true;
        }
        Some(result)
    }
}
