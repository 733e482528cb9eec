//! Judging: the pipeline for one case, and the pool of workers that drives it.

mod case;
mod checker;
mod crowd;
mod identity;
mod pool;
mod problem;

pub(crate) use case::{Trial, Worker};
pub(crate) use crowd::Crowd;
pub(crate) use identity::identity;
pub(crate) use pool::{Job, Observer, Options, judge_all};
pub(crate) use problem::{Problem, surroundings};
