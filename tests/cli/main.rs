//! Tests through the real binary, with real programs.

mod compare;
mod discovery;
mod kattis;
mod puzzles;
mod reports;
mod support;
mod verify;
