//! Students' final marks, as `results.json` and the class page have them beside the judged runs.

use serde::{Deserialize, Serialize};

use super::Run;
use super::summary::show_points;
use super::units::{count, without_trailing_zeros};

/// Users store this as JSON. A field may be added; none may change or go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Grade {
    pub student: String,
    pub id: String,
    /// After every adjustment and penalty.
    pub score: Option<f64>,
    pub max_score: f64,
    pub judged_score: Option<f64>,
    /// The total that the teacher put in the place of the judged one.
    pub set_score: Option<f64>,
    pub handed_in: Option<String>,
    pub days_late: Option<u64>,
    /// In points, as `added` is.
    pub late_penalty: f64,
    pub added: f64,
    /// The teacher's words to the student.
    pub comments: Vec<String>,
    pub notes: Vec<String>,
    /// Why the teacher should look at it before uploading.
    pub attention: Vec<String>,
    pub exercises: Vec<ExerciseGrade>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExerciseGrade {
    pub name: String,
    /// With its own adjustments, but before any penalty.
    pub score: Option<f64>,
    pub max_score: f64,
    pub judged_score: Option<f64>,
    pub set_score: Option<f64>,
    /// It was not handed in, and so scores 0.
    pub missing: bool,
    /// A person gives its mark.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
}

impl Grade {
    /// Returns the steps from the judged mark to the final one, which the student may read too.
    pub(crate) fn changes(&self) -> Vec<String> {
        let mut changes = Vec::new();
        let set =
            |score, most| format!("set to {} by the course staff", show_points(Some(score), most));
        for ExerciseGrade { name, set_score, max_score, .. } in
            self.exercises.iter().filter(|own| !own.manual)
        {
            changes.extend(set_score.map(|score| format!("{name} was {}", set(score, *max_score))));
        }
        changes.extend(
            self.set_score.map(|score| format!("the mark was {}", set(score, self.max_score))),
        );
        let points = |points: f64| match without_trailing_zeros(points.abs(), 2) {
            one if one == "1" => "1 point".to_owned(),
            several => format!("{several} points"),
        };
        if self.late_penalty > 0.0 {
            let days = count(self.days_late.unwrap_or(0) as usize, "day");
            changes.push(format!("{days} late, which cost {}", points(self.late_penalty)));
        }
        if self.added != 0.0 {
            let verb = if self.added > 0.0 { "added" } else { "took off" };
            changes.push(format!("the course staff {verb} {}", points(self.added)));
        }
        changes
    }
}

/// Returns a run's score and its maximum as one exercise: scaled to its suite's `points`, and 0 if
/// it was not handed in.
pub(crate) fn exercise_points(run: &Run) -> (Option<f64>, f64) {
    let score = if run.missing { Some(0.0) } else { run.score };
    let Some(points) = run.points else { return (score, run.max_score) };
    let of_cases = run.passed as f64 / run.total.max(1) as f64;
    let share = |score: f64| if run.max_score > 0.0 { score / run.max_score } else { of_cases };
    (score.map(|score| share(score) * points), points)
}
