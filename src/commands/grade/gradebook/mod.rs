//! Filling in the teacher's sheet: a course system's export or one of their own.

mod blackboard;
mod brightspace;
mod canvas;
mod join;
mod kind;
mod mark_column;
mod maximum;
mod moodle;
mod moodle_timing;
mod names;
mod owners;
mod target;
mod upload;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};

use self::join::submission_key;
use self::mark_column::EXEMPT;
use self::owners::RowOwner;
use self::target::MarkTarget;
use self::upload::UploadSheet;
use super::intake::Student;
use super::intake::moodle::feedback_entry;
use super::sheet::columns::Columns;
use super::sheet::numbers::number;
use super::sheet::{Sheet, normal_id};
use super::{Class, Graded, Layout};
use crate::files::show_path;
use crate::model::summary::show_mark;
use crate::model::units::{count, without_trailing_zeros};

/// The values of `--gradebook-column`, `--gradebook-id` and `--gradebook-max`.
pub(crate) struct GradebookOptions {
    pub column: Option<String>,
    pub id: Option<String>,
    pub most: Option<f64>,
}

pub(crate) struct Gradebook {
    sheet: Sheet,
    target: MarkTarget,
}

pub(crate) struct Filled {
    pub bytes: Vec<u8>,
    /// What the course system imports.
    pub(super) upload: Vec<u8>,
    pub(super) system: Layout,
    /// For a Moodle worksheet, each participant's entry in the feedback zip, with their submission's index.
    pub(super) feedback_entries: Option<Vec<(String, usize)>>,
    pub summary: String,
    /// The students whose marks do not get into the sheet, by their indices.
    pub left_out: Vec<usize>,
    /// What needs the teacher's attention, as lists under their headings.
    pub lists: Vec<(&'static str, Vec<String>)>,
}

impl Gradebook {
    /// Fails if the sheet leaves it unclear where the marks go, or has no row for any submission.
    pub(crate) fn read(path: &Path, class: &Class, options: &GradebookOptions) -> Result<Self> {
        let read = || {
            let sheet =
                Sheet::read(path, &|sheet| MarkTarget::find(sheet, class, options).is_ok())?;
            anyhow::Ok(Self { target: MarkTarget::find(&sheet, class, options)?, sheet })
        };
        read().with_context(|| format!("the gradebook {}", show_path(path)))
    }

    /// Tells the students what a Moodle worksheet says of their lateness.
    pub(crate) fn add_timing(&self, class: &mut Class) -> Result<()> {
        let columns = Columns::of(&self.sheet)?;
        let owners = self.owners(&Vec::from_iter(&class.students));
        for (row, owner) in owners.into_iter().filter(|_| self.target.kind.worksheet().is_some()) {
            let RowOwner::One(at) = owner else { continue };
            let (told, known) = (moodle_timing::read(columns, row), &mut class.students[at].timing);
            // An extension for one member is one for the group.
            if known.due.is_none() && (told.handed_in.is_some() || told.is_late.is_some()) {
                *known = told;
            }
        }
        Ok(())
    }

    /// Returns a student without files for the row that has this id.
    pub(super) fn student_with_id(&self, id: &str) -> Option<Student> {
        let join = &self.target.join;
        let (row, id) = join.rows.iter().find(|(_, own)| *own == normal_id(id))?;
        let cells = (0..self.target.column).filter(|&column| column != join.column);
        let cells = cells.map(|column| self.sheet.cell(*row, column));
        let columns = Columns::of(&self.sheet).ok()?;
        let titled = ["student", "full name", "name"].map(|title| columns.cell_under(title, *row));
        let mut cells = titled.into_iter().chain(cells);
        let name = cells.find(|cell| cell.contains(char::is_alphabetic)).unwrap_or(id);
        Some(Student { name: name.to_owned(), id: id.clone(), ..Student::default() })
    }

