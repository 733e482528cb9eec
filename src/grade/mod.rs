//! Grading a class: from a course system's download to marks, feedback and a filled gradebook.
//!
//! [`Class::read`] finds the students and their files, [`Marking`] judges whatever the [`Store`]
//! does not know yet, and [`publish`] writes what the teacher gets.

mod feedback;
mod gradebook;
mod intake;
mod marking;
mod output_ledger;
mod outputs;
mod store;
mod submission;
mod table;

pub(crate) use gradebook::{Gradebook, GradebookOptions};
#[cfg(any(test, fuzzing))]
pub(crate) use intake::check_names;
pub(crate) use intake::{Class, IntakeContext, Layout};
pub(crate) use marking::{Marking, Reuse};
pub(crate) use outputs::{check_room, publish};
pub(crate) use store::Store;
pub(crate) use submission::Mark;
