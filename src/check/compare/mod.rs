//! Streaming comparison.
