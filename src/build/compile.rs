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
use super::command::Invocation;
use super::languages::Language;
use super::toolchain::Tool;
use super::{Builder, MissingTool, Sources, Toolchains};
use crate::model::units::{GIB, KIB, MIB};
use crate::model::{Limits, Verdict};
use crate::run::Runner;
use crate::text::{Digest, excerpt};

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
/// Where an entry keeps sources that had to be re-encoded.
const RECODED: &str = ".sources";

/// Sources, and the tools that build and run them.
pub(super) struct Job {
    pub language: Language,
    pub sources: Sources,
    tools: Vec<(String, Tool)>,
}

/// The compile commands that are known to accept a trivial program.
#[derive(Default)]
pub(super) struct Checked(Mutex<HashSet<Vec<String>>>);

/// The build, or the compiler's words.
pub(super) type Compiled = Result<Entry, String>;

impl Job {
    pub(super) fn new(
        language: Language,
        sources: Sources,
        toolchains: &Toolchains,
    ) -> Result<Self> {
        let find = |name: &str| {
            let missing = || {
                MissingTool(format!(
                    "{name} was not found; install {} and put it on your PATH",
                    language.install
                ))
            };
            anyhow::Ok((name.to_owned(), toolchains.find(name).ok_or_else(missing)?))
        };
        let tools = language.tools().into_iter().map(find).collect::<Result<_>>()?;
        Ok(Self { language, sources, tools })
    }

    pub(super) fn add_to(&self, digest: &mut Digest) {
        digest.add(self.language.compile.join("\0"));
        digest.add(self.language.run.join("\0"));
        for (name, text) in &self.sources.files {
            digest.add(name.as_os_str().as_encoded_bytes());
            digest.add(text);
        }
    }

    /// The start of a cache key: whatever is built by other tools is another build.
    pub(super) fn tools_digest(&self) -> Digest {
        let mut digest = Digest::default();
        digest.add(env!("CARGO_PKG_VERSION"));
        self.tools.iter().for_each(|(_, tool)| digest.add(tool.version()));
        digest
    }

    /// The command that runs the finished build.
    pub(super) fn invocation(&self, entry: &Entry, limits: &Limits) -> Invocation {
        let Sources { origin, were_changed, .. } = &self.sources;
        // Interpreters read the user's own files where they can, so that tracebacks name those.
        let folder = match (were_changed, origin.is_dir()) {
            (true, _) => &entry.path.join(RECODED),
            (false, true) => origin,
            (false, false) => origin.parent().unwrap_or(origin),
        };
        let mut invocation = self.fill(
            &self.language.run,
            &Places { sources: folder, out: &entry.path, includes: &[] },
            limits,
        );
        invocation.readable.push(entry.path.clone());
        if self.language.run.iter().any(|word| word.contains("{main}") || word == "{sources}") {
            invocation.readable.push(origin.clone());
        }
        invocation
    }

    pub(super) fn fill(
        &self,
        template: &[String],
        places: &Places<'_>,
        limits: &Limits,
    ) -> Invocation {
        let values: [(&str, OsString); 6] = [
            ("{main}", places.sources.join(&self.sources.main).into()),
            ("{out}", places.out.into()),
            ("{binary}", places.out.join("main").into()),
            ("{class}", self.sources.class.clone().into()),
            ("{memory_mib}", (limits.memory / MIB).max(16).to_string().into()),
            // A little less than the real stack, and no more than a JVM accepts.
            ("{stack_kib}", (limits.memory / KIB * 7 / 8).clamp(KIB, GIB / KIB).to_string().into()),
        ];
        let mut invocation = Invocation::default();
        for (index, word) in template.iter().enumerate() {
            match (word.as_str(), self.tools.iter().find(|(name, _)| index == 0 && name == word)) {
                (_, Some((_, tool))) => invocation.words.push(tool.path.clone().into()),
                ("{sources}", _) => invocation
                    .words
                    .extend(self.sources.units.iter().map(|unit| places.sources.join(unit).into())),
                ("{includes}", _) => invocation.words.extend_from_slice(places.includes),
                _ => invocation.words.push(substitute(word, &values)),
            }
        }
        self.tools.iter().for_each(|(_, tool)| invocation.let_in(tool));
        invocation
    }
}

pub(super) struct Places<'a> {
    pub sources: &'a Path,
    pub out: &'a Path,
    pub includes: &'a [OsString],
}

/// Replaces placeholders in one pass, so that a file's name cannot be taken for one.
fn substitute(word: &str, values: &[(&str, OsString)]) -> OsString {
    let found = values.iter().filter_map(|(name, value)| Some((word.split_once(name)?, value)));
    let Some(((before, after), value)) = found.min_by_key(|((before, _), _)| before.len()) else {
        return word.into();
    };
    [before.into(), value.clone(), substitute(after, values)].into_iter().collect()
}

