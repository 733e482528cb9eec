//! The report for people at a terminal: cases, then failures in full, then the summary.

mod cases;
mod summary;
mod table;

use super::draw::layout::{clip_name, wrap, wrap_beside};
use super::draw::style::{BAD, BOLD, DIM, GOOD, paint};
use super::draw::{draw_explanation, draw_failure, draw_message, draw_rule};
use super::phrases;
use super::results::GateFinding;
use crate::model::units::count;
use crate::model::{CaseResult, Results, Run};

/// Beyond this many programs, each gets only its closing line.
const MOST_SIDE_BY_SIDE: usize = 12;
const FAILURES_IN_FULL: usize = 3;
const RUNS_IN_FULL: usize = 5;
const MESSAGE_LINES: usize = 30;
const EXPLANATION_LINES: usize = 50;
const FINDING_LINES: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

#[derive(Clone, Copy)]
pub(crate) struct View {
    pub verbosity: Verbosity,
    pub width: usize,
}

impl View {
    /// How many of something to show, where `usual` would not flood the screen.
    fn most(self, usual: usize) -> usize {
        if self.verbosity == Verbosity::Verbose { usize::MAX } else { usual }
    }

    fn dim_note(self, text: &str) -> String {
        let lines = wrap(text, self.width.saturating_sub(2));
        lines.iter().map(|line| format!("  {}\n", paint(DIM, line))).collect()
    }

    fn left_out(self, what: &str) -> String {
        self.dim_note(&format!("… and {what}; --verbose shows all"))
    }
}

/// Styled text, to be printed through `anstream`.
pub(crate) fn draw(results: &Results, findings: &[GateFinding], view: View) -> String {
    let mut blocks = Vec::new();
    let mut suites = results.by_suite();
    suites.retain(|(_, runs)| runs.len() <= view.most(MOST_SIDE_BY_SIDE));
    if view.verbosity != Verbosity::Quiet {
        blocks.extend(suites.iter().map(|(_, runs)| cases::draw(runs, view)));
        blocks.extend(passes_kept_whole(results, view));
        blocks.extend(failures(results, view));
    }
    blocks.extend(suites.iter().map(|(_, runs)| summary::draw(runs, view)));
    blocks.push(summary::closing_lines(results, view));
    blocks.push(findings.iter().map(|finding| draw_finding(finding, view)).collect());
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

/// The program on its suite, or the suite alone above several programs.
fn title(runs: &[&Run], width: usize) -> String {
    match runs {
        [run] => clip_name(&run.title(), width),
        _ => clip_name(&format!("{} programs on {}", runs.len(), runs[0].suite), width),
    }
}

fn passes_kept_whole(results: &Results, view: View) -> impl Iterator<Item = String> {
    let is_kept = |case: &&CaseResult| !case.went_wrong() && case.detail.is_some();
    results.runs.iter().flat_map(move |run| {
        let heading =
            (results.runs.len() > 1).then(|| paint(BOLD, title(&[run], view.width)) + "\n");
        let draw =
            move |case| heading.clone().unwrap_or_default() + &draw_failure(case, view.width);
        run.cases.iter().filter(is_kept).map(draw)
    })
}

fn failures(results: &Results, view: View) -> Vec<String> {
    let has_failure =
        |run: &&Run| phrases::run_message(run).is_some() || run.faults().next().is_some();
    let failed_runs: Vec<&Run> = results.runs.iter().filter(has_failure).collect();
    let each = view.most((FAILURES_IN_FULL / failed_runs.len().max(1)).max(1));
    let (mut blocks, mut shown) = (Vec::new(), 0);
    for run in failed_runs.iter().take(view.most(RUNS_IN_FULL)) {
        if let Some(message) = phrases::run_message(run) {
            let rule = draw_rule(run.verdict, &run.title(), run.verdict.description(), view.width);
            blocks.push(rule + &draw_message(message, view.most(MESSAGE_LINES), view.width));
        }
        // Cases that only repeat the run's message have nothing to add.
        let mut cases = phrases::representative_failures(run, each);
        cases.retain(|case| run.message.is_none() || case.ran() || case.detail.is_some());
        shown += cases.len();
        for (index, case) in cases.into_iter().enumerate() {
            let mut block = draw_failure(&without_large_boards(case, view), view.width);
            if index == 0 && results.runs.len() > 1 {
                block = format!("{}\n{block}", paint(BOLD, title(&[run], view.width)));
            }
            blocks.push(block);
        }
    }
    let rest = failed_runs.iter().map(|run| run.faults().count()).sum::<usize>() - shown;
    if rest > 0 && shown > 0 && view.verbosity != Verbosity::Verbose {
        blocks.push(view.left_out(&count(rest, "more failure")));
    }
    blocks
}

/// Large boards would push everything else off the screen, so only the summary stays.
fn without_large_boards(case: &CaseResult, view: View) -> CaseResult {
    let mut case = case.clone();
    if let Some(why) = case.detail.as_mut().and_then(|detail| detail.explanation.as_mut())
        && draw_explanation(why, view.width).lines().count() > view.most(EXPLANATION_LINES)
    {
        why.summary += "\nThe boards are large; --verbose draws them.";
        why.frames.clear();
    }
    case
}

fn draw_finding(finding: &GateFinding, view: View) -> String {
    let label = match finding.holds {
        Some(true) => paint(GOOD.bold(), "  ok  "),
        Some(false) => paint(BAD.bold(), "FAIL  "),
        None => paint(DIM, "note  "),
    };
    let mut drawing = wrap_beside(&label, &finding.text, view.width);
    let most = view.most(FINDING_LINES);
    for item in finding.items.iter().take(most) {
        drawing += &wrap_beside("      - ", item, view.width);
    }
    if finding.items.len() > most {
        drawing += "    ";
        drawing += &view.left_out(&format!("{} more", finding.items.len() - most));
    }
    drawing
}
