//! Searching for an input on which a program fails, and making it small.

mod counterexample;
mod meter;
mod save;
mod search;
mod shrinker;
mod tester;
pub(super) mod text;

use std::time::Duration;

use anyhow::Result;

use self::counterexample::Reduction;
pub(crate) use self::counterexample::{Counterexample, StopReason};
pub(crate) use self::meter::SizeMeter;
pub(crate) use self::save::{check_folder, save};
pub(crate) use self::search::{PassedRuns, Seeds};
use self::shrinker::{OutOfTime, Shrinker};
pub(crate) use self::tester::{Failure, Tester, Tools};
use self::tester::{TestInput, Tested};
use crate::judge::{LoadedCase, Options, OrderedMap, Worker, diagnose_case};
use crate::program::Builder;
use crate::suite::Case;

/// With no validator, this many seeds after the first failure are searched for a smaller one.
const FURTHER_SEEDS: usize = 300;

/// Where the failing input is to come from.
pub(crate) enum Start<'a> {
    Seeds(Seeds),
    Case(&'a Case),
}

pub(crate) enum StressResult {
    Passed(PassedRuns),
    Failed(Box<Counterexample>),
}

/// Returns the smallest input that is found in `time` on which the program fails alike.
pub(super) fn shrink(
    tester: &Tester<'_>,
    failure: Failure,
    time: Duration,
    builder: &Builder,
    options: &Options,
) -> Result<Failure> {
    let work = |worker: &Worker<'_>, input| tester.test(worker, input);
    OrderedMap::scope(options, builder, work, |workers| {
        let mut shrinker = Shrinker::new(workers, failure, time);
        let shrunk = match tester.problem.puzzle {
            Some(puzzle) => shrinker.shrink_board(puzzle),
            None if str::from_utf8(&shrinker.best.input).is_ok() => text::shrink(&mut shrinker),
            None => Ok(()),
        };
        match shrunk {
            Err(error) if !error.is::<OutOfTime>() => Err(error),
            _ => Ok(shrinker.best),
        }
    })
}

pub(crate) fn stress(
    tester: &Tester<'_>,
    start: &Start<'_>,
    shrink_time: Duration,
    builder: &Builder,
    options: &Options,
) -> Result<StressResult> {
    let work = |worker: &Worker<'_>, input| tester.test(worker, input);
    OrderedMap::scope(options, builder, work, |workers| {
        let (failure, passed) = match start {
            Start::Seeds(seeds) => search::first_failure(workers, seeds)?,
            Start::Case(case) => (search::failure_on(workers, case)?, PassedRuns::default()),
        };
        let Some(failure) = failure else { return Ok(StressResult::Passed(passed)) };
        let first = failure.seed.map(|seed| (seed, passed.runs + 1));
        let first_size = failure.input.len();
        let mut shrinker = Shrinker::new(workers, failure, shrink_time);
        let mut method = Reduction::Shrunk;
        let shrunk = match (tester.problem.puzzle, start) {
            (Some(puzzle), _) => shrinker.shrink_board(puzzle),
            (None, Start::Seeds(seeds)) if !tester.tools.can_validate() => {
                let mut runs = passed.runs + 1;
                let kept = shrinker.keep_shortest(seeds.after(runs).take(FURTHER_SEEDS), &mut runs);
                method = Reduction::ShortestOf(runs);
                kept
            }
            _ if str::from_utf8(&shrinker.best.input).is_err() => {
                method = Reduction::NotText;
                Ok(())
            }
            _ => text::shrink(&mut shrinker),
        };
        let has_changed = shrinker.best.input.len() < first_size;
        let mut is_flaky = false;
        let confirmed = shrunk.and_then(|()| {
            // An unshrunk case is not run again, as the reference may be too slow for it.
            if has_changed || first.is_some() {
                let again = TestInput::Bytes(shrinker.best.input.clone());
                let tested = workers.map(std::iter::once(again)).next().transpose()?;
                is_flaky = matches!(tested, Some(Tested::Passed(_)));
            }
            Ok(())
        });
        let stop_reason = match confirmed {
            Ok(()) => StopReason::Finished,
            Err(error) if error.is::<OutOfTime>() => StopReason::OutOfTime,
            Err(_) if workers.is_cancelled() => StopReason::Interrupted,
            Err(error) => StopReason::Failed(error),
        };
        let Shrinker { best: mut failure, tool_errors, .. } = shrinker;
        tester.explain(&mut failure);
        let case = match start {
            Start::Case(case) if !has_changed => LoadedCase::load(case, tester.problem),
            _ => failure.to_case(tester),
        };
        if let Ok(case) = case {
            let (recipe, result) = (&tester.program.recipe, &mut failure.result);
            diagnose_case(tester.problem, &case, recipe, result, builder, options);
        }
        let found = Counterexample {
            failure,
            first,
            first_size,
            method,
            stop_reason,
            tool_errors,
            is_flaky,
        };
        Ok(StressResult::Failed(Box::new(found)))
    })
}
