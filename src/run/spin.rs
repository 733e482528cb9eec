//! Waiting for a quick reply without going to sleep.
//!
//! Waking a process on an idle core costs far more than passing on a line, above all in a virtual
//! machine. Staying awake pays only while a core is free and replies are quick, so it is tried ever
//! less often when it fails.

use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::PollFlags;

use super::capture::wait;

const QUICK_LINE: Duration = Duration::from_micros(100);
/// After this many, the relay must look at all else that it waits for.
const MOST_LINES: u32 = 32;
pub(super) const QUICK_RUN: Duration = Duration::from_millis(3);
/// A longer gap between two polls means that another process needed the core.
const LONGEST_GAP: Duration = Duration::from_micros(200);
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
    pub(super) fn take_turn(&mut self) -> bool {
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

    /// Spins until `sandbox` reports the end of a run, but gives up on a slow run or a shared core.
    pub(super) fn spin_through_run(&mut self, sandbox: BorrowedFd<'_>) -> Result<()> {
        let start = Instant::now();
        let mut last_poll = start;
        for round in 0.. {
            let [ended] = wait([Some((sandbox, PollFlags::IN))], Duration::ZERO)?;
            let now = Instant::now();
            if now - last_poll > LONGEST_GAP || now - start > QUICK_RUN {
                break;
            }
            if !ended.is_empty() {
                // A run that has ended already was made on this very core.
                if round == 0 {
                    break;
                }
                self.succeeded();
                return Ok(());
            }
            last_poll = now;
            // The program must never wait for this core.
            std::thread::yield_now();
        }
        self.failed();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::fd::AsFd;

    use super::*;

    /// Returns how many of 5,000 waits spun.
    fn spins(sandbox: BorrowedFd<'_>) -> usize {
        let mut spinner = Spinner::default();
        let mut spin = || spinner.take_turn() && spinner.spin_through_run(sandbox).is_ok();
        (0..5000).filter(|_| spin()).count()
    }

    #[test]
    fn spins_grow_rare_but_never_end_when_runs_are_slow_or_share_the_core() {
        let (sandbox, mut spawner) = std::io::pipe().unwrap();
        assert!((15..25).contains(&spins(sandbox.as_fd())));
        spawner.write_all(b"ended").unwrap();
        assert!((15..25).contains(&spins(sandbox.as_fd())));
    }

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
