//! Tests through the real binary, with real programs.

mod checkers;
mod compare;
mod discovery;
mod grade;
mod kattis;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod machines;
mod puzzles;
mod reports;
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
mod sources;
mod support;
mod verify;
