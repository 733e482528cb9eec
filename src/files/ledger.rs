//! Which files in a folder casejudge wrote, so that it never replaces a person's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::is_inside;

/// What a ledger remembers of one file.
pub(crate) trait LedgerEntry {
    /// Whether the file at `path` is still the one that was written.
    fn is_untouched(&self, path: &Path) -> bool;
}

/// What lies at a path now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileState {
    Absent,
    Untouched,
    Edited,
    /// The ledger does not know it.
    Foreign,
}

/// Its methods take a file by its whole path.
#[derive(Clone, PartialEq)]
pub(crate) struct Ledger<R> {
    root: PathBuf,
    /// By the files' paths within the root. This is what is stored.
    pub records: BTreeMap<PathBuf, R>,
}

impl<R: LedgerEntry> Ledger<R> {
    pub(crate) fn new(root: &Path, records: BTreeMap<PathBuf, R>) -> Self {
        Self { root: root.to_owned(), records }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Drops the records of files outside the root, and returns whether there were any.
    pub(crate) fn drop_outsiders(&mut self) -> bool {
        let before = self.records.len();
        self.records.retain(|name, _| is_inside(name));
        self.records.len() < before
    }

    pub(crate) fn within<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&R> {
        self.records.get(self.within(path))
    }

    pub(crate) fn record(&mut self, path: &Path, record: R) {
        self.records.insert(self.within(path).to_owned(), record);
    }

    pub(crate) fn forget(&mut self, path: &Path) {
        self.records.remove(self.within(path));
    }

    pub(crate) fn state(&self, path: &Path) -> FileState {
        match self.get(path) {
            _ if path.symlink_metadata().is_err() => FileState::Absent,
            None => FileState::Foreign,
            Some(record) if record.is_untouched(path) => FileState::Untouched,
            Some(_) => FileState::Edited,
        }
    }
}
