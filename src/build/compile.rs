//! Running a compiler in the sandbox, on copies of the sources, and keeping what it makes.

use std::cell::Cell;
use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::cache::CacheEntry;
use super::command::CommandLine;
use super::confirm::blames_machine;
use super::precompiled::PrecompiledHeader;
use super::project::dependencies::lacks_java_package;
use super::source_program::{COPIES, Places, SourceProgram};
use super::{BuildFailure, Builder, Built, Fault, Sources};
use crate::model::units::{GIB, MIB};
use crate::model::{Diagnostic, ExitRule, Limits, Verdict};
use crate::run::{Execution, Runner, Session};
use crate::text::{Content, excerpt};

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

impl Builder {
    pub(super) fn compile(&self, program: &SourceProgram, runner: &Runner) -> Built<CacheEntry> {
        let (sources, key) = (&program.sources, self.cache_key(program));
        let keep_sources = |folder: &Path| {
            if program.language.is_interpreted() { keep_copies(sources, folder) } else { Ok(()) }
        };
        let mut includes = vec![OsString::from("-I.")];
        includes.extend(sources.header_folders.iter().map(|it| format!("-I./{it}").into()));
        if let Some(folder) = sources.folder().filter(|_| self.may_read_unseen_files(program)) {
            includes.extend(["-iquote".into(), folder.into()]);
        }
        let run = |program: &SourceProgram, note: &str, header: Option<&PrecompiledHeader>| {
            self.run_compile_command(program, &includes, header, runner, |session, stderr| {
                self.cache.store(&key, |folder| {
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
                && let Ok(Some(header)) = self.precompiled_header(program, runner)
                && let Ok(Ok(entry)) = run(program, note, Some(&header))
            {
                log::debug!("built with the header {}", header.0.path.display());
                return Ok(Ok(entry));
            }
            run(program, note, None)
        };
        self.stop_expecting(program);
        if !self.cache.has(&key) {
            // Without the batch, a build only takes longer.
            let _ = self.compile_java_batch(program, runner);
        }
        let built = match self.cache.find(&key)? {
            Some(entry) => {
                log::debug!("reusing the build {}", entry.path.display());
                Ok(entry)
            }
            None if program.language.compile.is_empty() => {
                Ok(self.cache.store(&key, keep_sources)?)
            }
            None => self.in_some_standard(program, runner, attempt)?,
        };
        Ok(built.inspect(|entry| take_note(program, &entry.path)).map_err(|mut failure| {
            let better_hint = program.language.debugging.and_then(|it| it.compile_hint(&failure));
            if let Some(hint) = self.missing_header_hint(sources).filter(|_| better_hint.is_none())
            {
                failure.message = failure.message.hint(hint);
            }
            let output = failure.message.for_students();
            let mut lines = output.lines().filter(|_| sources.may_lack_libraries);
            match lines.find(|line| lacks_java_package(line, sources)) {
                Some(cause) => BuildFailure::of_lack(cause, failure.message),
                None => failure,
            }
        }))
    }

    pub(super) fn cache_key(&self, program: &SourceProgram) -> String {
        let mut key = program.tools_digest(&self.toolchains);
        program.add_to(&mut key);
        key.add(program.language.compile.join("\0"));
        program.language.added_source.iter().for_each(|(_, text)| key.add(text));
        key.add(program.language.choice_of_standards().unwrap_or_default());
        program.sources.files.keys().for_each(|name| key.add(name.as_os_str().as_encoded_bytes()));
        self.policy.add_to(&mut key, self.may_read_unseen_files(program));
        key.finish()
    }

    /// Runs the language's compile command once.
    pub(super) fn run_compile_command<T>(
        &self,
        program: &SourceProgram,
        includes: &[OsString],
        header: Option<&PrecompiledHeader>,
        runner: &Runner,
        harvest: impl FnOnce(&Session<'_>, &Content) -> Result<T>,
    ) -> Built<T> {
        let mut includes = includes.to_vec();
        includes.extend(header.into_iter().flat_map(PrecompiledHeader::flags));
        let places = Places::of_build(&includes);
        let mut command = program.fill(&program.language.compile, &places, &LIMITS);
        command.readable.extend(header.map(|header| header.0.path.clone()));
        let added =
            program.language.added_source.map(|(name, text)| (Path::new(name), text.as_bytes()));
        let files = program.sources.texts().chain(added);
        let seed = self.seed(program, runner).unwrap_or(None);
        let does_the_seeds_work = program.language.seed.is_some() && seed.is_none();
        let limits = if does_the_seeds_work { super::seed::LIMITS } else { LIMITS };
        self.run_compiler(command, files, seed.as_ref(), limits, runner, harvest)
    }

    fn missing_header_hint(&self, sources: &Sources) -> Option<Diagnostic> {
        if sources.includes("testlib.h") && !sources.has_file("testlib.h") {
            return Some("put a copy of testlib.h beside the source".into());
        }
        let hint = "only files beside or below a source are built with it, so give a folder that holds them all";
        let hint = Diagnostic::from(hint).advice(format!("; {}", crate::check::SANDBOX_HINT));
        (sources.reaches_outside() && self.policy.is_isolated).then_some(hint)
    }

    fn may_read_unseen_files(&self, program: &SourceProgram) -> bool {
        let names_paths = program.language.compile.iter().skip(1).any(|word| word.contains('/'));
        let may_look =
            program.sources.reaches_outside() || names_paths || !self.policy.allow_read.is_empty();
        !program.language.is_interpreted() && self.policy.is_loosened() && may_look
    }

    /// Runs a compile command on `files`, and then `harvest` on its folder and its stderr. An inner
    /// error is the compiler's.
    pub(super) fn run_compiler<'a, T>(
        &self,
        mut command: CommandLine,
        files: impl Iterator<Item = (&'a Path, &'a [u8])>,
        seed: Option<&CacheEntry>,
        limits: Limits,
        runner: &Runner,
        harvest: impl FnOnce(&Session<'_>, &Content) -> Result<T>,
    ) -> Built<T> {
        command.readable.extend(seed.map(|seed| seed.path.clone()));
        let compiler = std::sync::Arc::new(self.executable(command)?);
        let mut session = runner.open(&compiler, limits)?;
        session.make_folder(OUT)?;
        let mut texts = Vec::new();
        for (name, text) in files {
            session.put(name, text)?;
            texts.push(text);
        }
        super::seed::plant(seed, &session)?;
        let execution = session.run(&[], io::empty())?;
        match failure_of(&execution, &limits, &texts) {
            Some(failure) => Ok(Err(failure)),
            None => harvest(&session, &execution.stderr).map(Ok),
        }
    }
}

/// Returns how a compiler failed on the `sources`, if it did.
pub(super) fn failure_of(
    execution: &Execution,
    limits: &Limits,
    sources: &[&[u8]],
) -> Option<BuildFailure> {
    let Execution { facts, stdout, stderr, .. } = execution;
    let ruling = crate::check::execution_failure(facts, limits, ExitRule::SUCCESS, String::new)?;
    let said = excerpt::head(io::Read::chain(stderr.reader(), stdout.reader()), MOST_LINES_SHOWN);
    let output = said.text.trim_end().to_owned() + if said.cut { "\n…" } else { "" };
    let message = format!("the compiler {}\n{output}", ruling.headline()).into();
    Some(if facts.breach.is_none() && blames_machine(facts, &output, sources) {
        BuildFailure { fault: Fault::Judge, message }
    } else if ruling.verdict == Verdict::Re && !output.is_empty() {
        BuildFailure { fault: Fault::Source, message: output.into() }
    } else {
        BuildFailure { fault: Fault::CompilerStopped, message }
    })
}

fn take_note(program: &SourceProgram, entry: &Path) {
    if let Some(note) = fs::read_to_string(entry.join(NOTE)).ok().filter(|it| !it.is_empty()) {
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
    let mut file =
        OpenOptions::new().write(true).create(true).truncate(true).mode(0o700).open(path)?;
    Ok(crate::text::copy(content, &mut file).map(drop)?)
}
