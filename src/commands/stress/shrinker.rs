//! The smallest failure so far, and the testing of candidates to replace it.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::meter::SizeMeter;
use super::tester::{Failure, TestInput, Tested, Workers, digest};
use crate::model::units::count;
use crate::puzzles::Puzzle;

#[derive(Debug, thiserror::Error)]
#[error("the time for shrinking ran out")]
pub(super) struct OutOfTime;

pub(super) struct Shrinker<'a> {
    pub best: Failure,
    /// How many candidates a tool failed on, and how it failed on the first.
    pub tool_errors: Option<(usize, String)>,
    workers: &'a Workers<'a>,
    /// The digests of the candidates whose results were used. Those that workers ran ahead are
    /// left out, because they depend on the number of workers.
    tried: HashSet<u64>,
    meter: SizeMeter,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(workers: &'a Workers<'a>, best: Failure, time: Duration) -> Self {
        let meter = SizeMeter::new("shrinking", None, Some(time));
        Self { best, tool_errors: None, workers, tried: HashSet::new(), meter }
    }

    /// Fails if shrinking must stop. On a large input, making candidates can itself take long.
    pub(super) fn check_time(&self) -> Result<()> {
        self.workers.options.cancel.check()?;
        if self.meter.has_time_left() { Ok(()) } else { Err(OutOfTime.into()) }
    }

    pub(super) fn shrink_board(&mut self, puzzle: &Puzzle) -> Result<()> {
        let candidates = |best: &Failure| (puzzle.shrink)(&best.input).into_iter().enumerate();
        while self.adopt_first(candidates(&self.best), usize::MAX)?.is_some() {}
        Ok(())
    }

    /// Adopts the first of the numbered candidates that fails as the best does, and returns its
    /// number. It gives up after `most_invalid` invalid candidates in a row.
    pub(super) fn adopt_first(
        &mut self,
        candidates: impl Iterator<Item = (usize, String)>,
        most_invalid: usize,
    ) -> Result<Option<usize>> {
        let (mut started, mut offered, mut has_time) = (Vec::new(), HashSet::new(), true);
        let in_time = candidates.take_while(|_| {
            has_time = self.meter.has_time_left();
            has_time
        });
        let inputs = in_time.filter_map(|(number, candidate)| {
            let digest = digest(candidate.as_bytes());
            (!self.tried.contains(&digest) && offered.insert(digest)).then(|| {
                started.push((number, digest));
                TestInput::Bytes(candidate.into_bytes())
            })
        });
        let (mut finished, mut invalid_in_a_row, mut is_adopted) = (0, 0, false);
        for tested in self.workers.map_until(self.meter.deadline(), inputs) {
            finished += 1;
            let is_invalid = matches!(tested, Ok(Tested::Invalid(_)));
            invalid_in_a_row = if is_invalid { invalid_in_a_row + 1 } else { 0 };
            match tested {
                Ok(tested) => is_adopted = adopt_if_alike(&mut self.best, tested, &self.meter),
                Err(error) if self.workers.is_cancelled() => return Err(error),
                // A validator may let through what the reference was never meant to get.
                Err(error) => self.tool_errors.get_or_insert((0, format!("{error:#}"))).0 += 1,
            }
            if is_adopted || invalid_in_a_row >= most_invalid {
                break;
            }
        }
        self.tried.extend(started[..finished].iter().map(|&(_, digest)| digest));
        let adopted = is_adopted.then(|| started[finished - 1].0);
        if has_time && self.meter.has_time_left() { Ok(adopted) } else { Err(OutOfTime.into()) }
    }

    /// Keeps the shortest failing input of these seeds, and counts each seed in `runs`.
    pub(super) fn keep_shortest(
        &mut self,
        seeds: impl Iterator<Item = u64>,
        runs: &mut u64,
    ) -> Result<()> {
        let shortest = Cell::new(self.best.input.len());
        let inputs = seeds.map(|seed| TestInput::Seed { seed, shorter_than: shortest.get() });
        for tested in self.workers.map(inputs) {
            match tested? {
                Tested::Failed(failure) if failure.input.len() >= shortest.get() => {}
                tested => drop(adopt_if_alike(&mut self.best, tested, &self.meter)),
            }
            shortest.set(self.best.input.len());
            *runs += 1;
            self.check_time()?;
        }
        Ok(())
    }
}

/// A borderline TLE is passed over, or shrinking would end on an input that fails by chance.
fn adopt_if_alike(best: &mut Failure, tested: Tested, meter: &SizeMeter) -> bool {
    meter.tick(&format!("at {}", count(best.input.len(), "byte")));
    let Tested::Failed(failure) = tested else { return false };
    let is_alike = failure.result.verdict == best.result.verdict && !failure.is_borderline;
    if is_alike {
        *best = *failure;
    }
    is_alike
}
