//! Collecting what a program writes.
//!
//! Output goes through pipes, not files: a program that opens `/dev/stdout` would truncate a file.

use std::io::{self, PipeWriter, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::Cancel;
use super::sandbox::Sandbox;
use crate::files::{Content, Spool};
use crate::model::Breach;

pub(crate) const PIPE_SIZE: usize = 64 * 1024;

/// A short run with little output ends within this time, and then wakes the worker only once.
const FIRST_WAIT: Duration = Duration::from_millis(10);

/// The reading end of one stream.
pub(super) struct OutputPipe {
    /// Kept open to the end, so that the program never meets a broken pipe.
    pub pipe: OwnedFd,
    has_ended: bool,
    spool: Spool,
    total: u64,
    limit: u64,
    breach: fn(u64) -> Breach,
}

impl OutputPipe {
    pub(super) fn new(limit: u64, breach: fn(u64) -> Breach) -> Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe().context("cannot make a pipe")?;
        Ok((Self::on(reader.into(), limit, breach), writer))
    }

    pub(super) fn on(pipe: OwnedFd, limit: u64, breach: fn(u64) -> Breach) -> Self {
        Self { pipe, has_ended: false, spool: Spool::default(), total: 0, limit, breach }
    }

    /// What to wait for, while there is anything.
    pub(super) fn awaited(&self) -> Option<(BorrowedFd<'_>, PollFlags)> {
        (!self.has_ended && self.breach().is_none()).then(|| (self.pipe.as_fd(), PollFlags::IN))
    }

    /// Acts on `events`, and hands what it read to `receive` instead of keeping it.
    pub(super) fn pass(
        &mut self,
        events: PollFlags,
        receive: impl FnOnce(&mut Self, &[u8]) -> io::Result<()>,
    ) -> Result<()> {
        let is_readable = events.contains(PollFlags::IN);
        self.has_ended |=
            if is_readable { self.read(receive)? == Some(0) } else { !events.is_empty() };
        Ok(())
    }

    /// Hands one chunk to `receive`, and returns its length unless the read must be tried again.
    pub(super) fn read(
        &mut self,
        receive: impl FnOnce(&mut Self, &[u8]) -> io::Result<()>,
    ) -> Result<Option<usize>> {
        let mut buffer = [MaybeUninit::uninit(); PIPE_SIZE];
        let chunk = match rustix::io::read(&self.pipe, &mut buffer) {
            Err(Errno::INTR | Errno::AGAIN) => return Ok(None),
            read => read.context("cannot read the program's output")?.0,
        };
        self.total += chunk.len() as u64;
        receive(self, chunk)
            .context("cannot store the program's output in the temporary folder")?;
        Ok(Some(chunk.len()))
    }

    pub(super) fn keep(&mut self, events: PollFlags) -> Result<()> {
        self.pass(events, |pipe, chunk| pipe.spool.write_all(chunk))
    }

    pub(super) fn breach(&self) -> Option<Breach> {
        (self.total > self.limit).then(|| (self.breach)(self.total))
    }

    /// What it has carried so far no longer counts against its limit.
    pub(super) fn count_anew(&mut self) {
        self.total = 0;
    }

    pub(super) fn could_fill_pipe(&self) -> bool {
        self.total >= PIPE_SIZE as u64 / 4
    }

    pub(super) fn take_content(&mut self) -> Content {
        std::mem::take(&mut self.spool).0
    }
}

/// Waits for any of `awaited`, and returns the events of each.
pub(super) fn wait<const N: usize>(
    awaited: [Option<(BorrowedFd<'_>, PollFlags)>; N],
    most: Duration,
) -> Result<[PollFlags; N]> {
    let mut events = [PollFlags::empty(); N];
    wait_into(&awaited, &mut events, most).map(|()| events)
}

/// As [`wait`], for any number of descriptors.
pub(super) fn wait_into(
    awaited: &[Option<(BorrowedFd<'_>, PollFlags)>],
    events: &mut [PollFlags],
    most: Duration,
) -> Result<()> {
    let mut polled: Vec<PollFd<'_>> =
        awaited.iter().flatten().map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags)).collect();
    let timeout = Timespec::try_from(most)?;
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))
        .context("cannot wait for the program")?;
    let mut found = polled.iter().map(PollFd::revents);
    for (item, events) in awaited.iter().zip(events) {
        *events = item.and_then(|_| found.next()).unwrap_or(PollFlags::empty());
    }
    Ok(())
}

/// Fills the pipes until the program has ended, and stops it if it writes too much.
pub(super) fn until_done(
    sandbox: &Sandbox,
    mut pipes: [&mut OutputPipe; 2],
    wrote_much: bool,
    cancel: &Cancel,
) -> Result<()> {
    let end = Some((sandbox.as_fd(), PollFlags::IN));
    if !wrote_much {
        wait([end], FIRST_WAIT)?;
    }
    loop {
        // The end is polled first: once it shows, all output is in the pipes.
        let [ended, events @ ..] =
            wait([end, pipes[0].awaited(), pipes[1].awaited()], Cancel::PERIOD)?;
        cancel.check()?;
        for (pipe, events) in pipes.iter_mut().zip(events) {
            pipe.keep(events)?;
        }
        if pipes.iter().any(|pipe| pipe.breach().is_some()) {
            sandbox.stop();
            return Ok(());
        }
        if !ended.is_empty() && !events.iter().any(|events| events.contains(PollFlags::IN)) {
            return Ok(());
        }
    }
}
