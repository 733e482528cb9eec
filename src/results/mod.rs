//! Working with finished results: reading saved ones, merging shards, and applying gates.

mod baseline;
mod finding;
mod gates;
mod load;
mod merge;
mod upgrade;

pub(crate) use finding::GateFinding;
pub(crate) use gates::{GateResult, Gates};
pub(crate) use load::load;
pub(crate) use merge::load_together;
pub(crate) use upgrade::upgrade_case;
