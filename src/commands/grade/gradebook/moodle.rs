//! The layout of Moodle's grading worksheet.
//!
//! Every header is translated, so columns are found by their cells and their order: the participant
//! comes first, and the grade is followed by the maximum or the scale, an optional workflow state,
//! and whether the grade can be changed.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::commands::grade::intake::{Layout, Student};
use crate::commands::grade::sheet::columns::Columns;
use crate::commands::grade::sheet::numbers::{is_numeric, split_prefix};
use crate::model::summary::frequencies;

/// The words under `Grade can be changed` in widely used languages, in lower case.
const YES: &str = "yes ja oui sí si sì sim bai tak ano áno da igen kyllä jah jā taip já evet ya \
                   có да так ναι כן نعم بله हाँ ใช่ 예 네 はい 是";
const NO: &str = "no nein nee nej nei non não ez nie ne nu nem ei nē hayır tidak không \
                  нет ні не όχι לא لا خیر नहीं ไม่ ไม่ใช่ 아니오 아니요 いいえ 否";

pub(super) struct Worksheet {
    /// The column with cells like `Participant 12`.
    pub participants: usize,
    pub grade: Option<usize>,
    /// Whether the grades are the names in a scale, such as `Pass` and `Fail`, instead of points.
    pub has_scale: bool,
    /// The rows that Moodle skips on upload, because their grade is locked or overridden.
    pub locked_rows: HashSet<usize>,
    /// The column `Feedback comments`.
    pub comments: Option<usize>,
    /// The rows of the participants.
    rows: Vec<usize>,
}

impl Worksheet {
    pub(super) fn detect(columns: Columns<'_>, download: Layout) -> Option<Self> {
        let identifier = columns.titled("identifier");
        let first = columns.all().find(|&column| !columns.title(column).is_empty());
        // Some languages call it `ID`. Beside such a column, `Student 1` in the first is a name.
        let participants = identifier.or(columns.titled("id")).or(first)?;
        let rows =
            Vec::from_iter(split_prefix(columns.cells(participants))?.iter().map(|cell| cell.0));
        let cells = WorksheetCells { columns, rows: &rows };
        let grade = columns.titled("grade").or_else(|| cells.translated_grade());
        let can_change =
            columns.titled("grade can be changed").or_else(|| cells.can_change_after(grade?));
        // Logins such as `s1001` look like participants too, so it takes a second sign.
        if identifier.is_none() && can_change.is_none() && download != Layout::Moodle {
            return None;
        }
        let is_locked = |&row: &usize| {
            can_change.is_some_and(|column| is_among(NO, columns.sheet.cell(row, column)))
        };
        let locked_rows = rows.iter().copied().filter(is_locked).collect();
        let has_scale = grade.is_some_and(|grade| cells.is_scale(grade + 1));
        let comments =
            columns.titled("feedback comments").or_else(|| cells.translated_comments(grade?));
        Some(Self { participants, grade, has_scale, locked_rows, comments, rows })
    }

    /// Returns the row of each member of a group that handed in, with that submission.
    pub(super) fn group_members<'a>(
        &self,
        columns: Columns<'_>,
        students: &'a [Student],
    ) -> Vec<(usize, &'a Student)> {
        // Moodle drops these characters from the name of a folder.
        let in_name = |text: &str| {
            let text =
                text.replace('_', " ").replace(|character| "&<>\"`|':\\/".contains(character), "");
            text.trim().nfc().collect::<String>()
        };
        let names = HashMap::<_, _>::from_iter(
            students.iter().map(|student| (in_name(&student.name), student)),
        );
        let members = |column: usize| {
            let cells =
                columns.cells(column).filter(|(row, _)| self.rows.binary_search(row).is_ok());
            Vec::from_iter(cells.filter_map(|(row, cell)| Some((row, *names.get(&in_name(cell))?))))
        };
        // A translated column is known by its cells. It comes after the name or the status.
        let names_most = |&column: &usize| {
            HashSet::<_>::from_iter(members(column).iter().map(|member| &member.1.name)).len() * 2
                > names.len()
        };
        let is_translated = columns.titled("grade").is_none();
        let translated = || {
            let mut later = self.participants + 2..self.grade?;
            (is_translated && members(self.participants + 1).is_empty())
                .then(|| later.find(names_most))?
        };
        let mut members =
            columns.titled("group").or_else(translated).map(members).unwrap_or_default();
        // Two groups of one name cannot be told apart.
        let uses = frequencies(students.iter().map(|student| in_name(&student.name)));
        members.retain(|(_, group)| uses[&in_name(&group.name)] == 1);
        members
    }

    /// Returns the cell with the maximum, which is the same in every participant's row.
    pub(super) fn maximum<'a>(&self, columns: Columns<'a>, grade: usize) -> Option<&'a str> {
        let column = columns.titled("maximum grade").unwrap_or(grade + 1);
        WorksheetCells { columns, rows: &self.rows }.shared(column).filter(|cell| is_numeric(cell))
    }
}

