//! One student's result on one suite, and what it is worth.

use super::Mark;
use crate::judge::Problem;

pub(crate) struct Exercise<'a> {
    pub(super) problem: &'a Problem,
    pub(super) mark: Mark<'a>,
    /// It is certain that the student did not hand it in.
    pub(super) is_missing: bool,
}

impl Exercise<'_> {
    /// Returns the judged score and the maximum, scaled to the suite's `points`.
    pub(super) fn points(&self) -> (Option<f64>, f64) {
        let run = &self.mark.run;
        let score = if self.is_missing { Some(0.0) } else { run.score };
        let Some(points) = self.problem.settings.points else { return (score, run.max_score) };
        let of_cases = run.passed as f64 / run.total.max(1) as f64;
        let share = |score: f64| if run.max_score > 0.0 { score / run.max_score } else { of_cases };
        (score.map(|score| share(score) * points), points)
    }

    /// Returns the mark's note without the student's own notes, which every exercise shares.
    pub(super) fn own_note(&self) -> String {
        let shared = &self.mark.student.notes;
        let note = format!("; {}", self.mark.note());
        let own = shared.iter().fold(note, |note, it| note.replacen(&format!("; {it}"), "", 1));
        own.strip_prefix("; ").unwrap_or(&own).to_owned()
    }
}
