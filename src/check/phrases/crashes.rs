//! How runtimes and shells tell of a crash.

/// Sanitizers and the JVM name the fault first, and then print more than the report shows.
pub(crate) const KEY_LINES: [&str; 2] = ["SUMMARY: ", EXCEPTION];

pub(crate) const EXCEPTION: &str = "Exception in thread ";

/// How Python, the JVM and Rust tell of a crash that ends only one thread.
pub(crate) const THREAD_CRASHES: [&str; 2] = [EXCEPTION, " panicked at "];
