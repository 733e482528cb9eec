//! Tests that the suite's own command runs, all under one limit, and reports as JUnit XML.

use std::collections::HashMap;

use anyhow::Result;

use super::{PartRun, TestOutcome, ruling_of};
use crate::check::{Ruling, execution_failure};
use crate::exec::{Runnable, Runner};
use crate::files::Content;
use crate::files::text::excerpt;
use crate::frameworks::junit_xml;
use crate::model::{Diagnostic, ExitRule, Facts, Verdict};

pub(super) fn run(
    run: &PartRun<'_>,
    glob: &str,
    runner: &Runner,
) -> Result<HashMap<usize, TestOutcome>> {
    let (limits, program) = (run.case.limits, Runnable::Process(run.executable.clone()));
    let execution = runner.run_for_files(&program, glob, limits)?;
    let end = |stream: &Content| excerpt::tail(stream.reader(), 50).text.into_bytes();
    let (facts, stdout, stderr) = (execution.facts, end(&execution.stdout), end(&execution.stderr));
    let reports = Vec::from_iter(execution.files.into_iter().map(|(_, report)| report));
    let (events, flaw) = match junit_xml::read(&reports) {
        Ok(events) => (events, None),
        Err(error) => (Vec::new(), Some(format!("{glob} was not read: {error:#}"))),
    };
    let events = HashMap::<_, _>::from_iter(
        events.iter().map(|(event, time)| (&event.test, (event, *time))),
    );
    // A runner exits with an error whenever a test fails.
    let failure = execution_failure(&facts, &limits, ExitRule::Any, || {
        String::from_utf8_lossy(&stderr).into_owned()
    });
    let silence = Diagnostic::from("the test did not report");
    let silence = Ruling::new(
        Verdict::Re,
        flaw.into_iter().map(Diagnostic::from).fold(silence, Diagnostic::hint),
    );
    let unreported = TestOutcome { ruling: failure.unwrap_or(silence), facts, stdout, stderr };
    let outcome = |index: usize| {
        let &(event, time) = events.get(&run.tests.tests[index].id)?;
        let own = TestOutcome::without_process(ruling_of(event, &limits)?);
        Some(TestOutcome { facts: Facts { cpu: time, wall: time, ..own.facts }, ..own })
    };
    Ok(run
        .pending
        .iter()
        .map(|&index| (index, outcome(index).unwrap_or_else(|| unreported.clone())))
        .collect())
}
