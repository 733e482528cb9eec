//! One JVM gives each program a javac of its own, whose class path is that program's folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Driver;
use crate::files::{ProgramKind, program_kind};
use crate::program::command::CommandLine;
use crate::program::compile::LIMITS;
use crate::program::source_program::{Places, SourceProgram};

/// Java 11 and later run it from its source.
pub(in crate::program) const DRIVER: Driver =
    Driver { source: ("Batch.java", include_str!("Batch.java")), command, takes, arguments };
/// A program that needs more fails by itself, before the sandbox stops the whole batch.
const HEAP: &str = "-Xmx512m";

/// A jar's manifest can name other folders.
fn takes(program: &SourceProgram) -> bool {
    let is_source = |name: &PathBuf| name.extension().is_some_and(|extension| extension == "java");
    program.sources.files.keys().all(is_source)
}

/// It is in the JDK of the program's javac, and has the flags of javac's own JVM. A script in the
/// place of javac may do anything, so there is none for that.
fn command(program: &SourceProgram) -> Option<CommandLine> {
    let compile = &program.language.compile;
    let mut command = program.fill(&compile[..1], &Places::of_build(&[]), &LIMITS);
    let javac = Path::new(&command.argv[0]).canonicalize().ok()?;
    let flags = compile.iter().filter_map(|word| word.strip_prefix("-J"));
    command.argv = vec![javac.with_file_name("java").into()];
    command.argv.extend(flags.chain([HEAP]).map(OsString::from));
    (program_kind(&javac) == Some(ProgramKind::Binary)).then_some(command)
}

fn arguments(program: &SourceProgram, sources: &Path, out: &Path) -> Vec<OsString> {
    let words = program.language.compile.iter().filter(|word| !word.starts_with("-J"));
    let places = Places { sources, out, includes: &[] };
    let javac = program.fill(&Vec::from_iter(words.cloned()), &places, &LIMITS).argv;
    [&["-cp".into(), sources.into()], &javac[1..]].concat()
}
