//! Taking problems from the browser extension Competitive Companion.

mod problem;
mod server;

pub(crate) use problem::{Saved, save};
pub(crate) use server::Server;
#[cfg(any(test, fuzzing))]
pub(crate) use server::check_request;
