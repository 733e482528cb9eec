//! Running a compiler in the sandbox, on copies of the sources, and keeping what it makes.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};

use super::cache::CacheEntry;
use super::command::CommandLine;
use super::precompiled::{self, PrecompiledHeader};
use super::source_program::{COPIES, Places, SourceProgram};
use super::{
    BuildError, BuildFailure, Builder, Fault, Sources, batch, compiler_cache, confirm, libraries,
    provided, standards,
};
use crate::exec::{Execution, Runner, Session};
use crate::files::platform::{Permission, writing};
use crate::files::text::excerpt;
use crate::files::{Content, Digest};
use crate::model::units::{GIB, MIB};
use crate::model::{Diagnostic, Ending, ExitRule, Limits, Verdict};

pub(super) const LIMITS: Limits = Limits {
    disk: 512 * MIB,
    files: 10_000,
    output: 16 * MIB,
    processes: 1024,
    ..Limits::new(Duration::from_secs(60), 2 * GIB)
};
const MOST_LINES_SHOWN: usize = 60;

/// Where the compiler writes, in its working folder.
pub(super) const OUT: &str = ".out";
/// Where an entry keeps what users should know of how it was built.
const NOTE: &str = ".note";
/// Where an entry keeps what the compiler printed.
pub(super) const WARNINGS: &str = ".warnings";
const MOST_BYTES_OF_WARNINGS: u64 = MIB;

