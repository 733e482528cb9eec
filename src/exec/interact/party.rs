//! One process in an interaction.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use anyhow::Result;
use rustix::event::PollFlags;
use rustix::fs::OFlags;

use super::line::{RelayInput, RelayLine, open_fifo};
use crate::exec::capture::{OutputPipe, wait};
use crate::exec::streams::fill_input;
use crate::exec::{Execution, Session, sandbox};
use crate::files::Content;
use crate::model::Breach;

pub(super) struct Party<'s, 'r> {
    pub session: &'s mut Session<'r>,
    /// One for each process that it talks to.
    pub lines: Vec<RelayLine>,
    /// This is `None` once the process has ended.
    stderr: Option<OutputPipe>,
    /// With FIFOs, stdout is separate from the lines.
    stdout: Option<OutputPipe>,
    pub execution: Option<Execution>,
}

impl<'s, 'r> Party<'s, 'r> {
    /// How many events it has with so many lines: its end, stderr, stdout, and two for each line.
    pub(super) const fn events(lines: usize) -> usize {
        3 + 2 * lines
    }

    pub(super) fn on_streams(session: &'s mut Session<'r>, arguments: &[OsString]) -> Result<Self> {
        let (stdin, input) = io::pipe()?;
        rustix::io::ioctl_fionbio(&input, true)?;
        let mut party = Self::launch(session, arguments, stdin.as_fd(), Vec::new())?;
        let input = RelayInput::Open(OwnedFd::from(input).into());
        if let Some(output) = party.stdout.take() {
            rustix::io::ioctl_fionbio(&output.pipe, true)?;
            party.lines.push(RelayLine::new(output, input));
        }
        Ok(party)
    }

    /// Two FIFOs for each line go before `arguments`: the one to read, and the one to write.
    pub(super) fn on_fifos(
        session: &'s mut Session<'r>,
        line_count: usize,
        swapped: bool,
        arguments: &[OsString],
        stdin: &Content,
    ) -> Result<Self> {
        let (mut lines, mut paths) = (Vec::new(), Vec::new());
        for index in 0..line_count {
            let [input, output] = ["read", "write"].map(|verb| format!("fifo-to-{verb}-{index}"));
            for name in if swapped { [&output, &input] } else { [&input, &output] } {
                session.sandbox().make_fifo(name)?;
                paths.push(session.path().join(name).into());
            }
            let output = open_fifo(session.sandbox().folder()?, &output, OFlags::RDONLY)?;
            let output = OutputPipe::on(output, session.limits.output, Breach::Stdout);
            lines.push(RelayLine::new(output, RelayInput::Unopened(input)));
        }
        paths.extend_from_slice(arguments);
        let input = sandbox::empty_input()?;
        fill_input(&input, stdin.reader())?;
        Self::launch(session, &paths, input.as_fd(), lines)
    }

    fn launch(
        session: &'s mut Session<'r>,
        arguments: &[OsString],
        stdin: BorrowedFd<'_>,
        lines: Vec<RelayLine>,
    ) -> Result<Self> {
        let (stdout, stdout_end) = OutputPipe::new(session.limits.output, Breach::Stdout)?;
        let (stderr, stderr_end) = OutputPipe::new(session.limits.output, Breach::Stderr)?;
        let streams = [stdin, stdout_end.as_fd(), stderr_end.as_fd()];
        session.launch(arguments, streams)?;
        Ok(Self { session, lines, stderr: Some(stderr), stdout: Some(stdout), execution: None })
    }

    pub(super) fn awaits_reader(&self) -> bool {
        self.lines.iter().any(|line| matches!(line.input, RelayInput::Unopened(_)))
    }

    /// Adds what to wait for. `peers` are the far ends of its lines.
    pub(super) fn list_awaited<'a>(
        &'a self,
        peers: impl Iterator<Item = &'a RelayLine>,
        awaited: &mut Vec<Option<(BorrowedFd<'a>, PollFlags)>>,
    ) {
        awaited.push(
            self.execution.is_none().then(|| (self.session.sandbox().as_fd(), PollFlags::IN)),
        );
        awaited.extend([&self.stderr, &self.stdout].map(|pipe| pipe.as_ref()?.awaited()));
        awaited.extend(self.lines.iter().zip(peers).flat_map(|(line, peer)| line.awaited(peer)));
    }

    /// Acts on the events of [`Self::list_awaited`], and hands to `relay` what it wrote on each
    /// line. Returns whether it has just ended.
    pub(super) fn step(
        &mut self,
        events: &[PollFlags],
        mut relay: impl FnMut(usize, &[u8]) -> io::Result<()>,
    ) -> Result<bool> {
        let Some(mut stderr) = self.stderr.take() else { return Ok(false) };
        for (index, line) in self.lines.iter_mut().enumerate() {
            if matches!(line.input, RelayInput::Unopened(_))
                && let Ok(folder) = self.session.sandbox().folder()
            {
                line.try_opening(folder)?;
            }
            line.deliver();
            if let Some(output) = &mut line.output {
                output.pass(events[Self::events(index)], |_, chunk| relay(index, chunk))?;
            }
        }
        stderr.keep(events[1])?;
        self.stdout.iter_mut().try_for_each(|stdout| stdout.keep(events[2]))?;
        let outputs = self.lines.iter().flat_map(|line| &line.output);
        if outputs.chain(&self.stdout).chain([&stderr]).any(|pipe| pipe.breach().is_some()) {
            self.session.sandbox().stop();
        } else if events[0].is_empty()
            || events[1..3].iter().any(|flags| flags.contains(PollFlags::IN))
        {
            self.stderr = Some(stderr);
            return Ok(false);
        }
        let mut stdout = self.stdout.take();
        for (index, line) in self.lines.iter_mut().enumerate() {
            let Some(mut output) = line.output.take() else { continue };
            // The end of its output may still be in the pipe.
            while let [events] = wait([output.awaited()], Duration::ZERO)?
                && events.contains(PollFlags::IN)
            {
                output.pass(events, |_, chunk| relay(index, chunk))?;
            }
            line.close_input();
            line.deliver();
            if stdout.is_none() || output.breach().is_some() {
                stdout = Some(output);
            }
        }
        self.execution =
            stdout.map(|mut pipe| self.session.finish(&mut pipe, &mut stderr)).transpose()?;
        Ok(true)
    }
}
