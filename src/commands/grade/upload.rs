//! What goes back into the course system, and how.

use std::collections::HashSet;
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::gradebook::Filled;
use super::{Graded, Layout};
use crate::model::units::count;

pub(super) const FOLDER: &str = "upload";
pub(super) const MARKS: &str = "upload/marks.csv";
pub(super) const FEEDBACK: &str = "upload/feedback.zip";

#[derive(Default)]
pub(crate) struct Upload {
    pub(super) marks: Option<Vec<u8>>,
    /// The name of each entry of the feedback zip, with an index into the students.
    pub(super) entries: Vec<(String, usize)>,
    /// What the teacher is to do, in order.
    pub steps: Vec<String>,
    /// The students whom the feedback zip does not reach.
    pub unreached: Vec<String>,
}

impl Upload {
    pub(crate) fn plan(layout: Layout, class: &[Graded<'_>], filled: Option<&Filled>) -> Self {
        let of_worksheet = filled.and_then(|filled| filled.feedback_entries.clone());
        let system = if of_worksheet.is_some() { Layout::Moodle } else { layout };
        // Only the worksheet tells a group's id from that of a participant, who would get its feedback.
        let may_be_groups = system == Layout::Moodle && of_worksheet.is_none();
        let own = class.iter().enumerate();
        let own = own.filter_map(|(at, graded)| Some((graded.student.feedback_entry.clone()?, at)));
        let mut entries = of_worksheet.unwrap_or_else(|| own.collect());
        entries.sort();
        entries.dedup_by(|one, other| one.0 == other.0);

        let mut steps = Vec::new();
        if let Some(Filled { summary, system, .. }) = filled {
            let penalised = class.iter().filter(|graded| graded.grade.late_penalty > 0.0).count();
            if *system == Layout::Canvas && penalised > 0 {
                steps.push(format!(
                    "{} a late penalty, which a late policy in Canvas would deduct again; turn \
                     that off in Grades > Settings, or grade again with --late-penalty 0",
                    if penalised == 1 {
                        "1 mark has".into()
                    } else {
                        format!("{penalised} marks have")
                    }
                ));
            }
            steps.push(format!("{MARKS}, with {summary}: {}", where_marks_go(*system)));
        }
        let mut unreached = Vec::new();
        if may_be_groups {
            steps.push(format!(
                "for {FEEDBACK}, grade again with Moodle's grading worksheet as --gradebook; only \
                 that tells a group's number from a student's"
            ));
        } else if !entries.is_empty() {
            steps.push(format!("{FEEDBACK}: {}", where_feedback_goes(system)));
            let reached = HashSet::<_>::from_iter(entries.iter().map(|(_, student)| *student));
            let missed = (0..class.len()).filter(|at| !reached.contains(at));
            unreached.extend(missed.map(|at| class[at].student.label()));
        }
        let blanks = class.iter().filter(|graded| graded.grade.score.is_none()).count();
        if blanks > 0 && !steps.is_empty() {
            let blanks = count(blanks, "blank mark");
            let how = "by mending the files or with --adjust, and grade again";
            steps.insert(0, format!("first settle {blanks}, {how}"));
        }
        Self { marks: filled.map(|filled| filled.upload.clone()), entries, steps, unreached }
    }

    /// `texts` has each student's feedback. The same texts always give the same bytes.
    pub(super) fn feedback_zip(&self, texts: &[Vec<u8>]) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        for (name, student) in &self.entries {
            zip.start_file(name, options)?;
            zip.write_all(&texts[*student])?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

fn where_marks_go(system: Layout) -> &'static str {
    match system {
        Layout::Canvas => "in Canvas, Grades > Import",
        Layout::Moodle => {
            "in Moodle, the assignment's Upload grading worksheet; tick \"Allow updating records \
             that have been modified more recently\""
        }
        Layout::Blackboard => "in Blackboard, Full Grade Center > Work Offline > Upload",
        Layout::Brightspace => "in Brightspace, Grades > Enter Grades > Import",
        _ => "wherever your sheet came from",
    }
}

fn where_feedback_goes(system: Layout) -> &'static str {
    match system {
        Layout::Canvas => {
            "in Canvas, the assignment's Re-Upload Submissions; each upload adds a comment, with \
             the feedback under the name of the student's own file"
        }
        Layout::Moodle => {
            "in Moodle, the assignment's Upload multiple feedback files in a zip, after the marks; \
             it takes the feedback type Feedback files"
        }
        _ => "in Brightspace, the assignment's Add Feedback Files",
    }
}
