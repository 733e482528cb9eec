//! `--gradescope`: that service's `results.json`. Students read it, so a hidden group shows only its score.

use std::io::{self, Write};

use serde::Serialize;

use super::draw::layout::inert;
use super::draw::{draw_failure, draw_message, unstyled};
use super::students::{for_students, run_message_for_students};
use super::{json, phrases};
use crate::model::summary::{by_group, show_points};
use crate::model::{CaseResult, Results, Run, Verdict};

pub(crate) const ONE_PROGRAM: &str = "Gradescope takes the results of one program; give only one";
const WIDTH: usize = 100;
const MESSAGE_LINES: usize = 200;
// The service would otherwise read some of the text as HTML.
const TEXT: &str = "text";

#[derive(Serialize)]
struct Submission {
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    execution_time: u64,
    output: String,
    output_format: &'static str,
    visibility: &'static str,
    /// The terminal report shows hidden cases too.
    stdout_visibility: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<Test>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_data: Option<ExtraData>,
}

/// The service keeps this, and shows it to no student.
#[derive(Serialize)]
struct ExtraData {
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Test {
    name: String,
    name_format: &'static str,
    #[serde(flatten)]
    points: Option<Points>,
    status: &'static str,
    output: String,
    output_format: &'static str,
    visibility: &'static str,
}

impl Test {
    fn new(name: &str, points: Option<Points>, passed: bool, output: String) -> Self {
        Self {
            name: inert(name).into_owned(),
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

pub(crate) fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    if results.by_suite().iter().any(|(_, runs)| runs.len() > 1) {
        return Err(io::Error::other(ONE_PROGRAM));
    }
    let runs = &results.runs;
    let score: Option<f64> = runs.iter().map(|run| run.score).sum();
    let score = score.filter(|_| !results.interrupted && !runs.is_empty());
    let cases = runs.iter().flat_map(|run| &run.cases);
    let mut submission = Submission {
        score,
        execution_time: (cases.map(|case| case.wall_ms).sum::<f64>() / 1000.0).round() as u64,
        output: "Judging did not finish, so there is no score. Please tell the course staff."
            .into(),
        output_format: TEXT,
        visibility: "visible",
        stdout_visibility: "hidden",
        tests: Vec::new(),
        extra_data: (!results.warnings.is_empty())
            .then(|| ExtraData { warnings: results.warnings.clone() }),
    };
    if score.is_some() {
        submission.output = runs.iter().map(overview).collect();
        for run in runs {
            let prefix = if runs.len() > 1 { format!("{}: ", run.suite) } else { String::new() };
            submission.tests.extend(tests(run, &prefix));
        }
        // A warning may name a hidden case, so only the staff see this test.
        if !results.warnings.is_empty() {
            let lines = phrases::warnings(results).map(|warning| format!("{}\n", inert(&warning)));
            let test = Test::new("warnings for the course staff", None, false, lines.collect());
            submission.tests.push(Test { visibility: "hidden", ..test });
        }
    }
    json::write_value(&submission, out)
}

fn overview(run: &Run) -> String {
    let mut text =
        format!("{}: {} points\n", inert(&run.suite), show_points(run.score, run.max_score));
    // Any other message of a run may quote a hidden case.
    if run.verdict == Verdict::Ce {
        text += "The program did not compile.\n";
        text += &unstyled(&draw_message(&run_message_for_students(run), MESSAGE_LINES, WIDTH));
    }
    text
}

fn tests(run: &Run, prefix: &str) -> Vec<Test> {
    let test = |name: &str, points, passed, output| {
        Test::new(&format!("{prefix}{name}"), points, passed, output)
    };
    let (members, is_hidden) = (by_group(&run.cases), run.hidden_test());
    let groups = run.groups.iter().map(|group| {
        let points = Points { score: group.score.unwrap_or(0.0), max_score: group.points };
        let mut cases = members.get(&*group.name).into_iter().flatten();
        let passed = cases.all(|case| case.verdict == Verdict::Ac);
        let output = if group.hidden { "The cases of this group are hidden." } else { "" };
        test(&format!("group {}", group.name), Some(points), passed, output.to_owned())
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
    if !case.went_wrong() {
        return phrases::measures(case);
    }
    unstyled(&draw_failure(&for_students(case), WIDTH))
}
