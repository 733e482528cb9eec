//! Writing a file so that it is either whole or as it was.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::Cannot;

/// The kernel's own bound on a chain of links.
pub(crate) const MOST_LINKS: usize = 40;
/// How the name of a file or folder starts until it is whole.
pub(crate) const DRAFT_PREFIX: &str = ".casejudge-";

/// A link stays a link, and a file that exists keeps its permissions.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let replace = || -> io::Result<()> {
        let target = follow_links(path)?;
        write_draft(folder_of(&target), &target, write)?.persist(&target)?;
        Ok(())
    };
    replace().cannot("write", path)
}

/// Writes, in `folder`, the file that is to take the place of `target`.
pub(super) fn write_draft(
    folder: &Path,
    target: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let draft = draft_in(folder)?;
    if let Ok(old) = fs::metadata(target) {
        // Some file systems have no permissions to keep.
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    let mut out = BufWriter::new(draft.as_file());
    write(&mut out)?;
    // A network file system may report a full disk only now.
    out.into_inner()?.sync_data()?;
    Ok(draft)
}

/// The file is whole or absent. Returns false if its name is taken.
pub(crate) fn write_new(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let mut draft = draft_beside(path)?;
    draft.write_all(bytes)?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        persisted => persisted.map(|_| true).map_err(|failed| failed.error),
    }
}

pub(crate) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    draft_in(folder_of(path))
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    let permissions = Permissions::from_mode(0o666);
    Builder::new().prefix(DRAFT_PREFIX).permissions(permissions).tempfile_in(folder)
}

/// Where the links at the end of `path` lead, even if nothing is there yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(rustix::io::Errno::LOOP.into())
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report");
        fs::write(&path, "old").unwrap();
        let outcome = replace_file(&path, |out| {
            out.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(outcome.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
