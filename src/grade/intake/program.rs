//! Picking the program out of all that a student handed in.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::Entry;
use super::files::{extension, starts_as_program};
use super::versions::Source;
use crate::build::{Languages, Sources};
use crate::model::units::{MIB, show_size};
use crate::text::clean;

const LARGEST: u64 = 32 * MIB;
const MOST_SOURCES: usize = 1000;
const LONGEST_PATH: usize = 500;
const MOST_NAMED: usize = 5;
/// What lies in these is the program only if there is nothing else.
const SIDE_FOLDERS: [&str; 17] = [
    "bin",
    "build",
    "cmakefiles",
    "debug",
    "dist",
    "doc",
    "docs",
    "gradle",
    "javadoc",
    "obj",
    "out",
    "release",
    "site-packages",
    "target",
    "test",
    "tests",
    "venv",
];
const LIBRARIES: [&str; 5] = ["o", "so", "dll", "dylib", "obj"];

/// Sources win over scripts and binaries, which are then only their products or tools.
pub(super) fn pick(found: &[Entry], languages: &Languages) -> Result<Vec<Source>> {
    let is_source = |entry: &&Entry| languages.of(entry.name.as_ref()).is_some();
    let is_program = |entry: &&Entry| {
        !LIBRARIES.contains(&extension(&entry.name).as_str()) && starts_as_program(&entry.path)
    };
    let mut chosen = without_side_files(found.iter().filter(is_source).collect());
    if chosen.is_empty() {
        chosen = without_side_files(found.iter().filter(is_program).collect());
    } else {
        let is_companion = |entry: &&Entry| Sources::is_companion(entry.name.as_ref());
        let is_aside = chosen.iter().any(|entry| is_side_file(entry));
        let companions = found.iter().filter(is_companion);
        chosen.extend(companions.filter(|entry| is_aside || !is_side_file(entry)));
    }
    ensure!(chosen.len() <= MOST_SOURCES, "it holds more than {MOST_SOURCES} source files");
    let sizes = chosen.iter().filter_map(|entry| entry.path.metadata().ok());
    let size = sizes.fold(0, |sum: u64, metadata| sum.saturating_add(metadata.len()));
    ensure!(size <= LARGEST, "the program is larger than {}", show_size(LARGEST));

    // Of copies, as in a zip and beside it, the one with the plainest name stays.
    chosen.sort_by_key(|entry| (entry.name.matches('/').count(), entry.name.len()));
    let mut seen = HashSet::new();
    let mut sources = Vec::new();
    for Entry { name, path } in chosen {
        let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
        let language = languages.of(name.as_ref()).map(|language| language.name.clone());
        let source = Source { name: name.clone(), language, bytes };
        let is_kept = match source.is_blank() {
            true => name.ends_with("__init__.py") || source.language.is_none(),
            false => seen.insert((blake3::hash(&source.bytes), extension(name))),
        };
        sources.extend(is_kept.then_some(source));
    }
    if sources.iter().all(|source| source.is_blank() || source.is_companion()) {
        return Ok(Vec::new());
    }
    shorten_names(&mut sources);
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    check_names(&sources)?;
    Ok(sources)
}

/// A name that cannot be written would stop the outputs of the whole class.
fn check_names(sources: &[Source]) -> Result<()> {
    let mut taken = HashSet::new();
    for Source { name, .. } in sources {
        let is_short = name.len() <= LONGEST_PATH && name.split('/').all(|part| part.len() <= 255);
        ensure!(is_short, "a file's name is too long");
        // In sorted order a file comes before whatever claims to lie in it.
        let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        let clashes = folders.chain([name.as_str()]).any(|path| taken.contains(path));
        ensure!(!clashes, "two of its files clash over the name {name}");
        taken.insert(name.as_str());
    }
    Ok(())
}

fn without_side_files(mut entries: Vec<&Entry>) -> Vec<&Entry> {
    if !entries.iter().all(|entry| is_side_file(entry)) {
        entries.retain(|entry| !is_side_file(entry));
    }
    entries
}

/// A build's product or tool, documentation, or a unit test.
fn is_side_file(entry: &Entry) -> bool {
    let (folders, file) = entry.name.rsplit_once('/').unwrap_or(("", &entry.name));
    let is_side = |name: &str| SIDE_FOLDERS.contains(&name) || name.starts_with("cmake-build");
    folders.to_lowercase().split('/').any(is_side)
        || ["setup.py", "gradlew", "mvnw"].contains(&file)
        || is_unit_test(entry)
}

/// The name alone does not tell: textbooks start programs from `AccountTest.java`.
fn is_unit_test(entry: &Entry) -> bool {
    const SIGNS: [&str; 6] = ["junit", "unittest", "pytest", "def test", "testing.T", "gtest"];
    let file = entry.name.rsplit('/').next().unwrap_or_default();
    let has_sign = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
    file.to_lowercase().contains("test")
        && read_if_small(entry).is_some_and(|bytes| has_sign(&String::from_utf8_lossy(&bytes)))
}

fn read_if_small(entry: &Entry) -> Option<Vec<u8>> {
    (entry.path.metadata().ok()?.len() < MIB).then(|| fs::read(&entry.path).ok())?
}

fn shorten_names(sources: &mut [Source]) {
    let base = |source: &Source| source.name.rsplit('/').next().unwrap_or_default().to_owned();
    // An IDE finds `include/graph.h` for `src/main.c` by settings that the judge does not read.
    let is_flat_c = sources.iter().all(Source::is_c_with_bare_includes)
        && sources.iter().map(base).collect::<HashSet<_>>().len() == sources.len();
    if is_flat_c {
        return sources.iter_mut().for_each(|source| source.name = base(source));
    }
    while let Some(end) = sources[0].name.find('/')
        && sources.iter().all(|source| source.name.starts_with(&sources[0].name[..=end]))
    {
        sources.iter_mut().for_each(|source| drop(source.name.drain(..=end)));
    }
}

pub(super) fn why_none(found: &[Entry], troubles: &[String]) -> String {
    if !troubles.is_empty() {
        return format!("no program was found; {}", few(troubles));
    }
    let has_content = |entry: &&Entry| {
        read_if_small(entry).is_none_or(|bytes| !clean(&bytes).trim_ascii().is_empty())
    };
    let names = found.iter().filter(has_content).filter_map(|entry| entry.name.rsplit('/').next());
    match &Vec::from_iter(names)[..] {
        [] => "the submission is empty".to_owned(),
        names => format!("no program was found in a known language, only {}", few(names)),
    }
}

pub(super) fn few(items: &[impl AsRef<str>]) -> String {
    let named = Vec::from_iter(items.iter().take(MOST_NAMED).map(AsRef::as_ref)).join(", ");
    match items.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
