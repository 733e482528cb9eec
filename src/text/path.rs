//! Two questions about users' paths.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// The same for every name of one file, links included. `None` if there is no such file.
pub(crate) fn file_identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Whether `name` can only mean a file directly in a folder.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\0'])
}
