//! Finding the first failure.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::meter::SizeMeter;
use super::tester::{Failure, TestInput, Tested, Workers};
use crate::model::units::count;
use crate::suite::Case;

/// Consecutive seeds from `first`, until `runs` or `time` is used up.
pub(crate) struct Seeds {
    pub first: u64,
    pub runs: Option<u64>,
    pub time: Option<Duration>,
}

#[derive(Default)]
pub(crate) struct PassedRuns {
    pub runs: u64,
    pub distinct_inputs: usize,
    pub was_interrupted: bool,
}

impl Seeds {
    pub(super) fn after(&self, runs_done: u64) -> impl Iterator<Item = u64> {
        (runs_done..self.runs.unwrap_or(u64::MAX)).map(|run| self.first.wrapping_add(run))
    }
}

/// Results come in the order of their seeds, so the number of workers cannot change which is first.
pub(super) fn first_failure(
    workers: &Workers<'_>,
    seeds: &Seeds,
) -> Result<(Option<Failure>, PassedRuns)> {
    let meter = SizeMeter::new("searching", seeds.runs, seeds.time);
    // A run that has begun is waited for: it may be the one that hangs.
    let in_time = seeds.after(0).take_while(|&seed| seed == seeds.first || meter.has_time_left());
    let (mut passed, mut digests) = (PassedRuns::default(), HashSet::new());
    for tested in
        workers.map(in_time.map(|seed| TestInput::Seed { seed, shorter_than: usize::MAX }))
    {
        match tested {
            Ok(Tested::Failed(failure)) => return Ok((Some(*failure), passed)),
            Ok(Tested::Passed(digest)) => drop(digests.insert(digest)),
            Ok(Tested::Invalid(rejection)) => {
                let seed = seeds.first.wrapping_add(passed.runs);
                bail!("seed {seed}: the generator made an invalid input: {rejection}");
            }
            Err(_) if workers.is_cancelled() => {
                passed.was_interrupted = true;
                break;
            }
            Err(error) => return Err(error),
        }
        passed.runs += 1;
        meter.tick(&count(passed.runs as usize, "run"));
    }
    Ok((None, PassedRuns { distinct_inputs: digests.len(), ..passed }))
}

pub(super) fn failure_on(workers: &Workers<'_>, case: &Case) -> Result<Option<Failure>> {
    let tested =
        workers.map(std::iter::once(TestInput::Case(Box::new(case.clone())))).next().transpose();
    match tested.with_context(|| format!("case {}", case.name))? {
        Some(Tested::Failed(failure)) => Ok(Some(*failure)),
        Some(Tested::Invalid(rejection)) => bail!("the case {} is invalid: {rejection}", case.name),
        _ => Ok(None),
    }
}
