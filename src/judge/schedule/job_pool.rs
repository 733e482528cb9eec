//! Workers that share the builds and the cases of many jobs.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};

use super::job_state::{Stage, Step, Task, forget_after_first_failure};
use super::{ExclusiveGate, LoadedCase, Problem, Worker};
use crate::build::{Builder, Built, Program, Recipe};
use crate::model::{CaseResult, Run, Verdict};
use crate::run::{Cancel, Cancelled, Runner};
use crate::suite::Case;

/// One program on some cases of one suite.
pub(crate) struct Job<'a> {
    pub problem: &'a Problem,
    pub name: String,
    pub recipe: Recipe,
    /// Indices into the suite's cases, in the order to run them.
    pub cases: Vec<usize>,
}

impl Job<'_> {
    /// The files that its results depend on.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let Problem { suite, checker, interactor, .. } = self.problem;
        let tools = checker.iter().chain(interactor).map(|tool| &tool.program.recipe);
        let programs = tools.chain([&self.recipe]).flat_map(Recipe::files).cloned();
        let cases = suite.cases.iter().flat_map(Case::files).cloned();
        let own = cases.chain([suite.root.join("problem.toml")]);
        // A zip's unpacked files are gone after the run; the zip itself stands for them.
        programs.chain(own.filter(|_| suite._unpacked.is_none()))
    }
}

#[derive(Clone)]
pub(crate) struct Options {
    pub jobs: usize,
    /// After a program's first failure, skip its later cases.
    pub fail_fast: bool,
    pub cancel: Cancel,
}

impl Options {
    /// Without `jobs`, one for each core.
    pub(crate) fn new(jobs: Option<NonZeroUsize>, cancel: Cancel) -> Self {
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok());
        Self { jobs: jobs.map_or(1, usize::from), fail_fast: false, cancel }
    }
}

/// Hears of progress, on the workers' threads and in no fixed order. Jobs are given by their index.
pub(crate) trait Observer: Sync {
    fn building(&self, _job: usize) {}
    fn built(&self, _job: usize) {}
    fn case_done(&self, _job: usize, _case: &CaseResult) {}
    fn run_done(&self, _job: usize, _run: &Run) {}
}

impl Observer for () {}

/// Returns a run for each job, with its cases in the suite's order however many workers there are.
pub(crate) fn judge_all(
    jobs: &[Job<'_>],
    builder: &Builder,
    options: &Options,
    observer: &dyn Observer,
) -> Vec<Run> {
    let state = State { tasks: jobs.iter().map(Task::new).collect(), first_open: 0 };
    let pool = Pool {
        jobs,
        builder,
        options,
        observer,
        state: Mutex::new(state),
        built: Condvar::new(),
        gate: ExclusiveGate::default(),
    };
    let workers = options.jobs.min(jobs.iter().map(|job| job.cases.len()).sum());
    std::thread::scope(|scope| {
        for _ in 1..workers {
            // With fewer threads than asked for, the work only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || pool.work());
        }
        pool.work();
    });
    let mut tasks = std::mem::take(&mut pool.lock().tasks);
    if options.fail_fast {
        forget_after_first_failure(jobs, &mut tasks);
    }
    jobs.iter()
        .zip(&mut tasks)
        .map(|(job, task)| task.run.take().unwrap_or_else(|| task.conclude(job)))
        .collect()
}

struct Pool<'a> {
    jobs: &'a [Job<'a>],
    builder: &'a Builder,
    options: &'a Options,
    observer: &'a dyn Observer,
    state: Mutex<State>,
    built: Condvar,
    gate: ExclusiveGate,
}

struct State {
    tasks: Vec<Task>,
    /// No task before this one has anything left to start.
    first_open: usize,
}

