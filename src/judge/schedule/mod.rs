mod exclusive_gate;
mod job_pool;
mod job_state;
mod ordered_map;
use super::{LoadedCase, Problem, Worker};
pub(crate) use exclusive_gate::ExclusiveGate;
pub(crate) use job_pool::{Job, Observer, Options, judge_all};
pub(crate) use ordered_map::OrderedMap;
