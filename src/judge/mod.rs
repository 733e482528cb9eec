//! Judging: the pipeline for one case, and the pool of workers that drives it.

mod case;
mod checker;
mod crew;
mod crowd;
mod helper;
mod identity;
mod pool;
mod problem;
mod validators;

pub(crate) use case::{Trial, Worker};
pub(crate) use crew::Crew;
pub(crate) use crowd::Crowd;
pub(crate) use helper::Helper;
pub(crate) use identity::identity;
pub(crate) use pool::{Job, Observer, Options, judge_all};
pub(crate) use problem::{Problem, surroundings};
pub(crate) use validators::Validators;
