//! The marks of a grading folder of version 0.1, which has them only in its outputs.

use std::path::Path;

use super::{FinalMarks, Mark, Work};
use crate::commands::grade::intake::{Student, name_files};
use crate::commands::grade::outputs::{GRADES, RESULTS, SOURCES};
use crate::commands::grade::sheet::Sheet;
use crate::commands::grade::sheet::numbers::number;
use crate::commands::grade::sheet::records::{SheetRow, read_records};
use crate::commands::grade::written_files::WrittenFiles;
use crate::commands::grade::{Assignment, GradingFolder};
use crate::model::{Grade, Results};

pub(super) fn from_outputs(grading: &GradingFolder) -> FinalMarks {
    let ledger = WrittenFiles::open(grading);
    if !ledger.has(GRADES) {
        return FinalMarks::default();
    }
    let results = crate::report::results::load(&grading.path.join(RESULTS)).ok();
    let exercises = results.iter().flat_map(Results::by_suite).map(|(name, _)| name.to_owned());
    let assignment = Assignment::of_exercises(exercises.collect());
    // The first release's results have no final marks, and a teacher may have moved either file.
    let of_results =
        || results.iter().flat_map(|results| &results.students).map(of_grade).collect();
    let mut students: Vec<Mark> = of_table(&grading.path.join(GRADES)).unwrap_or_else(of_results);
    for mark in &mut students {
        let files = ledger.digests_below(&format!("{SOURCES}/{}", mark.file_name));
        mark.work = Work { files, exercises: Vec::new() };
    }
    FinalMarks { assignment, students, lacks_flags: true }
}

fn of_table(path: &Path) -> Option<Vec<Mark>> {
    let (titles, records) =
        read_records(&Sheet::read(path, &|_| true).ok()?, &["feedback"]).ok()?;
    let has_changes = titles.iter().any(|title| title == "judged score");
    let mark = |record: &SheetRow| {
        let figure = |title| number(record.get(title)?, None);
        let file_name = record.get("feedback")?.strip_prefix("feedback/")?.strip_suffix(".txt")?;
        Some(Mark {
            label: record.get("student").unwrap_or(file_name).to_owned(),
            id: record.get("id").unwrap_or_default().to_owned(),
            file_name: file_name.to_owned(),
            score: figure("score"),
            max_score: figure("max score")?,
            judged_score: figure(if has_changes { "judged score" } else { "score" }),
            days_late: figure("days late").map(|days| days as u64),
            work: Work::default(),
        })
    };
    Some(records.iter().filter_map(mark).collect())
}

fn of_grade(grade: &Grade) -> Mark {
    let Grade { score, max_score, judged_score, days_late, .. } = *grade;
    let mut student =
        [Student { name: grade.student.clone(), id: grade.id.clone(), ..Student::default() }];
    name_files(&mut student);
    let [student] = student;
    let (label, Student { id, file_name, .. }) = (student.label(), student);
    Mark { label, id, file_name, score, max_score, judged_score, days_late, work: Work::default() }
}
