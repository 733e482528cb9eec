//! One worker's sandboxes, and one use of one of them.

use std::cell::RefCell;
use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result, ensure};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags};

use super::capture::{self, OutputPipe};
use super::{Cancel, Executable, Execution, Runnable, c_string, script};
use crate::model::units::KIB;
use crate::model::{Breach, Channel, Invocation, Limits, names_a_folder};
use crate::sandbox::{self, Sandbox};
use crate::text::{Content, show_path};

/// Enough for a program and every tool that one case can involve.
const MOST_IDLE: usize = 6;

/// Keeps each executable's sandbox from one case to the next. Two executables never share one.
pub(crate) struct Runner {
    idle: RefCell<Vec<Slot>>,
    pub cancel: Cancel,
}

struct Slot {
    owner: Weak<Executable>,
    sandbox: Sandbox,
    /// Its last run wrote enough to fill a pipe.
    wrote_much: bool,
}

/// An empty working folder, and one run in it. Dropping the session wipes the folder.
pub(crate) struct Session<'a> {
    runner: &'a Runner,
    executable: &'a Executable,
    slot: Option<Slot>,
    /// The command that the next run starts with.
    argv: Vec<CString>,
    is_script: bool,
    pub limits: Limits,
}

impl Runner {
    pub(crate) fn new(cancel: Cancel) -> Self {
        Self { idle: RefCell::default(), cancel }
    }

    pub(crate) fn open<'a>(
        &'a self,
        executable: &'a Arc<Executable>,
        limits: Limits,
    ) -> Result<Session<'a>> {
        self.open_without(executable, limits, &[])
    }

    /// Leaves out those of the program's own files that would be in the way of the `taken` paths.
    fn open_without<'a>(
        &'a self,
        executable: &'a Arc<Executable>,
        mut limits: Limits,
        taken: &[&Path],
    ) -> Result<Session<'a>> {
        self.cancel.check()?;
        // The files that it starts with do not count against it.
        for (name, file) in &executable.files {
            limits.disk += file.len().next_multiple_of(64 * KIB);
            limits.files += name.components().count() as u64;
        }
        let mut idle = self.idle.borrow_mut();
        idle.retain(|slot| slot.owner.strong_count() > 0);
        let own = idle.iter().position(|slot| slot.owner.as_ptr() == Arc::as_ptr(executable));
        let slot = match own
            .map(|index| idle.remove(index))
            .filter(|slot| slot.sandbox.has_room_for(&limits))
        {
            Some(slot) => slot,
            None => Slot {
                owner: Arc::downgrade(executable),
                sandbox: Sandbox::start(&executable.profile, &limits)?,
                wrote_much: false,
            },
        };
        let argv = executable.argv.clone();
        let session =
            Session { runner: self, executable, slot: Some(slot), argv, is_script: false, limits };
        let clashes =
            |outer: &Path, inner: &Path| !names_a_folder(outer) && inner.starts_with(outer);
        let own = executable.files.iter();
        let own =
            own.filter(|(name, _)| !taken.iter().any(|it| clashes(it, name) || clashes(name, it)));
        session.put_all(own.clone())?;
        session.give_same_age(own.map(|(name, _)| name))?;
        Ok(session)
    }

    /// Runs a program once, and collects what it left in `channels`.
    pub(crate) fn run(
        &self,
        program: &Runnable,
        invocation: &Invocation<Arc<Content>>,
        channels: &[&Channel],
        limits: Limits,
    ) -> Result<Execution> {
        let empty = Content::EMPTY;
        let stdin = invocation.stdin.as_deref().unwrap_or(&empty);
        let mut session = match program {
            Runnable::InProcess(function) => return function.run(stdin),
            Runnable::Process(executable) if executable.files.is_empty() => {
                self.open(executable, limits)?
            }
            Runnable::Process(executable) => {
                // An output that came with the program must not pass for one that it wrote.
                let outputs = channels.iter().filter_map(|channel| match channel {
                    Channel::File(name) => Some(name.as_path()),
                    _ => None,
                });
                let given = invocation.files.iter().map(|(name, _)| name.as_path());
                self.open_without(executable, limits, &Vec::from_iter(given.chain(outputs)))?
            }
        };
        session.prepare(invocation)?;
        let mut execution = session.run(&[], stdin.reader())?;
        if let Some(script) = &invocation.script {
            script::check_needs(script, &execution)?;
        }
        session.collect(channels, &mut execution);
        Ok(execution)
    }
}

