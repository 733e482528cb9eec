//! Working with finished results: reading saved ones, merging shards, and applying gates.

mod baseline;
mod gates;
mod load;
mod merge;
mod rerun;
mod upgrade;

pub(crate) use self::gates::{GateFinding, GateResult, Gates};
pub(crate) use self::load::load;
pub(crate) use self::merge::load_together;
