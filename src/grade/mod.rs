//! Grading a class: from a course system's download to marks, feedback and what to upload.
//!
//! [`Class::read`] finds the students and their files, [`Marking`] judges what the [`GradingFolder`]
//! does not know yet, [`Graded`] adds up each student's exercises with their [`Adjustments`] and
//! the [`LatePolicy`], and [`publish`] writes what the teacher gets.

mod adjustments;
mod exercise;
mod feedback;
mod final_mark;
mod folder;
mod gradebook;
mod intake;
mod lateness;
mod marking;
mod missing;
mod output_ledger;
mod outputs;
mod sheet;
mod submission;
mod table;
mod time;
mod upload;

pub(crate) use adjustments::{Adjustments, Known};
use exercise::Exercise;
pub(crate) use final_mark::Graded;
pub(crate) use folder::GradingFolder;
pub(crate) use gradebook::{Gradebook, GradebookOptions};
pub(crate) use intake::{Class, IntakeContext, Layout, Roster};
pub(crate) use lateness::LatePolicy;
pub(crate) use marking::Marking;
pub(crate) use outputs::{Outputs, check_room, publish};
pub(crate) use time::Time;
pub(crate) use upload::Upload;
#[cfg(any(test, fuzzing))]
pub(crate) use {
    adjustments::check_adjustments,
    intake::{check_git_objects, check_names},
};
