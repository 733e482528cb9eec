//! Writing a class's marks into the grading folder, and saying what the teacher is to do next.

use anyhow::Result;

use super::closing_lines::{self, list, say, summarise};
use crate::commands::grade::{
    self, Adjustments, Assignment, Class, FinalMarks, Gradebook, Graded, GradingFolder, LatePolicy,
    Outputs, Upload,
};
use crate::files::show_path;
use crate::report::console::Warnings;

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
    /// The adjustments were given in this run.
    pub has_new_adjustments: bool,
    pub reveals: bool,
    pub command: String,
}

impl Delivery<'_> {
    pub(super) fn deliver(
        self,
        grading: &GradingFolder,
        graded: &mut [Graded<'_>],
        all_warnings: &Warnings,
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
            has_new_adjustments,
            reveals,
            command,
        } = self;
        let trial = (partial.is_some() && earlier.exist())
            .then(|| grade::trial_folder(grading))
            .transpose()?;
        let grading = trial.as_ref().unwrap_or(grading);
        let gradebook = gradebook.filter(|_| partial.is_none());
        let filled = gradebook.map(|gradebook| gradebook.fill(graded)).transpose()?;
        for &at in filled.iter().flat_map(|filled| &filled.left_out) {
            graded[at].grade.attention.push("the mark is not in the gradebook".to_owned());
        }
        if late.is_asked_for() && graded.iter().all(|graded| graded.grade.days_late.is_none()) {
            all_warnings.add(
                "nobody's lateness is known, so nobody is penalised; it takes --due where the \
                 download has times, and for Moodle a worksheet in English as --gradebook",
            );
        }
        // Half-finished feedback would reach students as a comment that cannot be taken back.
        let is_final = partial.is_none() && !interrupted;
        let upload = is_final.then(|| Upload::plan(class.layout, graded, filled.as_ref()));
        let upload = upload.unwrap_or_default();
        let has_times = graded.iter().any(|graded| graded.grade.handed_in.is_some());
        let late_policy =
            (late.is_asked_for() || adjustments.has_due_dates()).then(|| late.describe(has_times));
        let mistakes = grade::mistakes::find(graded);
        let outputs = Outputs {
            mistakes: &mistakes,
            adjustments,
            command: &command,
            reveals,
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
            warnings: all_warnings.all(),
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
        if let (Some(kept), false) = (&adjustments.path, has_new_adjustments) {
            say(&format!("The adjustments of an earlier run still apply: {}", show_path(kept)));
        }
        summarise(graded, interrupted);
        closing_lines::largest(
            &mistakes,
            graded.first().is_some_and(|first| first.grade.exercises.len() > 1),
        );
        if reveals {
            say("\nThe feedback shows the hidden cases too.");
        }
        if is_final {
            list("Marks that changed", &earlier.changes(graded));
        }
        let absent = Vec::from_iter(class.absent.iter().map(|student| student.label()));
        let is_unknown =
            |graded: &&Graded<'_>| late.percent.is_some() && graded.grade.days_late.is_none();
        let unknown =
            Vec::from_iter(graded.iter().filter(is_unknown).map(|graded| graded.student.label()));
        if unknown.len() < graded.len() {
            list("Lateness unknown, so not penalised", &unknown);
        }
        list("In the roster, but with no repository", &absent);
        filled
            .iter()
            .flat_map(|filled| &filled.lists)
            .for_each(|(heading, items)| list(heading, items));
        list("Not reached by feedback.zip; send their feedback yourself", &upload.unreached);
        let out = show_path(&grading.path);
        say(&format!("\nIn {out}: grades.csv, report.html, results.json, feedback/, sources/"));
        closing_lines::steps(&upload.steps);
        all_warnings.add_all(&warnings);
        Ok(())
    }
}
