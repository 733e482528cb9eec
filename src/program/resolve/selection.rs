//! Picking the program's files out of all that was handed in.

use std::collections::HashSet;

use super::MOST_FILES;
use super::file::{
    Entry, SourceFile, common_folder, extension, file_name, is_companion, is_header,
};
use super::java_project::BUILD_FILES;
use super::other_candidates::other_candidates;
use super::support_files::{is_support_file, split, take_back_needed};
use crate::model::Diagnostic;
use crate::model::units::{MIB, show_size};
use crate::program::Languages;
use crate::program::references::{Syntax, any_names, includes};

pub(super) const LARGEST: u64 = 32 * MIB;
const LONGEST_PATH: usize = 500;
const OBJECT_FILES: [&str; 5] = ["o", "so", "dll", "dylib", "obj"];

pub(super) struct Selection {
    pub files: Vec<SourceFile>,
    /// The folder of the submission that their names start from, with its closing slash.
    pub root: String,
    /// Sources that seem to be no part of the program.
    pub left_out: Vec<String>,
    /// Files that cannot be built with the sources, but may as well be the program.
    pub other_candidates: Vec<String>,
}

/// Sources win over scripts and binaries, which are then only their tools or products.
pub(super) fn select(found: &[Entry], languages: &Languages) -> Result<Selection, Diagnostic> {
    let is_source = |entry: &&Entry| languages.knows(&entry.name);
    let is_program = |entry: &&Entry| {
        !OBJECT_FILES.contains(&extension(&entry.name).as_str()) && entry.program_kind().is_some()
    };
    // Maven and Gradle say where the program is, so the scripts around it are only tools.
    let is_main = |entry: &Entry| format!("/{}", entry.name).contains("/src/main/");
    let has_layout = found.iter().any(|entry| BUILD_FILES.contains(&file_name(&entry.name)))
        && found.iter().filter(is_source).any(is_main);
    let (sources, around): (Vec<_>, Vec<_>) =
        found.iter().filter(is_source).partition(|entry| !has_layout || is_main(entry));
    let (mut chosen, mut support) = split(sources);
    support.extend(around);
    if chosen.is_empty() {
        (chosen, _) = split(found.iter().filter(is_program).collect());
    } else {
        let is_all_support = chosen.iter().any(|entry| is_support_file(entry));
        for entry in found.iter().filter(|entry| is_companion(&entry.name)) {
            if is_all_support || !is_support_file(entry) { &mut chosen } else { &mut support }
                .push(entry);
        }
        take_back_needed(&mut chosen, &mut support, languages);
    }
    let names = |entries: Vec<&Entry>| entries.iter().map(|entry| entry.name.clone()).collect();
    let mut others = other_candidates(found, &chosen, languages);
    others.retain(|entry| !has_layout || is_main(entry));
    let other_candidates = names(others);
    let mut files = read_distinct(chosen, languages)?;
    let root = common_folder(files.iter().map(|file| &*file.name)).to_owned();
    shorten_names(&mut files, &root);
    files.sort_by(|a, b| a.name.cmp(&b.name));
    check_names(&files)?;
    Ok(Selection { files, root, left_out: names(support), other_candidates })
}

/// Takes a submission of headers alone, which the suite's own sources include.
pub(super) fn select_headers(found: &[Entry]) -> Result<Selection, Diagnostic> {
    let (headers, _) = split(found.iter().filter(|entry| is_header(&entry.name)).collect());
    check_size(&headers)?;
    let mut files = headers.iter().map(|entry| entry.read(None)).collect::<Result<Vec<_>, _>>()?;
    let root = common_folder(files.iter().map(|file| &*file.name)).to_owned();
    shorten_names(&mut files, &root);
    check_names(&files)?;
    Ok(Selection { files, root, left_out: Vec::new(), other_candidates: Vec::new() })
}

pub(super) fn check_size(chosen: &[&Entry]) -> Result<(), Diagnostic> {
    if chosen.len() > MOST_FILES {
        return Err(format!("it holds more than {MOST_FILES} source files").into());
    }
    if chosen.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.size())) > LARGEST {
        return Err(format!("the program is larger than {}", show_size(LARGEST)).into());
    }
    Ok(())
}

/// Of copies, as in a zip and beside it, the one with the plainest name stays, and any that the
/// program imports by another name.
fn read_distinct(
    mut chosen: Vec<&Entry>,
    languages: &Languages,
) -> Result<Vec<SourceFile>, Diagnostic> {
    check_size(&chosen)?;
    chosen.sort_by_key(|entry| (entry.name.matches('/').count(), entry.name.len()));
    let files = chosen.iter().map(|entry| entry.read(languages.of(entry.name.as_ref())));
    let mut files = files.collect::<Result<Vec<_>, _>>()?;
    let mut references =
        Vec::from_iter(files.iter().filter(|_| chosen.len() > 1).flat_map(SourceFile::references));
    let mut seen = HashSet::new();
    files.retain(|file| {
        let is_needed = any_names(&references, &file.name);
        references.retain(|reference| !any_names(std::slice::from_ref(reference), &file.name));
        is_needed
            | match file.is_blank() {
                true => file.name.ends_with("__init__.py") || file.language.is_none(),
                false => seen.insert((blake3::hash(&file.bytes), extension(&file.name))),
            }
    });
    let is_empty = files.iter().all(|file| file.is_blank() || file.is_companion());
    Ok(if is_empty { Vec::new() } else { files })
}

/// A name that cannot be written would stop the outputs of the whole class.
pub(super) fn check_names(files: &[SourceFile]) -> Result<(), Diagnostic> {
    let mut taken = HashSet::new();
    for SourceFile { name, .. } in files {
        if name.len() > LONGEST_PATH || name.split('/').any(|part| part.len() > 255) {
            return Err("a file's name is too long".into());
        }
        // In sorted order a file comes before whatever claims to lie in it.
        let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        if folders.chain([name.as_str()]).any(|path| taken.contains(path)) {
            return Err(format!("two of its files clash over the name {name}").into());
        }
        taken.insert(name.as_str());
    }
    Ok(())
}

fn shorten_names(files: &mut [SourceFile], root: &str) {
    let needs_folder = |(name, is_quoted): (&str, bool)| {
        name.contains('/') && (is_quoted || files.iter().any(|file| file.name.ends_with(name)))
    };
    let would_not_notice =
        |file: &SourceFile| file.syntax() == Syntax::C && !includes(&file.text()).any(needs_folder);
    // An IDE finds `include/graph.h` for `src/main.c` by settings that the judge does not read.
    let can_flatten = files.iter().all(would_not_notice)
        && HashSet::<_>::from_iter(files.iter().map(|file| file_name(&file.name))).len()
            == files.len();
    for file in files {
        file.name =
            if can_flatten { file_name(&file.name) } else { &file.name[root.len()..] }.to_owned();
    }
}