pub(super) fn build_sources(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<CacheEntry, BuildError> {
    let (sources, key) = (&program.sources, cache_key(builder, program));
    let keep_sources = |folder: &Path| {
        if program.language.is_interpreted() { keep_copies(sources, folder) } else { Ok(()) }
    };
    let includes = include_flags(builder, program);
    let run = |program: &SourceProgram, note: &str, header: Option<&PrecompiledHeader>| {
        run_compile_command(builder, program, &includes, header, runner, |session, stderr| {
            builder.cache.store(&key, |folder| {
                keep_output(session, OUT.as_ref(), folder)?;
                if stderr.len() > 0 {
                    let warnings = io::Read::take(stderr.reader(), MOST_BYTES_OF_WARNINGS);
                    write_file(&folder.join(WARNINGS), warnings)?;
                }
                keep_sources(folder)?;
                Ok(fs::write(folder.join(NOTE), note)?)
            })
        })
    };
    let is_first_attempt = Cell::new(true);
    let attempt = |program: &SourceProgram, note: &str| {
        // A failure with a precompiled header does not count, as the header may be its cause.
        if is_first_attempt.replace(false)
            && let Ok(Some(header)) = precompiled::header_for(builder, program, runner)
            && let Ok(entry) = run(program, note, Some(&header))
        {
            log::debug!("built with the header {}", header.0.path.display());
            return Ok(entry);
        }
        run(program, note, None)
    };
    builder.drop_pending(program);
    if !builder.cache.has(&key) {
        // Without the batch, a build only takes longer.
        let _ = batch::compile_with_others(builder, program, runner);
    }
    let built = match builder.cache.find(&key)? {
        Some(entry) => {
            log::debug!("reusing the build {}", entry.path.display());
            Ok(entry)
        }
        None if program.language.compile.is_empty() => {
            Ok(builder.cache.store(&key, keep_sources)?)
        }
        None => standards::in_some_standard(builder, program, runner, attempt),
    };
    let mut failure = match built {
        Ok(entry) => {
            take_note(program, &entry.path);
            return Ok(entry);
        }
        Err(error) => error.into_failure()?,
    };
    if failure.fault == Fault::Source {
        let files = (sources, &program.provided);
        if let Some(lack) = confirm::lack_of_jars(builder, program, runner)? {
            return Err(lack.into());
        }
        if let Some(suites) = provided::fault_in(builder, program, files, &failure, runner)? {
            return Err(suites.into());
        }
    }
    let better_hint = program.language.debugging.and_then(|row| row.compile_hint(&failure));
    if let Some(hint) = missing_header_hint(builder, sources).filter(|_| better_hint.is_none()) {
        failure.message = failure.message.hint(hint);
    }
    Err(failure.into())
}

pub(super) fn include_flags(builder: &Builder, program: &SourceProgram) -> Vec<OsString> {
    let sources = &program.sources;
    let mut flags = vec![OsString::from("-I.")];
    flags.extend(sources.header_folders.iter().map(|folder| format!("-I./{folder}").into()));
    flags.extend_from_slice(&sources.header_flags);
    if let Some(folder) = sources.folder().filter(|_| may_read_unseen_files(builder, program)) {
        flags.extend(["-iquote".into(), folder.into()]);
    }
    flags
}

pub(super) fn cache_key(builder: &Builder, program: &SourceProgram) -> String {
    let mut key = match program.interpreter() {
        // A check of the syntax reads no library, and every run would pay for their stamps.
        Some(tool) if program.language.is_interpreted() && !program.language.is_customised() => {
            let mut key = Digest::default();
            key.add(env!("CARGO_PKG_VERSION"));
            key.add(libraries::stamp(&tool.path));
            key
        }
        _ => program.tools_digest(&builder.toolchains),
    };
    program.add_to(&mut key);
    key.add(program.language.compile.join("\0"));
    program.language.added_source.iter().for_each(|(_, text)| key.add(text));
    key.add(program.language.choice_of_standards().unwrap_or_default());
    program.sources.files.keys().for_each(|name| key.add(name.as_os_str().as_encoded_bytes()));
    builder.policy.add_to(&mut key, may_read_unseen_files(builder, program));
    key.finish()
}

/// Runs the language's compile command once.
pub(super) fn run_compile_command<T>(
    builder: &Builder,
    program: &SourceProgram,
    includes: &[OsString],
    header: Option<&PrecompiledHeader>,
    runner: &Runner,
    collect: impl FnOnce(&Session<'_>, &Content) -> Result<T>,
) -> Result<T, BuildError> {
    let mut includes = includes.to_vec();
    includes.extend(header.into_iter().flat_map(PrecompiledHeader::flags));
    let places = Places::of_build(&includes);
    let mut command = program.fill(&program.language.compile, &places, &LIMITS);
    command.readable.extend(header.map(|header| header.0.path.clone()));
    let added =
        program.language.added_source.map(|(name, text)| (Path::new(name), text.as_bytes()));
    let files = program.sources.texts().chain(added);
    let filled = compiler_cache::filled_for(builder, program, runner).unwrap_or(None);
    let fills_the_cache = program.language.compiler_cache.is_some() && filled.is_none();
    let limits = if fills_the_cache { super::compiler_cache::LIMITS } else { LIMITS };
    run_compiler(builder, command, files, filled.as_ref(), limits, runner, |session, execution| {
        let screen = |output: &str| program.provided.screen(output, &program.sources);
        match failure_of(execution, &limits, screen) {
            Some(failure) => Err(failure.into()),
            None => Ok(collect(session, &execution.stderr)?),
        }
    })
}

fn missing_header_hint(builder: &Builder, sources: &Sources) -> Option<Diagnostic> {
    if sources.includes("testlib.h") && !sources.has_file("testlib.h") {
        return Some("put a copy of testlib.h beside the source".into());
    }
    let hint = "only the submission's own files are built with it, and for your own program the headers that it includes by relative paths";
    let hint = Diagnostic::from(hint).advice(format!("; {}", crate::check::SANDBOX_HINT));
    (sources.reaches_outside() && sources.header_flags.is_empty() && builder.policy.is_isolated)
        .then_some(hint)
}

fn may_read_unseen_files(builder: &Builder, program: &SourceProgram) -> bool {
    let names_paths = program.language.compile.iter().skip(1).any(|word| word.contains('/'));
    let may_look =
        program.sources.reaches_outside() || names_paths || !builder.policy.allow_read.is_empty();
    !program.language.is_interpreted() && builder.policy.is_loosened() && may_look
}

/// Runs a compile command on `files`, and then `collect` on its folder.
pub(super) fn run_compiler<'a, T>(
    builder: &Builder,
    mut command: CommandLine,
    files: impl Iterator<Item = (&'a Path, &'a [u8])>,
    filled: Option<&CacheEntry>,
    limits: Limits,
    runner: &Runner,
    collect: impl FnOnce(&Session<'_>, &Execution) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    command.readable.extend(filled.map(|filled| filled.path.clone()));
    let compiler = std::sync::Arc::new(builder.executable(command)?);
    let mut session = runner.open(&compiler, limits)?;
    session.make_folder(OUT)?;
    for (name, text) in files {
        session.put(name, text)?;
    }
    super::compiler_cache::link_into(filled, &session)?;
    let execution = session.run(&[], io::empty())?;
    collect(&session, &execution)
}

/// Returns how a compiler failed, if it did. `screen` gives what students may read of its output,
/// unless that is all of it.
pub(super) fn failure_of(
    execution: &Execution,
    limits: &Limits,
    screen: impl FnOnce(&str) -> Option<String>,
) -> Option<BuildFailure> {
    let Execution { facts, stdout, stderr, .. } = execution;
    let ruling = crate::check::execution_failure(facts, limits, ExitRule::SUCCESS, String::new)?;
    let shown = |text: &str| {
        let start = excerpt::head(text.as_bytes(), MOST_LINES_SHOWN);
        start.text.trim_end().to_owned() + if start.cut { "\n…" } else { "" }
    };
    let said = excerpt::whole(io::Read::chain(stderr.reader(), stdout.reader())).text;
    let output = match screen(&said) {
        Some(screened) => Diagnostic::split(&shown(&said), &shown(&screened)),
        None => shown(&said).into(),
    };
    let is_killed = matches!(facts.ending, Ending::Signalled(signal) if signal.asks_to_end());
    let fault = if is_killed && facts.breach.is_none() {
        Fault::Judge
    } else if ruling.verdict == Verdict::Re && !said.trim().is_empty() {
        return Some(BuildFailure { fault: Fault::Source, message: output });
    } else {
        Fault::CompilerStopped
    };
    let message = Diagnostic::from(format!("the compiler {}", ruling.headline())).hint(output);
    Some(BuildFailure { fault, message })
}

fn take_note(program: &SourceProgram, entry: &Path) {
    if let Some(note) = fs::read_to_string(entry.join(NOTE)).ok().filter(|note| !note.is_empty()) {
        let _ = program.note.set(note);
    }
}

pub(super) fn keep_copies(sources: &Sources, folder: &Path) -> Result<()> {
    sources.texts().try_for_each(|(name, text)| write_file(&folder.join(COPIES).join(name), text))
}

/// Copies what the compiler wrote below `from`.
pub(super) fn keep_output(session: &Session<'_>, from: &Path, folder: &Path) -> Result<()> {
    session.list(from)?.into_iter().try_for_each(|name| {
        let made =
            session.take(from.join(&name)).context("the compiler left an unreadable file")?;
        write_file(&folder.join(name), made.reader())
    })
}

/// Copies the files `names`, which lie below `from` in the working folder, to `folder`.
pub(super) fn copy_out(
    session: &Session<'_>,
    from: &str,
    names: impl IntoIterator<Item = PathBuf>,
    folder: &Path,
) -> Result<()> {
    for name in names {
        if let Some(file) = session.take(Path::new(from).join(&name)) {
            write_file(&folder.join(name), file.reader())?;
        }
    }
    Ok(())
}

fn write_file(path: &Path, content: impl io::Read) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = writing(Permission::PrivateProgram).create(true).truncate(true).open(path)?;
    Ok(crate::files::copy(content, &mut file).map(drop)?)
}
