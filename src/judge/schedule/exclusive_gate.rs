//! A gate that lets work run side by side, or alone so that a doubtful time can be measured again.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

#[derive(Default)]
pub(crate) struct ExclusiveGate {
    lock: RwLock<()>,
    running: AtomicUsize,
    started: AtomicUsize,
}

impl ExclusiveGate {
    /// Does `work` beside others. Also returns whether any other work overlapped it.
    pub(crate) fn shared<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let _lock = self.lock.read().unwrap_or_else(PoisonError::into_inner);
        let ticket = self.started.fetch_add(1, Ordering::SeqCst) + 1;
        let others = self.running.fetch_add(1, Ordering::SeqCst);
        let result = work();
        self.running.fetch_sub(1, Ordering::SeqCst);
        (result, others > 0 || self.started.load(Ordering::SeqCst) != ticket)
    }

    /// Waits for the work under way to end, and holds new work back.
    pub(crate) fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        let _lock = self.lock.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }
}
