//! Stopping work that is under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A flag that every running program's worker looks at.
#[derive(Clone, Default)]
pub(crate) struct Cancel(pub Arc<AtomicBool>);

/// The error of a run that was cancelled. It says nothing about the program.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Cancelled;

impl Cancel {
    /// How long a worker may wait without looking.
    pub(crate) const PERIOD: Duration = Duration::from_millis(50);

    pub(crate) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.is_set() { Err(Cancelled) } else { Ok(()) }
    }
}
