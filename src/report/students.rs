//! Results as students may read them: without the paths and flags of the grading machine.

use std::collections::HashSet;
use std::path::Path;

use super::phrases::run_message;
use crate::model::{CaseResult, Detail, Group, Run, Verdict};

/// Returns the compiler's output, or why there was no program to judge.
pub(crate) fn run_message_for_students(run: &Run) -> String {
    without_paths(run.student_message.as_deref().or(run_message(run)).unwrap_or_default(), "")
}

/// Returns what explains a group's score where its cases do not.
pub(crate) fn group_remarks(group: &Group) -> Vec<String> {
    let hidden = group.hidden.then(|| "its cases are hidden".to_owned());
    let may_be_barred =
        !group.requires.is_empty() && group.score == Some(0.0) && group.points > 0.0;
    let required =
        || format!("it counts only if every case of {} passes", group.requires.join(", "));
    hidden.into_iter().chain(may_be_barred.then(required)).collect()
}

/// Returns the descriptions of the hidden cases that failed. Their teacher wrote them for students.
pub(crate) fn hidden_failures(run: &Run) -> Vec<&str> {
    let is_hidden = run.hidden_test();
    let failed = run
        .cases
        .iter()
        .filter(|case| is_hidden(case) && case.verdict.is_failure() && case.verdict != Verdict::Ce);
    let mut seen = HashSet::new();
    failed
        .filter_map(|case| case.description.as_deref())
        .filter(|text| seen.insert(*text))
        .collect()
}

/// Returns the case without what only the teacher can use, or should see.
pub(crate) fn for_students(case: &CaseResult) -> CaseResult {
    let detail = case.detail.as_deref().map(|whole| whole.for_students.as_deref().unwrap_or(whole));
    let mut detail = Detail { rerun: None, ..detail.cloned().unwrap_or_default() };
    let expected = detail.diffs().map(|(_, diff)| &diff.expected);
    let given: String =
        detail.input.iter().chain(expected).map(|excerpt| excerpt.text.as_str()).collect();
    let actual =
        detail.diff.iter_mut().chain(detail.other_diffs.iter_mut().map(|diff| &mut diff.diff));
    let actual = actual.map(|diff| &mut diff.actual);
    let others = [&mut detail.output, &mut detail.stderr, &mut detail.transcript];
    for excerpt in actual.chain(others.into_iter().flatten()) {
        excerpt.text = without_paths(&excerpt.text, &given);
    }
    let message = case.student_message.as_ref().or(case.message.as_ref());
    let message = message.map(|message| without_paths(message, &given));
    CaseResult { message: message.map(Box::from), detail: Some(Box::new(detail)), ..case.clone() }
}

/// Cuts each path of this machine down to its last part, unless the case itself has it in `given`.
fn without_paths(text: &str, given: &str) -> String {
    let home = std::env::home_dir().unwrap_or_default().to_string_lossy().into_owned();
    // The words below would fall apart at a space in its name.
    let text = if home.contains(' ') { &text.replace(&home, "…") } else { text };
    let is_bound =
        |character: char| character.is_whitespace() || "\"'`‘’()[]<>=:,".contains(character);
    let shortened = |word: &str| {
        let path = Path::new(word.trim_end_matches(is_bound));
        let start: std::path::PathBuf = path.components().take(3).collect();
        let is_local = path.is_absolute() && start.components().count() == 3 && start.exists();
        match word.rfind('/').filter(|_| is_local && !given.contains(&*start.to_string_lossy())) {
            Some(last) => format!("…{}", &word[last..]),
            None => word.to_owned(),
        }
    };
    text.split_inclusive(is_bound).map(shortened).collect()
}
