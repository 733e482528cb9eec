//! `--junit`: a test suite for each run.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::draw::layout::safe_line;
use super::draw::{plain_failure, plain_message};
use super::phrases;
use crate::model::summary::show_points;
use crate::model::{CaseResult, Results, Run, Verdict};

const MESSAGE_LINES: usize = 200;

pub(crate) fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new("casejudge");
    report.add_test_suites(results.runs.iter().map(suite));
    // The format has no place for text that concerns the whole report.
    if let Some(first) = report.test_suites.first_mut().filter(|_| !results.warnings.is_empty()) {
        let lines =
            phrases::warnings(results).map(|other| format!("warning: {}\n", safe_line(&other)));
        first.set_system_out(String::from_iter(lines));
    }
    report.set_time(elapsed(results.runs.iter().flat_map(|run| &run.cases)));
    let mut xml = Vec::new();
    report.serialize(&mut xml).map_err(io::Error::other)?;
    out.write_all(&xml)
}

fn suite(run: &Run) -> TestSuite {
    let title = safe_line(&run.title()).into_owned();
    let mut suite = TestSuite::new(&title);
    suite.set_time(elapsed(&run.cases));
    suite.add_property(("verdict", run.verdict.code()));
    suite.add_property(("score", show_points(run.score, run.max_score).as_str()));
    let mut message =
        phrases::run_message(run).map(|message| plain_message(message, MESSAGE_LINES));
    if let Some(message) = &message {
        suite.set_system_err(message);
    }
    // A suite that was refused has no cases, and would look like a pass without one.
    let refusal = (run.cases.is_empty() && run.verdict.is_undecided())
        .then(|| CaseResult::new(&run.suite, run.verdict, run.message.clone()));
    for case in run.cases.iter().chain(&refusal) {
        // Most servers show only what a test case holds, so the first to fail carries the message.
        let status = status(case, message.take_if(|_| case.went_wrong()));
        let mut test = TestCase::new(safe_line(&case.name), status);
        test.set_classname(&title).set_time(elapsed([case]));
        suite.add_test_case(test);
    }
    suite
}

fn status(case: &CaseResult, run_message: Option<String>) -> TestCaseStatus {
    let mut status = match case.verdict {
        Verdict::Ac => return TestCaseStatus::success(),
        Verdict::Skip => TestCaseStatus::skipped(),
        Verdict::Na | Verdict::Je => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_message(safe_line(case.headline()));
    if case.went_wrong() {
        let evidence = plain_failure(case) + &run_message.unwrap_or_default();
        status.set_type(case.verdict.code()).set_description(evidence);
    }
    status
}

fn elapsed<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> Duration {
    let ms: f64 = cases.into_iter().map(|case| case.wall_ms).sum();
    Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default()
}
