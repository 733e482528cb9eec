//! What a grading folder holds for the teacher.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::output_ledger::OutputLedger;
use super::{Mark, Store, feedback, table};
use crate::model::Results;
use crate::report::{html, json};
use crate::text::show_path;

const GRADES: &str = "grades.csv";
const RESULTS: &str = "results.json";
const REPORT: &str = "report.html";
const GRADEBOOK: &str = "gradebook.csv";
const SOURCES: &str = "sources";

/// Fails before the long work, rather than after it, if an output would replace a file of the user's.
pub(crate) fn check_room(store: &Store, inputs: &[&Path], has_gradebook: bool) -> Result<()> {
    for name in [GRADES, RESULTS, REPORT, GRADEBOOK, feedback::FOLDER, SOURCES] {
        let Ok(output) = store.folder.join(name).canonicalize() else { continue };
        for input in inputs {
            ensure!(
                !input.canonicalize().is_ok_and(|input| input.starts_with(&output)),
                "{} lies where grade writes its {name}; move it, or give another --out",
                show_path(input)
            );
        }
    }
    let written = OutputLedger::open(store)?;
    let gradebook = has_gradebook.then_some(GRADEBOOK);
    [GRADES, RESULTS, REPORT].into_iter().chain(gradebook).try_for_each(|name| written.check(name))
}

/// Brings every output up to date, with `warnings` in the reports. Returns its own warnings.
pub(crate) fn publish(
    store: &Store,
    marks: &[Mark<'_>],
    gradebook: Option<Vec<u8>>,
    interrupted: bool,
    warnings: Vec<String>,
) -> Result<Vec<String>> {
    let runs = marks.iter().map(|mark| mark.run.clone()).collect();
    let results = Results { interrupted, warnings, ..Results::new(runs) };
    let (mut data, mut page) = (Vec::new(), Vec::new());
    json::write(&results, &mut data)?;
    html::write_class(&results, &mut page)?;
    let main = [(GRADES, table::render(marks)?), (RESULTS, data), (REPORT, page)];
    let main = main.into_iter().chain(gradebook.map(|bytes| (GRADEBOOK, bytes)));
    let mut files: Vec<_> = main.map(|(name, bytes)| (name.to_owned(), Cow::from(bytes))).collect();
    for mark in marks {
        let Mark { student, submission, .. } = mark;
        files.push((feedback::path(student), feedback::render(mark).into_bytes().into()));
        let source = |name| format!("{SOURCES}/{}/{name}", student.file_name);
        files.extend(submission.files().map(|(name, bytes)| (source(name), bytes.into())));
    }
    let warnings = OutputLedger::open(store)?.replace_with(&files)?;
    for mark in marks.iter().filter(|mark| mark.submission.names().is_empty()) {
        let folder = store.folder.join(SOURCES).join(&mark.student.file_name);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make {}", show_path(&folder)))?;
    }
    Ok(warnings)
}
