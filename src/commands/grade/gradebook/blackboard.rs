//! The layout of Blackboard's Work Offline sheet.
//!
//! The columns are the student's names and `Username`, further details, and items with headers such
//! as `Quiz 3 [Total Pts: 10 Score] |664617`. An upload finds its column by that last number.

use crate::commands::grade::sheet::columns::{Columns, blackboard_item};

/// What an upload keeps beside the marks.
pub(super) const DETAILS: [&str; 4] = ["last name", "first name", "username", "student id"];
/// The ways of showing an item other than as points.
const DISPLAYS: [&str; 4] = ["Percentage", "Letter", "Text", "Complete/Incomplete"];

pub(super) fn detect(columns: Columns<'_>) -> bool {
    columns.all().any(|column| blackboard_item(columns.title(column)).is_some())
}

pub(super) fn maximum(header: &str) -> Option<&str> {
    let (_, points) = blackboard_item(header)?;
    let start = points.find(|letter: char| letter.is_ascii_digit())?;
    Some(points[start..].trim_end_matches(|letter: char| !letter.is_ascii_digit()))
}

/// Returns the reason why Blackboard would not take points in the column.
pub(super) fn objection(header: &str) -> Option<&'static str> {
    match blackboard_item(header) {
        None => Some("Blackboard reads marks from its own items only"),
        Some((_, points)) if points.contains("up to") => Some("Blackboard calculates it"),
        Some((_, points)) if DISPLAYS.iter().any(|display| points.ends_with(display)) => {
            Some("it does not show points; set its display to Score, and download the sheet again")
        }
        Some(_) => None,
    }
}

/// Whether a cell stands for work that has no mark yet, as `Needs Grading(7.00)` does.
pub(super) fn is_unmarked(cell: &str) -> bool {
    ["Needs Grading", "Needs Marking", "In Progress"].iter().any(|words| cell.starts_with(words))
}
