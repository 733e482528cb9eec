//! Deciding what a run was worth. Nothing here starts a process.

pub(crate) mod compare;
mod hints;
pub(crate) mod protocol;
mod verdict;

pub(crate) use hints::{SANDBOX_HINT, Symptoms, hints};
pub(crate) use verdict::{Ruling, execution_failure};
