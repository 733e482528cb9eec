//! Compiling many programs in one process, since most of the time goes into starting the compiler.
//!
//! None of their code runs. Only successes are kept: any other program is compiled alone
//! afterwards, so every compile error comes from the language's own command.

pub(super) mod java;
pub(super) mod python;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::CommandLine;
use super::compile::{self, LIMITS, OUT, keep_output};
use super::source_program::{COPIES, SourceProgram};
use super::{Builder, Sources, shortcut};
use crate::exec::{Runner, Session};

/// Fewer programs are compiled as quickly one by one.
pub(super) const FEWEST: usize = 4;
pub(super) const MOST: usize = 40;

/// A program of our own that runs a compiler several times. Each run's arguments follow the name of
/// a file, which it makes if the run succeeds, and end with a semicolon.
#[derive(Debug)]
pub(crate) struct Driver {
    /// Its file's name and text.
    source: (&'static str, &'static str),
    /// Returns the command that starts it with a program's tools, up to its file's name.
    pub(super) command: fn(&SourceProgram) -> Option<CommandLine>,
    takes: fn(&SourceProgram) -> bool,
    arguments: fn(&SourceProgram, &Path, &Path) -> Vec<OsString>,
}

/// Returns the compiler's arguments, from the folder of the sources and that for its output.
type Arguments<'a> = dyn Fn(&Path, &Path) -> Vec<OsString> + 'a;

/// One run of the compiler, in a folder of its own.
pub(super) struct Compilation<'a> {
    pub key: String,
    pub sources: &'a Sources,
    pub arguments: Box<Arguments<'a>>,
    /// Where its entry has the output, if it has copies of the sources too.
    pub output_among_copies: Option<&'a str>,
}

/// Puts `first` and other expected programs into the cache, as far as they compile.
pub(super) fn compile_with_others(
    builder: &Builder,
    first: &SourceProgram,
    runner: &Runner,
) -> Result<()> {
    let Some(driver) = first.language.batch else { return Ok(()) };
    let tool = |program: &SourceProgram| program.interpreter().map(|tool| tool.path.clone());
    // The user's flags could make a compiler run code, as javac does for annotations.
    let is_alike = |program: &SourceProgram| {
        program.language.name == first.language.name
            && !program.language.is_customised()
            && tool(program) == tool(first)
            && (driver.takes)(program)
    };
    // Otherwise javac may find classes through the user's `CLASSPATH`.
    if builder.policy.is_loosened() || !is_alike(first) {
        return Ok(());
    }
    let Some(command) = (driver.command)(first) else { return Ok(()) };
    let others = {
        let _turn = take_turn(builder)?;
        let others = builder.unbuilt(MOST - 1, is_alike);
        if others.len() + 1 < FEWEST {
            return Ok(());
        }
        others.iter().for_each(|program| builder.drop_pending(program));
        others
    };
    let programs = [first].into_iter().chain(others.iter().map(|program| &**program));
    let all = programs.map(|program| Compilation {
        key: compile::cache_key(builder, program),
        sources: &program.sources,
        arguments: Box::new(move |sources, out| (driver.arguments)(program, sources, out)),
        output_among_copies: program.language.is_interpreted().then_some(""),
    });
    compile_all(builder, (driver, first, command), &Vec::from_iter(all), runner)
}

/// Two workers must not take the same programs.
pub(super) fn take_turn(builder: &Builder) -> Result<std::fs::File> {
    shortcut::take_turn(builder, "batch")
}

/// Puts those that compile into the cache. `command` is the driver's, with the tools of `model`.
pub(super) fn compile_all(
    builder: &Builder,
    (driver, model, mut command): (&Driver, &SourceProgram, CommandLine),
    all: &[Compilation<'_>],
    runner: &Runner,
) -> Result<()> {
    let (name, text) = driver.source;
    let mut files = vec![(PathBuf::from(name), text.as_bytes())];
    command.argv.push(name.into());
    for (number, compilation) in all.iter().enumerate() {
        let Folders { sources, out, mark } = Folders::of(number);
        files.extend(compilation.sources.texts().map(|(name, text)| (sources.join(name), text)));
        let own = (compilation.arguments)(&sources, &out);
        command.argv.extend([mark.into()].into_iter().chain(own).chain([";".into()]));
    }
    let keep = |session: &Session<'_>| {
        for (number, compilation) in all.iter().enumerate() {
            let Folders { out, mark, .. } = Folders::of(number);
            let fill = |folder: &Path| match compilation.output_among_copies {
                None => keep_output(session, &out, folder),
                Some(place) => compile::keep_copies(compilation.sources, folder)
                    .and_then(|()| keep_output(session, &out, &folder.join(COPIES).join(place))),
            };
            if session.take(mark).is_some() {
                builder.cache.store(&compilation.key, fill)?;
            }
        }
        log::debug!("compiled a batch of {} {} programs", all.len(), model.language.name);
        Ok(())
    };
    let key = format!("batch-{}", model.tools_digest(&builder.toolchains).finish());
    let files = files.iter().map(|(name, text)| (name.as_path(), *text));
    shortcut::try_shortcut(builder, &key, runner, (command, LIMITS), files, keep).map(drop)
}

/// One program's places in the working folder.
struct Folders {
    sources: PathBuf,
    out: PathBuf,
    /// The driver makes this file once the program has compiled.
    mark: PathBuf,
}

impl Folders {
    fn of(number: usize) -> Self {
        let out = Path::new(OUT).join(number.to_string());
        Self { sources: number.to_string().into(), mark: out.with_extension("done"), out }
    }
}
