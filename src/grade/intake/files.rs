//! Every file of one submission, with zips opened and links left alone.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Entry, list};
use crate::archive::{self, Budget};
use crate::model::units::MIB;
use crate::text::is_ignored_name;
use crate::text::{ProgramKind, clean, program_kind};

/// For all the zips of one student together.
const BUDGET: Budget = Budget { bytes: 256 * MIB, entries: 20_000 };
const MOST_NESTED_ZIPS: usize = 3;
const UNREAD_ARCHIVES: [&str; 9] = ["rar", "7z", "tar", "gz", "tgz", "xz", "bz2", "alz", "egg"];

pub(super) struct Files<'a> {
    /// Plain files, named by their path in the submission. A zip counts as a folder.
    pub found: Vec<Entry>,
    /// What could not be looked into, and why.
    pub troubles: Vec<String>,
    unpack_in: &'a Path,
    budget: Budget,
    zips: usize,
}

impl<'a> Files<'a> {
    pub(super) fn of(handed_in: &[Entry], unpack_in: &'a Path) -> Self {
        let (found, troubles) = Default::default();
        let mut files = Self { found, troubles, unpack_in, budget: BUDGET, zips: 0 };
        // The names came from inside other names, so they might be `..`.
        let mut pending: Vec<_> = (handed_in.iter().rev())
            .map(|entry| (Entry { name: plain_name(&entry.name), ..entry.clone() }, 0))
            .collect();
        while let Some((entry, depth)) = pending.pop() {
            match files.open(&entry, depth) {
                Ok(inner) => pending.extend(inner),
                Err(cause) => files.troubles.push(format!("{}: {cause}", entry.name)),
            }
        }
        files
    }

    /// Takes a file, or returns what a folder or zip holds. `depth` counts the zips around it.
    fn open(&mut self, entry: &Entry, depth: usize) -> Result<Vec<(Entry, usize)>, String> {
        let kind = entry.path.symlink_metadata().map_err(|error| error.to_string())?.file_type();
        let extension = extension(&entry.name);
        let (folder, depth) = if kind.is_dir() {
            (entry.path.clone(), depth)
        } else if kind.is_symlink() {
            return Err("it is a link, and links are not followed".to_owned());
        } else if !kind.is_file() {
            return Err("it is not a plain file".to_owned());
        } else if UNREAD_ARCHIVES.contains(&extension.as_str()) {
            return Err("of archives only zips are opened; unpack it yourself".to_owned());
        } else if extension == "zip" {
            (self.unpack(&entry.path, depth)?, depth + 1)
        } else {
            self.found.push(entry.clone());
            return Ok(Vec::new());
        };
        let mut inner = list(&folder).map_err(|error| error.to_string())?;
        inner.retain(|Entry { name, path }| {
            !is_ignored_name(name) && path.join("pyvenv.cfg").symlink_metadata().is_err()
        });
        let within = |Entry { name, path }| Entry { name: format!("{}/{name}", entry.name), path };
        Ok(inner.into_iter().rev().map(|one| (within(one), depth)).collect())
    }

    fn unpack(&mut self, zip: &Path, depth: usize) -> Result<PathBuf, String> {
        if depth == MOST_NESTED_ZIPS {
            return Err(format!("it lies inside {depth} other zips; unpack it yourself"));
        }
        self.zips += 1;
        let into = self.unpack_in.join(self.zips.to_string());
        archive::unpack_with_dead_links(zip, &into, &mut self.budget).map_err(|error| {
            // The outermost layer names a temporary path.
            Vec::from_iter(error.chain().skip(1).map(ToString::to_string)).join(": ")
        })?;
        Ok(into)
    }
}

fn plain_name(name: &str) -> String {
    let name = name.replace(['/', '\0'], "_");
    if name.is_empty() || name.starts_with('.') { format!("_{name}") } else { name }
}

pub(super) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opening anything else could follow a link, or wait for ever on a pipe.
pub(super) fn is_plain(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}

pub(super) fn kind(path: &Path) -> Option<ProgramKind> {
    is_plain(path).then(|| program_kind(path))?
}

pub(super) fn read_if_small(entry: &Entry) -> Option<Vec<u8>> {
    (entry.path.metadata().ok()?.len() < MIB).then(|| fs::read(&entry.path).ok())?
}

pub(super) fn has_content(entry: &Entry) -> bool {
    read_if_small(entry).is_none_or(|bytes| !clean(&bytes).trim_ascii().is_empty())
}

pub(super) fn stem(name: &str) -> &str {
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Whether one of `words` stands by itself in a file's name, as in `test_a.py` or `BFSTest.java`.
pub(super) fn has_word(name: &str, words: &[&str]) -> bool {
    let stem = stem(name);
    let is_word_at = |start: usize, word: &str| {
        let (before, rest) = stem.split_at(start);
        let Some((found, after)) = rest.split_at_checked(word.len()) else { return false };
        found.eq_ignore_ascii_case(word)
            && !after.starts_with(char::is_lowercase)
            && (!before.ends_with(char::is_alphabetic)
                || (found.starts_with(char::is_uppercase) && found.ends_with(char::is_lowercase)))
    };
    stem.char_indices().any(|(start, _)| words.iter().any(|word| is_word_at(start, word)))
}
