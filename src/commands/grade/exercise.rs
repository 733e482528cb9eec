//! One student's result on one suite, and what it is worth.

use super::submission::Submission;
use crate::judge::Problem;
use crate::model::{Run, Verdict, exercise_points};

pub(crate) struct Exercise<'a> {
    pub(super) problem: &'a Problem,
    pub(super) submission: Submission,
    /// Without a program it has no cases, and its message says why.
    pub(super) run: Run,
    /// It was judged, but failed for a cause that other students share.
    pub(super) is_held_back: bool,
}

impl Exercise<'_> {
    pub(super) fn is_blank(&self) -> bool {
        exercise_points(&self.run).0.is_none()
    }

    /// Returns all that the teacher should know beside the mark, and first why there is none.
    pub(super) fn note(&self, of_student: &[String]) -> String {
        if self.run.manual {
            return of_student.join("; ");
        }
        let why_blank = self.run.score.is_none().then(|| self.run.why_blank());
        let notes = of_student.iter().chain(&self.submission.notes).map(String::as_str);
        let was_built = why_blank.is_none() && self.run.verdict != Verdict::Ce;
        let build_note = self.run.message.as_deref().filter(|_| was_built);
        Vec::from_iter(why_blank.into_iter().chain(notes).chain(build_note)).join("; ")
    }
}
