//! What a grading folder holds for the teacher.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::written_files::WrittenFiles;
use super::{
    Adjustments, Exercise, FinalMarks, FolderUse, Graded, GradingFolder, Upload, feedback, table,
    upload,
};
use crate::files::{Cannot, Transaction, show_path};
use crate::model::summary::frequencies;
use crate::model::{Mistake, Results};
use crate::report::{html, json};

pub(super) const GRADES: &str = "grades.csv";
pub(super) const RESULTS: &str = "results.json";
const REPORT: &str = "report.html";
const GRADEBOOK: &str = "gradebook.csv";
pub(super) const SOURCES: &str = "sources";
const TRIAL: &str = "trial";

/// Fails before the long work, rather than after it, if an output would replace a file of the user's.
pub(crate) fn check_room(
    grading: &GradingFolder,
    inputs: &[&Path],
    has_gradebook: bool,
) -> Result<()> {
    for name in [GRADES, RESULTS, REPORT, GRADEBOOK, feedback::FOLDER, SOURCES, upload::FOLDER] {
        let Ok(output) = grading.path.join(name).canonicalize() else { continue };
        for input in inputs {
            ensure!(
                !input.canonicalize().is_ok_and(|input| input.starts_with(&output)),
                "{} lies where grade writes its {name}; move it, or give another --out",
                show_path(input)
            );
        }
    }
    let written = WrittenFiles::open(grading);
    let of_gradebook = [GRADEBOOK, upload::MARKS].into_iter().filter(|_| has_gradebook);
    [GRADES, RESULTS, REPORT]
        .into_iter()
        .chain(of_gradebook)
        .try_for_each(|name| written.check(name))
}

/// Returns the place for a trial's outputs, where the folder's own are final.
pub(crate) fn trial_folder(grading: &GradingFolder) -> Result<GradingFolder> {
    GradingFolder::open(&grading.path.join(TRIAL), FolderUse::Whole, || {})
}

/// Removes an earlier trial's outputs, which would now mislead.
pub(crate) fn clear_trial(grading: &GradingFolder) -> Result<Vec<String>> {
    if !GradingFolder::is_in(&grading.path.join(TRIAL)) {
        return Ok(Vec::new());
    }
    let trial = trial_folder(grading)?;
    let warnings = WrittenFiles::open(&trial).replace_with(&[], Transaction::new(&trial.path))?;
    trial.remove();
    Ok(warnings)
}

pub(crate) struct Outputs<'a> {
    /// What later runs are held to. It is empty unless the marks are final.
    pub marks: FinalMarks,
    pub class: &'a [Graded<'a>],
    pub gradebook: Option<&'a [u8]>,
    pub upload: &'a Upload,
    pub mistakes: &'a [Mistake],
    pub adjustments: &'a Adjustments,
    /// The command that grades the class again, for the page to show.
    pub command: &'a str,
    /// Feedback shows hidden cases too.
    pub reveals: bool,
    /// Whether marks may differ from the judged ones, by hand or for lateness.
    pub shows_changes: bool,
    /// How lateness was reckoned, if it was asked for.
    pub late_policy: Option<String>,
    /// Why the marks are not the final ones, if they cover only some cases.
    pub partial: Option<String>,
    pub interrupted: bool,
    /// For the reports.
    pub warnings: Vec<String>,
}

/// Brings every output up to date, or none. Returns its own warnings.
pub(crate) fn publish(grading: &GradingFolder, outputs: Outputs<'_>) -> Result<Vec<String>> {
    let Outputs { class, gradebook, upload, late_policy, partial, interrupted, .. } = outputs;
    let runs = class.iter().flat_map(Graded::runs).cloned().collect();
    let students = class.iter().map(|graded| graded.grade.clone()).collect();
    let results = Results {
        interrupted,
        students,
        mistakes: outputs.mistakes.to_vec(),
        warnings: outputs.warnings,
        ..Results::new(runs)
    };
    let (mut data, mut page) = (Vec::new(), Vec::new());
    json::write(&results, &mut data)?;
    let uses = frequencies(class.iter().map(|graded| &graded.student.id));
    let students =
        Vec::from_iter(class.iter().map(|graded| for_page(graded, uses[&graded.student.id] > 1)));
    let places = HashMap::<_, _>::from_iter(
        class.iter().zip(0..).map(|(graded, at)| (&graded.student.file_name, at)),
    );
    let sheet = outputs.adjustments.rows.iter().map(|row| html::SheetRow {
        student: row.student.as_ref().and_then(|name| places.get(name).copied()),
        cells: &row.cells,
    });
    let (sheet, command) = (sheet.collect(), outputs.command);
    let course = html::Course {
        students: &students,
        late_policy,
        partial: partial.as_deref(),
        sheet,
        command,
    };
    html::write(&results, &[], Some(course), &mut page)?;

    let ledger = WrittenFiles::open(grading);
    let table = table::render(class, outputs.shows_changes)?;
    let main = [(GRADES, table), (RESULTS, data), (REPORT, page)];
    let mut files = Vec::from_iter(main.map(|(name, bytes)| (name.to_owned(), Cow::from(bytes))));
    files.extend(gradebook.map(|bytes| (GRADEBOOK.to_owned(), bytes.into())));
    files.extend(upload.marks.as_ref().map(|bytes| (upload::MARKS.to_owned(), bytes.into())));
    let (mut texts, mut folders) = (Vec::new(), Vec::new());
    for graded in class {
        let path = feedback::path(graded.student);
        let text = feedback::render(graded, partial.is_some(), outputs.reveals).into_bytes();
        // What the teacher has written into the feedback goes to the student too.
        texts.push(ledger.surviving_edit(&path, &text).unwrap_or_else(|| text.clone()));
        files.push((path, text.into()));
        let (own, before) = (format!("{SOURCES}/{}", graded.student.file_name), files.len());
        for exercise in &graded.exercises {
            let (folder, sources) =
                (folder_of_sources(graded, exercise), exercise.submission.files());
            files.extend(sources.map(|(name, bytes)| (format!("{folder}/{name}"), bytes.into())));
        }
        folders.extend((files.len() == before).then(|| grading.path.join(own)));
    }
    if !upload.entries.is_empty() {
        files.push((upload::FEEDBACK.to_owned(), upload.feedback_zip(&texts)?.into()));
    }
    let mut changes = Transaction::new(&grading.path);
    outputs.marks.write(grading, &mut changes)?;
    let warnings = ledger.replace_with(&files, changes)?;
    for folder in folders {
        fs::create_dir_all(&folder).cannot("make", &folder)?;
    }
    Ok(warnings)
}

fn folder_of_sources(graded: &Graded<'_>, exercise: &Exercise<'_>) -> String {
    let own = format!("{SOURCES}/{}", graded.student.file_name);
    if graded.exercises.len() > 1 { format!("{own}/{}", exercise.run.suite) } else { own }
}

fn for_page<'a>(graded: &'a Graded<'_>, shares_id: bool) -> html::Student<'a> {
    let sources = |exercise: &'a Exercise<'_>| exercise.submission.files().collect();
    html::Student {
        label: graded.student.label(),
        sheet_id: if shares_id { &graded.student.file_name } else { &graded.student.id },
        handed_in: graded.student.handed_in.iter().map(|entry| entry.name.as_str()).collect(),
        folders: graded
            .exercises
            .iter()
            .map(|exercise| folder_of_sources(graded, exercise))
            .collect(),
        login: graded.student.login.as_deref(),
        origin: graded.student.handed_in.first().map(|entry| entry.path.as_path()),
        grade: &graded.grade,
        sources: graded.exercises.iter().map(sources).collect(),
    }
}
