//! Deciding whether an output is right.

pub(crate) mod compare;
