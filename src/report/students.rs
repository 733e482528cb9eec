//! Results as students may read them: without the paths and flags of the grading machine.

use std::path::Path;

use super::phrases::run_message;
use crate::check::SANDBOX_HINT;
use crate::model::{CaseResult, Detail, Run};

pub(crate) fn compiler_output(run: &Run) -> String {
    without_paths(run_message(run).unwrap_or_default(), "")
        .replace(&format!("; {SANDBOX_HINT}"), "")
}

/// Without what only the teacher can use, or should see.
pub(crate) fn for_students(case: &CaseResult) -> CaseResult {
    let mut detail = Detail { rerun: None, ..case.detail.as_deref().cloned().unwrap_or_default() };
    let expected = detail.diff.iter().map(|diff| &diff.expected);
    let given: String = detail.input.iter().chain(expected).map(|it| it.text.as_str()).collect();
    let actual = detail.diff.iter_mut().map(|diff| &mut diff.actual);
    let others = [&mut detail.output, &mut detail.stderr, &mut detail.transcript];
    for excerpt in actual.chain(others.into_iter().flatten()) {
        excerpt.text = without_paths(&excerpt.text, &given);
    }
    let message = case.message.as_ref().map(|_| {
        let hints = case.hints().filter_map(without_flags);
        let lines = Vec::from_iter([case.headline()].into_iter().chain(hints));
        without_paths(&lines.join("\n"), &given)
    });
    CaseResult { message, detail: Some(Box::new(detail)), ..case.clone() }
}

/// A student cannot pass the judge a flag.
fn without_flags(line: &str) -> Option<&str> {
    let advice = [", or pass --", "; --"].iter().filter_map(|start| line.find(start)).min();
    (!line.contains(SANDBOX_HINT)).then_some(&line[..advice.unwrap_or(line.len())])
}

/// Cuts each path of this machine down to its last part, unless the case itself has it in `given`.
pub(crate) fn without_paths(text: &str, given: &str) -> String {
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
