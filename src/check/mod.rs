//! Deciding what a run was worth. Nothing here starts a process.

mod blame;
pub(crate) mod compare;
mod hints;
pub(crate) mod phrases;
pub(crate) mod protocol;
mod role;
pub(crate) mod symptom;
pub(crate) mod trace;
mod verdict;

pub(crate) use self::blame::{Blame, Conversation, blame, most_to_blame};
pub(crate) use self::hints::{SANDBOX_HINT, Symptoms, hints, sought_names};
pub(crate) use self::phrases::last_words::is_uncaught_error;
pub(crate) use self::phrases::missing::missing_names;
pub(crate) use self::role::Role;
pub(crate) use self::verdict::{NextPass, Ruling, execution_failure};
