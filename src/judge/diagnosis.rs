//! Finding the line at which a program failed. It only ever adds to a message.

use std::io::{self, Read};
use std::time::Duration;

use anyhow::Result;

use super::attempt::{Attempt, CaseRun};
use super::schedule::ExclusiveGate;
use super::{Job, JobResult, LoadedCase, Options, Problem, Worker, identity};
use crate::check::trace::Finding;
use crate::model::units::KIB;
use crate::model::{CaseResult, Verdict};
use crate::program::{Builder, Recipe, Search};
use crate::suite::{Case, Procedure};

/// The CPU time of one rerun.
const TIME: Duration = Duration::from_secs(5);
/// A trace is looked for in this much of the end of standard error.
const MOST_BYTES_READ: u64 = 1024 * KIB;
/// Reports show only the first failures in full, so the case to rerun is taken from those.
const FIRST_FAILURES: usize = 10;
const VERDICTS: [Verdict; 5] = [Verdict::Re, Verdict::Wa, Verdict::Tle, Verdict::Mle, Verdict::Ole];

impl Attempt {
    /// Returns the fault that the run's own standard error tells of.
    pub(super) fn fault<'a>(&self, problem: &Problem, recipe: &'a Recipe) -> Option<Finding<'a>> {
        // A program that crashes once the interactor has left does so only because of that.
        let was_left = problem.is_interactive() && self.ruling.verdict == Verdict::Wa;
        if was_left || self.execution.stderr.len() == 0 {
            return None;
        }
        recipe.trace_reader()?.fault(&self.end_of_stderr())
    }

    fn end_of_stderr(&self) -> String {
        let stderr = &self.execution.stderr;
        let (mut reader, mut bytes) = (stderr.reader(), Vec::new());
        let mut start = reader.by_ref().take(stderr.len().saturating_sub(MOST_BYTES_READ));
        let _ = io::copy(&mut start, &mut io::sink()).and_then(|_| reader.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// Diagnoses one failure, outside any pool of workers.
pub(crate) fn diagnose_case(
    problem: &Problem,
    case: &LoadedCase<'_>,
    recipe: &Recipe,
    result: &mut CaseResult,
    builder: &Builder,
    options: &Options,
) {
    let gate = ExclusiveGate::default();
    let worker = Worker::new(builder, &gate, options);
    if options.diagnose && !result.is_diagnosed() {
        let findings = findings(&worker, problem, recipe, || Ok(case.clone()), result);
        findings.iter().for_each(|finding| result.add_diagnosis(finding));
    }
}

/// Diagnoses one small failure of each verdict. A hidden case is taken only if no other will do.
pub(super) fn diagnose(worker: &Worker<'_>, job: &Job<'_>, results: &mut JobResult) {
    let Job { problem, recipe, .. } = job;
    let cases = job.cases.iter().zip(&mut results.cases);
    let mut failures = Vec::from_iter(cases.filter_map(|(&index, result)| {
        let result = result.as_mut().filter(|case| case.verdict.is_failure() && case.ran())?;
        Some((index, &problem.suite.cases[index], result))
    }));
    failures.sort_by_key(|(index, case, _)| (case.hidden, *index));
    for verdict in VERDICTS {
        let alike = failures.iter().enumerate();
        let alike =
            alike.filter(|(_, failed)| failed.2.verdict == verdict && failed.2.detail.is_some());
        let chosen = alike.min_by_key(|(position, (_, case, result))| {
            (case.hidden, *position >= FIRST_FAILURES, !result.is_diagnosed(), size(case))
        });
        let Some((_, (_, case, result))) = chosen.filter(|(_, failed)| !failed.2.is_diagnosed())
        else {
            continue;
        };
        let (case, message) = (*case, result.message.clone());
        let findings =
            findings(worker, problem, recipe, || LoadedCase::load(case, problem), result);
        if findings.is_empty() {
            continue;
        }
        // Copies of a case are stored as one, so each gets the diagnosis.
        let digest = identity::case_digest(problem, case).ok();
        for (_, other, result) in &mut failures {
            if result.message == message && identity::case_digest(problem, other).ok() == digest {
                findings.iter().for_each(|finding| result.add_diagnosis(finding));
            }
        }
    }
}

/// Whatever goes wrong here, the result is only left as it is.
fn findings<'c>(
    worker: &Worker<'_>,
    problem: &Problem,
    recipe: &Recipe,
    load: impl FnOnce() -> Result<LoadedCase<'c>>,
    result: &CaseResult,
) -> Vec<String> {
    let search = if result.verdict == Verdict::Tle { Search::SlowLines } else { Search::Fault };
    let runs_a_program = problem.suite.procedure != Procedure::OutputOnly;
    let Some(checked) = recipe.with_checks(search).filter(|_| runs_a_program) else {
        return Vec::new();
    };
    let (found, _) = worker.gate.shared(|| rerun(worker, problem, &checked, &load()?, result));
    found.inspect_err(|error| log::debug!("no diagnosis: {error:#}")).unwrap_or_default()
}

fn rerun(
    worker: &Worker<'_>,
    problem: &Problem,
    checked: &Recipe,
    case: &LoadedCase<'_>,
    result: &CaseResult,
) -> Result<Vec<String>> {
    let Some(reader) = checked.trace_reader() else { return Ok(Vec::new()) };
    log::debug!("diagnosing case {}", case.name);
    let program = worker
        .builder
        .build(checked, &worker.runner)
        .map_err(crate::program::BuildError::into_error)?;
    let mut findings = Vec::new();
    // A program that only waited would wait again.
    if result.verdict != Verdict::Tle || result.cpu_ms * 20.0 > result.wall_ms {
        let limits = crate::program::limits_with_checks(case.limits(problem, checked.limits), TIME);
        let attempt = worker.all_passes(CaseRun { problem, program: &program, case, limits })?;
        // Checks make frames larger, so a recursion that ended may now overflow.
        let has_ended = result.verdict == Verdict::Wa;
        let fault = attempt.fault(problem, checked);
        findings = match fault.filter(|fault| !(fault.is_stack_overflow && has_ended)) {
            Some(fault) => vec![fault],
            None => reader.slow_lines(&attempt.end_of_stderr()),
        };
    }
    findings.extend(program.bug_warnings(&reader));
    Ok(findings.iter().map(Finding::to_string).collect())
}

fn size(case: &Case) -> u64 {
    case.files().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum()
}
