//! Which files in a grading folder are ours, so that no other is ever replaced or deleted.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::GradingFolder;
use crate::files::ledger::{FileState, Ledger, LedgerEntry};
use crate::files::{Digest, Transaction, show_path};

const LEDGER: &str = "written.json";
const EDITED: &str = "edited";

/// The digest of what was written. A folder of version 0.1 may list several.
#[derive(PartialEq, serde::Serialize, serde::Deserialize)]
struct Written(BTreeSet<String>);

impl Written {
    fn of(content: &[u8]) -> Self {
        Self(BTreeSet::from([digest(content)]))
    }
}

impl LedgerEntry for Written {
    fn is_untouched(&self, path: &Path) -> bool {
        path.is_file() && fs::read(path).is_ok_and(|bytes| self.0.contains(&digest(&bytes)))
    }
}

pub(super) struct WrittenFiles<'a> {
    grading: &'a GradingFolder,
    ledger: Ledger<Written>,
}

impl<'a> WrittenFiles<'a> {
    pub(super) fn open(grading: &'a GradingFolder) -> Self {
        let bytes = fs::read(grading.state(LEDGER)).unwrap_or_default();
        let mut ledger =
            Ledger::new(&grading.path, serde_json::from_slice(&bytes).unwrap_or_default());
        ledger.drop_outsiders();
        Self { grading, ledger }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.ledger.records.contains_key(Path::new(name))
    }

    /// Returns the digests of our files below a folder.
    pub(super) fn digests_below(&self, folder: &str) -> BTreeSet<String> {
        let later = self.ledger.records.range(PathBuf::from(folder)..);
        let below = later.take_while(|(name, _)| name.starts_with(folder));
        below.flat_map(|(_, written)| &written.0).cloned().collect()
    }

    /// Fails if something that is not ours has this name.
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let path = self.grading.path.join(name);
        ensure!(
            self.ledger.state(&path) != FileState::Foreign,
            "{} was not made by casejudge, so it is not replaced; move it, or give another --out",
            show_path(&path)
        );
        Ok(())
    }

    /// Returns the teacher's version of a file, if [`Self::replace_with`] will leave that in place.
    pub(super) fn surviving_edit(&self, name: &str, content: &[u8]) -> Option<Vec<u8>> {
        let path = self.grading.path.join(name);
        let is_unchanged = self.ledger.get(&path) == Some(&Written::of(content));
        (is_unchanged && path.is_file()).then(|| fs::read(path).ok())?
    }

    /// Brings `files` up to date and removes our other files, together with the other `changes`.
    /// Returns warnings.
    pub(super) fn replace_with(
        self,
        files: &[(String, Cow<'_, [u8]>)],
        mut changes: Transaction,
    ) -> Result<Vec<String>> {
        let root = &self.grading.path;
        let (mut wanted, mut to_write, mut warnings) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (name, content) in files {
            let (path, written) = (root.join(name), Written::of(content));
            if !written.is_untouched(&path) {
                if path.is_file() && self.ledger.get(&path) == Some(&written) {
                    warnings.push(format!("{name} has been edited, and is left as it is"));
                } else {
                    self.check(name)?;
                    to_write.push((Path::new(name), content));
                }
            }
            wanted.insert(PathBuf::from(name), written);
        }
        let known = self.ledger.records.keys().map(PathBuf::as_path);
        let stale = Vec::from_iter(known.filter(|name| !wanted.contains_key(*name)));
        for name in to_write.iter().map(|(name, _)| name).chain(&stale) {
            let warning = self.set_aside_if_edited(name, &mut changes)?;
            if warning.is_none() && !wanted.contains_key(*name) && root.join(name).is_file() {
                changes.remove(&root.join(name));
            }
            warnings.extend(warning);
        }
        for (name, content) in to_write {
            changes.write(&self.grading.path.join(name), |out| out.write_all(content))?;
        }
        if wanted != self.ledger.records {
            changes.write(&self.grading.state(LEDGER), |out| {
                Ok(serde_json::to_writer(out, &wanted)?)
            })?;
        }
        changes.commit()?;
        for folder in stale.iter().flat_map(|name| name.ancestors().skip(1)) {
            // This fails, as it should, on a folder that holds anything.
            let _ = folder.parent().map(|_| fs::remove_dir(self.grading.path.join(folder)));
        }
        Ok(warnings)
    }

    /// Moves a file of ours that a teacher has edited, so that the edits survive. Returns a warning.
    fn set_aside_if_edited(
        &self,
        name: &Path,
        changes: &mut Transaction,
    ) -> Result<Option<String>> {
        let path = self.grading.path.join(name);
        if !path.is_file() || self.ledger.state(&path) == FileState::Untouched {
            return Ok(None);
        }
        let name = name.display();
        let mut paths = (1..).map(|n| self.grading.path.join(format!("{EDITED}/{n}/{name}")));
        let moved = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        changes.rename(&path, &moved)?;
        Ok(Some(format!("{name} was edited and is out of date; it is now {}", show_path(&moved))))
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    let mut digest = Digest::default();
    digest.add(bytes);
    digest.finish()
}
