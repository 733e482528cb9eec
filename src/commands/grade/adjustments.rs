//! The sheet of `--adjust`: marks, extensions and comments that the teacher gives by hand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::intake::{Class, Student};
use super::sheet::numbers::{DecimalMark, number};
use super::sheet::records::{SheetRow, header_with, read_records};
use super::sheet::{Sheet, escape_formulas, normal_id, unescape_formulas};
use super::{Gradebook, GradingFolder, Time};
use crate::files::{replace_file, show_path};
use crate::model::units::abridged_list;

const KEPT: &str = "adjustments.csv";
const COLUMNS: [&str; 6] = ["id", "exercise", "score", "add", "due", "comment"];
/// Columns for the teacher's own use. Any other might be a misspelling that loses marks.
#[rustfmt::skip]
const IGNORED_COLUMNS: [&str; 13] = [
    "name", "student", "full name", "first name", "last name", "email", "section", "group",
    "reason", "note", "notes", "remark", "remarks",
];

/// What the sheet says of one student's total, or of one of their exercises.
#[derive(Default)]
pub(super) struct Adjustment {
    pub score: Option<f64>,
    pub add: f64,
    pub due: Option<Time>,
    pub comments: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Adjustments {
    /// By the student's `file_name`, and the exercise if there is one.
    all: BTreeMap<(String, Option<String>), Adjustment>,
    /// The sheet that was read, which may be the grading folder's copy.
    pub path: Option<PathBuf>,
    /// The sheet that was given for this run.
    given: Option<Sheet>,
    /// The sheet's rows, for the page that saves the next one.
    pub(super) rows: Vec<KeptRow>,
    pub warnings: Vec<String>,
}

pub(super) struct KeptRow {
    /// Their `file_name`, if they are in the class.
    pub student: Option<String>,
    /// By their titles, with the exercise as its suite is called.
    pub cells: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "no student has the id {id:?}; ids are as in grades.csv, such as {examples}, and one who \
     handed in nothing is known only from --gradebook or --roster"
)]
struct UnknownId {
    id: String,
    examples: String,
}

/// What the sheet's cells may name.
pub(crate) struct Known<'a> {
    /// It gains those who handed in nothing but are given a score.
    pub class: &'a mut Class,
    pub gradebook: Option<&'a Gradebook>,
    pub exercises: &'a [&'a str],
}

impl Adjustments {
    /// Reads the `given` sheet, or else the grading folder's copy of the last one.
    pub(crate) fn open(
        given: Option<&Path>,
        grading: &GradingFolder,
        mut known: Known<'_>,
    ) -> Result<Self> {
        let kept = grading.state(KEPT);
        let Some(path) = given.or(kept.exists().then_some(&kept)) else {
            return Ok(Self::default());
        };
        let mut adjustments = Self { path: Some(path.to_owned()), ..Self::default() };
        let mut read = || {
            let sheet = Sheet::read(path, &has_adjustments)?;
            let records = records(&sheet)?;
            // A score gives a row to one who handed in nothing, for which their earlier rows count too.
            for record in records.iter().filter(|record| record.get("score").is_some()) {
                let _ = record.get("id").map(|id| known.student(id, true));
            }
            for record in &records {
                let cells =
                    record.cells().map(|(title, cell)| (title.to_owned(), unescape_formulas(cell)));
                adjustments.rows.push(KeptRow { student: None, cells: cells.collect() });
                let taken = adjustments.take(record, &mut known);
                // Its student was dropped, and the row waits for them to come back.
                if given.is_none() && taken.as_ref().is_err_and(|error| error.is::<UnknownId>()) {
                    let row = record.describe();
                    adjustments
                        .warnings
                        .push(format!("the kept adjustment {row} is for nobody in this download"));
                    continue;
                }
                taken.with_context(|| format!("the row {}", record.describe()))?;
            }
            anyhow::Ok(sheet)
        };
        let sheet = read().with_context(|| match given {
            Some(_) => format!("--adjust {}", show_path(path)),
            None => format!("{}, which an earlier --adjust left", show_path(path)),
        })?;
        adjustments.given = given.map(|_| sheet);
        Ok(adjustments)
    }

