//! What differs between systems in modes, links and descriptors.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::net::TcpListener;
use std::os::fd::AsFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, access};
use rustix::termios::tcgetwinsize;

pub(crate) use std::os::unix::fs::symlink;

/// Who may do what with a new file.
#[derive(Clone, Copy)]
pub(crate) enum Permission {
    Data = 0o644,
    Program = 0o755,
    PrivateProgram = 0o700,
}

/// Returns the options that open a file for writing, and give it `permission` if it is new.
pub(crate) fn writing(permission: Permission) -> OpenOptions {
    let mut options = File::options();
    options.write(true).mode(permission as u32);
    options
}

pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    Ok(access(path, Access::WRITE_OK)?)
}

/// Returns whether its owner may read it, and whether they may execute it.
pub(crate) fn owners_rights(metadata: &Metadata) -> [bool; 2] {
    [0o400, 0o100].map(|bit| metadata.mode() & bit != 0)
}

/// Whether it is a folder in which people can remove only their own files, as in /tmp.
pub(crate) fn is_sticky(metadata: &Metadata) -> bool {
    metadata.mode() & 0o1000 != 0
}

/// It is the same for every name of one file, and for every handle of it.
pub(crate) fn identity_of(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// Returns the identities of what standard output and standard error lead to.
pub(crate) fn identities_of_output() -> [Option<(u64, u64)>; 2] {
    [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()]
        .map(|copy| Some(identity_of(&File::from(copy.ok()?).metadata().ok()?)))
}

pub(crate) fn is_link_loop(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ELOOP)
}

pub(crate) fn terminal_columns() -> Option<usize> {
    let size = tcgetwinsize(io::stdout()).or_else(|_| tcgetwinsize(io::stderr()));
    size.ok().map(|size| usize::from(size.ws_col))
}

/// Waits for a connection for at `most` so long, and returns whether one is there.
pub(crate) fn has_connection(listener: &TcpListener, most: Duration) -> bool {
    let awaited = &mut [PollFd::new(listener, PollFlags::IN)];
    matches!(poll(awaited, Timespec::try_from(most).ok().as_ref()), Ok(1))
}
