//! Judging: the pipeline for one case, and the workers that drive it.

mod attempt;
mod checker;
mod evidence;
mod identity;
mod loaded_case;
mod problem;
mod schedule;
mod tool;
mod validators;
mod worker;

pub(crate) use identity::identity;
pub(crate) use loaded_case::LoadedCase;
pub(crate) use problem::{Problem, policy};
pub(crate) use schedule::{ExclusiveGate, Job, Observer, Options, OrderedMap, judge_all};
pub(crate) use tool::Tool;
pub(crate) use validators::Validators;
pub(crate) use worker::Worker;
