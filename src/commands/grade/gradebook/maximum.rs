//! Finding what full marks are worth in a column.

use anyhow::{Result, bail};

use super::join::Join;
use super::kind::GradebookKind;
use crate::commands::grade::sheet::columns::Columns;
use crate::commands::grade::sheet::numbers::{DecimalMark, is_numeric, number};
use crate::files::join_words;
use crate::model::units::abridged_list;

/// The labels of a row that can only be the maximum, as [`normal_label`] gives them.
const LABELS: [&str; 14] = [
    "points possible",
    "possible points",
    "points available",
    "marks available",
    "out of",
    "full marks",
    "max points",
    "maximum points",
    "max marks",
    "maximum marks",
    "maximale punktzahl",
    "barème",
    "만점",
    "배점",
];

/// These labels may also mean the best mark in the class, or a student called Max.
const UNCLEAR_LABELS: [&str; 6] =
    ["max", "maximum", "max score", "maximum score", "max grade", "maximum grade"];

/// Returns the cell in which the sheet states the column's maximum.
pub(super) fn stated<'a>(
    columns: Columns<'a>,
    kind: &GradebookKind,
    join: &Join,
    column: usize,
) -> Option<&'a str> {
    match kind {
        GradebookKind::Canvas(export) => {
            export.points_row.map(|row| columns.sheet.cell(row, column))
        }
        GradebookKind::Moodle(worksheet) => worksheet.maximum(columns, column),
        GradebookKind::Blackboard => super::blackboard::maximum(columns.title(column)),
        GradebookKind::Brightspace => super::brightspace::maximum(columns.title(column)),
        GradebookKind::Plain => stated_in_plain_sheet(columns, join, column),
    }
}

fn stated_in_plain_sheet<'a>(columns: Columns<'a>, join: &Join, column: usize) -> Option<&'a str> {
    let mut labelled = columns.cells(column).filter(|&(row, _)| is_maximum_row(columns, join, row));
    if let Some((_, first)) = labelled.next() {
        return labelled.all(|(_, cell)| cell == first).then_some(first);
    }
    // Below the students, or beside a row such as `Average`, `Max` is likely to be a statistic.
    let [(row, cell)] = numbers_without_id(columns, join, column)[..] else { return None };
    let is_above_students = join.rows.first().is_some_and(|(first, _)| row < *first);
    let label = normal_label(columns.sheet.label(row));
    (is_above_students && UNCLEAR_LABELS.contains(&label.as_str())).then_some(cell)
}

/// Returns the value of the `stated` cell, or an error that asks for `--gradebook-max`.
pub(super) fn read(
    columns: Columns<'_>,
    join: &Join,
    column: usize,
    stated: Option<&str>,
    decimal_mark: Option<DecimalMark>,
) -> Result<f64> {
    let value = stated.and_then(|cell| number(cell, decimal_mark));
    if let Some(maximum) = value.filter(|&maximum| maximum > 0.0) {
        return Ok(maximum);
    }
    let others = numbers_without_id(columns, join, column);
    let show = |&(row, cell): &(usize, &str)| format!("{cell} for {:?}", columns.sheet.label(row));
    let seen = match stated.filter(|cell| !cell.is_empty()) {
        Some(cell) => format!(" (it has {cell:?})"),
        None if others.is_empty() => String::new(),
        None => format!(" (it has {})", abridged_list(others.iter().map(show), 3)),
    };
    bail!(
        "it gives no clear maximum for {:?}{seen}; say it with --gradebook-max POINTS",
        columns.title(column)
    )
}

fn is_maximum_row(columns: Columns<'_>, join: &Join, row: usize) -> bool {
    match columns.sheet.cell(row, join.column) {
        "" => columns.sheet.rows[row].iter().any(|cell| is_label(cell)),
        id => is_label(id),
    }
}

pub(super) fn is_label(cell: &str) -> bool {
    LABELS.contains(&normal_label(cell).as_str())
}

/// Returns the cell in lower case and without punctuation.
fn normal_label(cell: &str) -> String {
    join_words(&cell.to_lowercase(), |character| !character.is_alphanumeric(), " ")
}

fn numbers_without_id<'a>(
    columns: Columns<'a>,
    join: &Join,
    column: usize,
) -> Vec<(usize, &'a str)> {
    let has_no_id = |row| columns.sheet.cell(row, join.column).is_empty();
    columns.cells(column).filter(|&(row, cell)| has_no_id(row) && is_numeric(cell)).collect()
}
