//! Working with finished results: reading saved ones, merging shards, and applying gates.

mod baseline;
mod gates;
mod load;
mod merge;
mod rerun;
mod upgrade;

pub(crate) use gates::{GateFinding, GateResult, Gates};
pub(crate) use load::load;
pub(crate) use merge::load_together;
