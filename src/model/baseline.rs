//! Earlier results, as something to look a run or a case up in.

use std::collections::{HashMap, HashSet};

use super::{CaseResult, Results, Run, Verdict};

pub(crate) struct Baseline {
    pub results: Results,
    /// For each suite, the index of each program's first run.
    places: HashMap<String, HashMap<String, usize>>,
    /// For each run, the names of its known failures.
    failures: Vec<HashSet<String>>,
}

impl Baseline {
    pub(crate) fn new(results: Results) -> Self {
        let mut places: HashMap<_, HashMap<_, _>> = HashMap::new();
        for (index, run) in results.runs.iter().enumerate() {
            let of_suite = places.entry(run.suite.clone()).or_default();
            of_suite.entry(run.program.clone()).or_insert(index);
        }
        let failures = results.runs.iter().map(|run| {
            // A compile error does not count, or such a baseline would excuse every failure.
            let known =
                run.cases.iter().filter(|it| it.verdict.is_failure() && it.verdict != Verdict::Ce);
            known.map(|case| case.name.to_string()).collect()
        });
        Self { places, failures: failures.collect(), results }
    }

    /// A run is compared with the same program's, or else with the suite's only run.
    fn place(&self, suite: &str, program: &str) -> Option<usize> {
        let runs = self.places.get(suite)?;
        runs.get(program).or(runs.values().next().filter(|_| runs.len() == 1)).copied()
    }

    pub(crate) fn before(&self, run: &Run) -> Option<&Run> {
        Some(&self.results.runs[self.place(&run.suite, &run.program)?])
    }

    /// Whether the case failed before, and has not become undecided.
    pub(crate) fn excuses(&self, suite: &str, program: &str, case: &CaseResult) -> bool {
        let failed_before = |run: usize| self.failures[run].contains(&*case.name);
        case.verdict != Verdict::Ac
            && !case.verdict.is_undecided()
            && self.place(suite, program).is_some_and(failed_before)
    }
}
