//! Filling in the teacher's sheet: a Canvas export, a Moodle worksheet or one of their own.

mod canvas;
mod columns;
mod join;
mod kind;
mod mark_column;
mod maximum;
mod moodle;
mod names;
mod numbers;
mod sheet;
mod target;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use self::join::normal_id;
use self::mark_column::EXEMPT;
use self::names::row_has_name;
use self::numbers::number;
use self::sheet::Sheet;
use self::target::Target;
use super::{Class, Mark};
use crate::model::summary::show_mark;
use crate::model::units::{count, without_trailing_zeros};
use crate::text::show_path;

/// The values of `--gradebook-column`, `--gradebook-id` and `--gradebook-max`.
pub(crate) struct GradebookOptions {
    pub column: Option<String>,
    pub id: Option<String>,
    pub most: Option<f64>,
}

pub(crate) struct Gradebook {
    sheet: Sheet,
    target: Target,
}

pub(crate) struct Filled {
    pub bytes: Vec<u8>,
    pub summary: String,
    /// What needs the teacher's attention, as lists under their headings.
    pub lists: Vec<(&'static str, Vec<String>)>,
}

impl Gradebook {
    /// Fails if the sheet leaves it unclear where the marks go, or has no row for any submission.
    pub(crate) fn read(path: &Path, class: &Class, options: &GradebookOptions) -> Result<Self> {
        let read = || {
            let sheet = Sheet::parse(&fs::read(path)?)?;
            anyhow::Ok(Self { target: Target::find(&sheet, class, options)?, sheet })
        };
        read().with_context(|| format!("the gradebook {}", show_path(path)))
    }

    /// Writes the marks into a copy of the sheet. A student without a mark keeps their old cell.
    pub(crate) fn fill(&self, marks: &[Mark<'_>]) -> Result<Filled> {
        let Target { join, column, title, maximum, decimal_mark, .. } = &self.target;
        let mut marks_by_id: HashMap<String, Vec<&Mark<'_>>> = HashMap::new();
        for mark in marks {
            marks_by_id.entry(normal_id(&mark.student.id)).or_default().push(mark);
        }
        let mut rows_with_id: HashMap<&str, usize> = HashMap::new();
        join.rows.iter().for_each(|(_, id)| *rows_with_id.entry(id).or_default() += 1);

        let (mut sheet, mut written) = (self.sheet.clone(), Vec::new());
        let [mut absent, mut kept, mut locked, mut replaced, mut misnamed, mut too_high] =
            [const { Vec::new() }; 6];
        for (row, id) in &join.rows {
            let (who, old) = (self.sheet.describe(*row, *column), self.sheet.cell(*row, *column));
            let mark = match marks_by_id.get(id).map(Vec::as_slice) {
                Some([mark]) => mark,
                Some(_) => {
                    kept.push(format!("{who}: several submissions have this id"));
                    continue;
                }
                None => {
                    absent.push(who);
                    continue;
                }
            };
            if rows_with_id[id.as_str()] > 1 {
                kept.push(format!("{who}: several rows have the id {id}"));
                continue;
            }
            let name = &mark.student.name;
            if join.checks_names && !row_has_name(&self.sheet.rows[*row], join.column, name) {
                misnamed.push(format!("{who}: handed in as {name}"));
                continue;
            }
            let Some(new) = self.cell_for(mark) else { continue };
            if EXEMPT.iter().any(|exempt| old.eq_ignore_ascii_case(exempt)) {
                kept.push(format!("{who}: the cell says {old}"));
                continue;
            }
            if self.target.locked_rows.contains(row) {
                locked.push(format!("{who}: earned {new}"));
                continue;
            }
            let value = decimal_mark.read(&new);
            if !old.is_empty() && number(old, Some(*decimal_mark)) != value {
                replaced.push(format!("{who}: {old} became {new}"));
            }
            if self.target.upload_limit.is_some_and(|limit| value > Some(limit)) {
                too_high.push(format!("{who}: {new}"));
            }
            sheet.set(*row, *column, new.clone());
            written.push(new);
        }
        let has_no_row =
            |mark: &&Mark<'_>| !rows_with_id.contains_key(&*normal_id(&mark.student.id));
        let unlisted = marks.iter().filter(has_no_row).map(|mark| mark.student.label()).collect();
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
        Ok(Filled { bytes: sheet.to_bytes()?, summary, lists })
    }

    fn cell_for(&self, mark: &Mark<'_>) -> Option<String> {
        let Target { maximum, decimal_mark, .. } = self.target;
        let share = Some(mark.run.score? / mark.run.max_score).filter(|it| it.is_finite())?;
        Some(decimal_mark.write(&show_mark(share * maximum, maximum)))
    }

    /// Returns a notice if a mark has decimals and the column did not show how to write them.
    fn decimal_mark_notice(&self, written: &[String]) -> Option<String> {
        let Target { title, decimal_mark, is_decimal_mark_inferred, .. } = &self.target;
        let example = written.iter().find(|cell| cell.contains(['.', ',']))?;
        is_decimal_mark_inferred.then(|| {
            format!(
                "\"{title}\" does not show one, so {example} has a {}; to change that, type a \
                 number with decimals into the column and run this again",
                decimal_mark.name()
            )
        })
    }
}