    /// Writes the marks into a copy of the sheet. A student without a mark keeps their old cell.
    pub(crate) fn fill(&self, class: &[Graded<'_>]) -> Result<Filled> {
        let MarkTarget { kind, join, column, title, maximum, decimal_mark, .. } = &self.target;
        let (mut sheet, mut written, mut entries) = (self.sheet.clone(), Vec::new(), Vec::new());
        let [mut absent, mut kept, mut locked, mut replaced, mut misnamed, mut too_high] =
            [const { Vec::new() }; 6];
        for (row, owner) in self.owners(&Vec::from_iter(class.iter().map(|graded| graded.student)))
        {
            let (who, old) = (self.sheet.describe(row, *column), self.sheet.cell(row, *column));
            let RowOwner::One(at) = owner else {
                match owner {
                    RowOwner::Unclear(reason) => kept.push(format!("{who}: {reason}")),
                    RowOwner::Misnamed(name) => {
                        misnamed.push(format!("{who}: handed in as {name}"))
                    }
                    _ => absent.push(who),
                }
                continue;
            };
            if let Some(worksheet) = kind.worksheet() {
                let participant = self.sheet.cell(row, worksheet.participants);
                let participant =
                    participant.trim_start_matches(|character: char| !character.is_ascii_digit());
                entries.push((feedback_entry(class[at].student, participant), at));
            }
            let Some(mark) = self.scaled(&class[at]) else { continue };
            let new = decimal_mark.write(&mark);
            if EXEMPT.iter().any(|exempt| old.eq_ignore_ascii_case(exempt)) {
                kept.push(format!("{who}: the cell says {old}"));
                continue;
            }
            if kind.worksheet().is_some_and(|worksheet| worksheet.locked_rows.contains(&row)) {
                locked.push(format!("{who}: earned {new}"));
                continue;
            }
            let value = decimal_mark.read(&new);
            if !old.is_empty()
                && !blackboard::is_unmarked(old)
                && number(old, Some(*decimal_mark)) != value
            {
                replaced.push(format!("{who}: {old} became {new}"));
            }
            if self.target.upload_limit.is_some_and(|limit| value > Some(limit)) {
                too_high.push(format!("{who}: {new}"));
            }
            sheet.set(row, *column, new);
            written.push((at, UploadSheet { row, mark, graded: &class[at] }));
        }
        let ids = HashSet::<_>::from_iter(join.rows.iter().map(|(_, id)| id));
        let has_no_row = |graded: &&Graded<'_>| !ids.contains(&submission_key(graded.student));
        let unlisted =
            class.iter().filter(has_no_row).map(|graded| graded.student.label()).collect();
        let (filled, written): (HashSet<_>, Vec<_>) = written.into_iter().unzip();
        let is_left_out = |at: &usize| class[*at].grade.score.is_some() && !filled.contains(at);
        let left_out = (0..class.len()).filter(is_left_out).collect();
        let lists = vec![
            ("Handed in, but not in the gradebook", unlisted),
            ("In the gradebook, but with no submission", absent),
            ("Left as they were in the gradebook", kept),
            ("Left as they were, since the grade is locked or overridden in Moodle", locked),
            ("Marks that replace others in the gradebook", replaced),
            ("Same id, other name, as with a group; left as they were", misnamed),
            ("Above the worksheet's maximum, so Moodle will skip them", too_high),
            ("Check the decimal mark", Vec::from_iter(self.decimal_mark_notice(&written))),
        ];
        let (filled, maximum) = (count(written.len(), "mark"), without_trailing_zeros(*maximum, 2));
        let summary = format!("{filled} out of {maximum} in the column \"{title}\"");
        Ok(Filled {
            bytes: sheet.with_texts_escaped().to_bytes()?,
            upload: self.upload(&written)?,
            system: kind.system(),
            feedback_entries: kind.worksheet().map(|_| entries),
            summary,
            left_out,
            lists,
        })
    }

    /// Returns the mark out of the sheet's maximum, with a decimal point.
    fn scaled(&self, Graded { grade, .. }: &Graded<'_>) -> Option<String> {
        let share = Some(grade.score? / grade.max_score).filter(|score| score.is_finite())?;
        let is_scaled = self.target.maximum != grade.max_score;
        let mark = if is_scaled { share * self.target.maximum } else { grade.score? };
        Some(show_mark(mark, self.target.maximum))
    }

    /// Returns a notice if a mark has decimals and the column did not show how to write them.
    fn decimal_mark_notice(&self, written: &[UploadSheet<'_>]) -> Option<String> {
        let MarkTarget { title, decimal_mark, is_decimal_mark_inferred, .. } = &self.target;
        let example =
            decimal_mark.write(&written.iter().find(|sheet| sheet.mark.contains('.'))?.mark);
        is_decimal_mark_inferred.then(|| {
            format!(
                "\"{title}\" does not show one, so {example} has a {}; to change that, type a \
                 number with decimals into the column and run this again",
                decimal_mark.name()
            )
        })
    }
}
