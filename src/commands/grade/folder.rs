//! What a grading folder remembers from one run to the next. `docs/grading.md` describes the files.
//!
//! Every later release must open it.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{Cannot, Transaction, replace_file, show_path};
use crate::judge::store::{Records, Reuse};

const STATE: &str = "casejudge-state";
const FORMAT: &str = "1";

pub(crate) struct GradingFolder {
    /// As the user named it.
    pub path: PathBuf,
    /// Held for as long as the folder is open.
    _lock: File,
}

/// What a run does with the folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FolderUse {
    /// It writes the marks, and must be alone.
    Whole,
    /// It only stores results, as other shards do beside it.
    Shard,
}

impl GradingFolder {
    /// Calls `on_wait` before it waits for another run.
    pub(crate) fn open(folder: &Path, usage: FolderUse, on_wait: impl FnOnce()) -> Result<Self> {
        let state = folder.join(STATE);
        let marker = state.join("format");
        let format = match fs::read_to_string(&marker) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot use --out {}", show_path(folder)))?),
        };
        ensure!(
            format.as_ref().is_none_or(|format| format.trim() == FORMAT),
            "{} was not written by this release of casejudge or an earlier one; upgrade, or give \
             another --out",
            show_path(&marker)
        );
        fs::create_dir_all(state.join("judged")).cannot("make the folder", folder)?;
        let lock = state.join("lock");
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&lock)
            .cannot("write", &lock)?;
        let is_whole = usage == FolderUse::Whole;
        // Other errors pass, since some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) =
            if is_whole { lock.try_lock() } else { lock.try_lock_shared() }
        {
            on_wait();
            let _ = if is_whole { lock.lock() } else { lock.lock_shared() };
        }
        if format.is_none() {
            replace_file(&marker, |out| writeln!(out, "{FORMAT}"))?;
        } else if is_whole {
            Transaction::recover(folder)?;
        }
        Ok(Self { path: folder.to_owned(), _lock: lock })
    }

    pub(crate) fn is_in(folder: &Path) -> bool {
        folder.join(STATE).is_dir()
    }

    pub(super) fn state(&self, name: &str) -> PathBuf {
        Self::state_in(&self.path, name)
    }

    /// Returns the path of one file of the state, also of a folder that is not open.
    pub(crate) fn state_in(folder: &Path, name: &str) -> PathBuf {
        folder.join(STATE).join(name)
    }

    pub(crate) fn records(&self, reuse: Reuse) -> Records {
        Records::new(self.state("judged"), reuse)
    }

    /// Removes its state, and the folder itself if that leaves it empty.
    pub(super) fn remove(self) {
        let _ = fs::remove_dir_all(self.path.join(STATE)).and_then(|()| fs::remove_dir(&self.path));
    }
}
