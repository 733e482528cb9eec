//! Running a compiler in the sandbox, on copies of the sources, and keeping what it makes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::cache::Entry;
use super::command::CommandLine;
use super::languages::Language;
use super::source_program::{COPIES, Places, SourceProgram};
use super::{BuildFailure, Builder, Fault, Sources};
use crate::model::units::{GIB, MIB};
use crate::model::{Diagnostic, Limits, Verdict};
use crate::run::{Runner, Session};
use crate::text::excerpt;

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
/// The compile commands that are known to accept a trivial program.
#[derive(Default)]
pub(super) struct Checked(Mutex<HashSet<Vec<String>>>);

impl Builder {
    pub(super) fn compile(
        &self,
        program: &SourceProgram,
        runner: &Runner,
    ) -> Result<Result<Entry, BuildFailure>> {
        let sources = &program.sources;
        let mut key = program.tools_digest();
        program.add_to(&mut key);
        sources.files.keys().for_each(|name| key.add(name.as_os_str().as_encoded_bytes()));
        // What a compiler made while it could read more must not serve a run where it could not.
        key.add(format!("{} {:?}", self.policy.is_isolated, self.policy.allow_read));
        let mut includes = vec![OsString::from("-I.")];
        let mut readable = Vec::new();
        if self.may_read_unseen_files(program) {
            // The key cannot cover headers and libraries that the judge has not read.
            key.add(fastrand::u128(..).to_le_bytes());
            includes.extend(
                sources.folder().into_iter().flat_map(|folder| ["-iquote".into(), folder.into()]),
            );
        }
        let key = key.finish();
        if let Some(entry) = self.cache.find(&key)? {
            log::debug!("reusing the build {}", entry.path.display());
            return Ok(Ok(entry));
        }
        let keep_sources = |folder: &Path| {
            let mut copied = sources.files.iter().filter(|_| program.language.is_interpreted());
            copied
                .try_for_each(|(name, text)| write_file(&folder.join(COPIES).join(name), &text[..]))
        };
        if program.language.compile.is_empty() {
            return self.cache.store(&key, keep_sources).map(Ok);
        }
        let header = self.precompiled_header(program, runner)?;
        includes.extend(header.iter().flat_map(|header| ["-I".into(), header.path.clone().into()]));
        readable.extend(header.iter().map(|header| header.path.clone()));

        let mut command = program.fill(
            &program.language.compile,
            &Places { sources: ".".as_ref(), out: OUT.as_ref(), includes: &includes },
            &LIMITS,
        );
        command.readable.extend(readable);
        let files = sources.files.iter().map(|(name, text)| (name.as_path(), &text[..]));
        let store = |session: &Session<'_>| {
            self.cache.store(&key, |folder| {
                keep_output(session, folder).and_then(|()| keep_sources(folder))
            })
        };
        let mut built = self.run_compiler(command, files, runner, store)?;
        if let Err(failure) = &mut built {
            self.check_compiler(program, runner)?;
            if let Some(hint) = self.missing_header_hint(sources) {
                failure.message = failure.message.clone().hint(hint);
            }
        }
        Ok(built)
    }

    fn missing_header_hint(&self, sources: &Sources) -> Option<Diagnostic> {
        if sources.includes("testlib.h") && !sources.has_file("testlib.h") {
            return Some("put a copy of testlib.h beside the source".into());
        }
        let hint = "only headers beside or below a source are built with it, so give several sources as a folder";
        let hint = Diagnostic::from(hint).advice(format!("; {}", crate::check::SANDBOX_HINT));
        (sources.reaches_outside() && self.policy.is_isolated).then_some(hint)
    }

    fn may_read_unseen_files(&self, program: &SourceProgram) -> bool {
        let names_paths = program.language.compile.iter().skip(1).any(|word| word.contains('/'));
        let may_look =
            program.sources.reaches_outside() || names_paths || !self.policy.allow_read.is_empty();
        !program.language.is_interpreted() && self.policy.is_loosened() && may_look
    }

    /// Runs a compile command on `files`, and then `harvest` on its folder. An inner error is the compiler's.
    pub(super) fn run_compiler<'a, T>(
        &self,
        command: CommandLine,
        files: impl Iterator<Item = (&'a Path, &'a [u8])>,
        runner: &Runner,
        harvest: impl FnOnce(&Session<'_>) -> Result<T>,
    ) -> Result<Result<T, BuildFailure>> {
        let compiler = self.executable(command)?;
        let mut session = runner.open(&compiler, LIMITS)?;
        session.make_folder(OUT)?;
        for (name, text) in files {
            session.put(name, text)?;
        }
        let execution = session.run(&[], io::empty())?;
        if let Some(ruling) =
            crate::check::execution_failure(&execution.facts, &LIMITS, 0, String::new)
        {
            let said = excerpt::head(
                io::Read::chain(execution.stderr.reader(), execution.stdout.reader()),
                MOST_LINES_SHOWN,
            );
            let output = said.text.trim_end().to_owned() + if said.cut { "\n…" } else { "" };
            if ruling.verdict == Verdict::Re && !output.is_empty() {
                return Ok(Err(BuildFailure { fault: Fault::Source, message: output.into() }));
            }
            let message = format!("the compiler {}\n{output}", ruling.headline()).into();
            return Ok(Err(BuildFailure { fault: Fault::CompilerStopped, message }));
        }
        harvest(&session).map(Ok)
    }

    /// A broken compiler or a bad flag must not cost anyone their marks.
    fn check_compiler(&self, program: &SourceProgram, runner: &Runner) -> Result<()> {
        let Language { compile, trivial: Some(trivial), name, extensions, .. } = &program.language
        else {
            return Ok(());
        };
        let checked = || self.compilers.0.lock().unwrap_or_else(PoisonError::into_inner);
        if checked().contains(compile) {
            return Ok(());
        }
        let file = PathBuf::from("Main").with_extension(
            program.sources.main.extension().unwrap_or(extensions[0].as_ref()).to_ascii_lowercase(),
        );
        let template: Vec<String> = compile
            .iter()
            .map(|word| {
                word.replace("{sources}", "{main}").replace("{main}", &file.to_string_lossy())
            })
            .collect();
        let command = program.fill(
            &template,
            &Places { sources: ".".as_ref(), out: OUT.as_ref(), includes: &[] },
            &LIMITS,
        );
        if let Err(BuildFailure { message, .. }) = self.run_compiler(
            command,
            [(file.as_path(), trivial.as_bytes())].into_iter(),
            runner,
            |_| Ok(()),
        )? {
            bail!(
                "the compiler for {name} fails even on an empty program; check its installation and \
                 flags, or try --allow-read PATH or --no-sandbox\n{message}"
            );
        }
        checked().insert(compile.clone());
        Ok(())
    }
}

/// Copies what the compiler wrote to [`OUT`].
pub(super) fn keep_output(session: &Session<'_>, folder: &Path) -> Result<()> {
    session.list(OUT.as_ref()).into_iter().try_for_each(|name| {
        let made = session.take(Path::new(OUT).join(&name));
        write_file(
            &folder.join(name),
            made.context("the compiler left an unreadable file")?.reader(),
        )
    })
}

fn write_file(path: &Path, mut content: impl io::Read) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    io::copy(
        &mut content,
        &mut OpenOptions::new().write(true).create(true).truncate(true).mode(0o700).open(path)?,
    )?;
    Ok(())
}
