//! The level `user`: root runs programs as a user who owns nothing, and file modes do the rest.
//!
//! Each sandbox has a user of its own. A program's own files are usually closed to other users, so
//! it gets a mirror of them that only its user can enter.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, chown, lchown, symlink};
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::fs::Access as Right;
use rustix::process::{Gid, Uid, geteuid};
use walkdir::WalkDir;

use crate::exec::sandbox::messages::SpawnerSetup;
use crate::exec::sandbox::mirror::Mirror;
use crate::exec::sandbox::{Access, Lack};
use crate::files::{Cannot, show_path};

/// Neither Debian nor systemd gives these to anyone, and containers map them.
const IDS: std::ops::RangeInclusive<u32> = 60_706..=61_183;
/// Where any user can leave files.
const PUBLIC_FOLDERS: [&str; 4] = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"];

/// Gives up root on the calling thread alone. It makes only system calls.
pub(super) fn switch_to(id: u32) -> io::Result<()> {
    let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
    rustix::thread::set_thread_groups(&[])?;
    rustix::thread::set_thread_res_gid(group, group, group)?;
    Ok(rustix::thread::set_thread_res_uid(user, user, user)?)
}

/// Does `work` with the rights that programs will have.
fn as_program<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    ensure!(geteuid().is_root(), Lack::Root);
    std::thread::scope(|scope| {
        let attempt = || switch_to(*IDS.start()).map(|()| work());
        let thread = std::thread::Builder::new().spawn_scoped(scope, attempt)?;
        thread.join().map_err(|_| anyhow!("cannot try another user's rights"))?.context(Lack::Root)
    })
}

fn can(right: Right, path: impl AsRef<Path>) -> bool {
    rustix::fs::access(path.as_ref(), right).is_ok()
}

/// Shows that programs could reach no secret, and plans the mirror of what they need and cannot read.
pub(in crate::exec::sandbox) fn plan(access: &Access, temporary: &mut PathBuf) -> Result<Mirror> {
    let (open_secret, closed, can_use_temporary) = as_program(|| {
        let is_open = |path: &&PathBuf| can(Right::READ_OK, path) || can(Right::EXEC_OK, path);
        let is_closed = |word: &&OsString| {
            let is_folder = Path::new(word).is_dir();
            !can(Right::READ_OK, word) || (is_folder && !can(Right::EXEC_OK, word))
        };
        let needed = access.readable.iter().chain(access.links.keys());
        let closed = Vec::from_iter(needed.filter(is_closed).cloned());
        (access.secret.iter().find(is_open), closed, can(Right::EXEC_OK, &*temporary))
    })?;
    if let Some(path) = open_secret {
        return Err(anyhow!("any user can read {}", show_path(path)).context(Lack::Privacy));
    }
    if !can_use_temporary {
        *temporary = PUBLIC_FOLDERS[0].into();
    }
    let folder = temporary.join(format!("casejudge-files-{:016x}", fastrand::u64(..)));
    Ok(Mirror { folder: folder.into(), paths: closed })
}

/// Fails if programs could write the file at `path`, or put one there.
pub(in crate::exec::sandbox) fn check_unwritable(path: &Path) -> Result<()> {
    let path = std::path::absolute(path)?;
    let mut places = path.ancestors().take(2);
    if let Some(open) = as_program(|| places.find(|place| can(Right::WRITE_OK, place)))? {
        bail!(
            "programs run as another user here, and any user can write {}; name a folder that only \
             root can write to",
            show_path(open)
        );
    }
    Ok(())
}

/// A user that no other sandbox has, with its mirror. Dropping it removes the mirror.
pub(in crate::exec::sandbox) struct User {
    pub id: u32,
    mirror: PathBuf,
    /// Its name reserves the id.
    _claim: UnixDatagram,
}

impl User {
    pub(in crate::exec::sandbox) fn claim(setup: &SpawnerSetup) -> Result<Self> {
        let claim = |id: u32| {
            let name = SocketAddr::from_abstract_name(format!("casejudge-user-{id}")).ok()?;
            Some((id, UnixDatagram::bind_addr(&name).ok()?))
        };
        let (id, _claim) =
            IDS.into_iter().find_map(claim).context("no user id is free; lower --jobs")?;
        let mirror = PathBuf::from(&setup.mirror.folder);
        DirBuilder::new().mode(0o700).create(&mirror).context("cannot make a folder in TMPDIR")?;
        let user = Self { id, mirror, _claim };
        // A judge that was killed may have left some.
        remove_leavings(id);
        for path in &setup.mirror.paths {
            user.copy(path.as_ref(), &setup.mirror).cannot("copy", Path::new(path))?;
        }
        chown(&user.mirror, None, Some(id))?;
        fs::set_permissions(&user.mirror, Permissions::from_mode(0o750))?;
        Ok(user)
    }

    fn copy(&self, path: &Path, mirror: &Mirror) -> io::Result<()> {
        let open = || Permissions::from_mode(0o755);
        let place = |path: &Path| self.mirror.join(path.strip_prefix("/").unwrap_or(path));
        for entry in WalkDir::new(path).follow_root_links(false) {
            let entry = entry?;
            let (from, to) = (entry.path(), place(entry.path()));
            let folder = if entry.file_type().is_dir() { &to } else { to.parent().unwrap_or(&to) };
            if !folder.exists() {
                fs::create_dir_all(folder)?;
                let made = folder.ancestors().take_while(|ancestor| *ancestor != self.mirror);
                made.into_iter().try_for_each(|path| fs::set_permissions(path, open()))?;
            }
            if entry.file_type().is_symlink() {
                let target = mirror.rewrite(fs::read_link(from)?.as_os_str().as_encoded_bytes());
                symlink(OsString::from_vec(target), to)?;
            } else if entry.file_type().is_file() {
                fs::copy(from, &to)?;
                fs::set_permissions(to, open())?;
            }
        }
        Ok(())
    }
}

impl Drop for User {
    fn drop(&mut self) {
        remove_leavings(self.id);
        let _ = fs::remove_dir_all(&self.mirror);
    }
}

/// Gives the user the working folder, with what the judge has put there, and the streams.
pub(super) fn hand_over(id: u32, working: &Path, streams: &[OwnedFd; 3]) -> io::Result<()> {
    for entry in WalkDir::new(working).contents_first(true) {
        lchown(entry?.path(), Some(id), Some(id))?;
    }
    // Else the program could not open them again as /dev/stdout and the like.
    streams.iter().try_for_each(|stream| std::os::unix::fs::fchown(stream, Some(id), None))
}

/// Removes what the user has left outside working folders.
pub(super) fn remove_leavings(id: u32) {
    let working = std::env::current_dir().unwrap_or_default();
    let entries = PUBLIC_FOLDERS.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten();
    for entry in entries.flatten().filter(|entry| entry.path() != working) {
        if entry.metadata().is_ok_and(|metadata| metadata.uid() == id) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}
