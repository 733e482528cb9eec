//! Workers that share the builds and the cases of many jobs.

use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex};

use super::job_state::{JobState, Next, Schedule};
use super::{ExclusiveGate, Options, catch_panic};
use crate::files::lock::lock;
use crate::judge::copies::SharedResults;
use crate::judge::repeat::Repeats;
use crate::judge::{Job, JobResult, Worker, diagnosis};
use crate::model::{CaseResult, Diagnostic, Run, Verdict};
use crate::program::{BuildError, BuildFailure, Builder, Fault, Program};

/// Is told of progress, on the workers' threads and in no fixed order. Jobs go by their index.
pub(crate) trait Observer: Sync {
    fn building(&self, _job: usize) {}
    fn built(&self, _job: usize) {}
    /// Its end is told by [`Self::built`].
    fn diagnosing(&self, _job: usize) {}
    fn case_done(&self, _job: usize, _case: &CaseResult) {}
}

impl Observer for () {}

/// Returns a run for each job, which is the same however many workers there are.
pub(crate) fn judge_all(
    jobs: &[Job<'_>],
    builder: &Builder,
    options: &Options,
    observer: &dyn Observer,
) -> Vec<Run> {
    let results = run_jobs(jobs, builder, options, observer, &|_, _| {});
    jobs.iter().zip(results).map(|(job, result)| job.to_run(result)).collect()
}

/// Calls `on_finished` with each job's result as soon as it is complete.
pub(crate) fn run_jobs(
    jobs: &[Job<'_>],
    builder: &Builder,
    options: &Options,
    observer: &dyn Observer,
    on_finished: &(dyn Fn(usize, &JobResult) + Sync),
) -> Vec<JobResult> {
    builder.announce(jobs.iter().filter(|job| !job.cases.is_empty()).map(|job| &job.recipe));
    let state = |job: &Job<'_>| JobState::new(&job.name, job.cases.len());
    let schedule = Mutex::new(Schedule::new(jobs.iter().map(state).collect(), options.fail_fast));
    let (changed, gate) = Default::default();
    let shared = jobs.iter().map(SharedResults::new).collect();
    let pool =
        Pool { jobs, shared, builder, options, observer, on_finished, schedule, changed, gate };
    let workers = options.jobs.min(jobs.iter().map(|job| job.cases.len()).sum());
    std::thread::scope(|scope| {
        for _ in 1..workers {
            // With fewer threads than asked for, the work only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || pool.work());
        }
        pool.work();
    });
    let schedule = std::mem::replace(&mut *lock(&pool.schedule), Schedule::new(Vec::new(), false));
    let mut results = schedule.into_results();
    // Only now is it known which failures are kept.
    for (job, result) in results.iter_mut().enumerate().filter(|_| options.fail_fast) {
        pool.diagnose(job, result, &Worker::new(builder, &pool.gate, options));
    }
    results
}

struct Pool<'a> {
    jobs: &'a [Job<'a>],
    /// One for each job.
    shared: Vec<SharedResults>,
    builder: &'a Builder,
    options: &'a Options,
    observer: &'a dyn Observer,
    on_finished: &'a (dyn Fn(usize, &JobResult) + Sync),
    schedule: Mutex<Schedule<Arc<Program>>>,
    /// Wakes the workers that wait for a build.
    changed: Condvar,
    gate: ExclusiveGate,
}

