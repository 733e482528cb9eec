//! `verify --html`: the example programs against the groups, and the findings.

use std::io::{self, Write};

use askama::Template;

use super::draw::summary;
use super::{Finding, Report, Status};
use crate::model::summary::{by_group, by_key, show_points};
use crate::model::units::{count, show_millis};
use crate::model::{CaseResult, Group, Run, Verdict};
use crate::report::safe_line;

/// Heads the cases that are in no group and no folder.
const LOOSE: &str = "other cases";

/// The template escapes markup; `safe_line` deals with control characters.
#[derive(Template)]
#[template(path = "verify.html", config = "src/report/html/askama.toml")]
struct VerifyPage<'a> {
    headline: String,
    suites: Vec<Section<'a>>,
}

struct Section<'a> {
    name: &'a str,
    cases: String,
    columns: Vec<String>,
    rows: Vec<MatrixRow<'a>>,
    findings: &'a [Finding],
}

struct MatrixRow<'a> {
    run: &'a Run,
    status: Status,
    cells: Vec<Option<MatrixCell>>,
}

struct MatrixCell {
    verdict: Verdict,
    figures: String,
    /// The case that decides the verdict, or else the slowest.
    case: String,
}

pub(crate) fn write_page(
    reports: &[Report<'_>],
    refused: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let suites = reports.iter().map(section).collect();
    VerifyPage { headline: summary(reports, refused).1, suites }.write_into(out)
}

fn section<'a>(Report { suite, findings, runs }: &'a Report<'_>) -> Section<'a> {
    let mut columns = Vec::from_iter(Group::all(&suite.groups).map(|group| group.name.clone()));
    // Cases outside every group go by their folders.
    let loose = suite.cases.iter().filter(|case| case.group.is_none());
    columns.extend(
        by_key(loose.map(|case| (folder(&case.name), ()))).into_iter().map(|entry| entry.0),
    );
    let row = |run: &'a Run| {
        let grouped = by_group(&run.cases);
        let cell =
            |column: &String| match Group::all(&run.groups).find(|group| group.name == *column) {
                Some(group) => cell(grouped.get(&**column)?, Some(group)),
                None => {
                    let is_in =
                        |case: &&CaseResult| case.group.is_none() && folder(&case.name) == *column;
                    cell(&Vec::from_iter(run.cases.iter().filter(is_in)), None)
                }
            };
        let own = findings.iter().filter(|finding| finding.subject == run.program);
        let status = own.map(|finding| finding.status).max().unwrap_or(Status::Ok);
        MatrixRow { run, status, cells: columns.iter().map(cell).collect() }
    };
    let rows = runs.iter().map(row).collect();
    let columns = if columns == [LOOSE] { vec!["cases".to_owned()] } else { columns };
    Section { name: &suite.name, cases: count(suite.cases.len(), "case"), columns, rows, findings }
}

fn folder(case: &str) -> String {
    case.rsplit_once('/').map_or(LOOSE.to_owned(), |(folder, _)| format!("{folder}/"))
}

fn cell(cases: &[&CaseResult], group: Option<&Group>) -> Option<MatrixCell> {
    let slowest = cases.iter().max_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms))?;
    let shown = cases.iter().find(|case| case.verdict != Verdict::Ac).unwrap_or(slowest);
    let passed = cases.iter().filter(|case| case.verdict == Verdict::Ac).count();
    let mut figures = format!("{passed}/{}, {}", cases.len(), show_millis(slowest.cpu_ms));
    figures
        .extend(group.map(|group| format!(", {} points", show_points(group.score, group.points))));
    Some(MatrixCell { verdict: shown.verdict, figures, case: shown.name.to_string() })
}

/// The style sheet's class for a status.
fn tone(status: &Status) -> &'static str {
    match status {
        Status::Ok => "good",
        Status::Note | Status::Unchecked => "idle",
        Status::Warning => "over",
        Status::Fault => "bad",
        Status::Error => "odd",
    }
}
