//! Grading a class: from a course system's download to marks, feedback and a filled gradebook.
//!
//! [`Class::read`] finds the students and their programs, [`Marking`] judges whatever the [`Store`]
//! does not know yet, and [`publish`] writes what the teacher gets.

mod feedback;
mod gradebook;
mod intake;
mod marking;
mod outputs;
mod recipe;
mod store;
mod table;
mod written;

pub(crate) use gradebook::{Gradebook, Wishes};
#[cfg(any(test, fuzzing))]
pub(crate) use intake::check_names;
pub(crate) use intake::{Class, Desk};
pub(crate) use marking::{Mark, Marking};
pub(crate) use outputs::{check_room, publish};
pub(crate) use store::Store;

use crate::model::units::without_trailing_zeros;

/// Two decimals, as course systems show. Nearly full marks are not rounded up to full marks.
fn show_mark(earned: f64, most: f64) -> String {
    let earned = if earned < most { earned.min(most - 0.01).max(0.0) } else { earned };
    without_trailing_zeros(earned, 2)
}
