//! Choosing the column for the marks, and refusing one that cannot hold them.

use anyhow::{Result, bail, ensure};

use super::join::{ID_TITLES, Join};
use super::kind::GradebookKind;
use super::{GradebookOptions, blackboard};
use crate::commands::grade::sheet::columns::{Columns, assignment_name, brightspace_item};
use crate::commands::grade::sheet::numbers::{is_numeric, number};
use crate::model::units::is_number;

/// The cells for a student who is excused, or was not given the assignment.
pub(super) const EXEMPT: [&str; 3] = ["ex", "n/a", "exempt"];

/// What else people write in a column of marks for a student who has none, in lower case.
const NO_MARK: [&str; 11] =
    ["-", "--", "–", "—", "?", "na", "#n/a", "null", "absent", "missing", "excused"];

/// The headers of a student's details, which may be empty or hold small numbers, in lower case.
const DETAIL_TITLES: [&str; 18] = [
    "name",
    "full name",
    "first name",
    "last name",
    "student",
    "student number",
    "login",
    "email",
    "section",
    "group",
    "team",
    "status",
    "notes",
    "remark",
    "remarks",
    "comment",
    "comments",
    "feedback",
];

/// Whole numbers of this length are ids, unless `--gradebook-max` is as large.
const ID_DIGITS: usize = 5;

pub(super) struct MarkColumns<'a> {
    pub columns: Columns<'a>,
    pub kind: &'a GradebookKind,
    pub join: &'a Join,
    pub options: &'a GradebookOptions,
}

impl MarkColumns<'_> {
    pub(super) fn choose(&self) -> Result<usize> {
        let columns = self.columns;
        ensure!(
            !self.kind.worksheet().is_some_and(|worksheet| worksheet.has_scale),
            "its assignment is graded on a scale, so Moodle would skip every number; set the \
             assignment's grade type to Point and download the worksheet again"
        );
        let column = match (&self.options.column, self.kind) {
            (Some(name), _) => columns.named(name, "--gradebook-column")?,
            (None, GradebookKind::Moodle(worksheet)) => {
                self.only_one(Vec::from_iter(worksheet.grade))?
            }
            (None, GradebookKind::Canvas(export)) => {
                // An assignment that holds text still counts, since it may be the one that is meant.
                let is_assignment = |&column: &usize| {
                    assignment_name(columns.title(column)).is_some()
                        && export.objection(columns, column).is_none()
                };
                self.only_one(columns.all().filter(is_assignment).collect())?
            }
            (None, GradebookKind::Blackboard) => {
                let is_item =
                    |&column: &usize| blackboard::objection(columns.title(column)).is_none();
                self.only_one(columns.all().filter(is_item).collect())?
            }
            (None, GradebookKind::Brightspace) => self.only_one(self.usable())?,
            (None, GradebookKind::Plain) => self.only_one(Vec::new())?,
        };
        match self.objection(column) {
            Some(reason) => bail!(
                "its column {:?} cannot hold marks: {reason}; {}",
                columns.title(column),
                self.request(self.usable())
            ),
            None => Ok(column),
        }
    }

    /// Returns the columns that can hold marks.
    pub(super) fn usable(&self) -> Vec<usize> {
        self.columns.all().filter(|&column| self.objection(column).is_none()).collect()
    }

    fn only_one(&self, candidates: Vec<usize>) -> Result<usize> {
        let choices = match candidates[..] {
            [column] => return Ok(column),
            [] => self.usable(),
            _ => candidates,
        };
        bail!("cannot tell which column is for these marks; {}", self.request(choices))
    }

    fn request(&self, choices: Vec<usize>) -> String {
        if choices.is_empty() {
            return "add an empty column for them and name it with --gradebook-column".to_owned();
        }
        format!("give a name or number with --gradebook-column:{}", self.columns.list(choices))
    }

    /// Returns the reason why the column cannot hold marks.
    fn objection(&self, column: usize) -> Option<String> {
        let columns = self.columns;
        if column == self.join.column || columns.is_titled(column, &ID_TITLES) {
            return Some("it holds the students' ids".to_owned());
        }
        let of_system = match self.kind {
            GradebookKind::Canvas(export) => export.objection(columns, column),
            GradebookKind::Moodle(worksheet) => worksheet
                .grade
                .is_some_and(|grade| grade != column)
                .then_some("Moodle reads marks from the column of grades only"),
            GradebookKind::Brightspace => brightspace_item(columns.title(column))
                .is_none()
                .then_some("Brightspace reads marks from an item's Points Grade only"),
            GradebookKind::Blackboard => blackboard::objection(columns.title(column)),
            GradebookKind::Plain => None,
        };
        let of_title = columns.is_titled(column, &DETAIL_TITLES);
        let reason = of_system.or(of_title.then_some("it describes the students"));
        reason.map(str::to_owned).or_else(|| self.objection_to_cells(column))
    }

    fn objection_to_cells(&self, column: usize) -> Option<String> {
        let is_placeholder = |cell: &str| {
            EXEMPT.iter().chain(&NO_MARK).any(|word| cell.eq_ignore_ascii_case(word))
                || blackboard::is_unmarked(cell)
        };
        let cells = self.join.rows.iter().map(|(row, _)| self.columns.sheet.cell(*row, column));
        let cells = cells.filter(|cell| !cell.is_empty() && !is_placeholder(cell));
        let (numbers, texts): (Vec<_>, Vec<_>) = cells.partition(|cell| is_numeric(cell));
        if texts.len() > numbers.len() {
            let what = if texts[0].starts_with('=') { "formulas" } else { "text" };
            return Some(format!("it holds {what}, such as {:?} (clear it to use it)", texts[0]));
        }
        let is_id = |cell: &&str| {
            is_number(cell) && cell.len() >= ID_DIGITS && number(cell, None) > self.options.most
        };
        let example = numbers.first().filter(|_| numbers.iter().all(is_id))?;
        Some(format!("it holds ids, such as {example}"))
    }
}
