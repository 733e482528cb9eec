//! The text that a student is sent.
//!
//! A program can copy its input into its output, exit code, time or memory, and so into its verdict.
//! Of a hidden group, therefore, nothing is read here but its name and points.

use std::path::Path;

use super::Mark;
use crate::check::SANDBOX_HINT;
use crate::model::summary::show_points;
use crate::model::units::count;
use crate::model::{CaseResult, Detail, Run, Verdict};
use crate::report::{draw_failure, unstyled};
use crate::text::visible;

const WIDTH: usize = 100;
const MOST_SHOWN_IN_FULL: usize = 10;

pub(super) fn render(mark: &Mark<'_>) -> String {
    let Mark { student, run, submission } = mark;
    let mut lines = vec![format!("{}: {}", run.suite, student.label())];
    if !submission.names().is_empty() {
        lines.push(format!("Files: {}", submission.names().join(", ")));
    }
    lines.push(String::new());
    let mut evidence = String::new();
    if run.score.is_some() {
        lines.push(format!("Score: {}", show_points(run.score, run.max_score)));
        lines.extend(run.groups.iter().map(|group| {
            let remark = if group.hidden { " (its cases are hidden)" } else { "" };
            format!("  {}: {}{remark}", group.name, show_points(group.score, group.points))
        }));
        evidence = outcome(run, &mut lines);
    } else if run.total == 0 && run.verdict != Verdict::Je {
        let reason = without_paths(mark.why_blank().unwrap_or_default(), "");
        let reason = reason.replace(" if you trust it", "").replace("; unpack it yourself", "");
        lines.push(format!("There is no mark yet: {reason}."));
        lines.push("Please contact the course staff.".to_owned());
    } else {
        // The reason may quote a hidden case.
        lines.push(
            "There is no mark yet: judging did not finish. That is no fault of yours.".into(),
        );
    }
    let line = |line: &String| format!("{}\n", visible(&line.replace('\t', "    ")));
    lines.iter().map(line).chain([evidence]).collect()
}

/// Adds the overview to `lines`, and returns the drawings of the first failures.
fn outcome(run: &Run, lines: &mut Vec<String>) -> String {
    lines.push(String::new());
    if run.verdict == Verdict::Ce {
        lines.push("The program did not compile:".to_owned());
        let words = without_paths(run.message.as_deref().unwrap_or_default(), "");
        let words = words.replace(&format!("; {SANDBOX_HINT}"), "");
        lines.extend(words.lines().map(|line| format!("  {line}")));
        return String::new();
    }
    let open: Vec<&CaseResult> = run.cases.iter().filter(|case| !run.hides(case)).collect();
    let failed: Vec<&CaseResult> = open.iter().copied().filter(|case| case.went_wrong()).collect();
    if !open.is_empty() {
        let noun = if open.len() < run.total { "visible case" } else { "case" };
        lines.push(format!("Passed {} of {}.", open.len() - failed.len(), count(open.len(), noun)));
    }
    lines.extend(failed.iter().map(|case| format!("  {}: {}", case.name, case.verdict.in_words())));
    let draw = |case: &&CaseResult| format!("\n{}", unstyled(&draw_failure(&tidied(case), WIDTH)));
    failed.iter().take(MOST_SHOWN_IN_FULL).map(draw).collect()
}

/// Without what only the teacher can use, or should see.
fn tidied(case: &CaseResult) -> CaseResult {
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
