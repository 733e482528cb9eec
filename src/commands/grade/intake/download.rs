//! The files and folders of a download that may be somebody's work. Whatever else it leaves out is
//! named in a warning, unless it cannot be a student's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::layouts::{self, Layout};
use super::{IntakeContext, classroom, git};
use crate::commands::grade::{GradingFolder, sheet};
use crate::files::archive::{self, Budget};
use crate::files::{Cannot, has_extension, is_ignored_name};
use crate::program::Entry;

#[rustfmt::skip]
const LITTER: [&str; 8] = [
    ".DS_Store", "__MACOSX", ".git", ".github", ".gitignore", ".gitattributes", ".gitmodules",
    ".gitkeep",
];
const LITTER_STARTS: [&str; 3] = ["._", ".~lock.", "~$"];
/// In a plain folder, a sheet with none of these in its name may be all that a student handed in.
const SHEET_WORDS: [&str; 8] =
    ["grades", "gradebook", "grading", "marks", "scores", "roster", "export", "adjust"];

pub(super) fn entries(
    download: &Path,
    context: &IntakeContext<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let mut reader = DownloadReader { context, warnings, budget: Budget::SUITE, unpacked: 0 };
    let is_archive = !download.is_dir();
    let folder = match is_archive {
        true => {
            reader.unpack(download).context("the submissions must be a folder or an archive")?
        }
        false => download.canonicalize()?,
    };
    let mut entries = reader.list(&folder)?;
    while let [only] = &without_sheets(&entries)[..]
        && only.is_folder()
        && !reader.layout_of(&entries).fits(&only.name)
    {
        let known = reader.warnings.len();
        let listed = reader.list(&only.path)?;
        let inner = without_sheets(&listed);
        // Else the folder is the one student's own.
        let is_class = match context.layout.unwrap_or_else(|| layouts::of_most_names(&inner)) {
            Layout::Classroom => inner.iter().any(|entry| git::is_repository(&entry.path)),
            layout => layout != Layout::Plain,
        };
        // A sheet beside it may be a second student's.
        let is_wrapper = is_archive
            && entries.len() == 1
            && (listed.len() > 1 || inner.iter().any(Entry::is_folder));
        if !(is_class || is_wrapper || classroom::scores(&listed).is_some()) {
            reader.warnings.truncate(known);
            break;
        }
        entries = listed;
    }
    reader.open_parts(entries)
}

struct DownloadReader<'a> {
    context: &'a IntakeContext<'a>,
    warnings: &'a mut Vec<String>,
    /// For the download and its parts together.
    budget: Budget,
    unpacked: usize,
}

