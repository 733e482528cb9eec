//! Deciding what a run was worth. Nothing here starts a process.

mod blame;
pub(crate) mod compare;
mod hints;
mod last_words;
mod missing;
pub(crate) mod protocol;
mod role;
pub(crate) mod tool_fault;
pub(crate) mod trace;
mod verdict;

pub(crate) use blame::{Blame, Conversation, blame, most_to_blame};
pub(crate) use hints::{SANDBOX_HINT, Symptoms, hints, sought_names};
pub(crate) use last_words::is_uncaught_error;
pub(crate) use missing::missing_names;
pub(crate) use role::Role;
pub(crate) use verdict::{NextPass, Ruling, execution_failure};
