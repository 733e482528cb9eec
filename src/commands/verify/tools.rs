//! Whether the validators and the checker rule as the suite's own tests of them say, and whether
//! every constant that a program uses is defined.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::finding::{Finding, MOST_NAMES, Status};
use crate::exec::Function;
use crate::files::{Cannot, read_text_file, show_path};
use crate::judge::{LoadedCase, Options, OrderedMap, Problem, Validators, Worker};
use crate::model::Verdict;
use crate::model::units::{abridged_list, count};
use crate::program::{Builder, Recipe};
use crate::settings::ProgramSpec;
use crate::suite::{Claim, Procedure, ToolTest};

const SUBJECT: &str = "validator tests";

enum TestResult {
    Holds,
    Fails(String),
    Unchecked(&'static str),
}

pub(super) fn test(
    problem: &Problem,
    validators: &Validators<'_>,
    builder: &Builder,
    options: &Options,
) -> Result<Vec<Finding>> {
    let checks = &problem.suite.checks;
    let (mut faults, mut unchecked) = (Vec::new(), Vec::new());
    let mut errors = Vec::from_iter(checks.unreadable.clone());
    let work = |worker: &Worker<'_>, test| outcome(test, problem, validators, worker);
    OrderedMap::scope(options, builder, work, |workers| {
        let tests = checks.tool_tests.iter();
        for (ToolTest { case, .. }, outcome) in tests.clone().zip(workers.map(tests)) {
            match outcome {
                Ok(TestResult::Holds) => {}
                Ok(TestResult::Fails(text)) => faults.push(format!("{}: {text}", case.name)),
                Ok(TestResult::Unchecked(why)) => unchecked.push(format!("{}: {why}", case.name)),
                Err(error) if options.cancel.is_set() => return Err(error),
                Err(error) => errors.push(format!("{}: {error:#}", case.name)),
            }
        }
        Ok(())
    })?;
    let mut findings = Finding::each(Status::Fault, SUBJECT, faults);
    findings.extend(Finding::each(Status::Error, SUBJECT, errors));
    findings.extend(Finding::each(Status::Unchecked, SUBJECT, unchecked));
    if findings.is_empty() && !checks.tool_tests.is_empty() {
        let text = format!("{} ruled on as expected", count(checks.tool_tests.len(), "case"));
        findings.push(Finding::new(Status::Ok, SUBJECT, text));
    }
    Ok(findings)
}

fn outcome(
    test: &ToolTest,
    problem: &Problem,
    validators: &Validators<'_>,
    worker: &Worker<'_>,
) -> Result<TestResult> {
    let case = LoadedCase::load(&test.case, problem)?;
    let accepted = |what| match validators.unusable.is_empty() {
        true => TestResult::Fails(format!("no validator refuses this invalid {what}")),
        false => TestResult::Unchecked("only a validator that cannot be run here could refuse it"),
    };
    let can_rule = !problem.is_interactive() && problem.suite.procedure == Procedure::OneRun;
    let (output, is_right) = match (&test.claim, validators.rejection(&worker.runner, &case)?) {
        (Claim::InvalidInput, Some(_)) => return Ok(TestResult::Holds),
        (Claim::InvalidInput, None) => return Ok(accepted("input")),
        (_, Some(why)) => return Ok(TestResult::Fails(format!("its input is invalid: {why}"))),
        (Claim::InvalidAnswer, None) => {
            let answer = case.answer().context("it has no answer file")?.to_vec()?;
            let is_refused = validators.answer_rejection(&worker.runner, &case)?.is_some()
                || (can_rule && rejection(answer, &case, problem, worker)?.is_some());
            return Ok(if is_refused { TestResult::Holds } else { accepted("answer") });
        }
        _ if !can_rule => {
            return Ok(TestResult::Unchecked("no one output is judged in this problem"));
        }
        (Claim::WrongOutput(path), None) => (path, false),
        (Claim::RightOutput(path), None) => (path, true),
    };
    let output = read_text_file(output).cannot("read", output)?;
    Ok(match (rejection(output, &case, problem, worker)?, is_right) {
        (Some(why), true) => TestResult::Fails(format!("this right output is rejected: {why}")),
        (None, false) => TestResult::Fails("this wrong output is accepted".to_owned()),
        _ => TestResult::Holds,
    })
}

/// Returns why a program that printed `output` would fail the case, if it would.
fn rejection(
    output: Vec<u8>,
    case: &LoadedCase<'_>,
    problem: &Problem,
    worker: &Worker<'_>,
) -> Result<Option<String>> {
    let output = String::from_utf8_lossy(&output).into_owned();
    let function = Function(Arc::new(move |_: &[u8]| Ok(output.clone())));
    let recipe = Recipe::of_function(function, problem.settings.tools.limits);
    let program = match worker.builder.build(&recipe, &worker.runner) {
        Ok(program) => Some(program),
        Err(error) => error.into_failure().map(|_| None)?,
    };
    let result = worker.judge(problem, &program.context("a function needs no build")?, case)?;
    if result.verdict.is_undecided() {
        bail!("{}", result.headline());
    }
    Ok((result.verdict != Verdict::Ac).then(|| result.headline().to_owned()))
}

/// Names what looks like a constant in the suite's programs, and is none.
pub(super) fn constants(problem: &Problem) -> Result<Option<Finding>> {
    let (suite, settings) = (&problem.suite, &problem.settings);
    let Some(constants) = &suite.constants else { return Ok(None) };
    let examples = suite.examples()?;
    let validators = suite.validators.iter().chain(&suite.checks.answer_validators);
    let tools = settings.checker.iter().chain(&settings.interactor);
    let programs = (examples
        .iter()
        .map(|example| &example.path)
        .chain(validators.map(|validator| &validator.path)))
    .chain(tools.filter_map(ProgramSpec::path))
    .chain(settings.programs.assembly.provided_paths());
    let mut unknown = Vec::new();
    for file in programs.flat_map(|path| walkdir::WalkDir::new(path).into_iter().flatten()) {
        let within = |top: &Path| file.path().strip_prefix(top).ok();
        let name = within(constants.folder()).or(within(&suite.root)).unwrap_or(file.path());
        let text = String::from_utf8(read_text_file(file.path()).unwrap_or_default());
        let found = constants.unknown_in(&text.unwrap_or_default());
        unknown.extend(found.into_iter().map(|fault| format!("{fault} in {}", show_path(name))));
    }
    Ok(Some(match &unknown[..] {
        [] => Finding::new(Status::Ok, "constants", "each that a program uses is defined"),
        all => {
            let text =
                format!("not defined, so not filled in: {}", abridged_list(all.iter(), MOST_NAMES));
            Finding::new(Status::Warning, "constants", text)
        }
    }))
}
