//! Picking the program out of all that a student handed in.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::aside::{is_side_file, split, take_back_needed};
use super::files::{extension, has_content, kind};
use super::rivals::rivals;
use super::versions::Source;
use super::{Entry, few};
use crate::build::{Languages, Sources};
use crate::model::units::{MIB, show_size};

const LARGEST: u64 = 32 * MIB;
pub(super) const MOST_SOURCES: usize = 1000;
const LONGEST_PATH: usize = 500;
const LIBRARIES: [&str; 5] = ["o", "so", "dll", "dylib", "obj"];

pub(super) struct Picked {
    pub sources: Vec<Source>,
    /// Sources that seem to be no part of the program.
    pub left_out: Vec<String>,
    /// Files that cannot be built with the sources, but may as well be the program.
    pub rivals: Vec<String>,
}

/// Sources win over launchers and binaries, which are then only their tools or products.
pub(super) fn pick(found: &[Entry], languages: &Languages) -> Result<Picked> {
    let is_source = |entry: &&Entry| languages.of(entry.name.as_ref()).is_some();
    let is_companion = |entry: &&Entry| Sources::is_companion(entry.name.as_ref());
    let is_program = |entry: &&Entry| {
        !LIBRARIES.contains(&extension(&entry.name).as_str()) && kind(&entry.path).is_some()
    };
    let (mut chosen, mut aside) = split(found.iter().filter(is_source).collect());
    if chosen.is_empty() {
        (chosen, _) = split(found.iter().filter(is_program).collect());
    } else {
        let is_aside = chosen.iter().any(|entry| is_side_file(entry));
        for entry in found.iter().filter(is_companion) {
            if is_aside || !is_side_file(entry) { &mut chosen } else { &mut aside }.push(entry);
        }
        take_back_needed(&mut chosen, &mut aside);
    }
    let names = |entries: Vec<&Entry>| entries.iter().map(|entry| entry.name.clone()).collect();
    let rivals = names(rivals(found, &chosen, languages));
    Ok(Picked { sources: read(chosen, languages)?, left_out: names(aside), rivals })
}

fn read(mut chosen: Vec<&Entry>, languages: &Languages) -> Result<Vec<Source>> {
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
    let filled = found.iter().filter(|entry| has_content(entry));
    let names = filled.filter_map(|entry| entry.name.rsplit('/').next());
    match &Vec::from_iter(names)[..] {
        [] => "the submission is empty".to_owned(),
        names => format!("no program was found in a known language, only {}", few(names)),
    }
}
