//! The layout of Canvas's gradebook export.
//!
//! The columns are the student's details up to `Section`, custom columns, assignments and totals.
//! Above the students are an optional row that says `Muted` or `Manual Posting`, and the points.

use crate::grade::sheet::columns::{Columns, assignment_name};
use crate::grade::sheet::numbers::is_numeric;

/// Canvas imports no column as an assignment whose header contains one of these.
const TOTALS: [&str; 8] = [
    "Current Score",
    "Current Points",
    "Current Grade",
    "Final Score",
    "Final Points",
    "Final Grade",
    "Override Score",
    "Override Grade",
];

pub(super) struct Export {
    /// The row `Points Possible`.
    pub points_row: Option<usize>,
}

impl Export {
    pub(super) fn detect(columns: Columns<'_>) -> Option<Self> {
        let sheet = columns.sheet;
        let points_row = columns.rows().find(|&row| {
            // Canvas indents the label, which tells the row even if it has been translated.
            let is_indented = sheet.rows[row].first().is_some_and(|it| it.starts_with("    "));
            sheet.rows[row].iter().any(|cell| cell.trim().eq_ignore_ascii_case("points possible"))
                || (is_indented && !sheet.cell(row, 0).is_empty() && sheet.cell(row, 1).is_empty())
        });
        let has_assignment = columns.all().any(|it| assignment_name(columns.title(it)).is_some());
        let has_ids = columns.titled("id").and(columns.titled("sis login id")).is_some();
        (has_ids || (has_assignment && points_row.is_some())).then_some(Self { points_row })
    }

    /// Returns the reason why Canvas would not import the column as an assignment's marks.
    pub(super) fn objection(&self, columns: Columns<'_>, column: usize) -> Option<&'static str> {
        let title = columns.title(column);
        let points = self.points_row.map_or("", |row| columns.sheet.cell(row, column));
        let is_assignment = |column| assignment_name(columns.title(column)).is_some();
        // `(read only)` is translated, but keeps its brackets.
        if points.starts_with(['(', '（']) && !is_numeric(points) {
            Some("Canvas marks it as read only")
        } else if TOTALS.iter().any(|total| title.contains(total)) {
            Some("Canvas takes it for a total of the course")
        } else if is_assignment(column) || is_numeric(points) {
            None
        } else if columns.titled("section").is_some_and(|section| column <= section) {
            Some("it describes the students")
        } else if !(0..column).any(is_assignment) && columns.all().any(is_assignment) {
            Some("it is a column for notes, with nothing under Points Possible")
        } else {
            // Canvas offers to create an assignment for a column that the teacher added.
            None
        }
    }
}
