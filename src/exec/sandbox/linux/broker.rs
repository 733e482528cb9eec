//! Doing on a program's behalf what needs a private file system, at the levels without one.
//!
//! seccomp hands some calls to the spawner's outer process. For modes and times, which Landlock does
//! not cover, that opens the file itself, and acts on its own descriptor only if the file lies in the
//! working folder. Whatever the program changes meanwhile, no other file can be reached. Files that
//! libc insists on making in `/tmp` and `/dev/shm` are made in the working folder instead.

use std::ffi::{OsStr, OsString, c_int, c_long};
use std::fs::{File, hard_link, remove_file};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

use crate::exec::sandbox::sys::{self, SystemCall, UserNotifyReply};

#[cfg(target_arch = "x86_64")]
pub(super) const CALLS: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    SYS_utimensat,
    SYS_chmod,
    SYS_utime,
    SYS_utimes,
    SYS_link,
    SYS_unlink,
];
#[cfg(not(target_arch = "x86_64"))]
pub(super) const CALLS: &[c_long] =
    &[SYS_fchmod, SYS_fchmodat, SYS_utimensat, SYS_linkat, SYS_unlinkat];

/// Temporary files, semaphores and shared memory are opened for reading and writing, and with one of
/// these flags. Few other files are, so only such opens are handed over.
pub(super) const OPEN_FLAGS: [c_int; 2] = [O_EXCL, O_NOFOLLOW];

/// Answers calls until the last confined process is gone.
pub(in crate::exec::sandbox) fn serve(listener: OwnedFd, working: &Path) {
    let Ok(working) = working.canonicalize() else { return };
    while let Some(call) = sys::next_call(listener.as_fd()) {
        let answer = Caller { call: &call, working: &working }.answer();
        let failed =
            |error: io::Error| UserNotifyReply::Done(error.raw_os_error().unwrap_or(EPERM));
        sys::answer_call(listener.as_fd(), &call, answer.unwrap_or_else(failed));
    }
}

struct Caller<'a> {
    call: &'a SystemCall,
    working: &'a Path,
}