impl Pool<'_> {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        let worker = Worker {
            runner: Runner::new(self.options.cancel.clone()),
            gate: &self.gate,
            jobs: self.options.jobs,
        };
        while let Some((job, step)) = self.next_step() {
            match step {
                Step::Build => self.build(job, &worker),
                Step::Case(position, program) => self.judge(job, position, &program, &worker),
            }
        }
    }

    /// Earlier jobs go first, so that each is finished, and can be stored, as soon as possible.
    fn next_step(&self) -> Option<(usize, Step)> {
        let mut state = self.lock();
        while !self.options.cancel.is_set() {
            while matches!(state.tasks.get(state.first_open)?.stage, Stage::Closed) {
                state.first_open += 1;
            }
            let first = state.first_open;
            if let Some(found) = state
                .tasks
                .iter_mut()
                .enumerate()
                .skip(first)
                .find_map(|(job, task)| Some((job, task.take_step()?)))
            {
                return Some(found);
            }
            state = self.built.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn build(&self, index: usize, worker: &Worker<'_>) {
        let job = &self.jobs[index];
        self.observer.building(index);
        let (built, _) =
            self.gate.shared(|| guarded(|| self.builder.build(&job.recipe, &worker.runner)));
        self.observer.built(index);
        let mut stage = Stage::Closed;
        let failure = match built {
            Ok(Built::Ready(program)) => {
                stage = Stage::Ready(Arc::new(program));
                None
            }
            Ok(Built::Rejected(words)) => {
                Some((Verdict::Ce, "the program does not compile".to_owned(), words))
            }
            Err(error) if error.is::<Cancelled>() => None,
            Err(error) => {
                Some((Verdict::Je, first_line(&format!("{error:#}")), format!("{error:#}")))
            }
        };
        {
            let task = &mut self.lock().tasks[index];
            if matches!(task.stage, Stage::Building) {
                task.stage = stage;
            }
            task.message = failure.as_ref().map(|(.., words)| words.clone());
        }
        self.built.notify_all();
        let Some((verdict, message, _)) = failure else { return };
        for (position, &case) in job.cases.iter().enumerate() {
            self.record(
                index,
                position,
                CaseResult::new(
                    job.problem.suite.cases[case].name.clone(),
                    verdict,
                    Some(message.clone()),
                ),
                None,
            );
        }
    }

    fn judge(&self, index: usize, position: usize, program: &Program, worker: &Worker<'_>) {
        let job = &self.jobs[index];
        let case = &job.problem.suite.cases[job.cases[position]];
        let result = match guarded(|| {
            worker.judge(job.problem, program, &LoadedCase::load(case, job.problem)?)
        }) {
            Ok(result) => result,
            Err(error) if error.is::<Cancelled>() => return,
            Err(error) => {
                CaseResult::new(case.name.clone(), Verdict::Je, Some(format!("{error:#}")))
            }
        };
        self.record(index, position, result, Some(program));
    }

    fn record(&self, index: usize, position: usize, result: CaseResult, program: Option<&Program>) {
        let job = &self.jobs[index];
        self.observer.case_done(index, &result);
        let mut state = self.lock();
        if self.options.fail_fast && result.verdict != Verdict::Ac {
            let same_program = self
                .jobs
                .iter()
                .zip(&mut state.tasks)
                .skip(index)
                .filter(|(later, _)| later.name == job.name);
            same_program.for_each(|(_, task)| task.stage = Stage::Closed);
            self.built.notify_all();
        }
        let task = &mut state.tasks[index];
        if task.sandbox.is_none() {
            task.sandbox =
                program.and_then(|program| program.runnable.level()).map(|level| level.name());
        }
        task.keep(job.cases[position], position, result);
        if task.finished == job.cases.len() && !self.options.fail_fast {
            let run = task.conclude(job);
            drop(state);
            self.observer.run_done(index, &run);
            self.lock().tasks[index].run = Some(run);
        }
    }
}

/// A bug in the judge costs one step, not the whole run.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("the judge panicked; please report this")))
}

fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().to_owned()
}
