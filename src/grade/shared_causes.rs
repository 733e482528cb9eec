//! Failures that a class has in common, which point to the machine or to the teacher's files.
//!
//! They rest on what programs print, so they only hold a mark back for the teacher to settle.

use std::collections::{BTreeMap, BTreeSet};

use crate::build::Recipe;
use crate::check::missing_names;
use crate::model::units::count;
use crate::model::{CaseResult, Diagnostic, Run, Verdict};

/// One distinct program's run, and how many students handed that in.
pub(super) struct Judged<'a> {
    pub job: usize,
    pub recipe: &'a Recipe,
    pub run: &'a Run,
    pub students: usize,
}

/// Returns the cause for each job of one exercise that is to be held back.
pub(super) fn find(judged: &[Judged<'_>]) -> BTreeMap<usize, String> {
    let mut missed: BTreeMap<&str, Vec<&Judged<'_>>> = BTreeMap::new();
    for one in judged {
        for name in BTreeSet::from_iter(complaints(one.run).flat_map(missing_names)) {
            missed.entry(name).or_default().push(one);
        }
    }
    let mut causes = BTreeMap::new();
    for (name, alike) in missed {
        let students: usize = alike.iter().map(|one| one.students).sum();
        let cause = format!(
            "{} miss {name}; install or provide it, or settle their marks with --adjust",
            count(students, "student")
        );
        causes.extend(alike.iter().filter(|_| students > 1).map(|one| (one.job, cause.clone())));
    }
    if let Some(error) = error_in_provided(judged) {
        let cause = format!("every program fails alike in the suite's own files: {error}");
        judged.iter().for_each(|one| _ = causes.entry(one.job).or_insert(cause.clone()));
    }
    causes
}

/// Makes every failure of the run the judge's, and keeps what the program or its compiler said.
pub(super) fn hold_back(run: &mut Run, cause: &str) {
    for case in run.cases.iter_mut().filter(|case| case.verdict.is_failure()) {
        let ending = format!("the run ended as {}: {}", case.verdict, case.headline());
        case.set_message(&Diagnostic::for_operator(cause).hint(ending.into()));
        (case.verdict, case.score) = (Verdict::Je, None);
    }
    let said = run.message.take().map(|said| format!("\n{said}")).unwrap_or_default();
    run.message = Some(format!("{cause}{said}"));
    // The cause may quote a provided file.
    run.student_message = Some("the mark waits for the course staff".to_owned());
    run.summarize();
}

/// Returns what the compiler said, or what the program printed on the cases that it failed.
fn complaints(run: &Run) -> impl Iterator<Item = &str> {
    let failed = run.cases.iter().filter(|case| case.verdict.is_failure());
    let hints = failed.clone().flat_map(CaseResult::hints);
    let details = failed.filter_map(|case| case.detail.as_deref());
    let printed = details.flat_map(|detail| {
        detail
            .stderr
            .iter()
            .chain(&detail.output)
            .chain(detail.diffs().map(|(_, diff)| &diff.actual))
    });
    let of_compiler = run.message.as_deref().filter(|_| run.verdict == Verdict::Ce);
    of_compiler.into_iter().chain(hints).chain(printed.map(|excerpt| excerpt.text.as_str()))
}

/// Returns an error in a provided file, if several programs that differ all fail by it and pass nothing.
fn error_in_provided<'a>(judged: &[Judged<'a>]) -> Option<&'a str> {
    if judged.len() < 2 || judged.iter().any(|one| one.run.passed > 0) {
        return None;
    }
    let errors_of = |&Judged { recipe, run, .. }: &Judged<'a>| -> BTreeSet<&'a str> {
        let names_one = |text: &str| recipe.provided_names().any(|name| text.contains(name));
        if run.verdict == Verdict::Ce {
            let is_error = |line: &&str| line.contains("error") || line.contains("undefined");
            return complaints(run)
                .flat_map(str::lines)
                .filter(|line| names_one(line))
                .filter(is_error)
                .collect();
        }
        // A diagnosis would have named a line of the student's own.
        let crashes =
            run.cases.iter().filter(|case| case.verdict == Verdict::Re && !case.is_diagnosed());
        let traces =
            crashes.filter_map(|case| Some(case.detail.as_ref()?.stderr.as_ref()?.text.as_str()));
        let is_error = |line: &&str| line.contains("Error") || line.contains("Exception");
        traces
            .filter(|trace| names_one(trace))
            .filter_map(|trace| trace.lines().rfind(is_error))
            .collect()
    };
    let shared = judged.iter().map(errors_of).reduce(|all, own| &all & &own)?;
    shared.first().copied()
}
