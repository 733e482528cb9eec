//! Programs side by side.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::model::Run;
use crate::report::draw::layout::{clip_name, pad};
use crate::report::draw::style::{BOLD, paint};

const GAP: usize = 2;
/// Narrower columns would cut figures, so the table continues below instead.
const NARROWEST_NAME: usize = 20;

pub(super) struct TableRow {
    pub label: String,
    /// One for each program.
    pub cells: Vec<(Style, String)>,
}

/// A column for each run, headed by its program where there are several.
pub(super) fn draw(runs: &[&Run], rows: &[TableRow], width: usize) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let cells = runs.iter().map(|run| (BOLD, run.program.clone())).collect();
    let heading = (runs.len() > 1).then(|| TableRow { label: String::new(), cells });
    let rows = || heading.iter().chain(rows);
    let needed = |column: usize, most: usize| {
        rows().map(|row| clip_name(&row.cells[column].1, most).width()).max().unwrap_or(0)
    };
    // Labels give way to the columns, down to a quarter of the screen.
    let wanted: usize = (0..runs.len()).map(|column| GAP + needed(column, NARROWEST_NAME)).sum();
    let spare = width.saturating_sub(GAP + wanted).max(width / 4);
    let label_width = rows().map(|row| clip_name(&row.label, spare).width()).max().unwrap_or(0);
    let room = width.saturating_sub(GAP + label_width);
    let fair = (room / runs.len()).saturating_sub(GAP).max(NARROWEST_NAME);
    let widths: Vec<usize> = (0..runs.len()).map(|column| needed(column, fair)).collect();
    let (mut bands, mut first) = (Vec::new(), 0);
    while first < runs.len() {
        let mut used = 0;
        let fits = |column: &&usize| {
            used += GAP + **column;
            used <= room
        };
        let end = first + widths[first..].iter().take_while(fits).count().max(1);
        let line = |row: &TableRow| {
            let mut line = format!("  {}", pad(&clip_name(&row.label, label_width), label_width));
            for (column, (style, text)) in row.cells.iter().enumerate().take(end).skip(first) {
                let padded = if column + 1 < end { widths[column] } else { 0 };
                line += &format!("  {}", paint(*style, pad(&clip_name(text, fair), padded)));
            }
            line + "\n"
        };
        bands.push(rows().map(line).collect::<String>());
        first = end;
    }
    bands.join("\n")
}
