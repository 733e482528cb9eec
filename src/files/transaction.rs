//! Changing several files together, or not at all.
//!
//! New contents are first written beside their files, where a full disk changes nothing. What is
//! left to do is only renames and removals. A journal lists those, so that the next run finishes
//! them after a kill.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;
use walkdir::WalkDir;

use super::atomic_write::write_draft;
use super::{
    Cannot, DRAFT_PREFIX, folder_of, follow_links, is_inside, read_text_file, replace_file,
    show_path,
};

const JOURNAL: &str = ".casejudge-journal.json";

/// Changes to the files below one folder. If it is dropped, nothing has changed.
pub(crate) struct Transaction {
    root: PathBuf,
    steps: Vec<FileChange>,
    drafts: Vec<TempPath>,
    new_folders: Vec<PathBuf>,
}

/// Paths start at the root, so that the folder may be moved.
#[derive(Serialize, Deserialize)]
struct FileChange {
    from: PathBuf,
    /// Without it, the file is removed.
    to: Option<PathBuf>,
}

impl Transaction {
    pub(crate) fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            steps: Vec::new(),
            drafts: Vec::new(),
            new_folders: Vec::new(),
        }
    }

    /// Whether a kill has left the folder's files half changed.
    pub(crate) fn is_unfinished(root: &Path) -> bool {
        root.join(JOURNAL).exists()
    }

    /// Finishes what a killed run had begun, and clears away its drafts. No other run may be
    /// writing in the folder.
    pub(crate) fn recover(root: &Path) -> Result<()> {
        let journal = root.join(JOURNAL);
        if journal.exists() {
            let read = || anyhow::Ok(serde_json::from_slice(&read_text_file(&journal)?)?);
            let mut steps: Vec<FileChange> =
                read().with_context(|| format!("{} is damaged; remove it", show_path(&journal)))?;
            // The folder may be a stranger's, and a link in it may lead anywhere.
            let real_root = root.canonicalize()?;
            let stays_inside = |path: &PathBuf| {
                let whole = root.join(path);
                let real = whole.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
                is_inside(path) && real.is_some_and(|real| real.starts_with(&real_root))
            };
            steps.retain(|step| step.to.iter().chain([&step.from]).all(stays_inside));
            finish(root, &steps)?;
        }
        for entry in WalkDir::new(root).into_iter().flatten() {
            let suffix =
                entry.file_name().to_str().and_then(|name| name.strip_prefix(DRAFT_PREFIX));
            if suffix.is_some_and(|suffix| {
                suffix.len() == 6 && suffix.chars().all(char::is_alphanumeric)
            }) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    /// A link stays a link, and a file that exists keeps its permissions.
    pub(crate) fn write(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let stage = || -> io::Result<()> {
            let target = follow_links(path)?;
            let folder = self.nearest_folder(&target)?;
            let draft = write_draft(&folder, &target, write)?.into_temp_path();
            // A draft has an absolute path, whatever the root has.
            self.add(&folder.join(draft.file_name().unwrap_or_default()), Some(&target));
            self.drafts.push(draft);
            Ok(())
        };
        stage().cannot("write", path)
    }

    pub(crate) fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        self.nearest_folder(to).cannot("write", to)?;
        self.add(from, Some(to));
        Ok(())
    }

    pub(crate) fn remove(&mut self, path: &Path) {
        self.add(path, None);
    }

    /// Takes the steps in the order in which they were asked for.
    pub(crate) fn commit(mut self) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        replace_file(&self.root.join(JOURNAL), |out| Ok(serde_json::to_writer(out, &self.steps)?))?;
        self.drafts.iter_mut().for_each(|draft| draft.disable_cleanup(true));
        finish(&self.root, &self.steps)
    }

    fn add(&mut self, from: &Path, to: Option<&Path>) {
        let within = |path: &Path| {
            path.strip_prefix(&self.root)
                .map_or_else(|_| std::path::absolute(path).unwrap_or_default(), Path::to_owned)
        };
        self.steps.push(FileChange { from: within(from), to: to.map(within) });
    }

    /// Makes the folder of `path`. If a file that is yet to be removed is in the way, returns the
    /// folder of that.
    fn nearest_folder(&mut self, path: &Path) -> io::Result<PathBuf> {
        let folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        let lacking = Vec::from_iter(folders.take_while(|folder| !folder.is_dir()));
        for folder in lacking.into_iter().rev() {
            match fs::create_dir(folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && self.removes(folder) => {
                    return Ok(folder_of(folder).to_owned());
                }
                made => made?,
            }
            self.new_folders.push(folder.to_owned());
        }
        Ok(folder_of(path).to_owned())
    }

    fn removes(&self, path: &Path) -> bool {
        self.steps.iter().any(|step| self.root.join(&step.from) == path)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.drafts.clear();
        // This fails, as it should, on a folder that holds anything.
        self.new_folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// Any of the steps may have been taken already.
fn finish(root: &Path, steps: &[FileChange]) -> Result<()> {
    let is_draft = |path: &Path| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()))
    };
    // Once a draft is gone, so are the steps before it. A file that one of them names is new by now.
    let is_taken = |step: &FileChange| is_draft(&step.from) && !root.join(&step.from).exists();
    let first = steps.iter().rposition(is_taken).map_or(0, |taken| taken + 1);
    for FileChange { from, to } in &steps[first..] {
        let from = root.join(from);
        let taken = match to.as_ref().map(|to| root.join(to)) {
            Some(to) => fs::create_dir_all(folder_of(&to)).and_then(|()| fs::rename(&from, &to)),
            None => fs::remove_file(&from),
        };
        match taken {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            taken => taken.cannot("replace", to.as_ref().map_or(from, |to| root.join(to)))?,
        }
    }
    let journal = root.join(JOURNAL);
    fs::remove_file(&journal).cannot("remove", &journal)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(root: &Path) -> Vec<String> {
        let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter().flatten();
        let show = |entry: walkdir::DirEntry| {
            let name = entry.path().strip_prefix(root).unwrap().display().to_string();
            name + "=" + &fs::read_to_string(entry.path()).unwrap_or_default()
        };
        entries.map(show).collect()
    }

    fn staged(root: &Path) -> Transaction {
        ["a", "b", "c"].iter().for_each(|name| fs::write(root.join(name), "old").unwrap());
        let mut changes = Transaction::new(root);
        changes.rename(&root.join("a"), &root.join("kept/a")).unwrap();
        changes.remove(&root.join("c"));
        for name in ["a", "b", "c/d"] {
            changes.write(&root.join(name), |out| out.write_all(b"new")).unwrap();
        }
        changes
    }

    #[test]
    fn a_write_that_fails_changes_nothing() {
        let root = tempfile::tempdir().unwrap();
        let full = |_: &mut dyn Write| Err(ErrorKind::StorageFull.into());
        assert!(staged(root.path()).write(&root.path().join("e/f"), full).is_err());
        assert_eq!(files(root.path()), ["a=old", "b=old", "c=old"]);
    }

    #[test]
    fn the_next_run_finishes_after_a_kill_at_any_step() {
        for taken in 0..=5 {
            let folder = tempfile::tempdir().unwrap();
            let (root, changes) =
                (folder.path(), std::mem::ManuallyDrop::new(staged(folder.path())));
            fs::write(root.join(JOURNAL), "").unwrap();
            finish(root, &changes.steps[..taken]).unwrap();
            fs::write(root.join(JOURNAL), serde_json::to_vec(&changes.steps).unwrap()).unwrap();
            fs::write(root.join(".casejudge-abc123"), "").unwrap();
            Transaction::recover(root).unwrap();
            assert_eq!(files(root), ["a=new", "b=new", "c=", "c/d=new", "kept=", "kept/a=old"]);
        }
    }

    #[test]
    fn a_strangers_journal_reaches_nothing_outside() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("suite");
        fs::create_dir(&root).unwrap();
        fs::write(folder.path().join("mine"), "").unwrap();
        std::os::unix::fs::symlink("..", root.join("up")).unwrap();
        fs::write(root.join(JOURNAL), r#"[{"from": "../mine"}, {"from": "up/mine"}]"#).unwrap();
        Transaction::recover(&root).unwrap();
        assert!(folder.path().join("mine").exists());
    }
}