impl Builder {
    pub(super) fn compile(&self, job: &Job, runner: &Runner) -> Result<Compiled> {
        let sources = &job.sources;
        let mut key = job.tools_digest();
        job.add_to(&mut key);
        // What a compiler made while it could read more must not serve a run where it could not.
        key.add(format!("{} {:?}", self.surroundings.is_isolated, self.surroundings.allow_read));
        let mut includes = vec![OsString::from("-I.")];
        let mut readable = Vec::new();
        if sources.reaches_outside && self.surroundings.is_open() {
            // The key cannot cover headers that the judge has not read.
            key.add(fastrand::u128(..).to_le_bytes());
            let folder = if sources.origin.is_dir() {
                &sources.origin
            } else {
                sources.origin.parent().unwrap_or(&sources.origin)
            };
            includes.extend(["-iquote".into(), folder.into()]);
            readable.push(sources.origin.clone());
        }
        let key = key.finish();
        if let Some(entry) = self.cache.find(&key)? {
            return Ok(Ok(entry));
        }
        let keep_sources = |folder: &Path| {
            let mut recoded = sources.files.iter().filter(|_| sources.were_changed);
            recoded.try_for_each(|(name, text)| {
                write_file(&folder.join(RECODED).join(name), &text[..])
            })
        };
        if job.language.compile.is_empty() {
            return self.cache.store(&key, keep_sources).map(Ok);
        }
        let header = self.precompiled_header(job, runner)?;
        includes.extend(header.iter().flat_map(|header| ["-I".into(), header.path.clone().into()]));
        readable.extend(header.iter().map(|header| header.path.clone()));

        let mut invocation = job.fill(
            &job.language.compile,
            &Places { sources: ".".as_ref(), out: OUT.as_ref(), includes: &includes },
            &LIMITS,
        );
        invocation.readable.extend(readable);
        let files = sources.files.iter().map(|(name, text)| (name.as_path(), &text[..]));
        let compiled = self.run_compiler(invocation, files, runner, Some((&key, &keep_sources)))?;
        match compiled {
            Ok(entry) => Ok(Ok(entry.context("the build was not kept")?)),
            Err(mut words) => {
                self.check_compiler(job, runner)?;
                if sources.reaches_outside
                    && self.surroundings.is_isolated
                    && words.contains("No such file")
                {
                    words += &format!(
                        "\nonly headers beside or below the source are built with it; {}",
                        crate::check::SANDBOX_HINT
                    );
                }
                Ok(Err(words))
            }
        }
    }

    /// Runs a compile command on `files`. With `store`, what it writes to [`OUT`] becomes that entry.
    pub(super) fn run_compiler<'a>(
        &self,
        invocation: Invocation,
        files: impl Iterator<Item = (&'a Path, &'a [u8])>,
        runner: &Runner,
        store: Option<(&str, &dyn Fn(&Path) -> Result<()>)>,
    ) -> Result<Result<Option<Entry>, String>> {
        let compiler = self.executable(invocation)?;
        let mut session = runner.open(&compiler, LIMITS)?;
        session.make_folder(OUT)?;
        for (name, text) in files {
            session.put(name, text)?;
        }
        let outcome = session.run(&[], io::empty())?;
        if let Some(ruling) = crate::check::misconduct(&outcome.facts, &LIMITS, String::new) {
            let said = excerpt::head(
                io::Read::chain(outcome.stderr.reader(), outcome.stdout.reader()),
                MOST_LINES_SHOWN,
            );
            let mut words = said.text.trim_end().to_owned() + if said.cut { "\n…" } else { "" };
            if ruling.verdict != Verdict::Re || words.is_empty() {
                words = format!("the compiler {}\n{words}", ruling.summary());
            }
            return Ok(Err(words));
        }
        let Some((key, add_more)) = store else { return Ok(Ok(None)) };
        let entry = self.cache.store(key, |folder| {
            for name in session.list(OUT.as_ref()) {
                let made = session
                    .take(Path::new(OUT).join(&name))
                    .context("the compiler left an unreadable file")?;
                write_file(&folder.join(name), made.reader())?;
            }
            add_more(folder)
        })?;
        Ok(Ok(Some(entry)))
    }

    /// A broken compiler or a bad flag must not cost anyone their marks.
    fn check_compiler(&self, job: &Job, runner: &Runner) -> Result<()> {
        let Language { compile, trivial: Some(trivial), name, extensions, .. } = &job.language
        else {
            return Ok(());
        };
        let checked = || self.compilers.0.lock().unwrap_or_else(PoisonError::into_inner);
        if checked().contains(compile) {
            return Ok(());
        }
        let file = PathBuf::from("Main").with_extension(
            job.sources.main.extension().unwrap_or(extensions[0].as_ref()).to_ascii_lowercase(),
        );
        let template: Vec<String> = compile
            .iter()
            .map(|word| {
                word.replace("{sources}", "{main}").replace("{main}", &file.to_string_lossy())
            })
            .collect();
        let invocation = job.fill(
            &template,
            &Places { sources: ".".as_ref(), out: OUT.as_ref(), includes: &[] },
            &LIMITS,
        );
        if let Err(words) = self.run_compiler(
            invocation,
            [(file.as_path(), trivial.as_bytes())].into_iter(),
            runner,
            None,
        )? {
            bail!(
                "the compiler for {name} fails even on an empty program; check its installation and flags, or {}\n{words}",
                "try --allow-read PATH or --no-sandbox"
            );
        }
        checked().insert(compile.clone());
        Ok(())
    }
}

fn write_file(path: &Path, mut content: impl io::Read) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    io::copy(
        &mut content,
        &mut OpenOptions::new().write(true).create(true).truncate(true).mode(0o700).open(path)?,
    )?;
    Ok(())
}
