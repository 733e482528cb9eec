//! `--gradescope`: that service's `results.json`. Students read it, so a hidden group shows only its score.

use std::io::{self, Write};

use serde::Serialize;

use super::draw::layout::safe_line;
use super::draw::{plain_failure, plain_message};
use super::students::{for_students, group_remarks, hidden_failures, run_message_for_students};
use super::{json, phrases};
use crate::model::summary::{by_group, show_points};
use crate::model::units::{count, tidy};
use crate::model::{CaseResult, Results, Run, Verdict, exercise_points};

pub(crate) const ONE_PROGRAM: &str = "Gradescope takes the results of one program; give only one";
/// The service puts this file beside the folder `results`.
pub(crate) const METADATA: &str = "submission_metadata.json";
const UNFINISHED: &str = "Judging did not finish, so there is no mark, whatever score is shown. \
    Please tell the course staff.";
const MESSAGE_LINES: usize = 200;
// The service would otherwise read some of the text as HTML.
const TEXT: &str = "text";

#[derive(Serialize)]
struct GradescopeSubmission {
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    execution_time: u64,
    output: String,
    output_format: &'static str,
    visibility: &'static str,
    /// The terminal report shows hidden cases too.
    stdout_visibility: &'static str,
    tests: Vec<GradescopeTest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_data: Option<ExtraData>,
}

