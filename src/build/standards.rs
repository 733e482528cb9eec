//! Usual judges offer several standards of a language, and a source does not say which it needs.

use anyhow::{Result, bail};

use super::source_program::SourceProgram;
use super::{BuildFailure, Builder, Built, Fault};
use crate::run::Runner;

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

impl Builder {
    /// Builds the program in the usual standard or the newest, whichever first takes it. `attempt`
    /// is given the note that its build is to carry. A compile error is that of the first standard.
    pub(super) fn in_some_standard<T>(
        &self,
        program: &SourceProgram,
        runner: &Runner,
        attempt: impl Fn(&SourceProgram, &str) -> Built<T>,
    ) -> Built<T> {
        let mut rejected: Option<(&str, BuildFailure)> = None;
        let newest_first = program.language.tries_newest_first;
        for is_newest in [newest_first, !newest_first] {
            let newest = if is_newest { self.in_newest_standard(program, runner)? } else { None };
            let (program, name) = match (&newest, program.language.standards) {
                (Some((program, name)), _) => (program, *name),
                (None, _) if is_newest => continue,
                (None, standards) => (program, standards.map_or("", |it| it.usual.name)),
            };
            let note = rejected.as_ref().map_or_else(String::new, |(first, _)| {
                format!("built as {name}, since it does not compile as {first}")
            });
            let known = rejected.as_ref().map(|(_, failure)| failure);
            match self.confirmed(Some(program), known, runner, || attempt(program, &note))? {
                Err(failure) if failure.fault == Fault::Source => {
                    rejected.get_or_insert((name, failure));
                }
                other => return Ok(other),
            }
        }
        Ok(Err(rejected.expect("the usual standard is always tried").1))
    }

    /// Returns the program in its compiler's newest standard, if that is newer than the usual one.
    fn in_newest_standard(
        &self,
        program: &SourceProgram,
        runner: &Runner,
    ) -> Result<Option<(SourceProgram, &'static str)>> {
        for standard in program.language.standards.iter().flat_map(|standards| standards.newer) {
            let newer = program.in_language(program.language.in_standard(standard));
            let Err(BuildFailure { message, .. }) = self.compile_trivial(&newer, runner)? else {
                return Ok(Some((newer, standard.name)));
            };
            // A compiler that lacks a standard names its flag. Any other failure is the machine's.
            if !standard.flags.last().is_some_and(|flag| message.to_string().contains(flag)) {
                bail!(
                    "the compiler fails even on an empty program as {}\n{message}",
                    standard.name
                );
            }
        }
        Ok(None)
    }
}
