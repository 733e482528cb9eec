//! Tests through the real binary, with real programs.

mod checkers;
mod compare;
#[cfg(target_os = "linux")]
mod diagnosis;
mod discovery;
#[cfg(target_os = "linux")]
mod disturbances;
#[cfg(target_os = "linux")]
mod export;
#[cfg(target_os = "linux")]
mod forking;
#[cfg(target_os = "linux")]
mod golden;
mod grade;
#[cfg(target_os = "linux")]
mod guides;
mod kattis;
mod layers;
mod library;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod machines;
mod make;
mod one_case;
mod packages;
mod puzzles;
mod receive;
mod reports;
mod reuse;
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
mod shards;
mod sources;
mod strengthen;
mod stress;
mod support;
mod unit_tests;
mod update;
#[cfg(target_os = "linux")]
mod verdicts;
mod verify;
#[cfg(target_os = "linux")]
mod whole_cases;
