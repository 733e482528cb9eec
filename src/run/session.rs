//! One worker's sandboxes, and one use of one of them.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use rustix::fs::{Dir, FileType, Mode, OFlags};

use super::capture::{self, OutputPipe};
use super::{Cancel, Executable, Execution, Runnable, c_string};
use crate::model::{Breach, Channel, Invocation, Limits};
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
        self.cancel.check()?;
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
        Ok(Session { runner: self, executable, slot: Some(slot), limits })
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
            Runnable::Process(executable) => self.open(executable, limits)?,
        };
        invocation.files.iter().try_for_each(|(name, file)| session.put(name, file.reader()))?;
        let mut execution = session.run(&invocation.arguments, stdin.reader())?;
        for channel in channels {
            let Channel::File(name) = channel else { continue };
            let Some(file) = session.take(name) else { continue };
            if file.len() > limits.output {
                execution.facts.breach = Some(Breach::OutputFile(file.len()));
            }
            execution.files.push((name.clone(), file));
        }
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
        let mut argv = self.executable.argv.clone();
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
        log::debug!("{:?} ended: {facts:?}", self.executable.argv[0]);
        Ok(Execution {
            facts,
            stdout: stdout.into_content(),
            stderr: stderr.into_content(),
            files: Vec::new(),
        })
    }

    /// Puts a file into the working folder, before the run.
    pub(crate) fn put(&self, name: impl AsRef<Path>, mut content: impl Read) -> Result<()> {
        let name = name.as_ref();
        self.make_folder(name.parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC | OFlags::CLOEXEC;
        let mut write = || {
            io::copy(
                &mut content,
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

    /// Returns a plain file that the program left.
    pub(crate) fn take(&self, name: impl AsRef<Path>) -> Option<Content> {
        let file = self.open_left(name.as_ref()).ok()?;
        file.metadata().ok()?.is_file().then(|| Content::from_file(file).ok())?
    }

    /// The plain files that the program left below a folder, relative to that folder.
    pub(crate) fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(below) = pending.pop() {
            let Ok(opened) = self.open_left(&folder.join(&below)) else { continue };
            for entry in Dir::read_from(&opened).into_iter().flatten().map_while(Result::ok) {
                let name: &std::ffi::OsStr =
                    std::os::unix::ffi::OsStrExt::from_bytes(entry.file_name().to_bytes());
                let stat = rustix::fs::statat(&opened, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW);
                match stat.map(|stat| FileType::from_raw_mode(stat.st_mode)) {
                    Ok(FileType::RegularFile) => files.push(below.join(name)),
                    Ok(FileType::Directory) if name != "." && name != ".." => {
                        pending.push(below.join(name))
                    }
                    _ => {}
                }
            }
        }
        files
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
