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
use super::source_program::{COPIES, Places, SourceProgram};
use super::{Builder, Sources, shortcut};
use crate::exec::{Runner, Session};
use crate::files::{ProgramKind, program_kind};

/// Java 11 and later run it from its source.
const DRIVER: (&str, &str) = ("Batch.java", include_str!("Batch.java"));
/// Fewer programs are compiled as quickly one by one.
pub(super) const FEWEST: usize = 4;
pub(super) const MOST: usize = 40;
/// A program that needs more fails by itself, before the sandbox stops the whole batch.
const HEAP: &str = "-Xmx512m";

/// Returns javac's arguments, from the folder of the sources and that for the classes.
type Arguments<'a> = dyn Fn(&Path, &Path) -> Vec<OsString> + 'a;

/// One run of javac, in a folder of its own.
pub(super) struct Compilation<'a> {
    pub key: String,
    pub sources: &'a Sources,
    pub arguments: Box<Arguments<'a>>,
    /// Where its entry has the classes, if it has copies of the sources too.
    pub classes_among_copies: Option<&'a str>,
}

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
    let Some(command) = driver_command(first) else { return Ok(()) };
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
    let programs = [first].into_iter().chain(others.iter().map(|program| &**program));
    let all = programs.map(|program| Compilation {
        key: compile::cache_key(builder, program),
        sources: &program.sources,
        arguments: Box::new(move |sources, out| arguments(program, sources, out)),
        classes_among_copies: None,
    });
    compile_all(builder, (first, command), &Vec::from_iter(all), runner)
}

/// Puts those that compile into the cache. `command` is the driver's, in the JDK of `model`.
pub(super) fn compile_all(
    builder: &Builder,
    (model, mut command): (&SourceProgram, CommandLine),
    all: &[Compilation<'_>],
    runner: &Runner,
) -> Result<()> {
    let mut files = vec![(PathBuf::from(DRIVER.0), DRIVER.1.as_bytes())];
    for (number, compilation) in all.iter().enumerate() {
        let Folders { sources, out, mark } = Folders::of(number);
        files.extend(compilation.sources.texts().map(|(name, text)| (sources.join(name), text)));
        let own = (compilation.arguments)(&sources, &out);
        command.argv.extend([mark.into()].into_iter().chain(own).chain([";".into()]));
    }
    let keep = |session: &Session<'_>| {
        for (number, compilation) in all.iter().enumerate() {
            let Folders { out, mark, .. } = Folders::of(number);
            let fill = |folder: &Path| match compilation.classes_among_copies {
                None => keep_output(session, &out, folder),
                Some(classes) => compile::keep_copies(compilation.sources, folder)
                    .and_then(|()| keep_output(session, &out, &folder.join(COPIES).join(classes))),
            };
            if session.take(mark).is_some() {
                builder.cache.store(&compilation.key, fill)?;
            }
        }
        log::debug!("compiled a batch of {} Java programs in one JVM", all.len());
        Ok(())
    };
    let key = format!("java-batch-{}", model.tools_digest(&builder.toolchains).finish());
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
pub(super) fn driver_command(program: &SourceProgram) -> Option<CommandLine> {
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
}

fn arguments(program: &SourceProgram, sources: &Path, out: &Path) -> Vec<OsString> {
    let words = program.language.compile.iter().filter(|word| !word.starts_with("-J"));
    let places = Places { sources, out, includes: &[] };
    let javac = program.fill(&Vec::from_iter(words.cloned()), &places, &LIMITS).argv;
    [&["-cp".into(), sources.into()], &javac[1..]].concat()
}