/// The participants' cells, without any row that the teacher added.
struct WorksheetCells<'a, 'rows> {
    columns: Columns<'a>,
    rows: &'rows [usize],
}

impl<'a> WorksheetCells<'a, '_> {
    /// Returns the different texts in the column, leaving out empty cells.
    fn distinct(&self, column: usize) -> Vec<&'a str> {
        let cells = self.rows.iter().map(|&row| self.columns.sheet.cell(row, column));
        Vec::from_iter(HashSet::<_>::from_iter(cells.filter(|cell| !cell.is_empty())))
    }

    /// Returns the text that every participant has in the column.
    fn shared(&self, column: usize) -> Option<&'a str> {
        let cell = |&row: &usize| self.columns.sheet.cell(row, column);
        let first = cell(self.rows.first()?);
        self.rows.iter().all(|row| cell(row) == first).then_some(first)
    }

    fn translated_grade(&self) -> Option<usize> {
        let is_maximum = |column| self.shared(column).is_some_and(is_numeric);
        let takes_points = |column: usize| {
            is_maximum(column + 1)
                && !is_maximum(column + 2)
                && self.distinct(column).into_iter().all(is_numeric)
        };
        let is_confirmed = |&column: &usize| self.can_change_after(column).is_some();
        let fits = |&column: &usize| {
            takes_points(column) || (self.is_scale(column + 1) && is_confirmed(&column))
        };
        let mut candidates = Vec::from_iter(self.columns.all().filter(fits));
        if candidates.len() > 1 {
            // A department's number can be the same for everyone, as the maximum is.
            candidates.retain(is_confirmed);
        }
        candidates.first().copied().filter(|_| candidates.len() == 1)
    }

    /// The comments are last, after the time of the last grading, which is a date or a dash.
    fn translated_comments(&self, grade: usize) -> Option<usize> {
        let is_time = |cell: &&str| {
            *cell == "-"
                || (cell.contains("20")
                    && cell.contains(':')
                    && cell.len() < 80
                    && !cell.contains('<'))
        };
        let has_times = |column| {
            Some(self.distinct(column))
                .is_some_and(|values| !values.is_empty() && values.iter().all(is_time))
        };
        let last = self.columns.all().end - 1;
        (last > grade + 2 && has_times(last - 1) && !has_times(last)).then_some(last)
    }

    /// Moodle lists a scale's names in one cell, each on its own line.
    fn is_scale(&self, column: usize) -> bool {
        let is_last = column + 1 == self.columns.all().end;
        self.columns.is_titled(column, &["scale"])
            || (!is_last && self.shared(column).is_some_and(|cell| cell.contains('\n')))
    }

    /// Finds the column of `Yes` and `No`, which the workflow state may push one to the right.
    fn can_change_after(&self, grade: usize) -> Option<usize> {
        [grade + 2, grade + 3].into_iter().find(|&column| {
            let words = self.distinct(column);
            let is_filled = |&&row: &&usize| !self.columns.sheet.cell(row, column).is_empty();
            words.len() <= 2
                && words.iter().any(|word| is_among(YES, word) || is_among(NO, word))
                && self.rows.iter().filter(is_filled).count() * 2 > self.rows.len()
        })
    }
}

fn is_among(words: &str, cell: &str) -> bool {
    let cell = cell.to_lowercase();
    words.split(' ').any(|word| word == cell)
}
