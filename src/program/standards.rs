//! Usual judges offer several standards of a language, and a source does not say which it needs.

use anyhow::Result;

use super::source_program::SourceProgram;
use super::{BuildError, BuildFailure, Builder, Fault, confirm};
use crate::exec::Runner;
use crate::files::lock::lock;

#[derive(Debug)]
pub(super) struct Standards {
    /// The one that the language's flags name.
    pub usual: Standard,
    /// Newest first.
    pub newer: &'static [Standard],
    /// Flags that start so name a standard, and then no other is tried.
    pub options: &'static [&'static str],
}

#[derive(Debug)]
pub(super) struct Standard {
    pub name: &'static str,
    pub flags: &'static [&'static str],
}

/// Builds the program in the usual standard or the newest, whichever first takes it. `attempt`
/// is given the note that its build is to carry. A compile error is that of the first standard.
pub(super) fn in_some_standard<T>(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
    attempt: impl Fn(&SourceProgram, &str) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let mut rejected: Option<(&str, BuildFailure)> = None;
    let newest_first = program.language.tries_newest_first;
    for is_newest in [newest_first, !newest_first] {
        let newest = if is_newest { in_newest_standard(builder, program, runner)? } else { None };
        let (program, name) = match (&newest, program.language.standards) {
            (Some((program, name)), _) => (program, *name),
            (None, _) if is_newest => continue,
            (None, standards) => (program, standards.map_or("", |standards| standards.usual.name)),
        };
        let note = rejected.as_ref().map_or_else(String::new, |(first, _)| {
            format!("built as {name}, since it does not compile as {first}")
        });
        let known = rejected.as_ref().map(|(_, failure)| failure);
        let built = (&program.sources, Some(program));
        match confirm::confirmed(builder, built, known, runner, || attempt(program, &note)) {
            Err(BuildError::Failed(failure)) if failure.fault == Fault::Source => {
                rejected.get_or_insert((name, failure));
            }
            other => return other,
        }
    }
    Err(rejected.expect("the usual standard is always tried").1.into())
}

/// Returns the program in its compiler's newest standard, if that is newer than the usual one.
fn in_newest_standard(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<Option<(SourceProgram, &'static str)>> {
    for standard in program.language.standards.iter().flat_map(|standards| standards.newer) {
        let newer = program.in_language(program.language.in_standard(standard));
        let mut key = newer.tools_digest(&builder.toolchains);
        key.add(newer.language.compile.join("\0"));
        let key = key.finish();
        let known = lock(&builder.standards).get(&key).copied();
        // A compiler lacks a standard if it refuses the empty program in that one alone.
        let attempt = || confirm::compile_trivial(builder, &newer, runner);
        let is_there = match known {
            Some(is_there) => is_there,
            None => {
                let built = confirm::confirmed(
                    builder,
                    (&program.sources, Some(program)),
                    None,
                    runner,
                    attempt,
                );
                built.err().map(BuildError::into_failure).transpose()?.is_none()
            }
        };
        lock(&builder.standards).insert(key, is_there);
        if is_there {
            return Ok(Some((newer, standard.name)));
        }
    }
    Ok(None)
}
