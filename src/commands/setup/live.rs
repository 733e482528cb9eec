//! Showing the judge's progress while it works.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::judge::{Job, Observer};
use crate::model::{CaseResult, Verdict};
use crate::report::console::Warnings;
use crate::report::progress::Progress;

/// A shorter run ends so soon that notes of its failures would only repeat the report.
const DELAY_BEFORE_NOTES: Duration = Duration::from_secs(2);
const MOST_NOTES: usize = 5;

/// When failures are noted as they happen.
#[derive(Clone, Copy)]
pub(crate) enum Notes {
    AtOnce,
    InLongRuns,
    Never,
}

pub(crate) struct Live<'a> {
    jobs: &'a [Job<'a>],
    warnings: &'a Warnings,
    progress: Progress,
    notes_from: Option<Instant>,
    notes: AtomicUsize,
    is_first_case: AtomicBool,
}

impl<'a> Live<'a> {
    pub(crate) fn new(
        label: &str,
        jobs: &'a [Job<'a>],
        notes: Notes,
        warnings: &'a Warnings,
    ) -> Self {
        let progress = Progress::new(label, jobs.iter().map(|job| job.cases.len() as u64).sum());
        let notes_from = match notes {
            Notes::AtOnce => Some(Instant::now()),
            Notes::InLongRuns => Some(Instant::now() + DELAY_BEFORE_NOTES),
            Notes::Never => None,
        };
        Self {
            jobs,
            warnings,
            progress,
            notes_from,
            notes: AtomicUsize::new(0),
            is_first_case: true.into(),
        }
    }
}

impl Observer for Live<'_> {
    fn building(&self, job: usize) {
        self.progress.set_status(&format!("building {}", self.jobs[job].name));
    }

    fn diagnosing(&self, job: usize) {
        self.progress.set_status(&format!("diagnosing {}", self.jobs[job].name));
    }

    fn built(&self, _: usize) {
        self.progress.set_status("");
    }

    fn case_done(&self, job: usize, case: &CaseResult) {
        if self.is_first_case.swap(false, Ordering::Relaxed) {
            self.warnings.add_weak_protection();
        }
        self.progress.count(case.verdict == Verdict::Ac);
        if case.detail.is_some()
            && case.went_wrong()
            && self.notes_from.is_some_and(|from| Instant::now() >= from)
            && self.notes.fetch_add(1, Ordering::Relaxed) < MOST_NOTES
        {
            self.progress
                .note(&format!("{:>4} {} ({})", case.verdict, case.name, self.jobs[job].name));
        }
    }
}
