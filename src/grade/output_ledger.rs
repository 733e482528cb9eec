//! Which files in a grading folder are ours, so that no other is ever replaced or deleted.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::GradingFolder;
use crate::text::{Cannot, DRAFT_PREFIX, Digest, is_inside, replace_file, show_path};

const LEDGER: &str = "written.json";
const EDITED: &str = "edited";

/// For each path, the digests of what we may have left there: one, or more after a kill.
type Ledger = BTreeMap<String, BTreeSet<String>>;

pub(super) struct OutputLedger<'a> {
    grading: &'a GradingFolder,
    ledger: Ledger,
    _lock: File,
}

impl<'a> OutputLedger<'a> {
    pub(super) fn open(grading: &'a GradingFolder) -> Result<Self> {
        let lock = grading.state("lock");
        let lock = File::options().append(true).create(true).open(&lock).cannot("write", &lock)?;
        // Some network file systems have no locks.
        let _ = lock.lock();
        let bytes = fs::read(grading.state(LEDGER)).unwrap_or_default();
        let mut ledger: Ledger = serde_json::from_slice(&bytes).unwrap_or_default();
        ledger.retain(|name, _| is_inside(name.as_ref()));
        Ok(Self { grading, ledger, _lock: lock })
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

    /// Brings `files` up to date, removes our other files, and returns warnings.
    pub(super) fn replace_with(mut self, files: &[(String, Cow<'_, [u8]>)]) -> Result<Vec<String>> {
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
            warnings.extend(self.set_aside_if_edited(name)?);
        }
        stale.iter().try_for_each(|name| self.remove(name))?;

        // The ledger is saved first, so that after a kill no file of ours looks like the user's.
        let mut claimed = wanted.clone();
        for (name, _) in &to_write {
            let earlier = self.ledger.get(*name).into_iter().flatten().cloned();
            claimed.entry((*name).clone()).or_default().extend(earlier);
        }
        self.save(claimed)?;
        let mut folders = HashSet::new();
        for (name, content) in to_write {
            let path = self.grading.path.join(name);
            let folder = path.parent().unwrap_or(&path);
            if folders.insert(folder.to_owned()) {
                prepare_folder(folder).cannot("make", folder)?;
            }
            replace_file(&path, |out| out.write_all(content))?;
        }
        self.save(wanted)?;
        Ok(warnings)
    }

    fn digest_on_disk(&self, name: &str) -> Option<String> {
        let path = self.grading.path.join(name);
        path.is_file().then(|| fs::read(path).ok()).flatten().map(|bytes| digest(&bytes))
    }

    /// Moves a file of ours that a teacher has edited, so that the edits survive. Returns a warning.
    fn set_aside_if_edited(&self, name: &str) -> Result<Option<String>> {
        let is_ours = |found: &String| self.ledger.get(name).is_some_and(|it| it.contains(found));
        if self.digest_on_disk(name).as_ref().is_none_or(is_ours) {
            return Ok(None);
        }
        let mut paths = (1..).map(|n| self.grading.path.join(format!("{EDITED}/{n}/{name}")));
        let moved = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        fs::create_dir_all(moved.parent().unwrap_or(&moved))
            .and_then(|()| fs::rename(self.grading.path.join(name), &moved))
            .with_context(|| format!("cannot move {name} to {}", show_path(&moved)))?;
        Ok(Some(format!("{name} was edited and is out of date; it is now {}", show_path(&moved))))
    }

    fn remove(&self, name: &str) -> Result<()> {
        let path = self.grading.path.join(name);
        if path.is_file() {
            fs::remove_file(&path).cannot("remove", &path)?;
        }
        for folder in Path::new(name).ancestors().skip(1).filter(|it| it.parent().is_some()) {
            // This fails, as it should, on a folder that holds anything.
            let _ = fs::remove_dir(self.grading.path.join(folder));
        }
        Ok(())
    }

    fn save(&mut self, ledger: Ledger) -> Result<()> {
        if ledger != self.ledger {
            let path = self.grading.state(LEDGER);
            replace_file(&path, |out| Ok(serde_json::to_writer(out, &ledger)?))?;
            self.ledger = ledger;
        }
        Ok(())
    }
}

/// Makes the folder, and clears it of temporary files that a killed run left.
fn prepare_folder(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)?.flatten() {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|it| it.strip_prefix(DRAFT_PREFIX)).unwrap_or_default();
        if suffix.len() == 6 && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

fn digest(bytes: &[u8]) -> String {
    let mut digest = Digest::default();
    digest.add(bytes);
    digest.finish()
}
