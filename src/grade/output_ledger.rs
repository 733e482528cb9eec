//! Which files in a grading folder are ours, so that no other is ever replaced or deleted.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::GradingFolder;
use crate::text::{Digest, Transaction, is_inside, show_path};

const LEDGER: &str = "written.json";
const EDITED: &str = "edited";

/// For each path, the digest of what we left there. A folder of version 0.1 may list several.
type Ledger = BTreeMap<String, BTreeSet<String>>;

pub(super) struct OutputLedger<'a> {
    grading: &'a GradingFolder,
    ledger: Ledger,
}

impl<'a> OutputLedger<'a> {
    pub(super) fn open(grading: &'a GradingFolder) -> Self {
        let bytes = fs::read(grading.state(LEDGER)).unwrap_or_default();
        let mut ledger: Ledger = serde_json::from_slice(&bytes).unwrap_or_default();
        ledger.retain(|name, _| is_inside(name.as_ref()));
        Self { grading, ledger }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.ledger.contains_key(name)
    }

    /// Returns the digests of our files below a folder.
    pub(super) fn digests_below(&self, folder: &str) -> BTreeSet<String> {
        let start = format!("{folder}/");
        let below =
            self.ledger.range(start.clone()..).take_while(|(name, _)| name.starts_with(&start));
        below.flat_map(|(_, digests)| digests).cloned().collect()
    }

    /// Fails if something that is not ours has this name.
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let path = self.grading.path.join(name);
        ensure!(
            self.ledger.contains_key(name) || path.symlink_metadata().is_err(),
            "{} was not made by casejudge, so it is not replaced; move it, or give another --out",
            show_path(&path)
        );
        Ok(())
    }

    /// Returns the teacher's version of a file, if [`Self::replace_with`] will leave that in place.
    pub(super) fn surviving_edit(&self, name: &str, content: &[u8]) -> Option<Vec<u8>> {
        let path = self.grading.path.join(name);
        let is_unchanged = self.ledger.get(name) == Some(&BTreeSet::from([digest(content)]));
        (is_unchanged && path.is_file()).then(|| fs::read(path).ok())?
    }

    /// Brings `files` up to date and removes our other files, together with the other `changes`.
    /// Returns warnings.
    pub(super) fn replace_with(
        self,
        files: &[(String, Cow<'_, [u8]>)],
        mut changes: Transaction,
    ) -> Result<Vec<String>> {
        let (mut wanted, mut to_write, mut warnings) = (Ledger::new(), Vec::new(), Vec::new());
        for (name, content) in files {
            let digest = digest(content);
            let found = self.digest_on_disk(name);
            let only = BTreeSet::from([digest.clone()]);
            if found.is_some() && found != Some(digest) && self.ledger.get(name) == Some(&only) {
                warnings.push(format!("{name} has been edited, and is left as it is"));
            } else if found.is_none_or(|found| !only.contains(&found)) {
                self.check(name)?;
                to_write.push((name, content));
            }
            wanted.insert(name.clone(), only);
        }
        let stale =
            Vec::from_iter(self.ledger.keys().filter(|it| !wanted.contains_key(*it)).cloned());
        for name in to_write.iter().map(|(name, _)| *name).chain(&stale) {
            let warning = self.set_aside_if_edited(name, &mut changes)?;
            let path = self.grading.path.join(name);
            if warning.is_none() && !wanted.contains_key(name) && path.is_file() {
                changes.remove(&path);
            }
            warnings.extend(warning);
        }
        for (name, content) in to_write {
            changes.write(&self.grading.path.join(name), |out| out.write_all(content))?;
        }
        if wanted != self.ledger {
            changes.write(&self.grading.state(LEDGER), |out| {
                Ok(serde_json::to_writer(out, &wanted)?)
            })?;
        }
        changes.commit()?;
        for folder in stale.iter().flat_map(|name| Path::new(name).ancestors().skip(1)) {
            // This fails, as it should, on a folder that holds anything.
            let _ = folder.parent().map(|_| fs::remove_dir(self.grading.path.join(folder)));
        }
        Ok(warnings)
    }

    fn digest_on_disk(&self, name: &str) -> Option<String> {
        let path = self.grading.path.join(name);
        path.is_file().then(|| fs::read(path).ok()).flatten().map(|bytes| digest(&bytes))
    }

    /// Moves a file of ours that a teacher has edited, so that the edits survive. Returns a warning.
    fn set_aside_if_edited(&self, name: &str, changes: &mut Transaction) -> Result<Option<String>> {
        let is_ours = |found: &String| self.ledger.get(name).is_some_and(|it| it.contains(found));
        if self.digest_on_disk(name).as_ref().is_none_or(is_ours) {
            return Ok(None);
        }
        let mut paths = (1..).map(|n| self.grading.path.join(format!("{EDITED}/{n}/{name}")));
        let moved = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        changes.rename(&self.grading.path.join(name), &moved)?;
        Ok(Some(format!("{name} was edited and is out of date; it is now {}", show_path(&moved))))
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    let mut digest = Digest::default();
    digest.add(bytes);
    digest.finish()
}
