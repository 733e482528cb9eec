//! Grading a class: from a course system's download to marks, feedback and what to upload.
//!
//! [`Class::read`] finds the students and their files, [`Marking`] judges what the [`GradingFolder`]
//! does not know yet, [`Graded`] adds up each student's exercises with their [`Adjustments`] and
//! the [`LatePolicy`], and [`publish`] writes what the teacher gets.

mod adjustments;
mod assignment;
mod exercise;
mod feedback;
mod final_marks;
mod folder;
mod gradebook;
mod graded;
mod intake;
mod lateness;
mod marking;
mod missing;
mod output_ledger;
mod outputs;
mod reference;
mod shared_causes;
mod sheet;
mod submission;
mod table;
mod time;
mod upload;

pub(crate) use adjustments::{Adjustments, Known};
pub(crate) use assignment::Assignment;
use exercise::Exercise;
pub(crate) use final_marks::FinalMarks;
pub(crate) use folder::{FolderUse, GradingFolder};
pub(crate) use gradebook::{Gradebook, GradebookOptions};
pub(crate) use graded::Graded;
pub(crate) use intake::{Class, IntakeContext, Layout, Roster};
pub(crate) use lateness::LatePolicy;
pub(crate) use marking::Marking;
pub(crate) use outputs::{Outputs, check_room, clear_trial, publish, trial_folder};
pub(crate) use reference::{ReferenceCheck, check_reference};
pub(crate) use time::Time;
pub(crate) use upload::Upload;
#[cfg(any(test, fuzzing))]
pub(crate) use {
    adjustments::check_adjustments,
    intake::{check_git_objects, check_names},
};
