//! Compiling many Java programs in one JVM, since most of javac's time goes into warming up.
//!
//! Each program gets a compiler of its own, whose class path is that program's folder. None of its
//! code runs, as annotation processors are off. Only successes are kept: any other program is
//! compiled alone afterwards, so every compile error comes from a plain javac.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::CommandLine;
use super::compile::{self, LIMITS, OUT, keep_output};
use super::source_program::{Places, SourceProgram};
use super::{Builder, shortcut};
use crate::exec::{Runner, Session};
use crate::files::{ProgramKind, program_kind};

/// Java 11 and later run it from its source.
const DRIVER: (&str, &str) = ("Batch.java", include_str!("Batch.java"));
/// Fewer programs are compiled as quickly one by one.
const FEWEST: usize = 4;
const MOST: usize = 40;
/// A program that needs more fails by itself, before the sandbox stops the whole batch.
const HEAP: &str = "-Xmx512m";

/// Puts `first` and other expected programs into the cache, as far as they compile.
pub(super) fn compile_with_others(
    builder: &Builder,
    first: &SourceProgram,
    runner: &Runner,
) -> Result<()> {
    // Otherwise javac may find classes through the user's `CLASSPATH`.
    if builder.policy.is_loosened() || !is_plain_java(first) {
        return Ok(());
    }
    let Some(mut command) = driver_command(first) else { return Ok(()) };
    let others = {
        // Two workers must not take the same programs.
        let _turn = shortcut::take_turn(builder, "java-batch")?;
        let others = builder.unbuilt(MOST - 1, is_plain_java);
        if others.len() + 1 < FEWEST {
            return Ok(());
        }
        others.iter().for_each(|program| builder.drop_pending(program));
        others
    };
    let programs =
        Vec::from_iter([first].into_iter().chain(others.iter().map(|program| &**program)));
    let mut files = vec![(PathBuf::from(DRIVER.0), DRIVER.1.as_bytes())];
    for (number, program) in programs.iter().enumerate() {
        let folders = Folders::of(number);
        let own = program.sources.files.iter();
        files.extend(own.map(|(name, text)| (folders.sources.join(name), &text[..])));
        command.argv.extend(folders.arguments(program));
    }
    let keep = |session: &Session<'_>| {
        for (number, program) in programs.iter().enumerate() {
            let Folders { out, mark, .. } = Folders::of(number);
            if session.take(mark).is_some() {
                let key = compile::cache_key(builder, program);
                builder.cache.store(&key, |folder| keep_output(session, &out, folder))?;
            }
        }
        log::debug!("compiled a batch of {} Java programs in one JVM", programs.len());
        Ok(())
    };
    let key = format!("java-batch-{}", first.tools_digest(&builder.toolchains).finish());
    let files = files.iter().map(|(name, text)| (name.as_path(), *text));
    shortcut::try_shortcut(builder, &key, runner, (command, LIMITS), files, keep).map(drop)
}

/// The user's flags could turn processors on, and a jar's manifest can name other folders.
fn is_plain_java(program: &SourceProgram) -> bool {
    let is_source = |name: &PathBuf| name.extension().is_some_and(|extension| extension == "java");
    program.language.name == "java"
        && !program.language.is_customised()
        && program.sources.files.keys().all(is_source)
}

/// Returns the command that starts the driver, in the JDK of the program's javac and with the flags
/// of javac's own JVM. A script in the place of javac may do anything, so there is none for that.
fn driver_command(program: &SourceProgram) -> Option<CommandLine> {
    let compile = &program.language.compile;
    let mut command = program.fill(&compile[..1], &Places::of_build(&[]), &LIMITS);
    let javac = Path::new(&command.argv[0]).canonicalize().ok()?;
    let flags = compile.iter().filter_map(|word| word.strip_prefix("-J"));
    command.argv = vec![javac.with_file_name("java").into()];
    command.argv.extend(flags.chain([HEAP, DRIVER.0]).map(OsString::from));
    (program_kind(&javac) == Some(ProgramKind::Binary)).then_some(command)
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

    /// Returns the driver's arguments for the program.
    fn arguments(&self, program: &SourceProgram) -> Vec<OsString> {
        let words = program.language.compile.iter().filter(|word| !word.starts_with("-J"));
        let places = Places { sources: &self.sources, out: &self.out, includes: &[] };
        let javac = program.fill(&Vec::from_iter(words.cloned()), &places, &LIMITS).argv;
        let start = [self.mark.clone().into(), "-cp".into(), self.sources.clone().into()];
        [&start, &javac[1..], &[";".into()]].concat()
    }
}
