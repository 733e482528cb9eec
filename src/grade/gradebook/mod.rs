//! Filling in the sheet that the teacher exported from Canvas or Moodle.

mod columns;
mod sheet;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use unicode_normalization::UnicodeNormalization;

use self::columns::{Target, number, plain_id};
use self::sheet::Sheet;
use super::{Class, Mark};
use crate::model::summary::show_mark;
use crate::model::units::{count, without_trailing_zeros};
use crate::text::show_path;

/// Canvas's cells for a student who is excused, or was not given the assignment.
const EXEMPT: [&str; 2] = ["EX", "N/A"];

/// What the teacher said of the sheet, where it does not speak for itself.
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
    /// Lists of students for the teacher's attention, each under its heading.
    pub lists: Vec<(&'static str, Vec<String>)>,
}

impl Gradebook {
    pub(crate) fn read(path: &Path, class: &Class, options: &GradebookOptions) -> Result<Self> {
        let read = || {
            let sheet = Sheet::parse(&fs::read(path)?)?;
            anyhow::Ok(Self { target: columns::find(&sheet, class, options)?, sheet })
        };
        read().with_context(|| format!("the gradebook {}", show_path(path)))
    }

    /// A student without a mark keeps whatever their cell held.
    pub(crate) fn fill(&self, marks: &[Mark<'_>]) -> Result<Filled> {
        let Target { rows, column, title, most, .. } = &self.target;
        let mut by_id: HashMap<String, Vec<&Mark<'_>>> = HashMap::new();
        marks.iter().for_each(|it| by_id.entry(plain_id(&it.student.id)).or_default().push(it));
        let (mut sheet, mut filled) = (self.sheet.clone(), 0);
        let [mut absent, mut kept, mut changed, mut strangers] = [const { Vec::new() }; 4];
        for (row, id) in rows {
            let (who, old) = (self.who(*row), self.sheet.cell(*row, *column));
            let mark = match by_id.get(id).map(Vec::as_slice) {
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
            if rows.iter().any(|(other, same)| same == id && other != row) {
                kept.push(format!("{who}: several rows have the id {id}"));
                continue;
            }
            if self.target.participants.is_some() && !self.names(*row, mark) {
                strangers.push(format!("{who}: handed in as {}", mark.student.name));
                continue;
            }
            let Some(new) = self.cell_for(mark) else { continue };
            if EXEMPT.iter().any(|exempt| old.eq_ignore_ascii_case(exempt)) {
                kept.push(format!("{who}: the cell says {old}"));
                continue;
            }
            if !old.is_empty() && number(old) != number(&new) {
                changed.push(format!("{who}: {old} became {new}"));
            }
            sheet.set(*row, *column, new);
            filled += 1;
        }
        let is_unlisted = |mark: &&Mark<'_>| {
            let own = plain_id(&mark.student.id);
            !rows.iter().any(|(_, id)| *id == own)
        };
        let unlisted = marks.iter().filter(is_unlisted).map(|mark| mark.student.label()).collect();
        let lists = vec![
            ("Handed in, but not in the gradebook", unlisted),
            ("In the gradebook, but with no submission", absent),
            ("Left as they were in the gradebook", kept),
            ("Marks that replace others in the gradebook", changed),
            ("Same id, other name, as with a group; left as they were", strangers),
        ];
        let (filled, most) = (count(filled, "mark"), without_trailing_zeros(*most, 2));
        let summary = format!("{filled} out of {most} in the column \"{title}\"");
        Ok(Filled { bytes: sheet.to_bytes()?, summary, lists })
    }

    fn cell_for(&self, mark: &Mark<'_>) -> Option<String> {
        let most = self.target.most;
        let share = Some(mark.run.score? / mark.run.max_score).filter(|it| it.is_finite())?;
        let text = show_mark(share * most, most);
        Some(if self.target.has_decimal_comma { text.replace('.', ",") } else { text })
    }

    /// Both systems begin a row with the name and the id, in one order or the other.
    fn who(&self, row: usize) -> String {
        let cells = self.sheet.rows[row].iter().take(self.target.column).map(|it| it.trim());
        Vec::from_iter(cells.filter(|cell| !cell.is_empty()).take(2)).join(" / ")
    }

    /// Whether the row has the student's name, or the word for a participant who is anonymous.
    fn names(&self, row: usize, mark: &Mark<'_>) -> bool {
        let letters = |text: &str| {
            String::from_iter(text.to_lowercase().nfc().filter(|letter| letter.is_alphabetic()))
        };
        let sorted = |text: &str| {
            let mut letters = Vec::from_iter(text.chars());
            letters.sort_unstable();
            letters
        };
        let (name, own_numbers) = (letters(&mark.student.name), numbers(&mark.student.name));
        self.sheet.rows[row].iter().enumerate().any(|(column, cell)| {
            // A member of `Team 2` did not hand in as `Team 1`.
            let numbers_fit = self.target.participants == Some(column)
                || numbers(cell).iter().all(|number| own_numbers.contains(number));
            let own = letters(cell);
            let is_most_of_it = own.len() * 2 > name.len() && name.contains(&own);
            // The family name may come first in one and last in the other.
            let is_reordered = !name.is_empty() && sorted(&own) == sorted(&name);
            cell.trim() == mark.student.name || (numbers_fit && (is_most_of_it || is_reordered))
        })
    }
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|it: char| !it.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect()
}