/// The service keeps this, and shows it to no student.
#[derive(Serialize)]
struct ExtraData {
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct GradescopeTest {
    name: String,
    name_format: &'static str,
    #[serde(flatten)]
    points: Option<Points>,
    status: &'static str,
    output: String,
    output_format: &'static str,
    visibility: &'static str,
}

impl GradescopeTest {
    fn new(name: &str, points: Option<Points>, passed: bool, output: String) -> Self {
        Self {
            name: safe_line(name).into_owned(),
            name_format: TEXT,
            points,
            status: if passed { "passed" } else { "failed" },
            output,
            output_format: TEXT,
            visibility: "visible",
        }
    }
}

#[derive(Serialize)]
struct Points {
    score: f64,
    max_score: f64,
}

/// Reads `assignment.total_points` from the service's metadata, where it is a number in quotes.
pub(crate) fn total_points(metadata: &[u8]) -> Option<f64> {
    let metadata: serde_json::Value = serde_json::from_slice(metadata).ok()?;
    let total = &metadata["assignment"]["total_points"];
    let total = total.as_f64().or_else(|| total.as_str()?.trim().parse().ok());
    total.filter(|total| total.is_finite() && *total > 0.0)
}

/// Writes the file for a command that failed before it had results. Only the staff see the `cause`.
pub(crate) fn write_failure(cause: &str, out: &mut dyn Write) -> io::Result<()> {
    write(&Results { warnings: vec![cause.to_owned()], ..Results::new(Vec::new()) }, None, out)
}

/// Weighs each suite by its `points`, and scales them so that all suites together are worth `full_marks`.
pub(crate) fn write(
    results: &Results,
    full_marks: Option<f64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    if results.by_suite().iter().any(|(_, runs)| runs.len() > 1) {
        return Err(io::Error::other(ONE_PROGRAM));
    }
    let so_far = results.interrupted.then(|| scored_so_far(&results.runs));
    let runs = &so_far.as_ref().unwrap_or(&results.runs)[..];
    let most: f64 = runs.iter().map(|run| exercise_points(run).1).sum();
    // A suite that was refused has no known worth, so the others have no known share.
    let is_known = most > 0.0 && runs.iter().all(|run| run.score.is_some() || run.max_score > 0.0);
    let scale = full_marks.filter(|_| is_known).map_or(1.0, |full_marks| full_marks / most);
    let score: Option<f64> = runs.iter().map(|run| exercise_points(run).0).sum();
    let score = score.filter(|_| !runs.is_empty()).map(|score| tidy(score * scale));
    let cases = runs.iter().flat_map(|run| &run.cases);
    let mut submission = GradescopeSubmission {
        score,
        execution_time: (cases.map(|case| case.wall_ms).sum::<f64>() / 1000.0).round() as u64,
        output: runs.iter().map(|run| overview(run, scale)).collect(),
        output_format: TEXT,
        visibility: "visible",
        stdout_visibility: "hidden",
        tests: Vec::new(),
        extra_data: (!results.warnings.is_empty())
            .then(|| ExtraData { warnings: results.warnings.clone() }),
    };
    // Without a total, the service needs a score in each test.
    let no_points = || Some(Points { score: 0.0, max_score: 0.0 });
    let unmarked =
        |name: &str, output: String| GradescopeTest::new(name, no_points(), false, output);
    if runs.is_empty() {
        submission.output = UNFINISHED.to_owned();
        submission.tests.push(unmarked("no mark", UNFINISHED.to_owned()));
    }
    let cases = runs.iter().flat_map(|run| &run.cases);
    let unreached = cases.filter(|case| case.verdict == Verdict::Skip).count();
    if results.interrupted && unreached > 0 {
        let notice = format!(
            "Judging ran out of time, and nothing is earned for the {} that it did not reach. \
             Unless your program is slow, please tell the course staff.\n",
            count(unreached, "case")
        );
        submission.output += &notice;
        submission.tests.push(unmarked("not finished", notice));
    }
    for run in runs {
        let prefix = if runs.len() > 1 { format!("{}: ", run.suite) } else { String::new() };
        match exercise_points(run) {
            (_, most) if run.missing => {
                let points = Points { score: 0.0, max_score: tidy(most * scale) };
                let name = format!("{prefix}not handed in");
                submission.tests.push(GradescopeTest::new(
                    &name,
                    Some(points),
                    false,
                    message(run),
                ));
            }
            (Some(_), most) => {
                let weight = if run.max_score > 0.0 { most / run.max_score } else { 1.0 };
                submission.tests.extend(tests(run, &prefix, scale * weight));
            }
            (None, _) => {
                submission.tests.push(unmarked(&format!("{prefix}no mark"), why_no_mark(run)))
            }
        }
    }
    // A hidden test also hides the total from students, so there is one only where there is no total.
    if score.is_none() {
        let blank = runs.iter().filter(|run| exercise_points(run).0.is_none());
        let lines = blank.map(|run| format!("{}: {}", run.suite, run.why_blank()));
        let lines =
            lines.chain(phrases::warnings(results)).map(|line| format!("{}\n", safe_line(&line)));
        let test = unmarked("for the course staff", lines.collect());
        submission.tests.push(GradescopeTest { visibility: "hidden", ..test });
        for test in &mut submission.tests {
            test.points = test.points.take().or_else(no_points);
        }
    }
    json::write(&submission, out)
}

/// Returns the runs with the scores that their finished cases earn, or none if no case has finished.
fn scored_so_far(runs: &[Run]) -> Vec<Run> {
    let mut cases = runs.iter().flat_map(|run| &run.cases);
    let has_begun = cases.any(|case| case.verdict != Verdict::Skip);
    let mut runs = if has_begun { runs.to_vec() } else { Vec::new() };
    runs.iter_mut().filter(|run| !run.cases.is_empty()).for_each(Run::summarize);
    runs
}

fn overview(run: &Run, scale: f64) -> String {
    let suite = safe_line(&run.suite);
    let (Some(score), most) = exercise_points(run) else {
        return format!("{suite}: {}\n", why_no_mark(run));
    };
    let points = show_points(Some(tidy(score * scale)), tidy(most * scale));
    let mut text = format!("{suite}: {points} points\n");
    // Any other message of a run may quote a hidden case.
    if run.verdict == Verdict::Ce {
        text += "The program did not compile.\n";
    }
    if run.verdict == Verdict::Ce || run.cases.is_empty() {
        text += &message(run);
    }
    text.extend(
        hidden_failures(run)
            .into_iter()
            .map(|about| format!("A hidden case failed: {}\n", safe_line(about))),
    );
    text
}

/// A run that was skipped whole had no program, which the student can mend.
fn why_no_mark(run: &Run) -> String {
    if run.verdict != Verdict::Skip || !run.cases.is_empty() {
        return UNFINISHED.to_owned();
    }
    format!("Your submission could not be judged. Please hand it in again.\n{}", message(run))
}

fn message(run: &Run) -> String {
    plain_message(&run_message_for_students(run), MESSAGE_LINES)
}

fn tests(run: &Run, prefix: &str, scale: f64) -> Vec<GradescopeTest> {
    let scaled = |points: Points| Points {
        score: tidy(points.score * scale),
        max_score: tidy(points.max_score * scale),
    };
    let test = |name: &str, points: Option<Points>, passed, output| {
        GradescopeTest::new(&format!("{prefix}{name}"), points.map(scaled), passed, output)
    };
    let (members, is_hidden) = (by_group(&run.cases), run.hidden_test());
    let groups = run.groups.iter().map(|group| {
        let points = Points { score: group.score.unwrap_or(0.0), max_score: group.points };
        let mut cases = members.get(&*group.name).into_iter().flatten();
        let is_barred = !group.requires.is_empty() && points.score < points.max_score;
        let passed = cases.all(|case| case.verdict == Verdict::Ac) && !is_barred;
        let output =
            group_remarks(group).into_iter().map(|remark| format!("Note: {remark}.\n")).collect();
        test(&format!("group {}", group.name), Some(points), passed, output)
    });
    let share = run.groups.is_empty().then(|| run.max_score / run.total as f64);
    let cases = run.cases.iter().filter(|case| !is_hidden(case)).map(|case| {
        let points = share.map(|share| Points { score: share * case.credit(), max_score: share });
        test(&case.name, points, case.verdict == Verdict::Ac, evidence(case))
    });
    let hidden = Vec::from_iter(run.cases.iter().filter(|case| is_hidden(case)));
    let rest = share.filter(|_| !hidden.is_empty()).map(|share| {
        let credit: f64 = hidden.iter().map(|case| case.credit()).sum();
        let points = Points { score: share * credit, max_score: share * hidden.len() as f64 };
        let passed = hidden.iter().all(|case| case.verdict == Verdict::Ac);
        test("hidden cases", Some(points), passed, String::new())
    });
    groups.chain(cases).chain(rest).collect()
}

fn evidence(case: &CaseResult) -> String {
    if case.verdict == Verdict::Skip && case.message.is_none() {
        return "not judged".to_owned();
    }
    if !case.went_wrong() {
        return phrases::measures(case);
    }
    plain_failure(&for_students(case))
}
