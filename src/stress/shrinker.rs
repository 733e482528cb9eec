//! The smallest failure so far, and the testing of candidates to replace it.

use std::cell::{Cell, RefCell};
use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use anyhow::Result;

use super::meter::Meter;
use super::tester::{Failure, TestInput, Tested, digest};
use crate::judge::OrderedMap;
use crate::model::units::count;
use crate::puzzles::Puzzle;
use crate::run::Cancelled;

#[derive(Debug, thiserror::Error)]
#[error("the time for shrinking ran out")]
pub(super) struct OutOfTime;

pub(super) struct Shrinker<'a> {
    pub best: Failure,
    /// How many candidates a tool failed on, and how it failed on the first.
    pub unjudged: Option<(usize, String)>,
    workers: &'a OrderedMap<'a, TestInput, Tested>,
    /// Digests. What workers tried ahead of a success is left out, as that depends on their number.
    tried: HashSet<u64>,
    meter: Meter,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(
        workers: &'a OrderedMap<'a, TestInput, Tested>,
        best: Failure,
        time: Duration,
    ) -> Self {
        let meter = Meter::new("shrinking", None, Some(time));
        Self { best, unjudged: None, workers, tried: HashSet::new(), meter }
    }

    /// For work between trials, which on a large input can itself take long.
    pub(super) fn check_time(&self) -> Result<()> {
        self.workers.options.cancel.check()?;
        if self.meter.clock()() { Ok(()) } else { Err(OutOfTime.into()) }
    }

    pub(super) fn shrink_board(&mut self, puzzle: &Puzzle) -> Result<()> {
        while self.adopt_first((puzzle.smaller)(&self.best.input), usize::MAX)?.is_some() {}
        Ok(())
    }

    /// Adopts the first candidate that fails as the best does, and returns its position.
    /// It gives up after `patience` invalid candidates in a row.
    pub(super) fn adopt_first(
        &mut self,
        candidates: impl IntoIterator<Item = String>,
        patience: usize,
    ) -> Result<Option<usize>> {
        let (has_time, was_cut) = (self.meter.clock(), Cell::new(false));
        let (known, mut offered) = (std::mem::take(&mut self.tried), HashSet::new());
        let under_way = RefCell::new(VecDeque::new());
        let in_time = candidates.into_iter().take_while(|_| {
            was_cut.set(!has_time());
            !was_cut.get()
        });
        let tasks = in_time.enumerate().filter_map(|(position, candidate)| {
            let digest = digest(candidate.as_bytes());
            let is_new = !known.contains(&digest) && offered.insert(digest);
            is_new.then(|| {
                under_way.borrow_mut().push_back((position, digest));
                TestInput::Input(candidate.into_bytes())
            })
        });
        let (mut adopted, mut invalid_in_a_row) = (None, 0);
        for tested in self.workers.map(tasks) {
            let (position, digest) = under_way.borrow_mut().pop_front().unwrap_or_default();
            self.tried.insert(digest);
            invalid_in_a_row =
                if matches!(tested, Ok(Tested::Invalid(_))) { invalid_in_a_row + 1 } else { 0 };
            match tested {
                Ok(tested) => adopted = self.consider(tested).then_some(position),
                Err(error) if error.is::<Cancelled>() => return Err(error),
                // A validator may let through what the reference was never meant to get.
                Err(error) => self.unjudged.get_or_insert_with(|| (0, format!("{error:#}"))).0 += 1,
            }
            if adopted.is_some() || invalid_in_a_row >= patience {
                break;
            }
        }
        let new = std::mem::replace(&mut self.tried, known);
        self.tried.extend(new);
        if was_cut.get() { Err(OutOfTime.into()) } else { Ok(adopted) }
    }

    /// Keeps the shortest failing input of these seeds, and counts them into `seen`.
    pub(super) fn choose_among(
        &mut self,
        seeds: impl Iterator<Item = u64>,
        seen: &mut u64,
    ) -> Result<()> {
        let shortest = Cell::new(self.best.input.len());
        for tested in self.workers.map(seeds.map(|seed| TestInput::Seed(seed, shortest.get()))) {
            match tested? {
                Tested::Failed(failure) if failure.input.len() >= shortest.get() => {}
                tested => drop(self.consider(tested)),
            }
            shortest.set(self.best.input.len());
            *seen += 1;
            self.check_time()?;
        }
        Ok(())
    }

    /// A narrow time-out is passed over, or shrinking would end on an input that fails by chance.
    fn consider(&mut self, tested: Tested) -> bool {
        self.meter.tick(&format!("at {}", count(self.best.input.len(), "byte")));
        let Tested::Failed(failure) = tested else { return false };
        let is_alike = failure.result.verdict == self.best.result.verdict && !failure.is_narrow;
        if is_alike {
            self.best = *failure;
        }
        is_alike
    }
}
