//! The judge's end of the two pipes by which one process talks to one other.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::fs::{FileType, Mode, OFlags, openat};
use rustix::io::{Errno, ioctl_fionread};

use crate::exec::capture::{OutputPipe, PIPE_SIZE};

pub(super) struct RelayLine {
    /// What the process writes. Reading never blocks. This is `None` once the process has ended.
    pub output: Option<OutputPipe>,
    pub input: RelayInput,
    pending_input: Vec<u8>,
    /// How much of its input is known to be lost.
    lost_bytes: u64,
    /// A reading end of the input after it was hung up, to count what is left in the pipe.
    leftovers: Option<OwnedFd>,
    /// The judge closed the input of a process that was still listening.
    pub was_hung_up: bool,
}

pub(super) enum RelayInput {
    /// A FIFO by its name, which opens for writing only once it has a reader.
    Unopened(String),
    Open(File),
    Closed,
}

pub(super) fn open_fifo(
    folder: BorrowedFd<'_>,
    name: &str,
    mode: OFlags,
) -> Result<OwnedFd, Errno> {
    let flags = OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let opened = openat(folder, name, mode | flags, Mode::empty())?;
    let is_fifo = FileType::from_raw_mode(rustix::fs::fstat(&opened)?.st_mode) == FileType::Fifo;
    if is_fifo { Ok(opened) } else { Err(Errno::NOENT) }
}

impl RelayLine {
    pub(super) fn new(output: OutputPipe, input: RelayInput) -> Self {
        Self {
            output: Some(output),
            input,
            pending_input: Vec::new(),
            lost_bytes: 0,
            leftovers: None,
            was_hung_up: false,
        }
    }

    pub(super) fn has_closed_output(&self) -> bool {
        self.output.as_ref().is_none_or(|output| output.awaited().is_none())
    }

    pub(super) fn is_delivered(&self) -> bool {
        self.pending_input.is_empty()
    }

    /// Returns what to wait for: output that `peer` has room for, and room for input.
    pub(super) fn awaited(&self, peer: &Self) -> [Option<(BorrowedFd<'_>, PollFlags)>; 2] {
        // A party that does not read holds the other up, as a plain pipe would.
        let output = self.output.as_ref().filter(|_| peer.pending_input.len() < PIPE_SIZE);
        let input = match &self.input {
            RelayInput::Open(pipe) if !self.is_delivered() => Some((pipe.as_fd(), PollFlags::OUT)),
            _ => None,
        };
        [output.and_then(OutputPipe::awaited), input]
    }

    /// Opens the input if it is a FIFO in `folder` that has got its reader.
    pub(super) fn try_opening(&mut self, folder: BorrowedFd<'_>) -> Result<()> {
        let RelayInput::Unopened(name) = &self.input else { return Ok(()) };
        match open_fifo(folder, name, OFlags::WRONLY) {
            Ok(fifo) => self.input = RelayInput::Open(fifo.into()),
            Err(Errno::NXIO | Errno::INTR) => {}
            Err(errno @ (Errno::MFILE | Errno::NFILE | Errno::NOMEM)) => return Err(errno.into()),
            // The process has removed or replaced it, which is its own loss.
            Err(_) => self.input = RelayInput::Closed,
        }
        Ok(())
    }

    /// Sends to `peer` what the process has written, if anything, and returns whether it did. Only
    /// `poll` may find the output's end, since a FIFO also reads as empty until it has its writer.
    pub(super) fn try_relaying(
        &mut self,
        peer: &mut Self,
        record: impl FnOnce(&[u8]) -> io::Result<()>,
    ) -> Result<bool> {
        let is_due = peer.is_delivered() && !self.has_closed_output();
        let Some(output) = self.output.as_mut().filter(|_| is_due) else { return Ok(false) };
        let length = output.read(|_, chunk| {
            peer.send(chunk);
            record(chunk)
        })?;
        Ok(length.is_some_and(|length| length > 0))
    }

    pub(super) fn send(&mut self, chunk: &[u8]) {
        self.pending_input.extend_from_slice(chunk);
        self.deliver();
    }

    /// Writes as much pending input as fits. Input that nobody will read is dropped, so that the
    /// other side meets no broken pipe.
    pub(super) fn deliver(&mut self) {
        if let RelayInput::Open(pipe) = &mut self.input
            && !self.pending_input.is_empty()
        {
            match pipe.write(&self.pending_input) {
                Ok(written) => drop(self.pending_input.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.close_input(),
                Err(_) => {}
            }
        }
        if matches!(self.input, RelayInput::Closed) {
            self.lost_bytes += self.pending_input.len() as u64;
            self.pending_input.clear();
        }
    }

    /// Ends the input of a process that reads no more.
    pub(super) fn close_input(&mut self) {
        if let RelayInput::Open(pipe) = std::mem::replace(&mut self.input, RelayInput::Closed) {
            self.lost_bytes += ioctl_fionread(pipe).unwrap_or(0);
        }
    }

    /// Returns how much of its input a process that has ended never read.
    pub(super) fn unread(&self) -> u64 {
        self.lost_bytes + self.leftovers.iter().flat_map(ioctl_fionread).sum::<u64>()
    }

    /// Ends the input, once all of it is delivered. A FIFO must have been opened first, or its reader
    /// would wait for ever.
    pub(super) fn hang_up(&mut self) {
        if self.is_delivered()
            && let RelayInput::Open(pipe) = &self.input
        {
            // Without `/proc`, all that was delivered counts as read.
            let path = format!("/proc/self/fd/{}", pipe.as_raw_fd());
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            self.leftovers = rustix::fs::open(path, flags, Mode::empty()).ok();
            (self.input, self.was_hung_up) = (RelayInput::Closed, true);
        }
    }
}
