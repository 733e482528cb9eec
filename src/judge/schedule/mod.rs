//! Spreading work over threads.

mod exclusive_gate;
mod job_pool;
mod job_state;
mod ordered_map;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};

pub(super) use self::exclusive_gate::ExclusiveGate;
pub(crate) use self::job_pool::{Observer, judge_all, run_jobs};
pub(crate) use self::ordered_map::OrderedMap;
use super::Job;
use crate::exec::Cancel;
use crate::model::{Baseline, CaseResult};

#[derive(Clone)]
pub(crate) struct Options {
    pub jobs: usize,

    /// How often each case is run.
    pub repeat: usize,
    /// After a program's first failure, skip its later cases.
    pub fail_fast: bool,
    /// Look for the line at which a failed program went wrong.
    pub diagnose: bool,
    /// Note each failure's symptom, to compare it with those of other programs.
    pub notes_symptoms: bool,
    /// Keep each case's whole output, stderr and transcript, whether it passes or not.
    pub keep_whole: bool,
    /// The failures that it excuses are the last to keep their evidence.
    pub baseline: Option<Arc<Baseline>>,
    pub cancel: Cancel,
}

impl Options {
    pub(crate) fn excuses(&self, job: &Job<'_>, case: &CaseResult) -> bool {
        self.baseline
            .as_ref()
            .is_some_and(|baseline| baseline.excuses(&job.problem.suite.name, &job.name, case))
    }

    /// Without `jobs`, one for each core.
    pub(crate) fn new(jobs: Option<NonZeroUsize>, cancel: Cancel) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = jobs.map_or(cores, usize::from);
        Self {
            jobs,
            repeat: 1,
            notes_symptoms: false,
            fail_fast: false,
            diagnose: false,
            baseline: None,
            keep_whole: false,
            cancel,
        }
    }
}

/// Turns a panic into an error, so that a bug in the judge costs one step and not the whole run.
fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("the judge panicked; please report this")))
}
