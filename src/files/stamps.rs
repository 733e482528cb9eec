//! Noticing that a file has changed, without reading it.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::show_path;

/// What differs once a file has been written or replaced.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
    /// Unlike the time of modification, this cannot be set back.
    changed: (i64, i64),
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| Self {
            inode: metadata.ino(),
            size: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

/// Some files, as they were at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stamps(Vec<(PathBuf, Stamp)>);

impl Stamps {
    pub(crate) fn of(path: &Path) -> Self {
        let mut stamps = Self::default();
        stamps.add(path);
        stamps
    }

    /// Adds a file, or every file below a folder.
    pub(crate) fn add(&mut self, path: &Path) {
        let entries = walkdir::WalkDir::new(path).into_iter().flatten();
        let stamped =
            entries.filter_map(|entry| Some((entry.path().to_owned(), Stamp::of(entry.path())?)));
        self.0.extend(stamped);
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (path, before) in &self.0 {
            let event = match Stamp::of(path) {
                Some(now) if now == *before => continue,
                Some(_) => "changed",
                None => "removed",
            };
            bail!("{} was {event} while it was being judged; judge it again", show_path(path));
        }
        Ok(())
    }
}
