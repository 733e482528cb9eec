//! A line for each case; in a large run, only for those that need a look.

use unicode_width::UnicodeWidthStr;

use super::table::{self, TableRow};
use super::{View, title};
use crate::model::summary::{Across, across};
use crate::model::units::show_millis;
use crate::model::{CaseResult, Run, Verdict};
use crate::report::draw::layout::{clip, clip_name, pad};
use crate::report::draw::style::{self, BOLD, DIM, NOTICE, PLAIN, paint};
use crate::report::phrases;

const SMALL_RUN: usize = 30;
const MOST_NOTABLE: usize = 15;
const WIDE: usize = 100;

pub(super) fn draw(runs: &[&Run], view: View) -> String {
    let small = runs.iter().all(|run| run.total <= view.most(SMALL_RUN));
    // After a compile error every line would say the same.
    let listed = |case: &CaseResult| {
        case.verdict != Verdict::Ce && (small || case.close || case.went_wrong())
    };
    if !runs.iter().any(|run| run.cases.iter().any(listed)) {
        return String::new();
    }
    let most = if small { usize::MAX } else { MOST_NOTABLE };
    let (lines, all) = if let [run] = runs {
        let cases: Vec<_> = run.cases.iter().filter(|case| listed(case)).collect();
        (draw_lines(&cases[..cases.len().min(most)], view.width), cases.len())
    } else {
        let mut cases = across(runs);
        cases.retain(|case| case.results.iter().flatten().any(|case| listed(case)));
        let rows: Vec<TableRow> = cases.iter().take(most).map(side_by_side).collect();
        (table::draw(runs, &rows, view.width), cases.len())
    };
    let rest =
        if all > most { view.left_out(&format!("{} more", all - most)) } else { String::new() };
    format!("{}\n{lines}{rest}", paint(BOLD, title(runs, view.width)))
}

fn draw_lines(cases: &[&CaseResult], width: usize) -> String {
    let remarks = cases.iter().any(|case| case.close || case.went_wrong());
    // Where both do not fit, what went wrong matters more than the memory.
    let has_memory =
        cases.iter().any(|case| case.memory_kib.is_some()) && (!remarks || width >= WIDE);
    let room = width.saturating_sub(if has_memory { 27 } else { 16 });
    let most = if remarks { room * 3 / 5 } else { room };
    let name_width =
        cases.iter().map(|case| clip_name(&case.name, most).width()).max().unwrap_or(0);
    let line = |case: &&CaseResult| {
        let verdict = paint(style::of_verdict(case.verdict), format_args!("{:>4}", case.verdict));
        let time = if case.ran() { show_millis(case.cpu_ms) } else { String::new() };
        let mut figures = format!("{time:>8}");
        if has_memory {
            figures += &format!("{:>11}", case.memory_kib.map(phrases::memory).unwrap_or_default());
        }
        let name = clip_name(&case.name, name_width);
        let remark = match (case.close, case.went_wrong()) {
            (false, false) => return format!("{verdict}  {}  {name}\n", paint(DIM, figures)),
            (true, false) => phrases::CLOSE.to_owned(),
            (true, true) => format!("(close) {}", case.headline()),
            (false, true) => case.headline().to_owned(),
        };
        let remark = clip(&remark, room.saturating_sub(name_width + 2));
        let remark = paint(if case.close { NOTICE } else { PLAIN }, remark);
        format!("{verdict}  {}  {}  {remark}\n", paint(DIM, figures), pad(&name, name_width))
    };
    cases.iter().map(line).collect()
}

fn side_by_side(case: &Across) -> TableRow {
    let cell = |result: &Option<&CaseResult>| {
        let Some(case) = result else { return (DIM, "–".to_owned()) };
        let time = if case.ran() { show_millis(case.cpu_ms) } else { String::new() };
        let text = format!("{:<3} {time}{}", case.verdict, if case.close { " close" } else { "" });
        (style::of_verdict(case.verdict), text.trim_end().to_owned())
    };
    TableRow { label: case.name.to_owned(), cells: case.results.iter().map(cell).collect() }
}
