//! Searching for an input on which a program fails, and making it small.

mod bench;
mod found;
mod meter;
mod save;
mod search;
mod shrinker;
mod text;

use std::time::Duration;

use anyhow::Result;

pub(crate) use bench::{Bench, Failure, Toolkit};
pub(crate) use found::{End, Found};
pub(crate) use save::{check_folder, save};
pub(crate) use search::{Seeds, Survival};

use self::bench::{Task, Tested};
use self::found::Method;
use self::shrinker::{OutOfTime, Shrinker};
use crate::judge::{Crew, Options, Worker};
use crate::run::Cancelled;
use crate::suite::Case;

/// Where the failing input is to come from.
pub(crate) enum Start<'a> {
    Seeds(Seeds),
    Case(&'a Case),
}

pub(crate) enum Outcome {
    Survived(Survival),
    Failed(Box<Found>),
}

pub(crate) fn stress(
    bench: &Bench<'_>,
    start: &Start<'_>,
    shrink_time: Duration,
    options: &Options,
) -> Result<Outcome> {
    let work = |worker: &Worker<'_>, task| bench.test(worker, task);
    Crew::hire(options, work, |crew| {
        let (failure, survival) = match start {
            Start::Seeds(seeds) => search::first_failure(crew, seeds)?,
            Start::Case(case) => (search::failure_on(crew, case)?, Survival::default()),
        };
        let Some(failure) = failure else { return Ok(Outcome::Survived(survival)) };
        let first = failure.seed.map(|seed| (seed, survival.runs + 1));
        let first_size = failure.input.len();
        let mut shrinker = Shrinker::new(crew, failure, shrink_time);
        let mut method = Method::Shrunk;
        let shrunk = match (bench.problem.puzzle, start) {
            (Some(puzzle), _) => shrinker.shrink_board(puzzle),
            (None, Start::Seeds(seeds)) if !bench.toolkit.can_validate() => {
                let mut seen = survival.runs + 1;
                let chosen = shrinker.choose_among(seeds.after(seen), &mut seen);
                method = Method::Chosen(seen);
                chosen
            }
            _ if str::from_utf8(&shrinker.best.input).is_err() => {
                method = Method::Untouched;
                Ok(())
            }
            _ => text::shrink(&mut shrinker),
        };
        let has_changed = shrinker.best.input.len() < first_size;
        let mut is_flaky = false;
        let confirmed = shrunk.and_then(|()| {
            // A case that is still whole has its own answer, which the reference may be too slow for.
            if has_changed || first.is_some() {
                let again = Task::Input(shrinker.best.input.clone());
                let tested = crew.map(std::iter::once(again)).next().transpose()?;
                is_flaky = matches!(tested, Some(Tested::Passed(_)));
            }
            Ok(())
        });
        let end = match confirmed {
            Ok(()) => End::Finished,
            Err(error) if error.is::<OutOfTime>() => End::OutOfTime,
            Err(error) if error.is::<Cancelled>() => End::Interrupted,
            Err(error) => End::Failed(error),
        };
        let Shrinker { best: mut failure, unjudged, .. } = shrinker;
        bench.explain(&mut failure);
        let found = Found { failure, first, first_size, method, end, unjudged, is_flaky };
        Ok(Outcome::Failed(Box::new(found)))
    })
}
