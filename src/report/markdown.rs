//! `--markdown`: a job summary, short enough for GitHub's limit of 1 MiB.

use std::io::{self, Write};

use super::draw::layout::clip;
use super::draw::{plain_failure, plain_message};
use super::phrases;
use super::results::GateFinding;
use crate::model::summary::show_points;
use crate::model::units::{count, show_millis};
use crate::model::{Group, Results, Run};

const WIDEST_CODE: usize = 200;
const MOST_RUNS: usize = 500;
const RUNS_IN_FULL: usize = 10;
const FAILURES_IN_FULL: usize = 3;
const MOST_ROWS: usize = 25;
const WIDEST_WARNING: usize = 1000;
const MESSAGE_LINES: usize = 50;

pub(crate) fn write(
    results: &Results,
    findings: &[GateFinding],
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "## casejudge results\n")?;
    if let Some(caveat) = phrases::caveat(results) {
        writeln!(out, "> {caveat}\n")?;
    }
    if !results.warnings.is_empty() {
        let item =
            |warning: String| format!("- **Warning:** {}", code_up_to(&warning, WIDEST_WARNING));
        bounded(out, phrases::warnings(results).map(item), MOST_ROWS)?;
    }
    writeln!(
        out,
        "| Verdict | Program | Suite | Passed | Cases | Score | Worst time | Peak memory |"
    )?;
    writeln!(out, "|---|---|---|--:|---|--:|--:|--:|")?;
    bounded(out, results.runs.iter().map(overview), MOST_RUNS)?;
    for finding in findings.iter().take(MOST_ROWS) {
        let label =
            finding.holds.map_or("Note", |holds| if holds { "Gate holds" } else { "Gate fails" });
        writeln!(out, "**{label}:** {}\n", code(&finding.text))?;
        bounded(out, finding.items.iter().map(|item| format!("- {}", code(item))), MOST_ROWS)?;
    }
    let has_more = |run: &&Run| run.passed < run.total || run.message.is_some();
    for run in results.runs.iter().filter(has_more).take(RUNS_IN_FULL) {
        write_run(run, out)?;
    }
    Ok(())
}

fn overview(run: &Run) -> String {
    let usage = run.usage();
    let cells = [
        format!("**{}**", run.verdict),
        cell(&run.program),
        cell(&run.suite),
        run.tally().to_string(),
        run.verdict_counts(),
        show_points(run.score, run.max_score),
        usage.as_ref().map(|usage| show_millis(usage.worst_ms())).unwrap_or_default(),
        usage.and_then(|usage| usage.peak_kib).map(phrases::memory).unwrap_or_default(),
    ];
    format!("| {} |", cells.join(" | "))
}

fn write_run(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "### {} on {}\n", code(&run.program), code(&run.suite))?;
    if let Some(message) = phrases::run_message(run) {
        writeln!(out, "{}", fenced(&plain_message(message, MESSAGE_LINES)))?;
    }
    if !run.groups.is_empty() {
        writeln!(out, "| Group | Score |\n|---|--:|")?;
        let rows = Group::all(&run.groups).map(|group| {
            format!("| {} | {} |", cell(&group.name), show_points(group.score, group.points))
        });
        bounded(out, rows, MOST_ROWS)?;
    }
    if run.faults().next().is_some() {
        writeln!(out, "| Verdict | Case | What went wrong |\n|---|---|---|")?;
        let rows = run.faults().map(|case| {
            format!("| {} | {} | {} |", case.verdict, cell(&case.name), cell(case.headline()))
        });
        bounded(out, rows, MOST_ROWS)?;
    }
    let cases = phrases::representative_failures(run, FAILURES_IN_FULL);
    if !cases.is_empty() {
        writeln!(out, "<details><summary>{} in full</summary>\n", count(cases.len(), "failure"))?;
        for case in cases {
            writeln!(out, "{}", fenced(&plain_failure(case)))?;
        }
        writeln!(out, "</details>\n")?;
    }
    Ok(())
}

fn bounded(
    out: &mut dyn Write,
    mut lines: impl Iterator<Item = String>,
    most: usize,
) -> io::Result<()> {
    lines.by_ref().take(most).try_for_each(|line| writeln!(out, "{line}"))?;
    match lines.count() {
        0 => writeln!(out),
        rest => writeln!(out, "\n… and {rest} more.\n"),
    }
}

/// More backticks than any stretch in `text`, so that the text cannot end the code it is in.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Only in code is text safe from links, mentions and emoji as well as from markup.
fn code(text: &str) -> String {
    code_up_to(text, WIDEST_CODE)
}

fn code_up_to(text: &str, width: usize) -> String {
    let text = clip(text, width);
    let fence = fence(&text, 1);
    let space = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// A `|` ends a cell even in code, and renderers disagree on backslashes before an escaped one.
fn cell(text: &str) -> String {
    code(text).replace("\\|", "\\x5C|").replace('|', "\\|")
}

fn fenced(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}text\n{text}{fence}\n")
}
