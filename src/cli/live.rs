//! Showing the judge's progress while it works.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::judging::warn_of_weak_protection;
use crate::judge::{Job, Observer};
use crate::model::CaseResult;
use crate::progress::Progress;

/// A shorter run ends so soon that notes of its failures would only repeat the report.
const DELAY_BEFORE_NOTES: Duration = Duration::from_secs(2);
const MOST_NOTES: usize = 5;

pub(super) struct Live<'a> {
    jobs: &'a [Job<'a>],
    progress: Progress,
    /// From when failures are noted as they happen.
    notes_from: Instant,
    notes: AtomicUsize,
    is_first_case: AtomicBool,
}

impl<'a> Live<'a> {
    pub(super) fn new(label: &str, jobs: &'a [Job<'a>], notes_at_once: bool) -> Self {
        let progress = Progress::new(label, jobs.iter().map(|job| job.cases.len() as u64).sum());
        let notes_from =
            Instant::now() + if notes_at_once { Duration::ZERO } else { DELAY_BEFORE_NOTES };
        Self { jobs, progress, notes_from, notes: AtomicUsize::new(0), is_first_case: true.into() }
    }

    /// For commands in which failures are nothing to remark on.
    pub(super) fn without_notes(self) -> Self {
        Self { notes: AtomicUsize::new(MOST_NOTES), ..self }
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
            warn_of_weak_protection();
        }
        self.progress.advance(case.verdict == crate::model::Verdict::Ac);
        if case.detail.is_some()
            && case.went_wrong()
            && Instant::now() >= self.notes_from
            && self.notes.fetch_add(1, Ordering::Relaxed) < MOST_NOTES
        {
            self.progress
                .note(&format!("{:>4} {} ({})", case.verdict, case.name, self.jobs[job].name));
        }
    }
}
