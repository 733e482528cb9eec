//! The one way from a folder, or from what a student handed in, to a program.
//!
//! It says what it chose, what it left out, and why it could not choose.

mod data;
mod declared_names;
mod entry_point;
mod file;
mod listing;
mod node_modules;
mod other_candidates;
mod own_scripts;
mod selection;
mod single_file;
mod standard_names;
mod support_files;

use std::path::PathBuf;

pub(crate) use self::file::{Entry, SourceFile};
use self::listing::Listing;
pub(crate) use self::listing::Owner;
pub(super) use self::listing::contents;
pub(super) use self::single_file::resolve_file;
use super::{Language, Languages};
use crate::model::Diagnostic;
use crate::model::units::some_of;

const MOST_FILES: usize = 1000;

#[derive(Default)]
pub(crate) struct Resolution {
    /// The program's files. Where no program could be chosen, these are the candidates.
    pub files: Vec<SourceFile>,
    /// Other files that the program may read.
    pub data: Vec<SourceFile>,
    /// What was left out, and other choices that the user should know of.
    pub notes: Vec<String>,
    /// The user's own file or folder that was named. A student's submission has none.
    pub origin: Option<PathBuf>,
}

/// How the files become a program.
pub(crate) struct Choice {
    pub method: Method,
    /// The name of the file that starts it.
    pub main: String,
    /// Says which other files might be the program instead. No mark may rest on such a choice.
    pub doubt: Option<String>,
}

pub(crate) enum Method {
    /// They are sources in this language.
    Language(Box<Language>),
    /// The folder's `build` script makes its `run`.
    BuildScript,
    /// The main file is a binary, or a script with a `#!` line.
    Execute,
}

/// Finds the program among `entries`, which may be files, folders and zips.
pub(crate) fn resolve(
    entries: &[Entry],
    owner: Owner<'_>,
    languages: &Languages,
) -> anyhow::Result<(Resolution, Result<Choice, Diagnostic>)> {
    let listing = Listing::of(entries, owner)?;
    let mut resolution = Resolution::default();
    let choice = choose(&listing, owner, languages, &mut resolution);
    Ok((resolution, choice))
}

fn choose(
    listing: &Listing,
    owner: Owner<'_>,
    languages: &Languages,
    resolution: &mut Resolution,
) -> Result<Choice, Diagnostic> {
    if let Some((files, choice)) = own_scripts::find(listing, owner, languages)? {
        resolution.files = files;
        return Ok(choice);
    }
    let selection = selection::select(&listing.files, languages)?;
    if selection.files.is_empty() {
        return Err(listing.why_no_program());
    }
    let unread = Vec::from_iter(listing.unread.iter().map(Diagnostic::to_string));
    let lists = [unread, selection.left_out].into_iter().filter(|list| !list.is_empty());
    resolution.notes = lists.map(|list| format!("left out {}", few(&list))).collect();
    resolution.data = data::gather(listing, &selection.files, &selection.root, owner)?;
    resolution.files = selection.files;
    entry_point::choose(&resolution.files, selection.other_candidates, languages)
}

fn few(names: &[impl AsRef<str>]) -> String {
    some_of(names.iter().map(AsRef::as_ref), 5)
}
