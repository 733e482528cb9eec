//! Finding the first failure.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::bench::{Failure, Task, Tested};
use super::meter::Meter;
use crate::judge::Crew;
use crate::model::units::count;
use crate::run::Cancelled;
use crate::suite::Case;

/// With no validator, so many seeds after the first failure are searched for a smaller one.
const FURTHER_SEEDS: usize = 300;

/// Consecutive seeds, until either bound is reached.
pub(crate) struct Seeds {
    pub first: u64,
    pub runs: Option<u64>,
    pub time: Option<Duration>,
}

/// What the program passed.
#[derive(Default)]
pub(crate) struct Survival {
    pub runs: u64,
    pub distinct_inputs: usize,
    pub was_interrupted: bool,
}

impl Seeds {
    fn from(&self, runs_done: u64) -> impl Iterator<Item = u64> {
        (runs_done..self.runs.unwrap_or(u64::MAX)).map(|run| self.first.wrapping_add(run))
    }

    pub(super) fn after(&self, runs_done: u64) -> impl Iterator<Item = u64> {
        self.from(runs_done).take(FURTHER_SEEDS)
    }
}

/// Results come in the order of their seeds, so the number of workers cannot change which is first.
pub(super) fn first_failure(
    crew: &Crew<'_, Task, Tested>,
    seeds: &Seeds,
) -> Result<(Option<Failure>, Survival)> {
    let mut meter = Meter::new("searching", seeds.runs, seeds.time);
    let has_time = meter.clock();
    // A run that has begun is waited for: it may be the one that hangs.
    let in_time = seeds.from(0).take_while(|&seed| seed == seeds.first || has_time());
    let (mut survival, mut digests) = (Survival::default(), HashSet::new());
    for tested in crew.map(in_time.map(|seed| Task::Seed(seed, usize::MAX))) {
        match tested {
            Ok(Tested::Failed(failure)) => return Ok((Some(*failure), survival)),
            Ok(Tested::Passed(digest)) => drop(digests.insert(digest)),
            Ok(Tested::Invalid(objection)) => {
                let seed = seeds.first.wrapping_add(survival.runs);
                bail!("seed {seed}: the generator made an invalid input: {objection}");
            }
            Err(error) if error.is::<Cancelled>() => {
                survival.was_interrupted = true;
                break;
            }
            Err(error) => return Err(error),
        }
        survival.runs += 1;
        meter.tick(&count(survival.runs as usize, "run"));
    }
    Ok((None, Survival { distinct_inputs: digests.len(), ..survival }))
}

pub(super) fn failure_on(crew: &Crew<'_, Task, Tested>, case: &Case) -> Result<Option<Failure>> {
    let tested = crew.map(std::iter::once(Task::Case(case.clone()))).next().transpose();
    match tested.with_context(|| format!("case {}", case.name))? {
        Some(Tested::Failed(failure)) => Ok(Some(*failure)),
        Some(Tested::Invalid(objection)) => bail!("the case {} is invalid: {objection}", case.name),
        _ => Ok(None),
    }
}
