//! Judging: the pipeline for one case, and the workers that drive it.

mod attempt;
mod checker;
mod control;
mod copies;
mod diagnosis;
mod disturbance;
mod evidence;
mod expectations;
mod generators;
mod grader;
mod identity;
mod job;
mod loaded_case;
mod output_only;
mod passes;
mod problem;
mod puzzle;
mod reference;
mod schedule;
mod secrets;
mod tool;
mod validators;
mod worker;

pub(crate) use diagnosis::diagnose_case;
pub(crate) use generators::SeededGenerators;
pub(crate) use identity::identity;
pub(crate) use job::{Job, JobResult};
pub(crate) use loaded_case::{INPUT_PLACEHOLDER, LoadedCase};
pub(crate) use problem::Problem;
pub(crate) use schedule::{Observer, Options, OrderedMap, judge_all, run_jobs};
pub(crate) use secrets::sandbox_policy;
pub(crate) use tool::Tool;
pub(crate) use validators::{SUCCESS_CODES, Validators};
pub(crate) use worker::Worker;
