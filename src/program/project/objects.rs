//! Make's head start: the object file of each source, compiled with just the files that it includes.
//!
//! A header that the Makefile forgets to name can therefore never leave an old object in use.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::BuildSystem;
use super::head_start::{BuildFiles, BuildShell, HeadStart, plain_words};
use crate::program::compile::copy_out;
use crate::program::references::includes;
use crate::program::source_program::COPIES;

const COMPILERS: [&str; 6] = ["cc", "c++", "gcc", "g++", "clang", "clang++"];
const UNITS: [&str; 5] = ["c", "cc", "cpp", "cxx", "C"];

/// One command of a build.
#[derive(PartialEq)]
enum MakeStep {
    /// It turns one source into an object file.
    Compile(Vec<String>),
    /// It changes nothing that a compiler reads.
    Link(Vec<String>),
    Other(String),
}

pub(super) fn head_start(shell: BuildShell<'_>, line: &str) -> Result<HeadStart> {
    let files = shell.project.files();
    let exports = |(name, text): (&&Path, &&[u8])| {
        let is_makefile = BuildSystem::of(&file_name(name).to_string_lossy()).is_some()
            || name.extension().is_some_and(|extension| extension == "mk" || extension == "make");
        is_makefile && String::from_utf8_lossy(text).contains("export")
    };
    ensure!(!files.iter().any(exports), "the Makefile may set the compiler's environment");
    let mut start = HeadStart::default();
    let mut steps = dry_run(shell, line, &files, &start)?;
    // Any other command may write a header, so what follows it is left to Make.
    let known = steps.iter().take_while(|step| !matches!(step, MakeStep::Other(_))).count();
    let compiles = steps.extract_if(..known, |step| matches!(step, MakeStep::Compile(_)));
    let mut time_left = shell.project.limits().time;
    for step in Vec::from_iter(compiles) {
        let MakeStep::Compile(words) = step else { continue };
        start.parts.push(compile(shell, &words, &files, &mut time_left)?);
    }
    ensure!(!start.parts.is_empty(), "no source is compiled by itself");
    // An object's rule may do more than compile, and Make would pass over that too.
    ensure!(dry_run(shell, line, &files, &start)? == steps, "Make would take other steps");
    Ok(start)
}

/// Returns the commands that Make would run, but for those that only print or make folders.
fn dry_run(
    shell: BuildShell<'_>,
    line: &str,
    files: &BuildFiles<'_>,
    start: &HeadStart,
) -> Result<Vec<MakeStep>> {
    let line = format!("{} --dry-run --silent", line.trim());
    shell.run(&line, files, start, None, |session, execution| {
        ensure!(execution.facts.is_success(), "Make's dry run failed");
        // Even a dry run carries out `$(shell ...)`, and remakes the files that Make includes.
        if start.parts.is_empty() {
            for name in session.list(".".as_ref())? {
                let now = session.take(&name).map(|file| file.to_vec()).transpose()?;
                let is_same = now.as_deref() == files.get(&*name).copied();
                ensure!(is_same || name.extension() == Some("d".as_ref()), "a dry run writes");
            }
        }
        let said = String::from_utf8(execution.stdout.to_vec()?)?.replace("\\\n", " ");
        Ok(said.lines().filter(|line| !line.trim().is_empty()).filter_map(step).collect())
    })
}

fn step(line: &str) -> Option<MakeStep> {
    let other = Some(MakeStep::Other(line.to_owned()));
    let Some(words) = plain_words(line) else { return other };
    let has = |starts: &[&str]| words.iter().any(|word| starts.iter().any(|s| word.starts_with(s)));
    match &*words[0] {
        "echo" | "printf" | "mkdir" => None,
        "make" if !has(&["-C", "--dir"]) && !line.contains("PATH=") => None,
        "ar" | "ranlib" => Some(MakeStep::Link(words)),
        tool if !COMPILERS.contains(&tool) || has(&["-E"]) || line.contains(['*', '?', '[']) => {
            other
        }
        _ if !words.iter().any(|word| word == "-c") => Some(MakeStep::Link(words)),
        _ if words.iter().filter(|word| is_unit(word)).count() == 1 => {
            Some(MakeStep::Compile(words))
        }
        _ => other,
    }
}

fn is_unit(word: &str) -> bool {
    !word.starts_with('-') && word.rsplit_once('.').is_some_and(|parts| UNITS.contains(&parts.1))
}

fn file_name<P: AsRef<Path> + ?Sized>(path: &P) -> &OsStr {
    path.as_ref().file_name().unwrap_or_default()
}

fn compile(
    shell: BuildShell<'_>,
    words: &[String],
    all: &BuildFiles<'_>,
    time_left: &mut Duration,
) -> Result<crate::program::cache::CacheEntry> {
    let files = used_files(words, all)?;
    let outputs = words.windows(2).filter(|pair| ["-o", "-MF"].contains(&&*pair[0]));
    let folders = outputs.filter_map(|pair| Some(pair[1].rsplit_once('/')?.0));
    let folders = shlex::try_join(folders.chain(["."]))?;
    let line =
        format!("mkdir -p {folders} && {}", shlex::try_join(words.iter().map(String::as_str))?);
    shell.part(&line, &files, &HeadStart::default(), |session, execution, folder| {
        ensure!(execution.facts.is_success(), "`{line}` failed");
        *time_left = time_left.checked_sub(execution.facts.cpu).context("it takes too long")?;
        let made =
            session.list(".".as_ref())?.into_iter().filter(|path| !files.contains_key(&**path));
        copy_out(session, ".", made, &folder.join(COPIES))
    })
}

/// Returns every file that has the name of one which the command names or includes.
fn used_files<'a>(words: &[String], all: &BuildFiles<'a>) -> Result<BuildFiles<'a>> {
    let mut pending = Vec::from_iter(words.iter().map(|word| file_name(word).to_owned()));
    let (mut seen, mut used) = (BTreeSet::new(), BuildFiles::new());
    while let Some(wanted) = pending.pop() {
        if !seen.insert(wanted.clone()) {
            continue;
        }
        for (&name, &bytes) in all.iter().filter(|(name, _)| file_name(name) == wanted) {
            let text = String::from_utf8_lossy(bytes);
            ensure!(!text.contains("__has_include"), "a source asks which files there are");
            let lines = includes(text.trim_start_matches('\u{feff}'));
            pending.extend(lines.map(|(header, _)| file_name(header).to_owned()));
            used.insert(name, bytes);
        }
    }
    Ok(used)
}