impl Caller<'_> {
    #[allow(non_upper_case_globals)]
    fn answer(&self) -> io::Result<UserNotifyReply> {
        let arguments = self.call.arguments;
        let moved = |index: usize| self.stand_in(arguments[index]);
        let done = match self.call.number {
            SYS_openat => return self.open_temporary(arguments[1], arguments[2] as c_int),
            #[cfg(target_arch = "x86_64")]
            SYS_open => return self.open_temporary(arguments[0], arguments[1] as c_int),
            SYS_linkat => moved(1).zip(moved(3)).map(|(old, new)| hard_link(old, new)),
            SYS_unlinkat => moved(1).map(remove_file),
            #[cfg(target_arch = "x86_64")]
            SYS_link => moved(0).zip(moved(1)).map(|(old, new)| hard_link(old, new)),
            #[cfg(target_arch = "x86_64")]
            SYS_unlink => moved(0).map(remove_file),
            _ => Some(self.set_metadata()),
        };
        // Landlock rules on what is let through, so it does no harm if the path changes meanwhile.
        done.map_or(Ok(UserNotifyReply::Continue), |done| done.map(|()| UserNotifyReply::Done(0)))
    }

    fn open_temporary(&self, address: u64, flags: c_int) -> io::Result<UserNotifyReply> {
        let is_unnamed = flags & O_TMPFILE == O_TMPFILE;
        let path = if is_unnamed {
            let is_in_tmp = self.path_at(address).is_ok_and(|path| path == Path::new("/tmp"));
            is_in_tmp.then(|| self.working.to_owned())
        } else {
            self.stand_in(address)
        };
        let Some(path) = path else { return Ok(UserNotifyReply::Continue) };
        let kept = flags & (O_RDWR | O_CREAT | O_EXCL | O_TRUNC | O_TMPFILE);
        let own = OFlags::from_bits_retain(kept as u32) | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let file = rustix::fs::open(path, own, Mode::RUSR | Mode::WUSR)?;
        Ok(UserNotifyReply::File(file, flags & O_CLOEXEC))
    }

    /// Returns what stands in the working folder for a file of `/dev/shm`, or of musl's `tmpfile()`.
    fn stand_in(&self, address: u64) -> Option<PathBuf> {
        let path = self.path_at(address).ok()?;
        let (folder, name) = path.parent().zip(path.file_name())?;
        let is_moved = folder == Path::new("/dev/shm")
            || (folder == Path::new("/tmp") && name.as_bytes().starts_with(b"tmpfile_"));
        is_moved.then(|| self.working.join(OsString::from_iter([".shm-".as_ref(), name])))
    }

    fn path_at(&self, address: u64) -> io::Result<PathBuf> {
        let mut bytes = [0; PATH_MAX as usize];
        let read = self.memory()?.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
        match memchr::memchr(0, &bytes[..read]).ok_or(Errno::NAMETOOLONG)? {
            0 => Err(Errno::NOENT.into()),
            end => Ok(OsStr::from_bytes(&bytes[..end]).into()),
        }
    }

    #[allow(non_upper_case_globals)]
    fn set_metadata(&self) -> io::Result<()> {
        let [first, second, third, fourth, ..] = self.call.arguments;
        let follow = OFlags::empty();
        match self.call.number {
            SYS_fchmod => self.set_mode(self.open(first, None, follow)?, second),
            SYS_fchmodat => self.set_mode(self.open(first, Some(second), follow)?, third),
            SYS_utimensat => {
                let keeps_link = fourth as i32 & AT_SYMLINK_NOFOLLOW != 0;
                let flags = if keeps_link { OFlags::NOFOLLOW } else { follow };
                let file = self.open(first, Some(second).filter(|&path| path != 0), flags)?;
                set_times(file, self.times(third, Some(1))?)
            }
            #[cfg(target_arch = "x86_64")]
            older => {
                let file = self.open(AT_FDCWD as u64, Some(first), follow)?;
                match older {
                    SYS_chmod => self.set_mode(file, second),
                    SYS_utimes => set_times(file, self.times(second, Some(1000))?),
                    _ => set_times(file, self.times(second, None)?),
                }
            }
            #[cfg(not(target_arch = "x86_64"))]
            _ => Err(Errno::PERM.into()),
        }
    }

    fn folder(&self) -> PathBuf {
        format!("/proc/{}", self.call.thread).into()
    }

    fn memory(&self) -> io::Result<File> {
        File::open(self.folder().join("mem")).map_err(|_| Errno::PERM.into())
    }

    /// Opens what the path at `address` names from the caller's descriptor `base`, or else `base`.
    fn open(&self, base: u64, address: Option<u64>, flags: OFlags) -> io::Result<OwnedFd> {
        let mut path = match base as i32 {
            AT_FDCWD => self.folder().join("cwd"),
            descriptor => self.folder().join(format!("fd/{descriptor}")),
        };
        if let Some(address) = address {
            let given = self.path_at(address)?;
            path = match given.strip_prefix("/proc/self") {
                Ok(own) => self.folder().join(own),
                Err(_) => path.join(given),
            };
        }
        let flags = if address.is_some() { flags } else { OFlags::empty() };
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | flags, Mode::empty())?;
        // Landlock lets no outside file be linked or moved into the folder.
        let is_own = std::fs::read_link(path_of(&file))?.starts_with(self.working);
        if is_own { Ok(file) } else { Err(Errno::PERM.into()) }
    }

    fn set_mode(&self, file: OwnedFd, mode: u64) -> io::Result<()> {
        // The folder itself stays closed to other users, and nothing in it becomes set-uid.
        if std::fs::read_link(path_of(&file))? == self.working {
            return Ok(());
        }
        Ok(rustix::fs::chmod(path_of(&file), Mode::from_raw_mode(mode as u32 & 0o777))?)
    }

    /// Reads two times. Each is seconds, followed by a fraction in units of so many nanoseconds.
    fn times(&self, address: u64, unit: Option<i64>) -> io::Result<[Timespec; 2]> {
        if address == 0 {
            return Ok([Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW }; 2]);
        }
        let (memory, fields) = (self.memory()?, if unit.is_some() { 2 } else { 1 });
        let number = |index: u64| {
            let mut bytes = [0; 8];
            let read = memory.read_exact_at(&mut bytes, address.wrapping_add(8 * index));
            read.map(|()| i64::from_ne_bytes(bytes)).map_err(|_| Errno::FAULT)
        };
        let time = |index: u64| -> io::Result<Timespec> {
            let fraction =
                unit.map(|unit| number(index + 1).map(|number| number.saturating_mul(unit)));
            Ok(Timespec { tv_sec: number(index)?, tv_nsec: fraction.transpose()?.unwrap_or(0) })
        };
        Ok([time(0)?, time(fields)?])
    }
}

fn set_times(file: OwnedFd, [last_access, last_modification]: [Timespec; 2]) -> io::Result<()> {
    let times = Timestamps { last_access, last_modification };
    Ok(rustix::fs::utimensat(CWD, path_of(&file), &times, AtFlags::empty())?)
}

/// A path that leads to the very file that is open.
fn path_of(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
