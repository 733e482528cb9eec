//! Temporary folders. Each is named after its process, so that a later one can clear away what a
//! kill has left.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::sync::Once;

use anyhow::{Context, Result};
use rustix::io::Errno;
use rustix::process::{Pid, geteuid, test_kill_process};
use tempfile::TempDir;

use super::Digest;

/// A process's id means something only on its own machine, and in its own container.
fn place_prefix() -> String {
    let mut place = Digest::default();
    place.add(rustix::system::uname().nodename().to_bytes());
    place
        .add(fs::read_link("/proc/self/ns/pid").unwrap_or_default().as_os_str().as_encoded_bytes());
    format!("casejudge-{}-", &place.finish()[..8])
}

/// Returns how the names of this process's temporary folders start.
pub(crate) fn scratch_prefix() -> String {
    format!("{}{}-", place_prefix(), std::process::id())
}

/// Makes a temporary folder that other users cannot enter.
pub(crate) fn scratch_folder() -> Result<TempDir> {
    static CLEARED: Once = Once::new();
    CLEARED.call_once(|| clear_abandoned(&place_prefix()));
    let private = fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(&scratch_prefix()).permissions(private).tempdir();
    folder.context("cannot make a temporary folder; set TMPDIR to a writable one")
}

fn clear_abandoned(prefix: &str) {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let id = name
            .to_str()
            .and_then(|name| name.strip_prefix(prefix)?.split_once('-')?.0.parse::<u32>().ok());
        let maker = id.and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let is_own = || {
            entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == geteuid().as_raw())
        };
        if maker.is_some_and(|maker| test_kill_process(maker) == Err(Errno::SRCH)) && is_own() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
