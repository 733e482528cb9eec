//! Making a suite's inputs and answers from its recipe: in its own folder, or in the cache.

mod cached;
mod in_place;
mod ledger;
mod maker;
mod stale;

pub(crate) use cached::fill_from_cache;
pub(crate) use in_place::{Event, Mode, make};
pub(crate) use stale::check_answers;
