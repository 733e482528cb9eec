//! The text that a student is sent.
//!
//! A program can copy its input into its output, exit code, time or memory, and so into its verdict.
//! Of a hidden group, therefore, nothing is read here but its name and points.

use super::Mark;
use super::intake::Student;
use crate::model::summary::show_points;
use crate::model::units::count;
use crate::model::{CaseResult, Run, Verdict};
use crate::report::students::{for_students, run_message_for_students};
use crate::report::{draw_failure, unstyled};
use crate::text::visible;

pub(super) const FOLDER: &str = "feedback";
const WIDTH: usize = 100;
const MOST_SHOWN_IN_FULL: usize = 10;

pub(super) fn path(student: &Student) -> String {
    format!("{FOLDER}/{}.txt", student.file_name)
}

pub(super) fn render(mark: &Mark<'_>) -> String {
    let Mark { student, run, submission } = mark;
    let mut lines = vec![format!("{}: {}", run.suite, student.label())];
    if !submission.names().is_empty() {
        lines.push(format!("Files: {}", submission.names().join(", ")));
    }
    lines.push(String::new());
    let mut drawings = String::new();
    if run.score.is_some() {
        lines.push(format!("Score: {}", show_points(run.score, run.max_score)));
        lines.extend(run.groups.iter().map(|group| {
            let remark = if group.hidden { " (its cases are hidden)" } else { "" };
            format!("  {}: {}{remark}", group.name, show_points(group.score, group.points))
        }));
        drawings = describe_cases(run, &mut lines);
    } else if run.total == 0 && run.verdict != Verdict::Je {
        lines.push(format!("There is no mark yet: {}.", run_message_for_students(run)));
        lines.push("Please contact the course staff.".to_owned());
    } else {
        // The reason may quote a hidden case.
        let line = "There is no mark yet: judging did not finish. That is no fault of yours.";
        lines.push(line.to_owned());
    }
    let line = |line: &String| format!("{}\n", visible(&line.replace('\t', "    ")));
    lines.iter().map(line).chain([drawings]).collect()
}

/// Adds the compile error or the list of failed cases to `lines`, and returns the drawings of the
/// first failures.
fn describe_cases(run: &Run, lines: &mut Vec<String>) -> String {
    lines.push(String::new());
    if run.verdict == Verdict::Ce {
        lines.push("The program did not compile:".to_owned());
        lines.extend(run_message_for_students(run).lines().map(|line| format!("  {line}")));
        return String::new();
    }
    let is_hidden = run.hidden_test();
    let shown: Vec<&CaseResult> = run.cases.iter().filter(|case| !is_hidden(case)).collect();
    let failed: Vec<&CaseResult> = shown.iter().copied().filter(|case| case.went_wrong()).collect();
    if !shown.is_empty() {
        let noun = if shown.len() < run.total { "visible case" } else { "case" };
        let passed = shown.len() - failed.len();
        lines.push(format!("Passed {passed} of {}.", count(shown.len(), noun)));
    }
    for case in &failed {
        lines.push(format!("  {}: {}", case.name, case.verdict.description()));
    }
    let draw =
        |case: &&CaseResult| format!("\n{}", unstyled(&draw_failure(&for_students(case), WIDTH)));
    failed.iter().take(MOST_SHOWN_IN_FULL).map(draw).collect()
}
