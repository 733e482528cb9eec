//! Pass rates, scores, time and memory.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::table::{self, TableRow};
use super::{View, title};
use crate::model::summary::{Tally, Usage, gather, show_points};
use crate::model::units::{abridged_list, count, show_millis};
use crate::model::{Group, Results, Run, Verdict};
use crate::report::draw::layout::{clip_name, wrap_beside};
use crate::report::draw::style::{self, BAD, BOLD, DIM, GOOD, NOTICE, PLAIN, paint};
use crate::report::phrases;

const MOST_FOLDERS: usize = 12;

pub(super) fn draw(runs: &[&Run], view: View) -> String {
    if runs.iter().all(|run| run.cases.iter().all(|case| case.verdict == Verdict::Ce)) {
        return String::new();
    }
    let mut rows = folder_rows(runs);
    let (all, most) = (rows.len(), view.most(MOST_FOLDERS));
    if all > most {
        rows.sort_by_key(|row| row.cells.iter().all(|(style, _)| *style == GOOD));
        rows.truncate(most);
    }
    rows.extend(group_rows(runs));
    if runs.len() > 1 {
        rows.extend(usage_rows(runs));
    }
    let title = title(runs, view.width.saturating_sub("── Summary:  ──".width()));
    let rule = "─".repeat(view.width.saturating_sub("── Summary:  ".width() + title.width()));
    let title = paint(BOLD, format_args!("Summary: {title}"));
    let mut drawing = format!("{} {title} {}\n", paint(DIM, "──"), paint(DIM, rule));
    drawing += &table::draw(runs, &rows, view.width);
    if all > most {
        drawing += &view.left_out(&count(all - most, "more folder"));
    }
    if let [run] = runs {
        let gap = if rows.is_empty() { "" } else { "\n" };
        drawing.extend(run.usage().map(|usage| gap.to_owned() + &usage_lines(&usage, view.width)));
    }
    let conditions = Some(phrases::shared_conditions(runs)).filter(|line| !line.is_empty());
    drawing.extend(conditions.map(|line| view.dim_note(&line)));
    drawing
}

/// The last thing on the screen: how each run ended.
pub(super) fn closing_lines(results: &Results, view: View) -> String {
    let mut drawing = String::new();
    for run in &results.runs {
        let outcome = outcome(run);
        let label = paint(style::of_verdict(run.verdict), format_args!("{:>4}  ", run.verdict));
        let title = clip_name(&run.title(), view.width.saturating_sub(8));
        drawing += &if 8 + title.width() + outcome.width() <= view.width {
            wrap_beside(&format!("{label}{}: ", paint(BOLD, &title)), &outcome, view.width)
        } else {
            format!("{label}{}\n", paint(BOLD, title))
                + &wrap_beside("      ", &outcome, view.width)
        };
    }
    if let Some(caveat) = phrases::caveat(results) {
        drawing += &wrap_beside(&paint(NOTICE, "note  "), &caveat, view.width);
    }
    drawing
}

fn outcome(run: &Run) -> String {
    if run.total == 0 {
        return run.why_blank().to_owned();
    }
    let mut outcome = format!("{}/{} passed ({})", run.passed, run.total, run.tally().percent());
    if run.passed < run.total {
        outcome += &format!("; {}", run.verdict_counts());
    }
    // Without groups or partial credit, the score only repeats the pass rate.
    let is_scored = !run.groups.is_empty() || run.faults().any(|case| case.credit() > 0.0);
    if is_scored && run.score.is_some() {
        outcome += &format!("; score {}", show_points(run.score, run.max_score));
    }
    outcome
}

type SummaryCell = (Style, String);

/// Sets the runs' labelled cells in rows, with a dash where a run lacks a label.
fn rows(runs: &[&Run], of_run: impl Fn(&Run) -> Vec<(String, SummaryCell)>) -> Vec<TableRow> {
    let cells = runs.iter().enumerate();
    let cells =
        cells.flat_map(|(column, run)| of_run(run).into_iter().map(move |cell| (column, cell)));
    let place = |cells: &mut Vec<SummaryCell>, (column, (_, cell))| {
        cells.resize(runs.len(), (DIM, "–".to_owned()));
        cells[column] = cell;
    };
    let rows = gather(cells, |(_, (label, _))| label.clone(), place);
    rows.into_iter().map(|(label, cells)| TableRow { label, cells }).collect()
}

fn folder_rows(runs: &[&Run]) -> Vec<TableRow> {
    let cell = |(folder, tally): (&str, Tally)| {
        let style = if tally.passed == tally.total { GOOD } else { BAD };
        (format!("{folder}/"), (style, tally.to_string()))
    };
    let mut rows = rows(runs, |run| run.folders().into_iter().map(cell).collect());
    if rows.len() == 1 {
        rows.clear();
    }
    rows
}

fn group_rows(runs: &[&Run]) -> Vec<TableRow> {
    rows(runs, |run| {
        let scored = Group::all(&run.groups).filter(|group| group.score.is_some());
        let cells = scored.map(|group| {
            let style = if group.score == Some(group.points) { GOOD } else { BAD };
            let mut points = format!("{} points", show_points(group.score, group.points));
            if group.score == Some(0.0) && style == BAD && !group.requires.is_empty() {
                points += &format!(", requires {}", abridged_list(group.requires.iter(), 3));
            }
            (format!("group {}", group.name), (style, points))
        });
        cells.collect()
    })
}

fn usage_rows(runs: &[&Run]) -> Vec<TableRow> {
    rows(runs, |run| {
        let mut figures = vec![("passed", run.tally().to_string())];
        if let Some(usage) = run.usage() {
            figures.extend(
                ["total time", "median time", "worst time"].into_iter().zip(usage.show_times()),
            );
            figures.push(("slowest case", usage.slowest[0].name.to_string()));
            figures.extend(usage.peak_kib.map(|kib| ("peak memory", phrases::memory(kib))));
        }
        figures.into_iter().map(|(label, text)| (label.to_owned(), (PLAIN, text))).collect()
    })
}

fn usage_lines(usage: &Usage, width: usize) -> String {
    let [total, median, worst] = usage.show_times();
    let time = format!("total {total}, median {median}, worst {worst}");
    let mut lines = wrap_beside("  time     ", &time, width);
    lines.extend(usage.peak_kib.map(|kib| format!("  memory   peak {}\n", phrases::memory(kib))));
    if usage.slowest.len() > 1 {
        let times: Vec<_> = usage.slowest.iter().map(|case| show_millis(case.cpu_ms)).collect();
        let digits = times.iter().map(|time| time.width()).max().unwrap_or(0);
        for ((case, time), label) in usage.slowest.iter().zip(times).zip(["slowest", "", ""]) {
            let name = clip_name(&case.name, width.saturating_sub(13 + digits));
            lines += &format!("  {label:<9}{time:>digits$}  {name}\n");
        }
    }
    lines
}
