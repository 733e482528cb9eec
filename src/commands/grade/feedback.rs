//! The text that a student is sent.
//!
//! A program can copy its input into its output, exit code, time or memory, and so into its verdict.
//! Of a hidden group, therefore, nothing is read here but its name, its points and the
//! descriptions of the cases that failed.

use std::borrow::Cow;

use super::intake::Student;
use super::{Exercise, Graded};
use crate::files::visible;
use crate::model::summary::show_points;
use crate::model::units::count;
use crate::model::{CaseResult, ExerciseGrade, Group, Run, Verdict};
use crate::report::plain_failure;
use crate::report::students::{
    for_students, group_remarks, hidden_failures, run_message_for_students,
};

pub(super) const FOLDER: &str = "feedback";
const MOST_SHOWN_IN_FULL: usize = 10;

pub(super) fn path(student: &Student) -> String {
    format!("{FOLDER}/{}.txt", student.file_name)
}

/// `partial` says that the marks cover only some cases. With `reveals`, no case is hidden.
pub(super) fn render(graded: &Graded<'_>, partial: bool, reveals: bool) -> String {
    let Graded { student, exercises, grade } = graded;
    let mut lines = match &exercises[..] {
        [only] => heading(&format!("{}: {}", only.run.suite, student.label()), only),
        _ => vec![student.label(), String::new()],
    };
    if partial {
        lines.push("This is no final mark: only some of the cases were judged.".to_owned());
    }
    lines.extend(summary(graded));
    if let [only] = &exercises[..] {
        return describe(&as_shown(only, reveals), grade.score, lines);
    }
    let section = |(exercise, own): (&Exercise<'_>, &ExerciseGrade)| {
        let title = format!("== {}: {} ==", own.name, show_points(own.score, own.max_score));
        format!(
            "\n{}",
            describe(
                &as_shown(exercise, reveals),
                own.score.or(grade.score),
                heading(&title, exercise)
            )
        )
    };
    joined(&lines) + &String::from_iter(exercises.iter().zip(&grade.exercises).map(section))
}

/// Returns the mark, how it came about, and the teacher's comments.
pub(super) fn summary(Graded { grade, .. }: &Graded<'_>) -> Vec<String> {
    let (has_several, changes) = (grade.exercises.len() > 1, grade.changes());
    let mut lines = Vec::new();
    match grade.score {
        Some(_) => lines.push(format!("Score: {}", show_points(grade.score, grade.max_score))),
        None if has_several => lines.push("There is no total yet.".to_owned()),
        None => {}
    }
    lines.extend(grade.exercises.iter().filter(|_| has_several).map(|exercise| {
        let remark = if exercise.missing { " (not handed in)" } else { "" };
        format!("  {}: {}{remark}", exercise.name, show_points(exercise.score, exercise.max_score))
    }));
    if !changes.is_empty() && grade.score.is_some() {
        let judged = grade.judged_score.map(|_| show_points(grade.judged_score, grade.max_score));
        lines.push(
            judged.map_or("Marked by hand:".to_owned(), |judged| {
                format!("Judged {judged}, and then:")
            }),
        );
        lines.extend(changes.iter().map(|change| format!("  {change}")));
    }
    for comment in &grade.comments {
        lines.extend(format!("Comment: {comment}").lines().map(str::to_owned));
    }
    lines
}

fn heading(title: &str, exercise: &Exercise<'_>) -> Vec<String> {
    let names = exercise.submission.names();
    let files = (!names.is_empty()).then(|| format!("Files: {}", names.join(", ")));
    [title.to_owned()].into_iter().chain(files).chain([String::new()]).collect()
}

fn as_shown<'a>(exercise: &'a Exercise<'_>, reveals: bool) -> Cow<'a, Run> {
    fn open(groups: &mut [Group]) {
        for group in groups {
            group.hidden = false;
            open(&mut group.subgroups);
        }
    }
    let mut run = Cow::Borrowed(&exercise.run);
    if reveals {
        open(&mut run.to_mut().groups);
        run.to_mut().cases.iter_mut().for_each(|case| case.hidden = false);
    }
    run
}

/// Returns `lines`, and after them what became of the exercise's groups and cases. `score` is the
/// mark that the student gets for it.
fn describe(run: &Run, score: Option<f64>, mut lines: Vec<String>) -> String {
    let is_settled = score.is_some();
    let mut drawings = String::new();
    if run.manual {
        lines.push(format!(
            "The course staff {} this by hand.",
            if is_settled { "marked" } else { "will mark" }
        ));
    } else if run.score.is_some() {
        let is_changed = score.is_some_and(|score| Some(score) != run.score);
        if !run.groups.is_empty() && is_changed {
            let judged = show_points(run.score, run.max_score);
            lines.push(format!("Groups, which add up to {judged}:"));
        }
        lines.extend(run.groups.iter().map(|group| {
            let remark =
                String::from_iter(group_remarks(group).iter().map(|remark| format!(" ({remark})")));
            format!("  {}: {}{remark}", group.name, show_points(group.score, group.points))
        }));
        drawings = describe_cases(run, &mut lines);
    } else if run.total == 0 && run.verdict != Verdict::Je {
        let lead = if is_settled { "Nothing was judged" } else { "There is no mark yet" };
        lines.push(format!("{lead}: {}.", run_message_for_students(run)));
        lines.extend((!is_settled).then(|| "Please contact the course staff.".to_owned()));
    } else if !is_settled {
        // The reason may quote a hidden case.
        let line = "There is no mark yet: judging did not finish. That is no fault of yours.";
        lines.push(line.to_owned());
    }
    joined(&lines) + &drawings
}

fn joined(lines: &[String]) -> String {
    lines.iter().map(|line| format!("{}\n", visible(&line.replace('\t', "    ")))).collect()
}

/// Adds the compile error or the list of failed cases to `lines`, and returns the drawings of the
/// first failures.
fn describe_cases(run: &Run, lines: &mut Vec<String>) -> String {
    lines.extend(lines.last().is_some_and(|line| !line.is_empty()).then(String::new));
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
    lines.extend(
        hidden_failures(run).into_iter().map(|about| format!("A hidden case failed: {about}")),
    );
    let draw = |case: &&CaseResult| format!("\n{}", plain_failure(&for_students(case)));
    failed.iter().take(MOST_SHOWN_IN_FULL).map(draw).collect()
}
