//! Loading small cases in batches.
//!
//! Each run of a program empties the processor's caches, so a case that is loaded between two runs
//! costs several times as much as one that is loaded right after another.

use std::collections::VecDeque;

use anyhow::Result;

use crate::judge::{Job, LoadedCase};
use crate::model::units::KIB;

const MOST_CASES: usize = 32;
/// Larger cases gain nothing, and would hold memory or open files while they wait.
const LARGEST_CASE: u64 = 4 * KIB;

/// Serves a worker that takes every case in turn, and so knows which ones come next.
#[derive(Default)]
pub(super) struct ReadAhead<'a> {
    /// Each with the index of its job and its position there.
    waiting: VecDeque<((usize, usize), LoadedCase<'a>)>,
}

impl<'a> ReadAhead<'a> {
    pub(super) fn load(
        &mut self,
        jobs: &[Job<'a>],
        job: usize,
        position: usize,
    ) -> Result<LoadedCase<'a>> {
        while let Some((place, case)) = self.waiting.pop_front() {
            if place == (job, position) {
                return Ok(case);
            }
        }
        let case = jobs[job].load(position)?;
        let is_small = |case: &LoadedCase<'_>| case.fits_in(LARGEST_CASE);
        if is_small(&case) {
            // A case that cannot be read is reported when its turn comes.
            let load = |next| Some(((job, next), jobs[job].load(next).ok().filter(is_small)?));
            let next = (position + 1..jobs[job].cases.len()).take(MOST_CASES);
            self.waiting.extend(next.map_while(load));
        }
        Ok(case)
    }
}
