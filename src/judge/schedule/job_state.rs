//! What to start next, and what has been found so far. It starts nothing itself.

use std::collections::{BTreeSet, HashSet};

use crate::judge::JobResult;
use crate::model::{CaseResult, Run, Verdict};
use crate::program::BuildFailure;

/// `P` is a built program.
pub(super) struct Schedule<P> {
    jobs: Vec<JobState<P>>,
    /// No job before this one has anything left to start.
    first_open: usize,
    first_unbuilt: usize,
    fail_fast: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Next<P> {
    Build(usize),
    /// A job, the positions of some cases in it, and its program.
    Cases(usize, std::ops::Range<usize>, P),
    /// There is nothing to start until a build ends.
    Wait,
    Done,
}

pub(super) struct JobState<P> {
    program_name: String,
    stage: Stage<P>,
    result: JobResult,
    started: usize,
    finished: usize,
    total: usize,
    /// For each case that still has its evidence: whether it is excused, its rank and its position.
    detailed: BTreeSet<(bool, Rank, usize)>,
}

/// Whether a case is hidden, and its index in the suite. The lowest keep their evidence.
type Rank = (bool, usize);

enum Stage<P> {
    Unbuilt,
    Building,
    Ready(P),
    /// Nothing more is to be started.
    Closed,
}

impl<P> JobState<P> {
    pub(super) fn new(program_name: &str, total: usize) -> Self {
        Self {
            program_name: program_name.to_owned(),
            stage: if total == 0 { Stage::Closed } else { Stage::Unbuilt },
            result: JobResult { cases: vec![None; total], ..JobResult::default() },
            started: 0,
            finished: 0,
            total,
            detailed: BTreeSet::new(),
        }
    }
}

impl<P: Clone> Schedule<P> {
    pub(super) fn new(jobs: Vec<JobState<P>>, fail_fast: bool) -> Self {
        Self { jobs, first_open: 0, first_unbuilt: 0, fail_fast }
    }

    /// A worker stays with its `own` job, for which it has a sandbox and perhaps a started
    /// interpreter. It joins another's only when none is left to build. Earlier jobs go first, so that
    /// each is finished, and can be stored, as soon as possible.
    /// `batch` says how many of a job's cases, from a position on, one worker must take together.
    pub(super) fn next(
        &mut self,
        own: Option<usize>,
        batch: impl Fn(usize, usize) -> usize,
    ) -> Next<P> {
        while self.jobs.get(self.first_open).is_some_and(|job| matches!(job.stage, Stage::Closed)) {
            self.first_open += 1;
        }
        while self
            .jobs
            .get(self.first_unbuilt)
            .is_some_and(|job| !matches!(job.stage, Stage::Unbuilt))
        {
            self.first_unbuilt += 1;
        }
        for index in
            own.into_iter().chain([self.first_unbuilt]).chain(self.first_open..self.jobs.len())
        {
            let Some(job) = self.jobs.get_mut(index) else { continue };
            match &job.stage {
                Stage::Building | Stage::Closed => {}
                Stage::Unbuilt => {
                    job.stage = Stage::Building;
                    return Next::Build(index);
                }
                Stage::Ready(program) => {
                    let end = job.started + batch(index, job.started);
                    let next = Next::Cases(index, job.started..end, program.clone());
                    job.started = end;
                    if job.started == job.total {
                        job.stage = Stage::Closed;
                    }
                    return next;
                }
            }
        }
        if self.first_open < self.jobs.len() { Next::Wait } else { Next::Done }
    }

    pub(super) fn built(&mut self, job: usize, program: Option<P>, failure: Option<BuildFailure>) {
        let job = &mut self.jobs[job];
        if matches!(job.stage, Stage::Building) {
            job.stage = program.map_or(Stage::Closed, Stage::Ready);
        }
        job.result.build_failure = failure;
    }

    /// Lends out the job's result if this case completes it. Return it with [`Self::give_back`].
    pub(super) fn record(
        &mut self,
        index: usize,
        position: usize,
        rank: Rank,
        result: CaseResult,
        sandbox: Option<&str>,
    ) -> Option<JobResult> {
        if self.fail_fast && result.verdict != Verdict::Ac {
            let name = self.jobs[index].program_name.clone();
            let same_program = self.jobs[index..].iter_mut().filter(|job| job.program_name == name);
            same_program.for_each(|job| job.stage = Stage::Closed);
        }
        let job = &mut self.jobs[index];
        if job.result.sandbox.is_none() {
            job.result.sandbox = sandbox.map(str::to_owned);
        }
        if result.detail.is_some() {
            job.detailed.insert((result.is_excused, rank, position));
        }
        job.result.cases[position] = Some(result);
        if job.detailed.len() > Run::MOST_DETAILS
            && let Some((.., last)) = job.detailed.pop_last()
            && let Some(result) = &mut job.result.cases[last]
        {
            result.detail = None;
        }
        job.finished += 1;
        (job.finished == job.total).then(|| std::mem::take(&mut job.result))
    }

