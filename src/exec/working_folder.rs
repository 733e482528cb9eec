//! Putting files into a session's working folder, and taking what the program left there.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags};

use super::{Execution, Session, c_string};
use crate::files::{Content, copy, show_path};
use crate::model::{Breach, Channel, names_a_folder};

impl Session<'_> {
    fn folder(&self) -> io::Result<BorrowedFd<'_>> {
        self.sandbox().folder()
    }

    pub(super) fn put_all<'f>(
        &self,
        files: impl Iterator<Item = &'f (PathBuf, Arc<Content>)>,
    ) -> Result<()> {
        for (name, file) in files {
            if names_a_folder(name) {
                self.make_folder(name)?;
            } else {
                self.put(name, file.reader())?;
            }
        }
        Ok(())
    }

    /// Dates files alike, so that what `make` does depends on no accident of their copying.
    pub(crate) fn give_same_age<'f>(&self, names: impl Iterator<Item = &'f PathBuf>) -> Result<()> {
        let mut then = rustix::time::clock_gettime(rustix::time::ClockId::Realtime);
        then.tv_sec -= 60;
        let times = rustix::fs::Timestamps { last_access: then, last_modification: then };
        for name in names {
            rustix::fs::utimensat(self.folder()?, name, &times, AtFlags::SYMLINK_NOFOLLOW)?;
        }
        Ok(())
    }

    /// Puts a file into the working folder, before the run.
    pub(crate) fn put(&self, name: impl AsRef<Path>, content: impl Read) -> Result<()> {
        let name = name.as_ref();
        self.make_folder(name.parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::CLOEXEC;
        let file = rustix::fs::openat(self.folder()?, name, flags, Mode::RWXU).map(File::from);
        let written = file.map_err(io::Error::from).and_then(|mut file| copy(content, &mut file));
        written
            .map(drop)
            .with_context(|| format!("cannot put {} into the working folder", show_path(name)))
    }

    /// Puts a symbolic link into the working folder, before the run.
    pub(crate) fn link(&self, name: &str, target: &Path) -> Result<()> {
        self.make_folder(Path::new(name).parent().unwrap_or(Path::new("")))?;
        let target = self.sandbox().as_seen(c_string(target.into())?);
        rustix::fs::symlinkat(target, self.folder()?, name)
            .with_context(|| format!("cannot put {name} into the working folder"))
    }

    pub(super) fn holds(&self, name: &str) -> bool {
        let flags = AtFlags::SYMLINK_NOFOLLOW;
        self.folder().is_ok_and(|folder| rustix::fs::statat(folder, name, flags).is_ok())
    }

    pub(crate) fn make_folder(&self, name: impl AsRef<Path>) -> io::Result<()> {
        let mut path = PathBuf::new();
        for component in name.as_ref().components() {
            path.push(component);
            match rustix::fs::mkdirat(self.folder()?, &path, Mode::RWXU) {
                Ok(()) | Err(rustix::io::Errno::EXIST) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        Ok(())
    }

    /// An output that lay in the project must not pass for one that the program wrote.
    pub(super) fn remove_outputs(&self, channels: &[&Channel]) {
        for channel in channels {
            if let (Channel::File(name), Ok(folder)) = (channel, self.folder())
                && self.take(name).is_some()
            {
                let _ = rustix::fs::unlinkat(folder, name, AtFlags::empty());
            }
        }
    }

    /// Adds to `execution` the files that the program left in `channels`.
    pub(crate) fn collect(&self, channels: &[&Channel], execution: &mut Execution) {
        for channel in channels {
            let Channel::File(name) = channel else { continue };
            let Some(file) = self.take(name) else { continue };
            if file.len() > self.limits.output {
                execution.facts.breach = Some(Breach::OutputFile(file.len()));
            }
            execution.files.push((name.clone(), file));
        }
    }

    /// Returns a plain file that the program left.
    pub(crate) fn take(&self, name: impl AsRef<Path>) -> Option<Content> {
        let file = self.open_left(name.as_ref()).ok()?;
        file.metadata().ok()?.is_file().then(|| Content::from_file(file).ok())?
    }

    /// The plain files that the program left below a folder, relative to that folder.
    pub(crate) fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(below) = pending.pop() {
            let opened = match self.open_left(&folder.join(&below)) {
                Err(error) if !is_the_machines(&error) => continue,
                opened => opened?,
            };
            if !opened.metadata()?.is_dir() {
                continue;
            }
            for entry in Dir::read_from(&opened)? {
                let entry = entry?;
                let name = OsStr::from_bytes(entry.file_name().to_bytes());
                let stat = rustix::fs::statat(&opened, name, AtFlags::SYMLINK_NOFOLLOW);
                match stat.map(|stat| FileType::from_raw_mode(stat.st_mode)) {
                    Ok(FileType::RegularFile) => files.push(below.join(name)),
                    Ok(FileType::Directory) if name != "." && name != ".." => {
                        pending.push(below.join(name))
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    /// Follows no link, since a program could aim one at the answer, and waits for no FIFO.
    fn open_left(&self, name: &Path) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut opened = self.folder()?.try_clone_to_owned()?;
        for component in name.components() {
            opened = rustix::fs::openat(&opened, component.as_os_str(), flags, Mode::empty())?;
        }
        Ok(opened.into())
    }
}

/// Returns what matches the files that a glob means. A folder stands for the XML files in it.
pub(crate) fn file_glob(glob: &str) -> Result<globset::GlobMatcher> {
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    let whole = if glob.ends_with(".xml") { glob.to_owned() } else { format!("{glob}{{,/*.xml}}") };
    Ok(globset::GlobBuilder::new(&whole).empty_alternates(true).build()?.compile_matcher())
}

/// Whether a file could not be opened for a reason that no program can bring about.
fn is_the_machines(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EIO))
}
