//! One Python checks the syntax of each program's sources.

use std::ffi::OsString;
use std::path::Path;

use super::Driver;
use crate::program::command::CommandLine;
use crate::program::compile::LIMITS;
use crate::program::source_program::{Places, SourceProgram};

pub(in crate::program) const DRIVER: Driver =
    Driver { source: ("batch.py", include_str!("batch.py")), command, takes: |_| true, arguments };

/// A program with a warning fails here, and so is checked alone, where its warnings are kept.
fn command(program: &SourceProgram) -> Option<CommandLine> {
    let words = [&program.language.compile[0], "-I", "-S", "-Werror"].map(str::to_owned);
    Some(program.fill(&words, &Places::of_build(&[]), &LIMITS))
}

fn arguments(program: &SourceProgram, sources: &Path, _: &Path) -> Vec<OsString> {
    program.sources.units.iter().map(|unit| sources.join(unit).into()).collect()
}