    pub(super) fn give_back(&mut self, job: usize, result: JobResult) {
        self.jobs[job].result = result;
    }

    /// Other workers may have got further before a failure was known. Under `fail_fast`, dropping
    /// what they found makes the results the same for any number of workers.
    pub(super) fn into_results(mut self) -> Vec<JobResult> {
        let mut failed = HashSet::new();
        for job in self.jobs.iter_mut().filter(|_| self.fail_fast) {
            for case in &mut job.result.cases {
                if failed.contains(&job.program_name) {
                    *case = None;
                } else if case.as_ref().is_some_and(|case| case.verdict != Verdict::Ac) {
                    failed.insert(job.program_name.clone());
                }
            }
        }
        self.jobs.into_iter().map(|job| job.result).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schedule(jobs: &[(&str, usize)], fail_fast: bool) -> Schedule<()> {
        let job = |&(name, cases)| JobState::new(name, cases);
        Schedule::new(jobs.iter().map(job).collect(), fail_fast)
    }

    /// Returns whether the job is finished.
    fn record(schedule: &mut Schedule<()>, job: usize, position: usize, verdict: Verdict) -> bool {
        let detail = (verdict != Verdict::Ac).then(Box::default);
        let result = CaseResult { detail, ..CaseResult::new("", verdict, None) };
        let finished = schedule.record(job, position, (position == 0, position), result, None);
        finished.map(|result| schedule.give_back(job, result)).is_some()
    }

    #[test]
    fn a_worker_stays_with_its_job_then_builds_and_only_then_helps() {
        let mut schedule = schedule(&[("a", 2), ("none", 0), ("b", 1), ("c", 1)], false);
        assert_eq!(
            [schedule.next(Some(0), |_, _| 1), schedule.next(Some(0), |_, _| 1)],
            [Next::Build(0), Next::Build(2)]
        );
        schedule.built(2, Some(()), None);
        schedule.built(0, Some(()), None);
        let steps = [
            Next::Cases(2, 0..1, ()),
            Next::Build(3),
            Next::Cases(0, 0..1, ()),
            Next::Cases(0, 1..2, ()),
            Next::Wait,
        ];
        assert_eq!([(); 5].map(|()| schedule.next(Some(2), |_, _| 1)), steps);
        schedule.built(3, None, None);
        assert_eq!(schedule.next(Some(0), |_, _| 1), Next::Done);
        assert_eq!([1, 0].map(|case| record(&mut schedule, 0, case, Verdict::Wa)), [false, true]);
    }

    #[test]
    fn fail_fast_stops_one_program_and_forgets_what_ran_ahead() {
        let mut schedule = schedule(&[("a", 3), ("b", 1), ("a", 1)], true);
        assert_eq!(schedule.next(Some(0), |_, _| 1), Next::Build(0));
        schedule.built(0, Some(()), None);
        let _ = [schedule.next(Some(0), |_, _| 1), schedule.next(Some(0), |_, _| 1)];
        record(&mut schedule, 0, 1, Verdict::Ac);
        record(&mut schedule, 0, 0, Verdict::Wa);
        assert_eq!(
            [schedule.next(Some(0), |_, _| 1), schedule.next(Some(0), |_, _| 1)],
            [Next::Build(1), Next::Wait]
        );
        let judged = Vec::from_iter(schedule.into_results()[0].cases.iter().map(Option::is_some));
        assert_eq!(judged, [true, false, false]);
    }

    #[test]
    fn evidence_is_kept_for_the_first_visible_failures_in_whatever_order_they_end() {
        let cases = Run::MOST_DETAILS + 2;
        let mut schedule = schedule(&[("a", cases)], false);
        (0..cases).rev().for_each(|case| _ = record(&mut schedule, 0, case, Verdict::Wa));
        let results = schedule.into_results().remove(0).cases;
        let bare = (0..cases).filter(|&case| results[case].as_ref().unwrap().detail.is_none());
        assert_eq!(Vec::from_iter(bare), [0, cases - 1]);
    }
}