impl Pool<'_> {
    fn work(&self) {
        let worker = Worker::new(self.builder, &self.gate, self.options);
        let mut own = None;
        while !self.options.cancel.is_set() {
            let next = {
                let mut schedule = lock(&self.schedule);
                match schedule.next(own, |job, position| self.jobs[job].batch_at(position)) {
                    Next::Wait => {
                        drop(self.changed.wait(schedule));
                        continue;
                    }
                    next => next,
                }
            };
            if let Next::Build(job) | Next::Cases(job, ..) = next {
                own = Some(job);
            }
            match next {
                Next::Build(job) => self.build(job, &worker),
                Next::Cases(job, positions, program) => {
                    self.judge(job, positions, &program, &worker)
                }
                Next::Wait | Next::Done => return,
            }
        }
    }

    fn build(&self, index: usize, worker: &Worker<'_>) {
        let job = &self.jobs[index];
        self.observer.building(index);
        let build = || catch_panic(|| Ok(self.builder.build(&job.recipe, &worker.runner)));
        let built = self.gate.shared(build).0.unwrap_or_else(|panic| Err(panic.into()));
        self.observer.built(index);
        let (program, failure) = match built {
            Ok(program) => (Some(Arc::new(program)), None),
            Err(BuildError::Failed(failure)) => (None, Some(failure)),
            Err(_) if self.options.cancel.is_set() => (None, None),
            Err(BuildError::Judge(error)) => {
                let message = Diagnostic::of_causes(error.chain());
                (None, Some(BuildFailure { fault: Fault::Judge, message }))
            }
        };
        lock(&self.schedule).built(index, program, failure.clone());
        self.changed.notify_all();
        let Some(failure) = failure else { return };
        (0..job.cases.len())
            .for_each(|position| self.record(index, position, failure.case_result(), None, worker));
    }

    /// Unit tests share a process, so all the cases at `positions` are run before any is repeated.
    fn judge(&self, index: usize, positions: Range<usize>, program: &Program, worker: &Worker<'_>) {
        // Only after a run, since the first sandbox settles the level by what it has to hide.
        let sandbox = || program.runnable.level().map(|level| level.name());
        let mut repeats = Vec::from_iter(positions.clone().map(|_| Repeats::default()));
        for round in 1..=self.options.repeat {
            if self.options.repeat > 1 {
                worker.outcomes.take();
            }
            for (position, repeats) in positions.clone().zip(&mut repeats) {
                let Some(result) = self.judge_once(index, position, program, worker) else {
                    return;
                };
                repeats.add(result);
                if round == self.options.repeat
                    && let Some(result) = std::mem::take(repeats).finish()
                {
                    self.record(index, position, result, sandbox(), worker);
                }
            }
        }
    }

    /// There is no result after a cancellation.
    fn judge_once(
        &self,
        index: usize,
        position: usize,
        program: &Program,
        worker: &Worker<'_>,
    ) -> Option<CaseResult> {
        let job @ Job { problem, cases, .. } = &self.jobs[index];
        let judge = || worker.judge(problem, program, &job.load(position)?);
        let judged = catch_panic(|| match self.options.repeat {
            1 => self.shared[index].get(problem, cases[position], judge),
            _ => judge(),
        });
        match judged {
            Ok(result) => Some(result),
            Err(_) if self.options.cancel.is_set() => None,
            Err(error) => Some(CaseResult::new(
                &job.case(position).name,
                Verdict::Je,
                Some(format!("{error:#}")),
            )),
        }
    }

    fn diagnose(&self, job: usize, result: &mut JobResult, worker: &Worker<'_>) {
        if self.options.diagnose && result.cases.iter().flatten().any(CaseResult::went_wrong) {
            self.observer.diagnosing(job);
            let _ = catch_panic(|| {
                diagnosis::diagnose(worker, &self.jobs[job], result);
                Ok(())
            });
            self.observer.built(job);
        }
    }

    fn record(
        &self,
        job: usize,
        position: usize,
        mut result: CaseResult,
        sandbox: Option<&str>,
        worker: &Worker<'_>,
    ) {
        result.is_excused = self.options.excuses(&self.jobs[job], &result);
        self.observer.case_done(job, &result);
        let rank = (self.jobs[job].case(position).hidden, self.jobs[job].cases[position]);
        let finished = lock(&self.schedule).record(job, position, rank, result, sandbox);
        if self.options.fail_fast {
            self.changed.notify_all();
        }
        // Storing a result takes a while, so the schedule is not locked meanwhile.
        if let Some(mut result) = finished {
            if !self.options.fail_fast {
                self.diagnose(job, &mut result, worker);
            }
            (self.on_finished)(job, &result);
            lock(&self.schedule).give_back(job, result);
        }
    }
}
