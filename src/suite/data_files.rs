//! Listing the files that are copied into working folders.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::{Source, Suite};
use crate::files::{file_identity, show_path};

/// Returns all that a folder holds, by its path within the folder. Hidden files count here.
pub(crate) fn files_below(folder: &Path) -> io::Result<Vec<(PathBuf, Source)>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if entry.file_type().is_dir() && entry.depth() > DEEPEST_NESTING {
            let cause = format!("it is more than the limit of {DEEPEST_NESTING} folders deep");
            return Err(io::Error::other(cause));
        } else if entry.file_type().is_dir() {
            found.push((name.join(""), Source::empty()));
        } else if !entry.file_type().is_file() {
            return Err(io::Error::other(format!("{} is not a regular file", show_path(name))));
        } else if ![".DS_Store", ".gitkeep", "Thumbs.db"]
            .iter()
            .any(|name| entry.file_name() == *name)
        {
            found.push((name.to_owned(), Source::File(entry.into_path())));
        }
    }
    Ok(found)
}

impl Suite {
    /// Returns what the setting `files` gives to every case. A file of the suite keeps its path, and
    /// any other goes by its name.
    pub(crate) fn data_files(&self, paths: &[PathBuf]) -> Result<Vec<(PathBuf, Source)>> {
        let mut found = Vec::new();
        for path in paths {
            let unreadable = || format!("files: cannot read {}", show_path(path));
            let whole: PathBuf = std::path::absolute(path)?.components().collect();
            let within = whole.strip_prefix(&self.root).ok();
            let within = within
                .filter(|path| path.components().all(|component| component.as_os_str() != ".."));
            let name = within.or(whole.file_name().map(Path::new)).with_context(unreadable)?;
            if whole.metadata().with_context(unreadable)?.is_dir() {
                let below = files_below(&whole).with_context(unreadable)?.into_iter();
                found.extend(below.map(|(rest, source)| (name.join(rest), source)));
            } else {
                found.push((name.to_owned(), Source::File(whole.clone())));
            }
        }
        if let Some(answer) = self.answer_among(found.iter().filter_map(|file| file.1.path())) {
            bail!("files would give programs the answer {answer}; name only data files");
        }
        Ok(found)
    }

    /// Returns an expected output that is one of `files`, under whatever name.
    pub(crate) fn answer_among(&self, files: impl Iterator<Item: AsRef<Path>>) -> Option<String> {
        let given = HashSet::<_>::from_iter(files.filter_map(|file| file_identity(file.as_ref())));
        let cases = self.cases.iter().filter(|_| !given.is_empty());
        let mut answers =
            cases.flat_map(|case| &case.expectation.outputs).filter_map(|output| output.1.path());
        answers
            .find(|path| file_identity(path).is_some_and(|identity| given.contains(&identity)))
            .map(|path| show_path(path))
    }
}

/// For YAML, XML and folders.
pub(crate) const DEEPEST_NESTING: usize = 64;
