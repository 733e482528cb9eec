//! Taking problems from the browser extension Competitive Companion.

mod problem;
mod server;

pub(crate) use self::problem::{Saved, save};
pub(crate) use self::server::Server;
#[cfg(any(test, fuzzing))]
pub(crate) use self::server::check_request;
