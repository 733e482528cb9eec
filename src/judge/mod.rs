//! Judging: the pipeline for one case, and the pool of workers that drives it.

mod attempt;
mod case;
mod checker;
mod crew;
mod crowd;
mod evidence;
mod helper;
mod identity;
mod pool;
mod problem;
mod task;
mod trial;
mod validators;

pub(crate) use case::Worker;
pub(crate) use crew::Crew;
pub(crate) use crowd::Crowd;
pub(crate) use helper::Helper;
pub(crate) use identity::identity;
pub(crate) use pool::{Job, Observer, Options, judge_all};
pub(crate) use problem::{Problem, surroundings};
pub(crate) use trial::Trial;
pub(crate) use validators::Validators;
