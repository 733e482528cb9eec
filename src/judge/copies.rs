//! Judging a case once when links or copies put it into several groups.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;

use super::{Job, Problem, identity};
use crate::files::lock::lock;
use crate::model::CaseResult;
use crate::model::summary::{frequencies, gather};
use crate::suite::{Case, Procedure, Source};

/// The results that the copies among one job's cases share, by the index of their original.
pub(super) struct SharedResults(HashMap<usize, Mutex<Shared>>);

struct Shared {
    /// How many cases have yet to take it. It is dropped after the last.
    waiting: usize,
    result: Option<CaseResult>,
}

impl SharedResults {
    pub(super) fn new(job: &Job<'_>) -> Self {
        let originals = job.cases.iter().filter_map(|case| originals(job.problem).get(case));
        let shared =
            |(&original, waiting)| (original, Mutex::new(Shared { waiting, result: None }));
        Self(frequencies(originals).into_iter().map(shared).collect())
    }

    /// Calls `judge`, unless a copy of the case has been judged. It waits for one that is under way.
    pub(super) fn get(
        &self,
        problem: &Problem,
        case: usize,
        judge: impl FnOnce() -> Result<CaseResult>,
    ) -> Result<CaseResult> {
        let Some(original) = originals(problem).get(&case) else { return judge() };
        let mut shared = lock(&self.0[original]);
        shared.waiting -= 1;
        let result = shared.result.take().map_or_else(judge, Ok)?;
        shared.result = (shared.waiting > 0).then(|| result.clone());
        Ok(CaseResult { name: problem.suite.cases[case].name.clone(), ..result })
    }
}

/// Returns, for each case that has a copy in another place, the first of them. Copies that are all
/// in one place are run each time, since they may be there to try a random program again.
fn originals(problem: &Problem) -> &HashMap<usize, usize> {
    problem.originals.get_or_init(|| {
        let suite = &problem.suite;
        let mut originals = HashMap::new();
        let is_spread = |alike: &[(usize, &Case)]| {
            alike.iter().any(|(_, case)| suite.place_of(case) != suite.place_of(alike[0].1))
        };
        // The messages of other cases name their own files.
        let cases = suite.cases.iter().enumerate().filter(|(_, case)| case.is_plain());
        let cases = Vec::from_iter(cases);
        if !is_spread(&cases) || suite.procedure == Procedure::OutputOnly {
            return originals;
        }
        // Sizes tell most cases apart without a byte being read.
        let by_size = gather(cases, |(_, case)| sizes(case), Vec::push);
        for (_, same_size) in by_size.into_iter().filter(|(_, alike)| is_spread(alike)) {
            // A case that cannot be read is reported when its turn comes.
            let digest = |&(_, case): &(usize, &Case)| identity::case_digest(problem, case).ok();
            for (digest, alike) in gather(same_size, digest, Vec::push) {
                if digest.is_some() && is_spread(&alike) {
                    originals.extend(alike.iter().map(|&(case, _)| (case, alike[0].0)));
                }
            }
        }
        originals
    })
}

fn sizes(case: &Case) -> Vec<u64> {
    let size = |source: &Source| match source {
        Source::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
        Source::Text(text) => text.len() as u64,
    };
    case.sources().map(size).collect()
}
