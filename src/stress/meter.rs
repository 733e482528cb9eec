//! Progress towards a number of runs, or through a time budget.

use std::time::{Duration, Instant};

use crate::progress::Progress;

pub(super) struct Meter {
    progress: Progress,
    start: Instant,
    budget: Option<Duration>,
    /// The seconds shown so far, where the bar counts seconds.
    seconds: Option<u64>,
}

impl Meter {
    pub(super) fn new(label: &str, runs: Option<u64>, budget: Option<Duration>) -> Self {
        let seconds = budget.map_or(0, |budget| budget.as_secs_f64().ceil() as u64);
        let progress = match runs {
            Some(runs) => Progress::new(label, runs),
            None => Progress::new(&format!("{label}, seconds"), seconds),
        };
        Self { progress, start: Instant::now(), budget, seconds: runs.is_none().then_some(0) }
    }

    /// A check for whether time is left, which borrows nothing.
    pub(super) fn clock(&self) -> impl Fn() -> bool + use<> {
        let (start, budget) = (self.start, self.budget);
        move || budget.is_none_or(|budget| start.elapsed() < budget)
    }

    /// After each run.
    pub(super) fn tick(&mut self, status: &str) {
        let Some(shown) = &mut self.seconds else { return self.progress.advance(true) };
        let now = self.start.elapsed().min(self.budget.unwrap_or_default()).as_secs();
        self.progress.set_status(status);
        (*shown..now).for_each(|_| self.progress.advance(true));
        *shown = now;
    }
}
