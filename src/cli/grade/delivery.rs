//! Writing a class's marks into the grading folder, and saying what the teacher is to do next.

use anyhow::Result;

use super::closing_lines::{list, say, summarise};
use crate::cli::exit::warn;
use crate::cli::judging::{self};
use crate::grade::{
    self, Adjustments, Assignment, Class, FinalMarks, Gradebook, Graded, GradingFolder, LatePolicy,
    Outputs, Upload,
};
use crate::text::show_path;

use super::{Args, closing_lines};

/// What the outputs rest on, besides the marks.
pub(super) struct Delivery<'a> {
    pub class: &'a Class,
    pub gradebook: Option<Gradebook>,
    pub adjustments: &'a Adjustments,
    pub assignment: Assignment,
    pub earlier: &'a FinalMarks,
    pub late: LatePolicy,
    pub partial: Option<String>,
    pub interrupted: bool,
}

impl Args {
    pub(super) fn deliver(
        &self,
        grading: &GradingFolder,
        graded: &mut [Graded<'_>],
        delivery: Delivery<'_>,
    ) -> Result<()> {
        let Delivery {
            class,
            gradebook,
            adjustments,
            assignment,
            earlier,
            late,
            partial,
            interrupted,
        } = delivery;
        let trial = (partial.is_some() && earlier.exist())
            .then(|| grade::trial_folder(grading))
            .transpose()?;
        let grading = trial.as_ref().unwrap_or(grading);
        let gradebook = gradebook.filter(|_| partial.is_none());
        let filled = gradebook.map(|gradebook| gradebook.fill(graded)).transpose()?;
        for &at in filled.iter().flat_map(|filled| &filled.left_out) {
            graded[at].grade.attention.push("the mark is not in the gradebook".to_owned());
        }
        if late.is_asked_for() && graded.iter().all(|it| it.grade.days_late.is_none()) {
            warn(
                "nobody's lateness is known, so nobody is penalised; it takes --due where the \
                 download has times, and for Moodle a worksheet in English as --gradebook",
            );
        }
        // Half-finished feedback would reach students as a comment that cannot be taken back.
        let is_final = partial.is_none() && !interrupted;
        let upload = is_final.then(|| Upload::plan(class.layout, graded, filled.as_ref()));
        let upload = upload.unwrap_or_default();
        let has_times = graded.iter().any(|it| it.grade.handed_in.is_some());
        let late_policy =
            (late.is_asked_for() || adjustments.has_due_dates()).then(|| late.describe(has_times));
        let outputs = Outputs {
            marks: if is_final {
                FinalMarks::new(assignment, graded)
            } else {
                FinalMarks::default()
            },
            class: graded,
            gradebook: filled.as_ref().map(|filled| &filled.bytes[..]),
            upload: &upload,
            shows_changes: late.is_asked_for() || !adjustments.is_empty(),
            late_policy: late_policy.clone(),
            partial,
            interrupted,
            warnings: judging::final_warnings(),
        };
        let has_sheet = || grading.path.join("gradebook.csv").exists();
        let had_sheet = has_sheet();
        let mut warnings = grade::publish(grading, outputs)?;
        if is_final {
            warnings.extend(grade::clear_trial(grading)?);
        }
        if had_sheet && !has_sheet() {
            warnings.push(
                "gradebook.csv was removed, lest it hold old marks; --gradebook fills it again"
                    .into(),
            );
        }

        late_policy.iter().for_each(|policy| say(policy));
        if let (Some(kept), None) = (&adjustments.path, &self.adjust) {
            say(&format!("The adjustments of an earlier run still apply: {}", show_path(kept)));
        }
        summarise(graded, interrupted);
        if is_final {
            list("Marks that changed", &earlier.changes(graded));
        }
        let absent = Vec::from_iter(class.absent.iter().map(|student| student.label()));
        let is_unknown = |it: &&Graded<'_>| late.percent.is_some() && it.grade.days_late.is_none();
        let unknown = Vec::from_iter(graded.iter().filter(is_unknown).map(|it| it.student.label()));
        if unknown.len() < graded.len() {
            list("Lateness unknown, so not penalised", &unknown);
        }
        list("In the roster, but with no repository", &absent);
        filled.iter().flat_map(|it| &it.lists).for_each(|(heading, items)| list(heading, items));
        list("Not reached by feedback.zip; send their feedback yourself", &upload.unreached);
        let out = show_path(&grading.path);
        say(&format!("\nIn {out}: grades.csv, report.html, results.json, feedback/, sources/"));
        closing_lines::steps(&upload.steps);
        warnings.iter().for_each(|warning| warn(warning));
        Ok(())
    }
}
