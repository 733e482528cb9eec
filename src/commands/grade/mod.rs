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
pub(crate) mod mistakes;
mod outputs;
mod programs;
mod reference;
mod shared_causes;
mod sheet;
mod submission;
mod table;
mod time;
mod upload;
mod written_files;

#[cfg(any(test, fuzzing))]
pub(crate) use self::adjustments::check_adjustments;
pub(crate) use self::adjustments::{Adjustments, Known};
pub(crate) use self::assignment::Assignment;
use self::exercise::Exercise;
pub(crate) use self::final_marks::FinalMarks;
pub(crate) use self::folder::{FolderUse, GradingFolder};
pub(crate) use self::gradebook::{Gradebook, GradebookOptions};
pub(crate) use self::graded::Graded;
pub(crate) use self::intake::{Class, IntakeContext, Layout, Roster};
#[cfg(any(test, fuzzing))]
pub(crate) use self::intake::{check_git_objects, check_names};
pub(crate) use self::lateness::{LatePolicy, parse_grace};
pub(crate) use self::marking::Marking;
pub(crate) use self::outputs::{Outputs, check_room, clear_trial, publish, trial_folder};
pub(crate) use self::programs::programs_in;
pub(crate) use self::reference::{ReferenceCheck, check_reference};
pub(crate) use self::time::Time;
pub(crate) use self::upload::Upload;