    /// Keeps a copy of the given sheet for later runs, and the one before it beside that. Returns a
    /// warning if rows no longer count.
    pub(crate) fn keep(&self, grading: &GradingFolder) -> Result<Option<String>> {
        let kept = grading.state(KEPT);
        let earlier = Sheet::read(&kept, &has_adjustments).ok();
        let is_new =
            |sheet: &&Sheet| earlier.as_ref().is_none_or(|earlier| earlier.rows != sheet.rows);
        let Some(sheet) = self.given.as_ref().filter(is_new) else { return Ok(None) };
        let mut names = (1..).map(|number| grading.state(&format!("adjustments-{number}.csv")));
        let aside = names.find(|path| !path.exists()).unwrap_or_default();
        if let Ok(bytes) = std::fs::read(&kept) {
            replace_file(&aside, |out| out.write_all(&bytes))?;
        }
        let bytes = sheet.to_bytes()?;
        replace_file(&kept, |out| out.write_all(&bytes))?;
        let dropped = earlier.and_then(|earlier| warn_of_dropped(&earlier, sheet));
        Ok(dropped.map(|rows| format!("{rows}\nthe earlier sheet is now {}", show_path(&aside))))
    }

    pub(super) fn of(&self, student: &Student, exercise: Option<&str>) -> Option<&Adjustment> {
        self.all.get(&(student.file_name.clone(), exercise.map(str::to_owned)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn has_due_dates(&self) -> bool {
        self.all.values().any(|adjustment| adjustment.due.is_some())
    }

    fn take(&mut self, record: &SheetRow, known: &mut Known<'_>) -> Result<()> {
        let exercise = record
            .get("exercise")
            .map(|name| known.exercise(&unescape_formulas(name)))
            .transpose()?;
        let (score, add) = (points(record, "score")?, points(record, "add")?);
        ensure!(
            score.is_none_or(|score| score >= 0.0),
            "a score is not below 0; add takes points away"
        );
        let due = |text: &str| text.parse().map_err(|why| anyhow!("due {text:?}: {why}"));
        let due: Option<Time> = record.get("due").map(due).transpose()?;
        let id = record.get("id").context("it has no id")?;
        let Some(student) = known.student(id, score.is_some())? else { return Ok(()) };
        if let Some(row) = self.rows.last_mut() {
            row.student = Some(student.clone());
            row.cells.extend(exercise.clone().map(|name| ("exercise".to_owned(), name)));
            let numbers = [("score", score), ("add", add)].into_iter();
            row.cells.extend(
                numbers.filter_map(|(title, number)| Some((title.to_owned(), number?.to_string()))),
            );
        }
        let all = self.all.entry((student, exercise)).or_default();
        let differs = all.score.zip(score).is_some_and(|(one, other)| one != other)
            || all.due.as_ref().zip(due.as_ref()).is_some_and(|(one, other)| one != other);
        ensure!(!differs, "an earlier row gives this student another score or due; remove one");
        (all.score, all.due) = (score.or(all.score), due.or(all.due.take()));
        all.add += add.unwrap_or(0.0);
        all.comments.extend(record.get("comment").map(unescape_formulas));
        Ok(())
    }
}

impl Known<'_> {
    fn exercise(&self, name: &str) -> Result<String> {
        let exact = self.exercises.iter().find(|known| **known == name);
        let alike = || self.exercises.iter().find(|known| normal_id(known) == normal_id(name));
        match exact.or_else(alike) {
            Some(known) => Ok((*known).to_owned()),
            None => bail!("there is no exercise {name:?}, only {}", self.exercises.join(", ")),
        }
    }

    /// Returns the student's `file_name`, or nothing for one who has not handed in and needs no row.
    fn student(&mut self, id: &str, needs_row: bool) -> Result<Option<String>> {
        let normal = normal_id(id);
        let tests: [&dyn Fn(&Student) -> bool; 3] = [
            &|student| student.id == id || escape_formulas(&student.id) == id,
            &|student| normal_id(&student.id) == normal,
            &|student| {
                student.file_name == id
                    || student.login.as_ref().is_some_and(|login| normal_id(login) == normal)
            },
        ];
        for test in tests {
            match &Vec::from_iter(self.class.students.iter().filter(|student| test(student)))[..] {
                [] => {}
                [student] => return Ok(Some(student.file_name.clone())),
                several => bail!(
                    "several students have the id {id:?}; write one of {} instead",
                    abridged_list(several.iter().map(|student| &student.file_name), 5)
                ),
            }
        }
        let in_roster =
            self.class.absent.iter().find(|student| tests.iter().any(|test| test(student)));
        let Some(absent) = in_roster.cloned().or_else(|| self.gradebook?.student_with_id(id))
        else {
            let examples = abridged_list(self.class.students.iter().map(|student| &student.id), 3);
            bail!(UnknownId { id: id.to_owned(), examples });
        };
        Ok(needs_row.then(|| self.class.add(absent).file_name.clone()))
    }
}

/// Another tab of a workbook may be a list of the class, which has ids too.
fn has_adjustments(sheet: &Sheet) -> bool {
    let header = header_with(sheet, &COLUMNS[..1]);
    header.is_some() && header == header_with(sheet, &COLUMNS[1..])
}

fn records(sheet: &Sheet) -> Result<Vec<SheetRow>> {
    let (titles, records) = read_records(sheet, &COLUMNS[..1])?;
    let is_known = |title: &&String| {
        COLUMNS.iter().chain(&IGNORED_COLUMNS).any(|column| column == title)
            || title.starts_with('#')
    };
    if let Some(title) = titles.iter().find(|title| !is_known(title)) {
        bail!(
            "its column {title:?} is none of {}; rename it, or put # before its name to have it \
             overlooked",
            COLUMNS.join(", ")
        );
    }
    Ok(records)
}

fn points(record: &SheetRow, column: &str) -> Result<Option<f64>> {
    let Some(cell) = record.get(column) else { return Ok(None) };
    // An apostrophe keeps a spreadsheet from taking `+2` for a formula.
    let text = cell.trim_start_matches('\'').replace(['−', '–'], "-");
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let zero = if digits.starts_with(['.', ',']) { "0" } else { "" };
    // No mark is in the thousands, so 2.125 has decimals.
    let known = digits.contains('.').then_some(DecimalMark::Point);
    let value = number(&format!("{zero}{}", digits.trim_start()), known)
        .filter(|number| number.is_finite());
    let value = value.with_context(|| {
        let mend = "; a formula has a value once a spreadsheet has saved it";
        let mend = if cell.starts_with('=') { mend } else { "" };
        format!("{column} {cell:?} is no clear number; write points, such as 7.5{mend}")
    })?;
    Ok(Some(if sign == "-" { -value } else { value }))
}

/// A teacher who gives a second sheet may mean it as an addition.
fn warn_of_dropped(earlier: &Sheet, later: &Sheet) -> Option<String> {
    let id = |record: &SheetRow| record.get("id").map(normal_id);
    let later: BTreeSet<_> = records(later).ok()?.iter().map(id).collect();
    let dropped = records(earlier).ok()?.into_iter().filter(|row| !later.contains(&id(row)));
    let dropped = Vec::from_iter(dropped.map(|record| record.describe()));
    let lead = "--adjust replaces the earlier sheet, so these rows no longer count:";
    (!dropped.is_empty()).then(|| format!("{lead}\n{}", dropped.join("\n")))
}

/// Whatever the sheet holds, points are finite.
#[cfg(any(test, fuzzing))]
pub(crate) fn check_adjustments(bytes: &[u8]) {
    let sheet = Sheet::parse(bytes, &has_adjustments);
    for record in sheet.and_then(|sheet| records(&sheet)).unwrap_or_default() {
        for column in ["score", "add"] {
            assert!(!matches!(points(&record, column), Ok(Some(it)) if !it.is_finite()));
        }
    }
}
