//! The digests that a cache entry carries, so that damage to it is noticed.
//!
//! The manifest has two lines, and either one vouches for the entry. In the first, a large file
//! counts by its stamp, since hashing a precompiled header would undo much of its gain. In the
//! second every file counts by its content, so a cache that was copied elsewhere still serves.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;

use crate::files::{Digest, Stamp};
use crate::model::units::MIB;

const FILE: &str = ".manifest";
const LARGE: u64 = 16 * MIB;

pub(super) fn write(folder: &Path, key: &str) -> Result<()> {
    // A power cut can zero a file and leave its stamp, unless the file had reached the disk.
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        if entry.metadata()?.len() >= LARGE {
            File::open(entry.path())?.sync_all()?;
        }
    }
    let (quick, whole) = (digest(folder, key, LARGE)?, digest(folder, key, u64::MAX)?);
    Ok(fs::write(folder.join(FILE), format!("{quick}\n{whole}\n"))?)
}

pub(super) fn holds(folder: &Path, key: &str) -> bool {
    let manifest = fs::read_to_string(folder.join(FILE)).unwrap_or_default();
    let mut lines = manifest.lines().zip([LARGE, u64::MAX]);
    lines.any(|(line, large)| digest(folder, key, large).is_ok_and(|now| now == line))
}

fn digest(folder: &Path, key: &str, large: u64) -> Result<String> {
    let mut digest = Digest::default();
    digest.add(key);
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let (name, metadata) =
            (entry.path().strip_prefix(folder)?, entry.path().symlink_metadata()?);
        if name == Path::new(FILE) {
            continue;
        }
        digest.add(name.as_os_str().as_encoded_bytes());
        // Its owner must still be allowed to read and to execute it.
        digest.add(crate::files::platform::owners_rights(&metadata).map(u8::from));
        if metadata.len() >= large {
            digest.add(format!("{:?}", Stamp::of(entry.path())));
        } else if metadata.is_file() {
            digest.add_file(entry.path())?;
        }
    }
    Ok(digest.finish())
}
