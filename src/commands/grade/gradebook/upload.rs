//! `upload/marks.csv`: only the cells that this grading decided.
//!
//! Importers take every cell that they are given for a change, even a blank one. So the rows of
//! students without a mark and the columns of other assignments are left out.

use anyhow::Result;
use askama::filters::{Escaper, Html};

use super::kind::GradebookKind;
use super::{Gradebook, blackboard, brightspace};
use crate::commands::grade::sheet::columns::{Columns, blackboard_item};
use crate::commands::grade::sheet::{Sheet, escape_formulas, mend_formulas};
use crate::commands::grade::{Graded, feedback};

/// Tells our part of a Moodle comment from the teacher's, in a worksheet that is downloaded later.
const COMMENT_START: &str = "Automatic feedback:";

/// A row that gets a mark.
pub(super) struct UploadSheet<'a> {
    pub row: usize,
    /// With a decimal point.
    pub mark: String,
    pub graded: &'a Graded<'a>,
}

impl Gradebook {
    pub(super) fn upload(&self, written: &[UploadSheet<'_>]) -> Result<Vec<u8>> {
        let (columns, target) = (Columns::of(&self.sheet)?, &self.target);
        let kept = self.upload_columns(columns);
        // These are read in the notation that they were written in.
        let is_as_given = matches!(target.kind, GradebookKind::Plain | GradebookKind::Blackboard);
        let comments = target.kind.worksheet().and_then(|worksheet| worksheet.comments);
        let copy = |row: usize, column: usize| self.sheet.rows[row].get(column).cloned();
        let mut rows =
            vec![Vec::from_iter(kept.iter().map(|&column| columns.title(column).to_owned()))];
        if let GradebookKind::Canvas(export) = &target.kind
            && let Some(row) = export.points_row
        {
            let cell = |&column: &usize| {
                let cell = copy(row, column).unwrap_or_default();
                target.decimal_mark.read(&cell).map_or(cell, |points| points.to_string())
            };
            rows.push(kept.iter().map(cell).collect());
        }
        for UploadSheet { row, mark, graded } in written {
            let cell = |&column: &usize| {
                let old = copy(*row, column).unwrap_or_default();
                if column == target.column {
                    if is_as_given { target.decimal_mark.write(mark) } else { mark.clone() }
                } else if Some(column) == comments {
                    comment(&old, graded)
                } else if column == target.join.column || old == "-" {
                    old
                } else {
                    escape_formulas(&old)
                }
            };
            rows.push(kept.iter().map(cell).collect());
        }
        if is_as_given { self.sheet.with_rows(rows) } else { Sheet::standard(rows) }.to_bytes()
    }

    fn upload_columns(&self, columns: Columns<'_>) -> Vec<usize> {
        let (id, marks) = (self.target.join.column, self.target.column);
        if let GradebookKind::Canvas(export) = &self.target.kind {
            let details = export.details.iter().copied().filter(|&column| column != marks);
            return details.chain([marks]).collect();
        }
        let first_item =
            columns.all().find(|&column| blackboard_item(columns.title(column)).is_some());
        let is_translated = columns.titled("username").is_none();
        let is_kept = |&column: &usize| match &self.target.kind {
            GradebookKind::Blackboard if is_translated => Some(column) < first_item,
            GradebookKind::Blackboard => {
                column == id || columns.is_titled(column, &blackboard::DETAILS)
            }
            // A worksheet is about one assignment, and its importer needs several of the columns.
            GradebookKind::Moodle(_) => true,
            GradebookKind::Brightspace => {
                columns.is_titled(column, &brightspace::KEYS)
                    || columns.is_titled(column, &[brightspace::END_OF_LINE])
            }
            GradebookKind::Plain | GradebookKind::Canvas(_) => column == id,
        };
        columns.all().filter(|column| *column == marks || is_kept(column)).collect()
    }
}

/// Moodle takes the cell for HTML, and puts it in the place of the whole comment.
fn comment(old: &str, graded: &Graded<'_>) -> String {
    let mut ours = format!("<p>{COMMENT_START}");
    for line in feedback::summary(graded) {
        ours += "<br>";
        // Writing to a string cannot fail.
        let _ = Html.write_escaped_str(&mut ours, &crate::files::visible(&line));
    }
    let (before, after) = old.split_once(COMMENT_START).map_or((old, ""), |(before, rest)| {
        let after = rest.split_once("</p>").map_or("", |(_, after)| after);
        (before.strip_suffix("<p>").unwrap_or(before), after)
    });
    // An empty element hides a formula from a spreadsheet, and shows nothing to the student.
    mend_formulas(&format!("{before}{ours}</p>{after}"), |part| format!("<span></span>{part}"))
}
