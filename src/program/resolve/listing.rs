//! Every file of one submission, with its archives opened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::file::{Entry, extension, file_name};
use crate::files::archive::{self, Budget};
use crate::files::{folder_of, is_ignored_name, scratch_folder};
use crate::model::Diagnostic;
use crate::model::units::MIB;

/// For all the archives of one submission together.
const BUDGET: Budget = Budget { bytes: 256 * MIB, entries: 20_000 };
const MOST_NESTED_ARCHIVES: usize = 3;
const UNREAD_ARCHIVES: [&str; 7] = ["rar", "gz", "xz", "bz2", "zst", "alz", "egg"];
pub(super) const LIBRARIES: &str = "node_modules";

/// Whose files they are, which decides how far they are trusted.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    /// Links are followed, but no data is taken from these secret folders.
    User(&'a BTreeSet<PathBuf>),
    /// Links are never followed.
    Student,
}

impl Owner<'_> {
    /// The judge copies files outside the sandbox, so it must not copy an answer for the program.
    pub(super) fn may_read_as_data(self, entry: &Entry) -> bool {
        let Self::User(secret) = self else { return true };
        entry.path.canonicalize().is_ok_and(|real| !secret.contains(folder_of(&real)))
    }

    /// Whether the folder holds cases or submissions.
    pub(super) fn hides(self, folder: &Path) -> bool {
        matches!(self, Self::User(secret) if folder.canonicalize().is_ok_and(|path| secret.contains(&path)))
    }

    /// Returns the plain file that the entry is, or that it may be taken for.
    pub(super) fn plain_file(self, entry: Entry) -> Option<Entry> {
        match self {
            Self::Student => entry.is_plain_file().then_some(entry),
            Self::User(_) => Some(Entry { path: real_file(&entry.path)?, ..entry }),
        }
    }
}

#[derive(Default)]
pub(super) struct SubmittedFiles {
    /// Plain files, named by their path in the submission. An archive counts as a folder.
    pub files: Vec<Entry>,
    /// The files of installed libraries, which are never the program.
    pub libraries: Vec<Entry>,
    /// What could not be looked into, and why.
    pub unread: Vec<Diagnostic>,
    pub has_unread_archive: bool,
    /// Where each folder and opened archive is, by its name with a closing slash.
    pub folders: BTreeMap<String, PathBuf>,
    unpacked: Vec<TempDir>,
    budget: Budget,
}

impl SubmittedFiles {
    /// An error is the machine's, never the student's.
    pub(super) fn of(entries: &[Entry], owner: Owner<'_>) -> anyhow::Result<Self> {
        let mut listing = Self { budget: BUDGET, ..Self::default() };
        let mut pending =
            Vec::from_iter(with_plain_names(entries).into_iter().rev().map(|entry| (entry, 0)));
        while let Some((entry, depth)) = pending.pop() {
            let is_opened = archive::stem(&entry.name).is_some() && entry.is_plain_file();
            let opened = if is_opened {
                listing.unpack(&entry.path, depth)?
            } else {
                listing.take(&entry, owner)
            };
            let is_archive = is_opened || UNREAD_ARCHIVES.contains(&&*extension(&entry.name));
            listing.has_unread_archive |= is_archive && opened.is_err();
            let unpacked = listing.unpacked.last().filter(|_| is_opened && opened.is_ok());
            if let Some(folder) =
                unpacked.map(TempDir::path).or(entry.is_folder().then_some(&entry.path))
            {
                listing.folders.insert(format!("{}/", entry.name), folder.to_owned());
            }
            match opened {
                Ok(inner) => {
                    let depth = depth + usize::from(is_opened);
                    pending
                        .extend(inner.into_iter().rev().map(|other| (other.within(&entry), depth)))
                }
                Err(cause) => listing.unread.push(Diagnostic::from(entry.name + ": ").then(cause)),
            }
        }
        Ok(listing)
    }

    /// Adds a file to the listing, or returns what a folder holds.
    fn take(&mut self, entry: &Entry, owner: Owner<'_>) -> Result<Vec<Entry>, Diagnostic> {
        if entry.is_folder() {
            return contents(&entry.path);
        }
        let path = match owner {
            Owner::Student if entry.path.is_symlink() => {
                return Err("it is a link, and links are not followed".into());
            }
            Owner::Student => entry.path.clone(),
            Owner::User(_) => {
                real_file(&entry.path).ok_or("it is not a file of the kind that its name says")?
            }
        };
        let entry = Entry { name: entry.name.clone(), path };
        if !entry.is_plain_file() {
            return Err("it is not a plain file".into());
        }
        if UNREAD_ARCHIVES.contains(&extension(&entry.name).as_str()) {
            return Err(archive::unsupported(format!("of archives {}", archive::ONLY_THESE)));
        }
        let is_library = entry.name.split('/').any(|part| part == LIBRARIES);
        if is_library { &mut self.libraries } else { &mut self.files }.push(entry);
        Ok(Vec::new())
    }

    /// Returns what an archive holds. `depth` counts those around it.
    fn unpack(
        &mut self,
        path: &Path,
        depth: usize,
    ) -> anyhow::Result<Result<Vec<Entry>, Diagnostic>> {
        if depth == MOST_NESTED_ARCHIVES {
            return Ok(Err(archive::unsupported(format!("it lies inside {depth} other archives"))));
        }
        let folder = scratch_folder()?;
        let entries = match archive::unpack_with_dead_links(path, folder.path(), &mut self.budget) {
            Ok(()) => contents(folder.path()),
            // The outermost cause names a temporary path.
            Err(error) => Err(Diagnostic::of_causes(error.chain().skip(1))),
        };
        self.unpacked.push(folder);
        Ok(entries)
    }

    pub(super) fn why_no_program(&self, files: &[Entry]) -> Diagnostic {
        if !self.unread.is_empty() {
            let causes = self.unread.iter().take(5).cloned();
            return causes.fold("no program was found".into(), |all: Diagnostic, it| {
                all.then("; ").then(it)
            });
        }
        let filled = files.iter().filter(|entry| entry.has_content());
        match &Vec::from_iter(filled.map(|entry| file_name(&entry.name)))[..] {
            [] => "the submission is empty".into(),
            names => {
                format!("no program was found in a known language, only {}", super::few(names))
                    .into()
            }
        }
    }
}

/// Returns a folder's entries, without backups, hidden files and virtual environments.
pub(super) fn contents(folder: &Path) -> Result<Vec<Entry>, Diagnostic> {
    let mut entries = Entry::list(folder).map_err(|error| error.to_string())?;
    entries.retain(|Entry { name, path }| {
        (!is_ignored_name(name) || name == LIBRARIES)
            && path.join("pyvenv.cfg").symlink_metadata().is_err()
    });
    Ok(entries)
}

/// Follows a link, unless it changes the extension: a header must not be a link to an answer.
pub(super) fn real_file(path: &Path) -> Option<PathBuf> {
    let real = if path.is_symlink() { path.canonicalize().ok()? } else { path.to_owned() };
    (real.is_file() && real.extension() == path.extension()).then_some(real)
}

/// The names came from inside other names, so they might be `..`.
pub(super) fn with_plain_names(entries: &[Entry]) -> Vec<Entry> {
    entries.iter().map(|entry| Entry { name: plain_name(&entry.name), ..entry.clone() }).collect()
}

fn plain_name(name: &str) -> String {
    let name = name.replace(['/', '\0'], "_");
    if name.is_empty() || name.starts_with('.') { format!("_{name}") } else { name }
}
