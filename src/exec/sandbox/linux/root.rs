//! A private file system that holds only what a program may see.

use std::fs::{self, File, FileType};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{CWD, Mode};
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags, MountFlags, MountPropagationFlags,
    MoveMountFlags, OpenTreeFlags,
};

use super::DEVICES;
use crate::exec::sandbox::access::TEMPORARY;
use crate::exec::sandbox::messages::SpawnerSetup;
use crate::exec::sandbox::{Lack, sys};
use crate::files::Cannot;
use crate::model::units::MIB;

/// The working folder, or the folder that holds one with a name of its own.
const WORKING: &str = "/casejudge-work";

const STREAM_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

/// The one tmpfs behind every writable folder. The kernel caps it, and it vanishes with the spawner.
pub(super) struct Scratch {
    mount: OwnedFd,
    files_at_start: u64,
}

/// The working folder comes first.
pub(super) fn writable(setup: &SpawnerSetup) -> Vec<PathBuf> {
    let mut working = PathBuf::from(WORKING);
    working.extend(&setup.folder_name);
    [working].into_iter().chain(TEMPORARY.iter().map(PathBuf::from)).collect()
}

/// Builds the file system and moves this process into it.
pub(super) fn build(setup: &SpawnerSetup) -> Result<Scratch> {
    let refused = Lack::Mounts;
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .context(refused)?;
    // Stacked on `/`, the new root hides nothing yet: absolute paths still lead to the machine's
    // files, and relative ones now lead into the new root.
    let root = mount_tmpfs(&[], "/").context(refused)?;
    rustix::process::fchdir(&root)?;

    for path in setup.access.readable.iter().map(Path::new).chain(DEVICES.map(Path::new)) {
        bind_into_root(path).cannot("mount", path)?;
    }
    let streams = STREAM_LINKS.map(|(link, target)| (Path::new(link), Path::new(target)));
    let links = setup.access.links.iter().map(|(link, target)| (link.as_ref(), target.as_ref()));
    for (link, target) in streams.into_iter().chain(links) {
        // A link that is in the way of another, or that lies in /proc, is not needed.
        let _ = with_parents(in_new_root(link), |link| symlink(target, link));
    }
    for folder in writable(setup).into_iter().chain(["/proc".into()]) {
        fs::create_dir_all(in_new_root(&folder))?;
    }
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount::mount("proc", "proc", "proc", flags, None).context(Lack::PrivateProc)?;
    sys::make_read_only().context("read-only mounts need Linux 5.12")?;

    let scratch = Scratch::mount(setup).context("cannot mount the working folder")?;
    rustix::process::chroot(".").context("cannot change the root")?;
    Ok(scratch)
}

fn in_new_root(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

fn with_parents(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    make(path).or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        make(path)
    })
}

fn create_mount_point(point: &Path, kind: FileType) -> io::Result<()> {
    if kind.is_dir() { fs::create_dir(point) } else { File::create(point).map(drop) }
}

fn bind_into_root(path: &Path) -> io::Result<()> {
    // What has vanished since, or what the user cannot reach either, is simply absent.
    let Ok(metadata) = fs::metadata(path) else { return Ok(()) };
    with_parents(in_new_root(path), |point| create_mount_point(point, metadata.file_type()))?;
    match mount::mount_bind_recursive(path, in_new_root(path)) {
        Err(rustix::io::Errno::NOENT) => Ok(()),
        mounted => Ok(mounted?),
    }
}

fn mount_tmpfs(options: &[(&str, u64)], point: impl AsRef<Path>) -> io::Result<OwnedFd> {
    let context = mount::fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC)?;
    for (name, value) in options {
        mount::fsconfig_set_string(&context, *name, value.to_string())?;
    }
    mount::fsconfig_create(&context)?;
    let attributes = MountAttrFlags::MOUNT_ATTR_NODEV | MountAttrFlags::MOUNT_ATTR_NOSUID;
    let mounted = mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, attributes)?;
    attach(&mounted, point.as_ref())?;
    Ok(mounted)
}

fn attach(mounted: &OwnedFd, point: &Path) -> io::Result<()> {
    Ok(mount::move_mount(mounted, "", CWD, point, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?)
}

impl Scratch {
    fn mount(setup: &SpawnerSetup) -> io::Result<Self> {
        // The slack lets a sample see a limit passed. Each file may also round up to a page.
        let (bytes, files) = setup.capacity;
        let size = bytes + files * rustix::param::page_size() as u64 + MIB;
        let inodes =
            2 * files + (setup.access.readable.len() + setup.access.links.len()) as u64 + 16;
        // It is mounted in the place of the working folder, until that covers it.
        let writable = writable(setup);
        let stage = in_new_root(&writable[0]);
        let mounted = mount_tmpfs(&[("size", size), ("nr_inodes", inodes)], stage)?;
        // The working folder comes last, as it covers the stage.
        for (number, folder) in writable.iter().enumerate().rev() {
            let source = stage.join(number.to_string());
            rustix::fs::mkdir(&source, Mode::RWXU)?;
            if number == 0 {
                mount::mount_bind(&source, in_new_root(folder))?;
            } else {
                cover_keeping_entries(in_new_root(folder), &source)?;
            }
        }
        let stats = rustix::fs::fstatfs(&mounted)?;
        Ok(Self { mount: mounted, files_at_start: stats.f_files - stats.f_ffree })
    }

    /// Returns how many bytes and how many files are in use.
    pub(super) fn used(&self) -> (u64, u64) {
        let Ok(stats) = rustix::fs::fstatfs(&self.mount) else { return (0, 0) };
        let files = (stats.f_files - stats.f_ffree).saturating_sub(self.files_at_start);
        ((stats.f_blocks - stats.f_bfree) * stats.f_bsize as u64, files)
    }
}

/// Mounts `source` over `folder`. The readable paths below `folder` are mounted on top again,
/// where a program can neither change nor remove them.
fn cover_keeping_entries(folder: &Path, source: &Path) -> io::Result<()> {
    let covered = File::open(folder)?;
    let entries: Vec<_> = fs::read_dir(folder)?.collect::<io::Result<_>>()?;
    mount::mount_bind(source, folder)?;
    for entry in entries {
        let flags = OpenTreeFlags::OPEN_TREE_CLONE
            | OpenTreeFlags::OPEN_TREE_CLOEXEC
            | OpenTreeFlags::AT_RECURSIVE
            | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
        let Ok(tree) = mount::open_tree(&covered, entry.file_name(), flags) else { continue };
        create_mount_point(&entry.path(), entry.file_type()?)?;
        attach(&tree, &entry.path()).or_else(|error| {
            if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
        })?;
    }
    Ok(())
}
