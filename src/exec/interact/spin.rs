//! Waiting for a quick reply without going to sleep.
//!
//! Waking a process on an idle core costs far more than passing on a line, above all in a virtual
//! machine. Staying awake pays only while a core is free and replies are quick, so it is tried ever
//! less often when it fails.

use std::time::{Duration, Instant};

use anyhow::Result;

const QUICK_LINE: Duration = Duration::from_micros(100);
/// After this many, the relay must look at all else that it waits for.
const MOST_LINES: u32 = 32;

/// With this many plain waits between them, spins that fail cost next to nothing.
const MOST_SKIPPED: u32 = 512;

#[derive(Default)]
pub(super) struct Spinner {
    /// How many waits go without a spin after the next one that fails.
    penalty: u32,
    to_skip: u32,
}

impl Spinner {
    /// Returns whether the next wait should spin. Otherwise it counts as skipped.
    fn take_turn(&mut self) -> bool {
        let is_due = self.to_skip == 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        is_due
    }

    fn succeeded(&mut self) {
        self.penalty /= 2;
    }

    fn failed(&mut self) {
        self.to_skip = self.penalty;
        self.penalty = (self.penalty * 2 + 1).min(MOST_SKIPPED);
    }

    /// Calls `try_relaying` for as long as it soon finds a line, and returns whether it found any.
    /// A relay that slept would double the wake-ups of an interaction.
    pub(super) fn spin_through_lines(
        &mut self,
        mut try_relaying: impl FnMut() -> Result<bool>,
    ) -> Result<bool> {
        if !self.take_turn() {
            return Ok(false);
        }
        for relayed in 0..MOST_LINES {
            let (start, mut has_waited) = (Instant::now(), false);
            while !try_relaying()? {
                if start.elapsed() >= QUICK_LINE {
                    self.failed();
                    return Ok(relayed > 0);
                }
                has_waited = true;
            }
            // A reply that was there at once, or came late, was made on this very core.
            if has_waited && start.elapsed() < QUICK_LINE {
                self.succeeded();
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn successes_undo_failures() {
        let mut spinner = Spinner::default();
        (0..20).for_each(|_| spinner.failed());
        assert_eq!((0..).position(|_| spinner.take_turn()), Some(MOST_SKIPPED as usize));
        (0..10).for_each(|_| spinner.succeeded());
        spinner.failed();
        assert!(spinner.take_turn());
    }
}
