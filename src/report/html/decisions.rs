//! What the class page needs to take the teacher's decisions, and to save them as a sheet.

use serde::Serialize;

use super::students::{Course, SheetRow, StudentRow};
use crate::model::Mistake;

/// `decisions.js` reads it.
#[derive(Serialize)]
pub(super) struct Decisions<'a> {
    /// Each student's id in the sheet.
    ids: Vec<&'a str>,
    exercises: Vec<Marked<'a>>,
    mistakes: Vec<(&'a str, &'a str, &'a [usize])>,
    /// The adjustments so far.
    sheet: &'a [SheetRow<'a>],
}

#[derive(Serialize)]
struct Marked<'a> {
    name: &'a str,
    most: f64,
    /// For an exercise that is marked by hand, the views of each student's files.
    files: Option<Vec<Vec<usize>>>,
}

impl<'a> Decisions<'a> {
    pub(super) fn new(
        course: &'a Course<'a>,
        rows: &[StudentRow],
        mistakes: &'a [Mistake],
    ) -> Self {
        let exercises = course.students.iter().take(1).flat_map(|student| &student.grade.exercises);
        let exercises = exercises.enumerate().map(|(at, exercise)| {
            let views = |row: &StudentRow| {
                row.exercises[at].sources.iter().map(|(view, _)| *view).collect()
            };
            let files = exercise.manual.then(|| rows.iter().map(views).collect());
            Marked { name: &exercise.name, most: exercise.max_score, files }
        });
        Self {
            ids: course.students.iter().map(|student| student.sheet_id).collect(),
            exercises: exercises.collect(),
            mistakes: mistakes
                .iter()
                .map(|one| (&*one.id, &*one.exercise, &one.members[..]))
                .collect(),
            sheet: &course.sheet,
        }
    }
}
