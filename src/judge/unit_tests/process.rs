//! One process of a harness, in which each test has limits of its own.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};

use super::{PartRun, TestOutcome, ruling_of};
use crate::check::{Ruling, execution_failure};
use crate::exec::{Lap, Runner, time_paused};
use crate::files::Content;
use crate::frameworks::{Event, EventKind, PLAN, plan};
use crate::model::units::MIB;
use crate::model::{Diagnostic, ExitRule, Facts, Invocation, Limits, Verdict};

/// The least time that a framework has to start, and to load the tests and the program.
const TIME_TO_START: Duration = Duration::from_secs(10);
/// What it has taken by then counts against no test, up to this much.
const MEMORY_TO_START: u64 = 256 * MIB;
/// A test's fixtures and each of its sets of parameters get new clocks, but no more than this many
/// limits in all.
const MOST_LIMITS: u32 = 10;

/// Runs the pending tests until each has an outcome, or one ends the process. Returns at least one
/// outcome, unless the test that is `asked` for is to be tried again.
pub(super) fn run(
    run: &PartRun<'_>,
    asked: usize,
    runner: &Runner,
) -> Result<HashMap<usize, TestOutcome>> {
    let PartRun { case, tests, part, executable, pending } = run;
    let limits = case.limits;
    let time = TIME_TO_START.max(limits.time * 2);
    let to_start = Limits {
        memory: limits.memory + MEMORY_TO_START,
        wall: limits.with_time(time).wall.max(limits.wall),
        time,
        ..limits
    };
    let mut session = runner.open(executable, to_start)?;
    session.prepare(&invocation(run))?;
    let (paused_before, mut laps) = (time_paused(), session.start_laps()?);

    let by_id =
        HashMap::<_, _>::from_iter(pending.iter().map(|&index| (&*tests.tests[index].id, index)));
    let of_cases = case.problem.suite.cases.iter().flat_map(|case| &case.tests);
    let mut wanted = HashSet::<_>::from_iter(
        of_cases.copied().filter(|&index| by_id.get(&*tests.tests[index].id) == Some(&index)),
    );
    let (mut found, mut running) = (HashMap::new(), HashMap::<usize, TestOutcome>::new());
    let (mut current, mut base) = (None, None);
    while !wanted.is_empty() {
        let mut lap = laps
            .next(Limits { memory: limits.memory + base.unwrap_or(MEMORY_TO_START), ..limits })?;
        let own = if base.is_none() { &to_start } else { &limits };
        let used = lap.facts.memory.unwrap_or(0);
        lap.facts.memory = Some(used.saturating_sub(base.unwrap_or(0)));
        let was_starting = base.is_none();
        base.get_or_insert(used.min(MEMORY_TO_START));
        let event = lap.event.as_deref().and_then(Event::parse);
        let named = event
            .as_ref()
            .and_then(|event| by_id.get(&*event.test).copied())
            .filter(|test| !found.contains_key(test));
        let outcome_so_far = current.map(|test| {
            add(
                running
                    .entry(test)
                    .or_insert_with(|| TestOutcome::without_process(Ruling::ACCEPTED)),
                &lap,
            )
            .facts
        });
        let spent_too_long =
            outcome_so_far.is_some_and(|facts| facts.own_wall() > limits.wall * MOST_LIMITS);
        let facts = if spent_too_long { outcome_so_far.unwrap_or(lap.facts) } else { lap.facts };
        let failure = execution_failure(&facts, own, ExitRule::SUCCESS, || {
            String::from_utf8_lossy(&lap.stderr).into_owned()
        });
        let ruling = match (&lap.event, failure) {
            (Some(_), None) => event.as_ref().and_then(|event| ruling_of(event, &limits)),
            (_, failure) => {
                let ruling = failure.unwrap_or_else(|| {
                    Ruling::new(Verdict::Re, "exited with code 0 before the test had reported")
                });
                let was_paused = time_paused() - paused_before > limits.wall / 10;
                // Earlier tests may have left the memory that this one lacked.
                let is_doubtful = (was_paused && current != Some(asked))
                    || (ruling.verdict == Verdict::Mle && !found.is_empty());
                match current {
                    Some(_) if is_doubtful => {}
                    Some(test) => {
                        let outcome = running.remove(&test).expect("the lap was added to it");
                        found.insert(test, TestOutcome { ruling, facts, ..outcome });
                    }
                    None if found.is_empty() => {
                        fail_all(&mut found, pending, before_any_test(ruling, was_starting), &lap)
                    }
                    None => {}
                }
                break;
            }
        };
        let Some(event) = event else { continue };
        match (event.kind, ruling, named) {
            (EventKind::Unlisted, ..) => bail!(
                "{} has the test {}, which its text does not show; put the solution beside it, or use `test_report`",
                tests.sources[tests.parts[*part].source].name,
                event.test
            ),
            (_, Some(ruling), None)
                if event.test == Event::ALL && ruling.verdict != Verdict::Ac =>
            {
                fail_all(&mut found, pending, ruling, &lap);
                break;
            }
            (EventKind::Start, _, Some(test)) => current = Some(test),
            (kind, Some(ruling), Some(test)) => {
                let outcome = running
                    .remove(&test)
                    .unwrap_or_else(|| TestOutcome::without_process(Ruling::ACCEPTED));
                let is_doubtful = kind == EventKind::Memory && !found.is_empty();
                found.extend((!is_doubtful).then_some((test, TestOutcome { ruling, ..outcome })));
                (current, _) = (None, wanted.remove(&test));
                // What such a test leaves behind would weigh on the next.
                if matches!(kind, EventKind::Timeout | EventKind::Memory) {
                    break;
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

fn invocation(
    PartRun { case, tests, part, pending, .. }: &PartRun<'_>,
) -> Invocation<Arc<Content>> {
    let own = &tests.parts[*part];
    let pending = HashSet::<_>::from_iter(pending);
    // A visible part must not learn even the names of hidden tests.
    let is_told = |test: &crate::frameworks::Test| {
        own.is_hidden || !test.is_hidden || !tests.mixed.is_empty()
    };
    let of_source = tests
        .tests
        .iter()
        .enumerate()
        .filter(|(_, test)| test.source == own.source && is_told(test));
    let plan = plan(
        &tests.sources[own.source].name,
        of_source.map(|(index, test)| (&*test.id, pending.contains(&index))),
    );
    let mut invocation = Invocation {
        script: case.program.parts[*part].script.clone().map(Box::new),
        surroundings: case.problem.surroundings.clone(),
        ..Invocation::reading(None)
    };
    invocation.files.clone_from(&case.case.invocation.files);
    invocation.files.push((PLAN.into(), Arc::new(Content::Memory(plan.into()))));
    invocation
}

fn add<'a>(outcome: &'a mut TestOutcome, lap: &Lap) -> &'a TestOutcome {
    const MOST_KEPT: usize = 64 * 1024;
    let (sum, Facts { cpu, wall, queued, memory, .. }) = (&mut outcome.facts, lap.facts);
    (sum.cpu, sum.wall, sum.queued) = (sum.cpu + cpu, sum.wall + wall, sum.queued + queued);
    sum.memory = sum.memory.max(memory);
    for (kept, more) in [(&mut outcome.stdout, &lap.stdout), (&mut outcome.stderr, &lap.stderr)] {
        if kept.len() < MOST_KEPT {
            kept.extend(more);
        }
    }
    outcome
}

fn before_any_test(mut ruling: Ruling, was_starting: bool) -> Ruling {
    let lead = if was_starting {
        "while the tests were being loaded, it "
    } else {
        "outside any test, it "
    };
    ruling.message = ruling.message.map(|message| Diagnostic::from(lead).then(message));
    ruling
}

fn fail_all(found: &mut HashMap<usize, TestOutcome>, pending: &[usize], ruling: Ruling, lap: &Lap) {
    let outcome = TestOutcome {
        ruling,
        facts: lap.facts,
        stdout: lap.stdout.clone(),
        stderr: lap.stderr.clone(),
    };
    pending.iter().for_each(|&test| _ = found.entry(test).or_insert_with(|| outcome.clone()));
}
