//! `run --watch`
//!
//! It compares the files' stamps a few times a second. Unlike change notifications, that works
//! however an editor saves, and on shared and network folders too.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};

use super::exit::{Exit, report_error};
use crate::exec::Cancel;
use crate::files::{Stamp, walk_unignored};
use crate::judge::Job;

const PERIOD: Duration = Duration::from_millis(100);

/// A file that is missing has no stamp.
type WatchedFiles = BTreeMap<PathBuf, Option<Stamp>>;

/// Calls `round` after each change, until interrupted. A round reports its jobs to its argument.
pub(super) fn repeat(
    suite: &Path,
    programs: &[PathBuf],
    cancel: &Cancel,
    mut round: impl FnMut(&mut dyn FnMut(&[Job<'_>])) -> Result<Exit>,
) -> Result<Exit> {
    let mut judged = stamps(programs.iter().cloned());
    let walk = |root| walk_unignored(WalkDir::new(root)).flatten();
    let stamp_all = || {
        let entries = programs.iter().map(PathBuf::as_path).chain([suite]).flat_map(walk);
        stamps(entries.filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path))
    };
    let restamp = |old: &WatchedFiles| stamps(old.keys().cloned());
    while !cancel.is_set() {
        // What is judged is stamped first, so that a save during the round counts.
        judged = restamp(&judged);
        if let Err(error) = round(&mut |jobs| judged = stamps(jobs.iter().flat_map(Job::files))) {
            report_error(&error);
        }
        let _ = writeln!(std::io::stderr(), "\nwatching for changes; press Ctrl-C to stop");
        // The rest is stamped last, so that a report written into the suite's folder is no change.
        let mut seen = (judged.clone(), stamp_all());
        let mut has_changed = false;
        let mut pause = PERIOD;
        // An editor saves in several steps, so wait for one quiet period after a change.
        while !cancel.is_set() {
            std::thread::sleep(pause);
            let started = Instant::now();
            let now = (restamp(&judged), stamp_all());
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

fn stamps(paths: impl Iterator<Item = PathBuf>) -> WatchedFiles {
    paths.map(|path| (path.clone(), Stamp::of(&path))).collect()
}
