//! Stopping work that is under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Every running program's worker looks at it. Clones are cancelled together.
///
/// Once it is set, any error may be due to that. So whoever turns an error into a result calls
/// [`Self::check`] first.
#[derive(Clone, Default)]
pub(crate) struct Cancel {
    pub(super) is_interrupted: Arc<AtomicBool>,
    is_given_up: Arc<AtomicBool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CancelReason {
    /// The user or a scheduler asked for it.
    Interrupted,
    /// The judge no longer needs the work, or has met an error after which none is worth finishing.
    GivenUp,
}

/// The error of a run that was cancelled. It says nothing about the program.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Cancelled;

impl Cancel {
    /// How long a worker may wait without looking.
    pub(crate) const PERIOD: Duration = Duration::from_millis(50);

    /// Stops all work, for [`CancelReason::GivenUp`].
    pub(crate) fn give_up(&self) {
        self.is_given_up.store(true, Ordering::Relaxed);
    }

    pub(crate) fn reason(&self) -> Option<CancelReason> {
        let failed = self.is_given_up.load(Ordering::Relaxed).then_some(CancelReason::GivenUp);
        failed.or(self.is_interrupted.load(Ordering::Relaxed).then_some(CancelReason::Interrupted))
    }

    pub(crate) fn is_set(&self) -> bool {
        self.reason().is_some()
    }

    pub(crate) fn check(&self) -> Result<(), Cancelled> {
        if self.is_set() { Err(Cancelled) } else { Ok(()) }
    }
}
