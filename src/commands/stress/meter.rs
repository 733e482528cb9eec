//! Progress towards a number of runs, or through a time budget.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::report::progress::Progress;

pub(crate) struct SizeMeter {
    progress: Progress,
    start: Instant,
    budget: Option<Duration>,
    /// This is `None` if the bar counts runs instead of seconds.
    seconds_shown: Option<AtomicU64>,
}

impl SizeMeter {
    pub(super) fn new(label: &str, runs: Option<u64>, budget: Option<Duration>) -> Self {
        let seconds = budget.map_or(0, |budget| budget.as_secs_f64().ceil() as u64);
        let (progress, seconds_shown) = match runs {
            Some(runs) => (Progress::new(label, runs), None),
            None => (Progress::new(&format!("{label}, seconds"), seconds), Some(AtomicU64::new(0))),
        };
        Self { progress, start: Instant::now(), budget, seconds_shown }
    }

    pub(crate) fn of_time(label: &str, start: Instant, budget: Duration) -> Self {
        Self { start, ..Self::new(label, None, Some(budget)) }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.start.checked_add(self.budget?)
    }

    pub(super) fn has_time_left(&self) -> bool {
        self.budget.is_none_or(|budget| self.start.elapsed() < budget)
    }

    /// Updates the bar after a run.
    pub(crate) fn tick(&self, status: &str) {
        let Some(shown) = &self.seconds_shown else { return self.progress.advance() };
        let now = self.start.elapsed().min(self.budget.unwrap_or_default()).as_secs();
        self.progress.set_status(status);
        (shown.swap(now, Relaxed)..now).for_each(|_| self.progress.advance());
    }
}
