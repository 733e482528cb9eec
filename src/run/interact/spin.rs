//! Waiting for a quick reply without going to sleep.
//!
//! Waking a process costs far more than passing on a line, and a relay that sleeps doubles the
//! wake-ups of a conversation. Staying awake pays only while a core is free and replies are quick,
//! so it is tried ever less often when it fails.

use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::PollFlags;

use crate::run::capture::wait_into;

const LONGEST_SPIN: Duration = Duration::from_micros(100);
/// With this many plain waits between them, spins that fail cost next to nothing.
const MOST_SKIPPED: u32 = 512;

#[derive(Default)]
pub(super) struct Spinner {
    /// How many waits go without a spin after the next one that fails.
    penalty: u32,
    to_skip: u32,
}

impl Spinner {
    /// As [`wait_into`].
    pub(super) fn wait(
        &mut self,
        awaited: &[Option<(BorrowedFd<'_>, PollFlags)>],
        events: &mut [PollFlags],
        most: Duration,
    ) -> Result<()> {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return wait_into(awaited, events, most);
        }
        let start = Instant::now();
        for round in 0.. {
            wait_into(awaited, events, Duration::ZERO)?;
            let is_in_time = start.elapsed() < LONGEST_SPIN;
            if events.iter().any(|events| !events.is_empty()) {
                // A reply that was there at once, or came late, was made on this very core.
                if round > 0 && is_in_time {
                    self.penalty /= 2;
                }
                return Ok(());
            }
            if !is_in_time {
                break;
            }
        }
        self.to_skip = self.penalty;
        self.penalty = (self.penalty * 2 + 1).min(MOST_SKIPPED);
        wait_into(awaited, events, most)
    }
}
