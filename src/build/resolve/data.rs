//! The files beside a program's sources that it may read while it runs.
//!
//! Reports and build products are left behind, so that changing one judges nothing again.

use super::file::{Entry, SourceFile, extension};
use super::listing::{LIBRARIES, Listing, Owner};
use super::selection::LARGEST;
use crate::model::Diagnostic;

/// How a program finds its own folder. It may then open any file there without naming it.
pub(super) const OWN_LOCATION: [&str; 8] =
    ["__file__", "__FILE__", "__dir", "argv[0]", "path[0]", "import.meta", "$0", "BASH_SOURCE"];

/// `root` is the folder of the submission that the program's names start from.
pub(super) fn gather(
    listing: &Listing,
    program: &[SourceFile],
    root: &str,
    owner: Owner<'_>,
) -> Result<Vec<SourceFile>, Diagnostic> {
    let text = String::from_iter(program.iter().map(SourceFile::text));
    let is_interpreted = program.iter().any(|file| match &file.language {
        Some(language) => language.is_interpreted(),
        None => file.bytes.starts_with(b"#!"),
    });
    let looks_around = is_interpreted && OWN_LOCATION.iter().any(|sign| text.contains(sign));
    let is_quoted = |name: &str| {
        let is_bound = |character| "\"'`/".contains(character);
        let mut places = text.match_indices(name);
        places.any(|(at, _)| {
            text[..at].ends_with(is_bound) && text[at + name.len()..].starts_with(is_bound)
        })
    };
    let references = Vec::from_iter(program.iter().flat_map(SourceFile::references));
    let is_used = |name: &str| {
        looks_around
            || name.split('/').any(is_quoted)
            || references.iter().any(|reference| reference == name)
            || (is_interpreted && extension(name) == "so")
    };
    let uses_libraries = references.iter().any(|reference| reference.starts_with(LIBRARIES));
    let files = listing.files.iter().map(|entry| (entry, false));
    let libraries = listing.libraries.iter().filter(|_| uses_libraries).map(|entry| (entry, true));
    let mut room = if let Owner::Student = owner { LARGEST } else { u64::MAX };
    let mut data = Vec::new();
    for (entry, is_library) in files.chain(libraries) {
        let Some(name) = entry.name.strip_prefix(root) else { continue };
        let is_new = !program.iter().any(|file| file.path == entry.path || file.name == name);
        if is_new
            && (is_library || is_used(name))
            && owner.may_read_as_data(entry)
            && entry.size() <= room
        {
            room -= entry.size();
            data.push(Entry { name: name.to_owned(), path: entry.path.clone() }.read(None)?);
        }
    }
    Ok(data)
}
