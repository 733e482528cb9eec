//! A folder that programs write to, and that is put back as it was after each of them.

use std::collections::HashSet;
use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{
    AtFlags, Dir, Mode, OFlags, Stat, chmodat, fchmod, fstat, openat, renameat, unlinkat,
};

pub(super) struct WorkingFolder {
    listing: Dir,
    /// Entries that were there from the start: the mount points of readable files.
    kept: HashSet<CString>,
    pristine: Stat,
}

impl WorkingFolder {
    pub(super) fn new(descriptor: OwnedFd) -> io::Result<Self> {
        let pristine = fstat(&descriptor)?;
        let mut listing = Dir::new(descriptor)?;
        Ok(Self { kept: HashSet::from_iter(names(&mut listing)?), listing, pristine })
    }

    pub(super) fn descriptor(&self) -> io::Result<BorrowedFd<'_>> {
        Ok(self.listing.fd()?)
    }

    /// Returns how many more files its file system can hold.
    pub(super) fn free_files(&self) -> Option<u64> {
        Some(rustix::fs::fstatfs(self.descriptor().ok()?).ok()?.f_ffree)
    }

    /// Removes whatever was added, which is nothing unless `may_hold_more`. No program may be running.
    pub(super) fn restore(&mut self, may_hold_more: bool) -> io::Result<()> {
        let now = fstat(self.descriptor()?)?;
        if now.st_nlink == 0 {
            return Err(io::ErrorKind::NotFound.into());
        }
        let state = |stat: &Stat| {
            (stat.st_mode, stat.st_mtime, stat.st_mtime_nsec, stat.st_ctime, stat.st_ctime_nsec)
        };
        // Times can be too coarse to show a change, so the listing is checked as well.
        if state(&now) == state(&self.pristine) && (!may_hold_more || self.added()?.is_empty()) {
            return Ok(());
        }
        fchmod(self.descriptor()?, Mode::RWXU)?;
        let added = self.added()?;
        remove_entries(self.descriptor()?, added)?;
        let now = rustix::fs::Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
        let times = rustix::fs::Timestamps { last_access: now, last_modification: now };
        rustix::fs::futimens(self.descriptor()?, &times)?;
        self.pristine = fstat(self.descriptor()?)?;
        Ok(())
    }

    fn added(&mut self) -> io::Result<Vec<CString>> {
        let mut names = names(&mut self.listing)?;
        names.retain(|name| !self.kept.contains(name));
        Ok(names)
    }

    /// Leaves an entry of this name alone from now on.
    pub(super) fn keep(&mut self, name: CString) {
        self.kept.insert(name);
    }
}

/// Removes entries of `top` with all that they hold. Subfolders are hoisted to the top instead of
/// entered, so that no depth of nesting can exhaust the stack or the descriptors.
pub(crate) fn remove_entries(top: BorrowedFd<'_>, mut pending: Vec<CString>) -> io::Result<()> {
    while let Some(name) = pending.pop() {
        if remove_unless_folder(top, &name)? {
            continue;
        }
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let folder = openat(top, &name, flags, Mode::empty())?;
        for child in names(&mut Dir::read_from(&folder)?)? {
            if !remove_unless_folder(folder.as_fd(), &child)? {
                let hoisted = CString::new(format!("{:032x}", fastrand::u128(..)))?;
                renameat(&folder, &child, top, &hoisted)?;
                pending.push(hoisted);
            }
        }
        unlinkat(top, &name, AtFlags::REMOVEDIR)?;
    }
    Ok(())
}

/// Removes a file and returns true, or unlocks a folder and returns false.
fn remove_unless_folder(parent: BorrowedFd<'_>, name: &CStr) -> io::Result<bool> {
    let mode = rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode;
    if rustix::fs::FileType::from_raw_mode(mode).is_dir() {
        chmodat(parent, name, Mode::RWXU, AtFlags::empty())?;
        return Ok(false);
    }
    unlinkat(parent, name, AtFlags::empty())?;
    Ok(true)
}

fn names(listing: &mut Dir) -> io::Result<Vec<CString>> {
    listing.rewind();
    let mut names = Vec::new();
    for entry in listing {
        let entry = entry?;
        if ![c".", c".."].contains(&entry.file_name()) {
            names.push(entry.file_name().to_owned());
        }
    }
    Ok(names)
}
