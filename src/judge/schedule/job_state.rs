//! How far one job has come, and the run that it ends as.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Job;
use crate::build::Program;
use crate::model::units::{KIB, millis};
use crate::model::{CaseResult, Run, Verdict};

pub(super) struct Task {
    pub stage: Stage,
    /// By position in the job.
    results: Vec<Option<CaseResult>>,
    started: usize,
    pub finished: usize,
    /// By position in the job.
    hidden: Vec<bool>,
    /// The cases whose evidence is kept, ranked as [`Run::settle`] ranks them: whether each is
    /// hidden, its index in the suite, and then its position.
    detailed: BTreeSet<(bool, usize, usize)>,
    pub message: Option<String>,
    pub sandbox: Option<&'static str>,
    pub run: Option<Run>,
}

pub(super) enum Stage {
    Unbuilt,
    Building,
    Ready(Arc<Program>),
    /// Nothing more is to be started.
    Closed,
}

pub(super) enum Step {
    Build,
    Case(usize, Arc<Program>),
}

/// Other workers may have got further before the failure was known. Dropping what they found makes
/// the results the same for any number of workers.
pub(super) fn forget_after_first_failure(jobs: &[Job<'_>], tasks: &mut [Task]) {
    let mut failed = BTreeSet::new();
    for (job, task) in jobs.iter().zip(tasks) {
        for result in &mut task.results {
            if failed.contains(&job.name) {
                *result = None;
            } else if result.as_ref().is_some_and(|result| result.verdict != Verdict::Ac) {
                failed.insert(&job.name);
            }
        }
    }
}

impl Task {
    pub(super) fn new(job: &Job<'_>) -> Self {
        Self {
            stage: if job.cases.is_empty() { Stage::Closed } else { Stage::Unbuilt },
            results: vec![None; job.cases.len()],
            started: 0,
            finished: 0,
            hidden: job.cases.iter().map(|&case| job.problem.suite.hides(case)).collect(),
            detailed: BTreeSet::new(),
            message: None,
            sandbox: None,
            run: None,
        }
    }

    pub(super) fn take_step(&mut self) -> Option<Step> {
        let (step, stage) = match &self.stage {
            Stage::Building | Stage::Closed => return None,
            Stage::Unbuilt => (Step::Build, Some(Stage::Building)),
            Stage::Ready(program) => {
                self.started += 1;
                (
                    Step::Case(self.started - 1, program.clone()),
                    (self.started == self.results.len()).then_some(Stage::Closed),
                )
            }
        };
        if let Some(stage) = stage {
            self.stage = stage;
        }
        Some(step)
    }

    pub(super) fn keep(&mut self, case: usize, position: usize, result: CaseResult) {
        if result.detail.is_some() {
            self.detailed.insert((self.hidden[position], case, position));
        }
        self.results[position] = Some(result);
        self.finished += 1;
        if self.detailed.len() > Run::MOST_DETAILS
            && let Some((.., last)) = self.detailed.pop_last()
            && let Some(result) = &mut self.results[last]
        {
            result.detail = None;
        }
    }

    pub(super) fn conclude(&mut self, job: &Job<'_>) -> Run {
        let suite = &job.problem.suite;
        let mut results: Vec<_> =
            job.cases.iter().copied().zip(std::mem::take(&mut self.results)).collect();
        results.sort_unstable_by_key(|&(case, _)| case);
        let cases = results.into_iter().map(|(case, result)| {
            let case = &suite.cases[case];
            let result =
                result.unwrap_or_else(|| CaseResult::new(case.name.clone(), Verdict::Skip, None));
            CaseResult { group: case.group.map(|group| suite.groups[group].name.clone()), ..result }
        });
        let mut run = Run {
            message: self.message.take(),
            sandbox: self.sandbox.map(str::to_owned),
            time_limit_ms: Some(millis(job.recipe.limits.time)),
            memory_limit_kib: Some(job.recipe.limits.memory / KIB),
            groups: suite.groups.clone(),
            cases: cases.collect(),
            ..Run::new(suite.name.clone(), job.name.clone())
        };
        run.settle();
        run
    }
}
