//! Earlier results, as something to look a run or a case up in.

use std::collections::HashMap;

use super::{CaseResult, Results, Run, Verdict};

pub(crate) struct Baseline {
    pub results: Results,
    /// For each suite, the index of each program's first run.
    places: HashMap<String, HashMap<String, usize>>,
    /// For each run, the index of each known failure by its name.
    failures: Vec<HashMap<String, usize>>,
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
            let is_known =
                |case: &CaseResult| case.verdict.is_failure() && case.verdict != Verdict::Ce;
            let known = run.cases.iter().enumerate().filter(|(_, case)| is_known(case));
            known.map(|(index, case)| (case.name.to_string(), index)).collect()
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

    /// Whether the case failed before, and has become neither worse nor undecided.
    pub(crate) fn excuses(&self, suite: &str, program: &str, case: &CaseResult) -> bool {
        let before =
            |run: usize| Some(&self.results.runs[run].cases[*self.failures[run].get(&*case.name)?]);
        let is_no_worse = |before: &CaseResult| {
            let is_new_crash = case.verdict == Verdict::Re && before.verdict != Verdict::Re;
            !is_new_crash && !case.earns_less_than(before)
        };
        case.verdict != Verdict::Ac
            && !case.verdict.is_undecided()
            && self.place(suite, program).and_then(before).is_some_and(is_no_worse)
    }
}
