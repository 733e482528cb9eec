//! Warnings and failures as GitHub Actions workflow commands.

use super::draw::layout::{clip, safe_line};
use super::phrases;
use super::results::GateFinding;
use crate::model::{Results, Verdict};

/// GitHub shows no more than this many of one level from a step.
const MOST: usize = 10;
const MOST_LINES: usize = 20;
const WIDEST_LINE: usize = 200;

/// Where gates decide the outcome, a failing case by itself is only a warning.
pub(crate) fn draw(results: &Results, findings: &[GateFinding]) -> String {
    let gated = findings.iter().any(|finding| finding.holds.is_some());
    let level = |verdict: Verdict| {
        if gated && verdict.is_failure() && verdict != Verdict::Ce { "warning" } else { "error" }
    };
    let broken = findings.iter().filter(|finding| finding.holds == Some(false));
    let gates = broken.map(|finding| {
        let lines = std::iter::once(&finding.text).chain(&finding.items);
        command("error", "Gate failed", lines.map(String::as_str))
    });
    let each = (MOST / results.runs.len().max(1)).max(1);
    let runs = results.runs.iter().flat_map(|run| {
        let title = format!("{}: {}", run.verdict, run.title());
        let whole = (run.verdict == Verdict::Ce || run.message.is_some() && run.score.is_none())
            .then(|| {
                let message = phrases::run_message(run).unwrap_or(run.verdict.description());
                command(level(run.verdict), &title, message.lines())
            });
        let cases = phrases::representative_failures(run, each).into_iter().map(move |case| {
            let title = format!("{} {}: {}", case.verdict, case.name, run.title());
            let lines = std::iter::once(case.headline()).chain(case.hints());
            command(level(case.verdict), &title, lines)
        });
        whole.into_iter().chain(cases)
    });
    let warnings =
        results.warnings.iter().map(|text| command("warning", "casejudge", text.lines()));
    warnings.take(MOST).chain(gates.take(MOST)).chain(runs.take(MOST)).collect()
}

fn command<'a>(level: &str, title: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let title = safe_line(title).replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
    let lines = lines.take(MOST_LINES).map(|line| clip(line, WIDEST_LINE).replace('%', "%25"));
    format!("::{level} title={title}::{}\n", lines.collect::<Vec<_>>().join("%0A"))
}
