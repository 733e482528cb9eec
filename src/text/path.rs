//! Small helpers for paths and folders.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

/// The same for every name of one file, links included. `None` if there is no such file.
pub(crate) fn file_identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Whether `name` can only mean a file directly in a folder.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\0'])
}

/// Makes a temporary folder that other users cannot enter.
pub(crate) fn scratch_folder() -> Result<TempDir> {
    let private = std::fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix("casejudge-").permissions(private).tempdir();
    folder.context("cannot make a temporary folder; set TMPDIR to a writable one")
}