impl Session<'_> {
    const OPEN: &'static str = "a session has its slot until it is dropped";

    pub(super) fn sandbox(&self) -> &Sandbox {
        &self.slot.as_ref().expect(Self::OPEN).sandbox
    }

    fn slot(&mut self) -> &mut Slot {
        self.slot.as_mut().expect(Self::OPEN)
    }

    pub(super) fn cancel(&self) -> &Cancel {
        &self.runner.cancel
    }

    /// The working folder, as the program sees it.
    pub(crate) fn path(&self) -> &Path {
        self.sandbox().path()
    }

    /// Takes in all of an invocation but its standard input.
    pub(crate) fn prepare(&mut self, invocation: &Invocation<Arc<Content>>) -> Result<()> {
        ensure!(
            invocation.script.is_some() || !self.argv.is_empty(),
            "this suite builds no program, so each of its cases needs a shell line"
        );
        self.put_all(invocation.files.iter())?;
        if let Some(script) = &invocation.script {
            self.argv = script::prepare(self, self.executable, script)?;
            self.is_script = true;
        }
        for argument in &invocation.arguments {
            self.argv.push(c_string(argument.clone())?);
        }
        Ok(())
    }

    pub(crate) fn run(&mut self, arguments: &[OsString], input: impl Read) -> Result<Execution> {
        let stdin = sandbox::input_file(input).context("cannot prepare the input")?;
        let (mut stdout, stdout_end) = OutputPipe::new(self.limits.output, Breach::Stdout)?;
        let (mut stderr, stderr_end) = OutputPipe::new(self.limits.output, Breach::Stderr)?;
        self.launch(arguments, [stdin.as_fd(), stdout_end.as_fd(), stderr_end.as_fd()])?;
        drop((stdin, stdout_end, stderr_end));
        let wrote_much = self.slot().wrote_much;
        capture::until_done(self.sandbox(), [&mut stdout, &mut stderr], wrote_much, self.cancel())?;
        self.slot().wrote_much = stdout.could_fill_pipe() || stderr.could_fill_pipe();
        self.finish(stdout, stderr)
    }

    pub(super) fn launch(
        &mut self,
        arguments: &[OsString],
        streams: [BorrowedFd<'_>; 3],
    ) -> Result<()> {
        let mut argv = self.argv.clone();
        for argument in arguments {
            argv.push(c_string(argument.clone())?);
        }
        let limits = self.limits;
        log::debug!("starting {argv:?}");
        self.slot().sandbox.launch(argv, limits, streams)
    }

    pub(super) fn finish(&mut self, stdout: OutputPipe, stderr: OutputPipe) -> Result<Execution> {
        let mut facts = self.slot().sandbox.finish()?;
        facts.breach = stdout.breach().or(stderr.breach()).or(facts.breach);
        if self.is_script {
            facts.ending = script::last_ending(facts.ending);
        }
        log::debug!("{:?} ended: {facts:?}", self.argv[0]);
        Ok(Execution {
            facts,
            stdout: stdout.into_content(),
            stderr: stderr.into_content(),
            files: Vec::new(),
        })
    }

    fn put_all<'f>(&self, files: impl Iterator<Item = &'f (PathBuf, Arc<Content>)>) -> Result<()> {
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
            rustix::fs::utimensat(
                self.sandbox().folder()?,
                name,
                &times,
                AtFlags::SYMLINK_NOFOLLOW,
            )?;
        }
        Ok(())
    }

    /// Puts a file into the working folder, before the run.
    pub(crate) fn put(&self, name: impl AsRef<Path>, content: impl Read) -> Result<()> {
        let name = name.as_ref();
        self.make_folder(name.parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::CLOEXEC;
        let write = || {
            crate::text::copy(
                content,
                &mut File::from(rustix::fs::openat(
                    self.sandbox().folder()?,
                    name,
                    flags,
                    Mode::RWXU,
                )?),
            )
        };
        write()
            .map(drop)
            .with_context(|| format!("cannot put {} into the working folder", show_path(name)))
    }

    /// Puts a symbolic link into the working folder, before the run.
    pub(crate) fn link(&self, name: &str, target: &Path) -> Result<()> {
        self.make_folder(Path::new(name).parent().unwrap_or(Path::new("")))?;
        let target = self.sandbox().as_seen(c_string(target.into())?);
        rustix::fs::symlinkat(target, self.sandbox().folder()?, name)
            .with_context(|| format!("cannot put {name} into the working folder"))
    }

    pub(super) fn holds(&self, name: &str) -> bool {
        let flags = AtFlags::SYMLINK_NOFOLLOW;
        self.sandbox().folder().is_ok_and(|folder| rustix::fs::statat(folder, name, flags).is_ok())
    }

    pub(crate) fn make_folder(&self, name: impl AsRef<Path>) -> io::Result<()> {
        let mut path = PathBuf::new();
        for component in name.as_ref().components() {
            path.push(component);
            match rustix::fs::mkdirat(self.sandbox().folder()?, &path, Mode::RWXU) {
                Ok(()) | Err(rustix::io::Errno::EXIST) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        Ok(())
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
        let mut opened = self.sandbox().folder()?.try_clone_to_owned()?;
        for component in name.components() {
            opened = rustix::fs::openat(&opened, component.as_os_str(), flags, Mode::empty())?;
        }
        Ok(opened.into())
    }
}

/// Whether a file could not be opened for a reason that no program can bring about.
fn is_the_machines(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM | libc::EIO))
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let Some(mut slot) = self.slot.take() else { return };
        if slot.sandbox.reset() {
            let mut idle = self.runner.idle.borrow_mut();
            if idle.len() == MOST_IDLE {
                idle.remove(0);
            }
            idle.push(slot);
        }
    }
}
