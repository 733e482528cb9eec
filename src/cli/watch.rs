//! `run --watch`
//!
//! It compares the files' stamps a few times a second. Unlike change notifications, that works
//! however an editor saves, and on shared and network folders too.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::exit::{Exit, report_error};
use crate::judge::Job;
use crate::run::Cancel;

const PERIOD: Duration = Duration::from_millis(100);

/// Inode, size and change time of each file, or `None` while it is missing.
type Stamps = BTreeMap<PathBuf, Option<(u64, u64, i64, i64)>>;

/// Calls `round` until interrupted, each time that something has changed.
pub(super) fn repeat(
    suite: &Path,
    programs: &[PathBuf],
    cancel: &Cancel,
    mut round: impl FnMut(&mut dyn FnMut(&[Job<'_>])) -> Result<Exit>,
) -> Result<Exit> {
    let mut inputs = stamps(programs.iter().cloned());
    let is_own = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !crate::text::is_ignored_name(&entry.file_name().to_string_lossy())
    };
    let everything = || {
        let roots = programs.iter().map(PathBuf::as_path).chain([suite]);
        let entries = roots.flat_map(|root| {
            walkdir::WalkDir::new(root).into_iter().filter_entry(is_own).flatten()
        });
        stamps(
            entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path),
        )
    };
    let again = |old: &Stamps| stamps(old.keys().cloned());
    while !cancel.is_set() {
        // What is judged is stamped first, so that a save during the round counts.
        inputs = again(&inputs);
        if let Err(error) = round(&mut |jobs| inputs = stamps(jobs.iter().flat_map(Job::files))) {
            report_error(&error);
        }
        let _ = writeln!(std::io::stderr(), "\nwatching for changes; press Ctrl-C to stop");
        // The rest is stamped last, so that a report written into the suite's folder does not.
        let mut seen = (inputs.clone(), everything());
        let mut has_changed = false;
        let mut pause = PERIOD;
        // An editor saves in several steps, so wait for one quiet period after a change.
        while !cancel.is_set() {
            std::thread::sleep(pause);
            let started = Instant::now();
            let now = (again(&inputs), everything());
            pause = PERIOD.max(started.elapsed() * 4);
            if now == seen && has_changed {
                break;
            }
            has_changed |= now != seen;
            seen = now;
        }
        if !cancel.is_set() && std::io::stderr().is_terminal() {
            let _ = write!(std::io::stderr(), "\x1b[2J\x1b[H");
        }
    }
    Ok(Exit::Interrupted)
}

fn stamps(paths: impl Iterator<Item = PathBuf>) -> Stamps {
    let stamp = |path: &Path| {
        path.metadata().ok().map(|now| (now.ino(), now.len(), now.ctime(), now.ctime_nsec()))
    };
    paths.map(|path| (path.clone(), stamp(&path))).collect()
}
