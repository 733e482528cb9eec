//! Whether the cases are whole, distinct and valid.

use std::collections::HashSet;

use anyhow::Result;

use super::finding::{Finding, MOST_NAMES, Status};
use super::tools;
use crate::exec::Runner;
use crate::judge::store::Records;
use crate::judge::{LoadedCase, Options, OrderedMap, Problem, Validators, Worker, identity};
use crate::model::Expectation;
use crate::model::summary::by_key;
use crate::model::units::{abridged_list, count};
use crate::program::Builder;
use crate::report::progress::Progress;
use crate::suite::Case;

struct ExaminedInput {
    digest: blake3::Hash,
    rejection: Option<String>,
    answer_rejection: Option<String>,
    /// Names the case and its validators, if all accepted it and results are kept.
    pass: Option<String>,
}

/// Returns the indices of the cases that are fit to judge programs on.
pub(super) fn check(
    problem: &Problem,
    records: Option<&Records>,
    builder: &Builder,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Result<Vec<usize>> {
    let cases = &problem.suite.cases;
    let runner = Runner::new(options.cancel.clone());
    let validators = Validators::new(problem, builder, &runner)?.with_answers(builder, &runner)?;
    let key = format!("valid-{}", blake3::hash(problem.suite.name.as_bytes()).to_hex());
    let passes: Option<HashSet<String>> = records.map(|records| records.load(&key));
    let work = |worker: &Worker<'_>, case| {
        examine(case, problem, &validators, passes.as_ref(), &worker.runner)
    };
    let progress = Progress::new("validating", cases.len() as u64);
    let results = OrderedMap::scope(options, builder, work, |workers| {
        let results = workers.map(cases.iter()).inspect(|_| progress.advance());
        Ok(Vec::from_iter(results.take_while(|_| !options.cancel.is_set())))
    })?;
    options.cancel.check()?;
    if let Some((records, mut passes)) = records.zip(passes) {
        let known = passes.len();
        passes.extend(results.iter().flatten().filter_map(|examined| examined.pass.clone()));
        if passes.len() > known {
            records.save(&key, &passes)?;
        }
    }

    let (mut judgeable, mut digests) = (Vec::new(), Vec::new());
    let (mut invalid, mut invalid_answers, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (case, result)) in cases.iter().zip(results).enumerate() {
        digests.extend(result.as_ref().ok().map(|examined| (examined.digest, case)));
        if let Ok(ExaminedInput { answer_rejection: Some(rejection), .. }) = &result {
            invalid_answers.push(format!("the answer of {} is invalid: {rejection}", case.name));
        }
        match result.map(|examined| examined.rejection) {
            Ok(None) if problem.lacks_answer(case) => {}
            Ok(None) => judgeable.push(index),
            Ok(Some(rejection)) => invalid.push(format!("{} is invalid: {rejection}", case.name)),
            Err(error) => errors.push(format!("{}: {error:#}", case.name)),
        }
    }
    findings.extend(pairs(problem));
    findings.extend(duplicates(problem, digests));
    let is_all_valid = invalid.is_empty() && errors.is_empty();
    if is_all_valid {
        findings.push(all_valid(&validators));
    }
    findings.extend(Finding::each(Status::Fault, "inputs", invalid));
    findings.extend(Finding::each(Status::Error, "inputs", errors));
    let titles = validators.answer_titles();
    if is_all_valid && invalid_answers.is_empty() && !titles.is_empty() {
        findings.push(valid_by("answers", &titles));
    }
    findings.extend(Finding::each(Status::Fault, "answers", invalid_answers));
    findings.extend(tools::test(problem, &validators, builder, options)?);
    findings.extend(tools::constants(problem)?);
    for (path, reason) in &validators.unusable {
        findings.push(Finding::unusable(&problem.suite.show(path), path, reason, problem));
    }
    Ok(judgeable)
}

/// Validators are not run on a case that is among the earlier `passes`.
fn examine(
    case: &Case,
    problem: &Problem,
    validators: &Validators<'_>,
    passes: Option<&HashSet<String>>,
    runner: &Runner,
) -> Result<ExaminedInput> {
    let pass = passes.map(|_| validators.digest_with_answer(case)).transpose()?;
    let mut hasher = blake3::Hasher::new();
    if !case.invocation.is_plain() || !case.tests.is_empty() {
        let given = Case { expectation: Expectation::printing(None), ..case.clone() };
        hasher.update(identity::case_digest(problem, &given)?.as_bytes());
    }
    let case = LoadedCase::load(case, problem)?;
    hasher.update(&case.input.len().to_le_bytes()).update_reader(case.input.reader())?;
    // An interactor may keep its secret in the answer file.
    if let Some(answer) = case.answer().filter(|_| problem.is_interactive()) {
        hasher.update_reader(answer.reader())?;
    }
    let digest = hasher.finalize();
    if passes.zip(pass.as_ref()).is_some_and(|(passes, pass)| passes.contains(pass)) {
        return Ok(ExaminedInput { digest, rejection: None, answer_rejection: None, pass });
    }
    let rejection = validators.rejection(runner, &case)?;
    // An answer validator may rely on a valid input.
    let answer_rejection =
        if rejection.is_none() { validators.answer_rejection(runner, &case)? } else { None };
    let pass = pass.filter(|_| rejection.is_none() && answer_rejection.is_none());
    Ok(ExaminedInput { digest, rejection, answer_rejection, pass })
}

fn pairs(problem: &Problem) -> Vec<Finding> {
    let lone = problem.suite.cases.iter().filter(|case| problem.lacks_answer(case));
    let lone = Vec::from_iter(lone.map(|case| case.name.as_str()));
    let mut faults = problem.suite.gaps.clone();
    if !lone.is_empty() {
        let names = abridged_list(lone.iter(), MOST_NAMES);
        faults.push(format!("no answer for {names}; add it or remove the input"));
    }
    if faults.is_empty() {
        return vec![Finding::new(Status::Ok, "files", "none is unpaired")];
    }
    Finding::each(Status::Fault, "files", faults)
}

/// Groups are scored apart, and samples are shown, so those may repeat the cases of others.
fn duplicates(problem: &Problem, digests: Vec<(blake3::Hash, &Case)>) -> Vec<Finding> {
    let (mut faults, mut notes) = (Vec::new(), Vec::new());
    for (_, alike) in by_key(digests) {
        let mut places = HashSet::new();
        let is_intended = alike.iter().all(|case| places.insert(problem.suite.place_of(case)));
        let names = abridged_list(alike.iter().map(|case| &case.name), MOST_NAMES);
        match (alike.len(), is_intended) {
            (1, _) => {}
            (_, true) => notes.push(names),
            (_, false) => faults.push(format!("{names} have the same input; keep one")),
        }
    }
    let mut findings = Finding::each(Status::Fault, "duplicates", faults);
    if let Some(first) = notes.first() {
        let text =
            format!("{} shared between groups, such as {first}", count(notes.len(), "input"));
        findings.push(Finding::new(Status::Note, "duplicates", text));
    }
    if findings.is_empty() {
        findings.push(Finding::new(Status::Ok, "duplicates", "none"));
    }
    findings
}

fn all_valid(validators: &Validators<'_>) -> Finding {
    match &validators.titles()[..] {
        [] => Finding::new(Status::Unchecked, "inputs", "no validator was run; pass --validator"),
        titles => valid_by("inputs", titles),
    }
}

fn valid_by(subject: &str, titles: &[String]) -> Finding {
    Finding::new(Status::Ok, subject, format!("valid by {}", titles.join(" and ")))
}
