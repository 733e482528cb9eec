//! Making a suite's inputs and answers from its recipe: in its own folder, or in the cache.

mod cached;
mod in_place;
mod made_files;
mod maker;
mod stale;

pub(crate) use self::cached::fill_from_cache;
pub(crate) use self::in_place::{FileEvent, MakeMode, make};
pub(crate) use self::stale::check_answers;
