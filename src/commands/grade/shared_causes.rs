//! Failures that a class has in common, which point to the machine or to the teacher's files.
//!
//! They rest on what programs print, so they only hold a mark back for the teacher to settle.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::missing_names;
use crate::model::units::count;
use crate::model::{CaseResult, Diagnostic, Run, Verdict};
use crate::program::Recipe;

/// One distinct program's run, and how many students handed that in.
pub(super) struct Judged<'a> {
    pub job: usize,
    pub recipe: &'a Recipe,
    pub run: &'a Run,
    pub students: usize,
}

/// Returns the cause for each job of one exercise that is to be held back. `is_cleared` says that
/// the reference has passed, so the suite's own files work. `written` are the stems of the files
/// that unit tests ask for and that someone has handed in, which no installation would bring.
pub(super) fn find<'a>(
    judged: &[Judged<'a>],
    is_cleared: bool,
    written: &BTreeSet<&str>,
) -> BTreeMap<usize, String> {
    let mut causes = BTreeMap::new();
    for (name, alike) in
        sharing(judged, |one| complaints(one.run).flat_map(missing_names).collect())
    {
        if written.contains(crate::files::text::names::stem(name)) {
            continue;
        }
        let students: usize = alike.iter().map(|one| one.students).sum();
        let cause = format!(
            "{} miss {name}; install or provide it, or settle their marks with --adjust",
            count(students, "student")
        );
        causes.extend(alike.iter().filter(|_| students > 1).map(|one| (one.job, cause.clone())));
    }
    if is_cleared {
        return causes;
    }
    // One program that passes shows that the suite can be passed.
    let passes =
        judged.iter().flat_map(|one| &one.run.cases).filter(|case| case.verdict == Verdict::Ac);
    let passed = BTreeSet::from_iter(passes.map(|case| &case.name));
    let errors_of = |one: &Judged<'a>| {
        let unpassed = one.run.cases.iter().filter(|case| !passed.contains(&case.name));
        let mut errors = BTreeSet::from_iter(unpassed.filter_map(error_of_shell));
        if passed.is_empty() {
            errors.extend(errors_in_provided(one));
        }
        errors
    };
    for (error, alike) in
        sharing(judged, errors_of).into_iter().filter(|(_, alike)| alike.len() > 1)
    {
        let cause = format!("programs that differ fail alike in the suite's own files: {error}");
        alike.iter().for_each(|one| _ = causes.entry(one.job).or_insert(cause.clone()));
    }
    causes
}

/// Returns, for each text that `texts_of` finds, the programs that have it.
fn sharing<'a, 'j>(
    judged: &'j [Judged<'a>],
    texts_of: impl Fn(&Judged<'a>) -> BTreeSet<&'a str>,
) -> BTreeMap<&'a str, Vec<&'j Judged<'a>>> {
    let mut sharing = BTreeMap::<_, Vec<_>>::new();
    for one in judged {
        texts_of(one).into_iter().for_each(|text| sharing.entry(text).or_default().push(one));
    }
    sharing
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

/// Returns what the shell said of the case's own line, such as an open quote or a missing file.
fn error_of_shell(case: &CaseResult) -> Option<&str> {
    let detail = case.detail.as_ref().filter(|detail| detail.command.is_some())?;
    let is_the_shells = |line: &&str| line.starts_with("sh: line ") || line.starts_with("sh: -c: ");
    detail.stderr.as_ref()?.text.lines().find(is_the_shells)
}

/// Returns the errors that arose in a provided file, when it was built or while it ran.
fn errors_in_provided<'a>(&Judged { recipe, run, .. }: &Judged<'a>) -> BTreeSet<&'a str> {
    let names_one = |text: &&str| recipe.provided_names().any(|name| text.contains(name));
    if run.verdict == Verdict::Ce {
        let is_error = |line: &&str| line.contains("error") || line.contains("undefined");
        return complaints(run).flat_map(str::lines).filter(names_one).filter(is_error).collect();
    }
    // A diagnosis would have named a line of the student's own.
    let crashes =
        run.cases.iter().filter(|case| case.verdict == Verdict::Re && !case.is_diagnosed());
    let traces =
        crashes.filter_map(|case| Some(case.detail.as_ref()?.stderr.as_ref()?.text.as_str()));
    let is_error = |line: &&str| line.contains("Error") || line.contains("Exception");
    traces.filter(names_one).filter_map(|trace| trace.lines().rfind(is_error)).collect()
}