impl DownloadReader<'_> {
    fn unpack(&mut self, archive: &Path) -> Result<PathBuf> {
        self.unpacked += 1;
        let folder = self.context.scratch.join(format!("download-{}", self.unpacked));
        archive::unpack_with_dead_links(archive, &folder, &mut self.budget).map(|()| folder)
    }

    fn layout_of(&self, entries: &[Entry]) -> Layout {
        self.context.layout.unwrap_or_else(|| layouts::of(&without_sheets(entries)))
    }

    /// Opens the folders and zips that are downloads themselves, as of sections or of late work.
    /// Each would else be one student.
    fn open_parts(&mut self, entries: Vec<Entry>) -> Result<Vec<Entry>> {
        let (layout, work) = (self.layout_of(&entries), without_sheets(&entries));
        let is_part = |entry: &Entry| match layout_within(entry) {
            _ if layout.fits(&entry.name) || self.context.layout == Some(Layout::Plain) => false,
            Layout::Plain => false,
            within => within == layout || layout == Layout::Plain,
        };
        // Among plain submissions, one student's files may look like a system's by chance.
        if layout == Layout::Plain && !work.iter().all(is_part) {
            return Ok(entries);
        }
        let (parts, mut entries): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_part);
        for Entry { path, .. } in parts {
            let folder = if path.is_dir() { path } else { self.unpack(&path)? };
            entries.extend(self.list(&folder)?);
        }
        Ok(entries)
    }

    fn list(&mut self, folder: &Path) -> Result<Vec<Entry>> {
        let mut entries = Entry::list(folder).cannot("read", folder)?;
        let assignment = classroom::assignment(&entries);
        let foreign = &self.context.foreign;
        entries.retain(|entry| {
            let Entry { name, path } = entry;
            let is_named = || {
                let is_alike = !assignment.is_empty() && name.starts_with(&assignment);
                entry.is_folder()
                    && (layouts::names_student(name) || git::is_repository(path) || is_alike)
            };
            let is_litter = LITTER.contains(&&**name)
                || LITTER_STARTS.iter().any(|start| name.starts_with(start));
            let reason = if is_litter {
                return false;
            } else if GradingFolder::is_in(path) {
                if foreign.contains(path) {
                    return false;
                }
                "is a grading folder"
            } else if foreign.iter().any(|foreign| foreign.starts_with(path)) {
                // One student's repository may serve as the suite.
                if is_named() {
                    return true;
                }
                if foreign.contains(path) && !self.has_program(path) {
                    return false;
                }
                "holds the suite, the gradebook or --out"
            } else if let Some(rest) = name.strip_prefix('.') {
                // Rosters give a lone dot for the missing half of a name.
                if (layouts::names_student(name) || rest.starts_with(' ')) && !is_ignored_name(rest)
                {
                    return true;
                }
                "is hidden"
            } else if is_ignored_name(name) && !layouts::names_student(name) {
                "looks like a backup or a system's own file"
            } else {
                return true;
            };
            self.warnings.push(format!("{name} {reason}, so it is not taken for a student"));
            false
        });
        Ok(entries)
    }

    fn has_program(&self, folder: &Path) -> bool {
        let is_program =
            |path: &Path| self.context.languages.of(path).is_some() || has_extension(path, &["sh"]);
        let files = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
        files.take(10_000).any(|file| is_program(file.path()))
    }
}

/// Returns the layout of what a folder or a zip holds, if that is the work of a class.
fn layout_within(entry: &Entry) -> Layout {
    let inner = if entry.is_folder() && !git::is_repository(&entry.path) {
        Entry::list(&entry.path).unwrap_or_default()
    } else if has_extension(&entry.name, &["zip"]) && entry.is_plain_file() {
        let names = archive::names_in_zip(&entry.path).unwrap_or_default();
        let tops = names.iter().filter_map(|name| name.split('/').next());
        let tops = HashSet::<_>::from_iter(tops).into_iter();
        tops.map(|name| Entry { name: name.to_owned(), path: entry.path.join(name) }).collect()
    } else {
        Vec::new()
    };
    let inner = Vec::from_iter(inner.into_iter().filter(|entry| !is_ignored_name(&entry.name)));
    layouts::of(&without_sheets(&inner))
}

/// Whether it is a sheet that no course system has named as a student's.
fn is_loose_sheet(entry: &Entry) -> bool {
    has_extension(&entry.name, &sheet::EXTENSIONS)
        && !entry.is_folder()
        && !layouts::names_student(&entry.name)
}

pub(super) fn without_sheets(entries: &[Entry]) -> Vec<Entry> {
    entries.iter().filter(|entry| !is_loose_sheet(entry)).cloned().collect()
}

/// Teachers keep their sheets beside the submissions.
pub(super) fn drop_sheets(entries: &mut Vec<Entry>, layout: Layout, warnings: &mut Vec<String>) {
    let stem = |entry: &Entry| Path::new(&entry.name).with_extension("");
    let owners = HashSet::<_>::from_iter(without_sheets(entries).iter().map(stem));
    entries.retain(|entry| {
        if layout != Layout::Plain || !is_loose_sheet(entry) {
            return !is_loose_sheet(entry);
        }
        let name = entry.name.to_lowercase();
        let is_teachers =
            SHEET_WORDS.iter().any(|word| name.contains(word)) && !owners.contains(&stem(entry));
        let warning = || format!("{} is a sheet, so it is not taken for a student", entry.name);
        warnings.extend(is_teachers.then(warning));
        !is_teachers
    });
}
