//! A batch test harness and judge for folders of `.in`/`.out` cases.
//!
//! Nearly all of it is the `casejudge` command. As a library it offers the built-in solvers, through
//! [`solver`], and [`judge()`] to hold a Rust function to a suite.

mod check;
mod cli;
mod commands;
mod exec;
mod files;
mod formats;
mod frameworks;
#[cfg(any(test, fuzzing))]
mod fuzzing;
mod judge;
mod library;
mod model;
mod program;
mod puzzles;
mod report;
mod settings;
mod suite;

pub use library::{Summary, judge, solver};
pub use puzzles::{BoardError, Direction, Solution};

/// The `casejudge` command. It is here for `main.rs` and is not part of the library's interface.
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    cli::main()
}

/// The entry point of `scripts/fuzz`.
#[cfg(fuzzing)]
pub fn fuzz(target: &str, bytes: &[u8]) {
    fuzzing::TARGETS.iter().find(|(name, _)| *name == target).expect("a known target").1(bytes);
}

/// Settings for property tests that try the same `cases` values on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(13460),
        failure_persistence: None,
        ..Config::default()
    }
}
