//! Judging a case that stands for unit tests.
//!
//! The tests of one part share a process, so the first case that asks runs them all, and the others
//! find their outcomes here.

mod process;
mod report;
mod step;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result, bail};

pub(super) use self::step::rule_on_step;
use super::Worker;
use super::attempt::{Attempt, CaseRun};
use crate::check::Ruling;
use crate::exec::{Executable, Execution, Runnable};
use crate::files::Content;
use crate::frameworks::{Event, EventKind, UnitTests};
use crate::model::units::show_size;
use crate::model::{Diagnostic, Facts, Limits, Verdict};

/// What one worker knows of the parts that it has run.
#[derive(Default)]
pub(super) struct Outcomes(Vec<(Weak<Executable>, PartOutcomes)>);

#[derive(Default)]
struct PartOutcomes {
    /// By the tests' indexes, each with the number of the process that it ran in.
    known: HashMap<usize, (usize, TestOutcome)>,
    processes: usize,
    /// The cases that have had their answer. One that asks again doubts it.
    answered: HashSet<String>,
}

#[derive(Clone)]
struct TestOutcome {
    ruling: Ruling,
    facts: Facts,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

/// One part of the tests, and what is still to be found out about it.
struct PartRun<'a> {
    case: CaseRun<'a>,
    tests: &'a UnitTests,
    part: usize,
    executable: &'a Arc<Executable>,
    /// The tests that have no outcome yet.
    pending: Vec<usize>,
}

/// A case of several tests ends as the first that fails.
pub(super) fn attempt_tests(
    worker: &Worker<'_>,
    run: CaseRun<'_>,
    wanted: &[usize],
) -> Result<Attempt> {
    let tests = run.problem.suite.tests.as_deref().context("the suite has no unit tests")?;
    let mut worst: Option<TestOutcome> = None;
    for (position, &index) in wanted.iter().enumerate() {
        let test = &tests.tests[index];
        let is_first_of_part =
            wanted[..position].iter().all(|&other| tests.tests[other].part != test.part);
        let mut outcome = outcome_of(worker, run, tests, index, is_first_of_part)?;
        if let Some(message) = outcome.ruling.message.take() {
            let name = if wanted.len() > 1 { format!("{}: ", test.name) } else { String::new() };
            let message = Diagnostic::from(name).then(message);
            let own = test
                .student_message
                .as_ref()
                .map(|text| Diagnostic::split(&message.to_string(), text));
            outcome.ruling.message = Some(own.unwrap_or(message));
        }
        if test.student_message.is_some() {
            (outcome.stdout, outcome.stderr) = Default::default();
        }
        let has_failed = outcome.ruling.verdict != Verdict::Ac;
        worst = Some(outcome);
        if has_failed {
            break;
        }
    }
    let TestOutcome { ruling, facts, stdout, stderr } = worst.context("the case has no test")?;
    let (stdout, stderr) = (Content::Memory(stdout), Content::Memory(stderr));
    let execution =
        Execution { facts, stdout, stderr, files: Vec::new(), inner_endings: Vec::new() };
    Ok(Attempt { execution, ruling, misses: Vec::new(), transcript: None })
}

fn outcome_of(
    worker: &Worker<'_>,
    case: CaseRun<'_>,
    tests: &UnitTests,
    index: usize,
    may_doubt: bool,
) -> Result<TestOutcome> {
    let part = tests.tests[index].part;
    let built = case.program.parts.get(part).context("unit tests need a program's sources")?;
    let executable = match &built.program {
        Ok(program) => match &program.runnable {
            Runnable::Process(executable) => executable,
            Runnable::InProcess(_) => bail!("unit tests need a program's sources"),
        },
        Err(said) => {
            let message = Diagnostic::from("the test's file does not compile with the program")
                .hint(said.clone());
            return Ok(TestOutcome::without_process(Ruling::new(Verdict::Re, message)));
        }
    };
    let all = &mut worker.outcomes.borrow_mut().0;
    all.retain(|(owner, _)| owner.strong_count() > 0);
    let own = all.iter().position(|(owner, _)| owner.as_ptr() == Arc::as_ptr(executable));
    let at = own.unwrap_or_else(|| {
        all.push((Arc::downgrade(executable), PartOutcomes::default()));
        all.len() - 1
    });
    let PartOutcomes { known, processes, answered } = &mut all[at].1;
    if may_doubt
        && !answered.insert(case.case.name.to_owned())
        && let Some(&(doubted, _)) = known.get(&index)
    {
        known.retain(|_, (process, _)| *process != doubted);
    }
    loop {
        if let Some((_, outcome)) = known.get(&index) {
            return Ok(outcome.clone());
        }
        let is_pending = |at: &usize| {
            tests.tests[*at].part == part && !tests.tests[*at].is_off && !known.contains_key(at)
        };
        let run = PartRun {
            case,
            tests,
            part,
            executable,
            pending: (0..tests.tests.len()).filter(is_pending).collect(),
        };
        let found = match &tests.report {
            Some(glob) => report::run(&run, glob, &worker.runner)?,
            None => process::run(&run, index, &worker.runner)?,
        };
        *processes += 1;
        known.extend(found.into_iter().map(|(test, outcome)| (test, (*processes, outcome))));
    }
}

impl TestOutcome {
    fn without_process(ruling: Ruling) -> Self {
        let facts = super::output_only::nothing_run().facts;
        Self { ruling, facts, stdout: Vec::new(), stderr: Vec::new() }
    }
}

/// Returns the ruling on a test that has ended with this event, if it is one that ends a test.
fn ruling_of(Event { kind, text, .. }: &Event, limits: &Limits) -> Option<Ruling> {
    // Reports draw an indented line as a part of the line above, and not as a hint.
    let text = &text.replace('\n', "\n    ");
    let or = |usual: &str| if text.is_empty() { usual.to_owned() } else { text.clone() };
    let after = |headline: String| Diagnostic::from(format!("{headline}\n    {text}").trim_end());
    Some(match kind {
        EventKind::Pass => Ruling::ACCEPTED,
        EventKind::Fail => Ruling::new(Verdict::Wa, or("an assertion failed")),
        EventKind::Error => Ruling::new(Verdict::Re, or("the test ended with an error")),
        EventKind::Skip => {
            Ruling::new(Verdict::Wa, after("the test was skipped, which is no pass".into()))
        }
        EventKind::Timeout => Ruling::new(Verdict::Tle, or("the test timed out")),
        EventKind::Memory => {
            let limit = show_size(limits.memory);
            Ruling::new(
                Verdict::Mle,
                after(format!("asked for more memory than it could get; the limit is {limit}")),
            )
        }
        EventKind::Partial => {
            let (share, said) = text.split_once('\n').unwrap_or((text, ""));
            let share = share.parse().ok().filter(|share: &f64| *share > 0.0 && *share < 1.0);
            let message =
                format!("the test gave {:.0}% of its points\n{said}", share.unwrap_or(0.0) * 100.0);
            Ruling { score: share, ..Ruling::new(Verdict::Wa, message.trim_end()) }
        }
        EventKind::Start | EventKind::Unlisted | EventKind::Loaded | EventKind::End => return None,
    })
}
