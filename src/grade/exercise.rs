//! One student's result on one suite, and what it is worth.

use super::Mark;
use crate::judge::Problem;
use crate::report::grades::exercise_points;

pub(crate) struct Exercise<'a> {
    pub(super) problem: &'a Problem,
    pub(super) mark: Mark<'a>,
}

impl Exercise<'_> {
    /// Returns the judged score and the maximum, scaled to the suite's `points`.
    pub(super) fn points(&self) -> (Option<f64>, f64) {
        exercise_points(&self.mark.run)
    }

    /// Returns the mark's note without the student's own notes, which every exercise shares.
    pub(super) fn own_note(&self) -> String {
        let shared = &self.mark.student.notes;
        let note = format!("; {}", self.mark.note());
        let own = shared.iter().fold(note, |note, it| note.replacen(&format!("; {it}"), "", 1));
        own.strip_prefix("; ").unwrap_or(&own).to_owned()
    }
}
