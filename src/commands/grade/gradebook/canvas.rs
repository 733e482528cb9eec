//! The layout of Canvas's gradebook export.
//!
//! The columns are the student's details up to `Section`, custom columns, assignments and totals.
//! Above the students are an optional row that says `Muted` or `Manual Posting`, and the points.

use crate::commands::grade::sheet::columns::{Columns, assignment_name, normal_title};
use crate::commands::grade::sheet::numbers::is_numeric;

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

/// The students' details, in the only order in which Canvas imports them.
#[rustfmt::skip]
const DETAILS: [&str; 9] = [
    "student", "lastname", "firstname", "id", "sis user id", "sis login id", "integration id",
    "root account", "section",
];

pub(super) struct CanvasExport {
    /// The row `Points Possible`.
    pub points_row: Option<usize>,
    /// The columns that describe the students, in the order for an upload.
    pub details: Vec<usize>,
    first_assignment: Option<usize>,
}

impl CanvasExport {
    pub(super) fn detect(columns: Columns<'_>) -> Option<Self> {
        let sheet = columns.sheet;
        let points_row = columns.rows().find(|&row| {
            // Canvas indents the label, which tells the row even if it has been translated.
            let is_indented = sheet.rows[row].first().is_some_and(|cell| cell.starts_with("    "));
            sheet.rows[row].iter().any(|cell| normal_title(cell) == "points possible")
                || (is_indented && !sheet.cell(row, 0).is_empty() && sheet.cell(row, 1).is_empty())
        });
        let first_assignment =
            columns.all().find(|&column| assignment_name(columns.title(column)).is_some());
        let has_ids = columns.titled("id").and(columns.titled("sis login id")).is_some();
        let has_name = DETAILS[..2].iter().any(|title| columns.titled(title).is_some());
        let details = if has_name && columns.titled("id").is_some() {
            DETAILS.iter().filter_map(|title| columns.titled(title)).collect()
        } else {
            // The headers are translated.
            let end = columns.titled("section").map(|section| section + 1).or(first_assignment);
            (0..end.unwrap_or(columns.all().end)).collect()
        };
        let is_export = has_ids || (first_assignment.is_some() && points_row.is_some());
        is_export.then_some(Self { points_row, details, first_assignment })
    }

    /// Returns the reason why Canvas would not import the column as an assignment's marks.
    pub(super) fn objection(&self, columns: Columns<'_>, column: usize) -> Option<&'static str> {
        let title = columns.title(column);
        let points = self.points_row.map_or("", |row| columns.sheet.cell(row, column));
        // `(read only)` is translated, but keeps its brackets.
        if points.starts_with(['(', '（']) && !is_numeric(points) {
            Some("Canvas marks it as read only")
        } else if TOTALS.iter().any(|total| title.contains(total)) {
            Some("Canvas takes it for a total of the course")
        } else if assignment_name(title).is_some() || is_numeric(points) {
            None
        } else if self.details.contains(&column) && self.details.len() < columns.all().end {
            Some("it describes the students")
        } else if self.first_assignment.is_some_and(|first| column < first) {
            Some("it is a column for notes, with nothing under Points Possible")
        } else {
            // Canvas offers to create an assignment for a column that the teacher added.
            None
        }
    }
}
