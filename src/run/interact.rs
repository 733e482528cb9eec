//! A program and an interactor talking through the judge, which keeps the transcript.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustix::event::PollFlags;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::capture::{OutputPipe, PIPE_SIZE, wait};
use super::{Cancel, Execution, Session};
use crate::model::Breach;
use crate::sandbox;
use crate::text::{Content, Spool};

/// How long the program's end is kept from the interactor. One that objects within this time
/// objects to what the program said, not to its having stopped.
const GRACE: Duration = Duration::from_millis(100);

/// How the interactor is connected to the program.
pub(crate) enum Wiring<'a> {
    Streams,
    /// Two FIFOs in its folder. Its standard input is `input`, and its standard output is kept.
    Fifos {
        from_program: &'a str,
        to_program: &'a str,
        input: &'a Content,
    },
}

pub(crate) struct Interaction {
    pub program: Execution,
    pub interactor: Execution,
    /// The interactor ended without having seen the program's output end.
    pub interactor_was_first: bool,
    pub transcript: Content,
}

/// Runs both until they end. The program is stopped early if the interactor ends first and
/// `is_final` returns true for it.
pub(crate) fn interact(
    program: &mut Session<'_>,
    interactor: &mut Session<'_>,
    arguments: &[OsString],
    wiring: Wiring<'_>,
    is_final: impl Fn(&Session<'_>, &Execution) -> bool,
) -> Result<Interaction> {
    let mut judge = match wiring {
        Wiring::Streams => Party::on_streams(interactor, arguments)?,
        Wiring::Fifos { from_program, to_program, input } => {
            Party::on_fifos(interactor, arguments, [from_program, to_program], input)?
        }
    };
    let mut solver = Party::on_streams(program, &[])?;
    let mut transcript = Transcript::default();
    let mut output_closed_at: Option<Instant> = None;
    let mut interactor_was_first = false;

    while solver.execution.is_none() || judge.execution.is_none() {
        let ([a, b, c, d, e], [f, g, h, i, j]) = (solver.awaited(&judge), judge.awaited(&solver));
        let events = wait([a, b, c, d, e, f, g, h, i, j], Cancel::PERIOD)?;
        solver.session.cancel().check()?;
        solver.step(&events[..5], &mut judge, |chunk| transcript.record("> ", chunk))?;
        if judge.step(&events[5..], &mut solver, |chunk| transcript.record("< ", chunk))? {
            interactor_was_first = judge.input_pipe.is_some() || judge.closed_input;
            if judge.execution.as_ref().is_some_and(|execution| is_final(judge.session, execution))
                && interactor_was_first
            {
                solver.session.sandbox().stop();
            }
        }
        if judge.has_closed_output() && solver.pending_input.is_empty() {
            solver.input_pipe = None;
        }
        if solver.has_closed_output() && judge.pending_input.is_empty() {
            let since = output_closed_at.get_or_insert_with(Instant::now);
            let ended_well =
                solver.execution.as_ref().is_some_and(|execution| execution.facts.is_success());
            if ended_well || since.elapsed() >= GRACE {
                judge.input_pipe = None;
            }
        }
    }
    let (Some(program), Some(interactor)) = (solver.execution, judge.execution) else {
        bail!("the interaction did not end")
    };
    Ok(Interaction { program, interactor, interactor_was_first, transcript: transcript.text.0 })
}

/// One of the two processes.
struct Party<'s, 'r> {
    session: &'s mut Session<'r>,
    /// While it runs: its output to the other side, its stderr, and with FIFOs its stdout.
    pipes: Option<(OutputPipe, OutputPipe, Option<OutputPipe>)>,
    input_pipe: Option<File>,
    /// It closed its own input.
    closed_input: bool,
    pending_input: Vec<u8>,
    execution: Option<Execution>,
}

impl<'s, 'r> Party<'s, 'r> {
    fn on_streams(session: &'s mut Session<'r>, arguments: &[OsString]) -> Result<Self> {
        let (stdin, input_pipe) = io::pipe()?;
        rustix::io::ioctl_fionbio(&input_pipe, true)?;
        let (output, stdout) = OutputPipe::new(session.limits.output, Breach::Stdout)?;
        let (errors, stderr) = OutputPipe::new(session.limits.output, Breach::Stderr)?;
        session.launch(arguments, [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()])?;
        Ok(Self::new(session, (output, errors, None), Some(input_pipe.into())))
    }

    fn on_fifos(
        session: &'s mut Session<'r>,
        arguments: &[OsString],
        [incoming, outgoing]: [&str; 2],
        input: &Content,
    ) -> Result<Self> {
        let folder = session.sandbox().folder()?.try_clone_to_owned()?;
        let open = |name: &str, mode: OFlags| {
            rustix::fs::openat(
                &folder,
                name,
                mode | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC,
                Mode::empty(),
            )
        };
        session.sandbox().make_fifo(incoming)?;
        session.sandbox().make_fifo(outgoing)?;
        let output =
            OutputPipe::on(open(outgoing, OFlags::RDONLY)?, session.limits.output, Breach::Stdout);
        let (result, stdout) = OutputPipe::new(session.limits.output, Breach::Stdout)?;
        let (errors, stderr) = OutputPipe::new(session.limits.output, Breach::Stderr)?;
        session.launch(
            arguments,
            [sandbox::input_file(input.reader())?.as_fd(), stdout.as_fd(), stderr.as_fd()],
        )?;
        // A FIFO opens for writing only once it has a reader. The interactor's limits bound the wait.
        let input_pipe = loop {
            match open(incoming, OFlags::WRONLY) {
                Err(Errno::NXIO) => session.cancel().check()?,
                opened => break Some(opened?),
            }
            let [ended] =
                wait([Some((session.sandbox().as_fd(), PollFlags::IN))], Duration::from_millis(1))?;
            if !ended.is_empty() {
                break None;
            }
        };
        Ok(Self::new(session, (output, errors, Some(result)), input_pipe))
    }

    fn new(
        session: &'s mut Session<'r>,
        pipes: (OutputPipe, OutputPipe, Option<OutputPipe>),
        input_pipe: Option<OwnedFd>,
    ) -> Self {
        Self {
            session,
            pipes: Some(pipes),
            closed_input: input_pipe.is_none(),
            input_pipe: input_pipe.map(File::from),
            pending_input: Vec::new(),
            execution: None,
        }
    }

    fn has_closed_output(&self) -> bool {
        self.pipes.as_ref().is_none_or(|(output, ..)| output.awaited().is_none())
    }

    fn awaited(&self, other: &Party<'_, '_>) -> [Option<(BorrowedFd<'_>, PollFlags)>; 5] {
        let Some((output, errors, result)) = &self.pipes else { return [None; 5] };
        [
            Some((self.session.sandbox().as_fd(), PollFlags::IN)),
            // A party that does not read holds the other up, as a plain pipe would.
            output.awaited().filter(|_| other.pending_input.len() < PIPE_SIZE),
            errors.awaited(),
            result.as_ref().and_then(OutputPipe::awaited),
            self.input_pipe
                .as_ref()
                .filter(|_| !self.pending_input.is_empty())
                .map(|input_pipe| (input_pipe.as_fd(), PollFlags::OUT)),
        ]
    }

    /// Acts on the events of [`Self::awaited`]. Returns whether this party has just ended.
    fn step(
        &mut self,
        events: &[PollFlags],
        other: &mut Party<'_, '_>,
        mut record: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<bool> {
        self.deliver_input();
        let Some((mut output, mut errors, mut result)) = self.pipes.take() else {
            return Ok(false);
        };
        let mut relay = |output: &mut OutputPipe, events: PollFlags| {
            output.pass(events, |_, chunk| {
                other.pending_input.extend_from_slice(chunk);
                other.deliver_input();
                record(chunk)
            })
        };
        relay(&mut output, events[1])?;
        errors.keep(events[2])?;
        result.iter_mut().try_for_each(|result| result.keep(events[3]))?;
        if output.breach().or(errors.breach()).is_some() {
            self.session.sandbox().stop();
        } else if events[0].is_empty()
            || events[2..4].iter().any(|events| events.contains(PollFlags::IN))
        {
            self.pipes = Some((output, errors, result));
            return Ok(false);
        }
        // The end of its output may still be in the pipe.
        while let [events] = wait([output.awaited()], Duration::ZERO)?
            && events.contains(PollFlags::IN)
        {
            relay(&mut output, events)?;
        }
        self.pending_input.clear();
        self.execution = Some(self.session.finish(result.unwrap_or(output), errors)?);
        Ok(true)
    }

    /// Writes as much pending input as fits. Input that nobody will read is dropped, so that the
    /// other side meets no broken pipe.
    fn deliver_input(&mut self) {
        if self.pending_input.is_empty() {
            return;
        }
        match self
            .input_pipe
            .as_ref()
            .filter(|_| self.execution.is_none())
            .map(|mut input_pipe| input_pipe.write(&self.pending_input))
        {
            Some(Ok(written)) => drop(self.pending_input.drain(..written)),
            Some(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {}
            broken => {
                self.closed_input |= broken.is_some();
                self.pending_input.clear();
            }
        }
    }
}

#[derive(Default)]
struct Transcript {
    text: Spool,
    /// The mark of whoever is in the middle of a line.
    mid_line: Option<&'static str>,
}

impl Transcript {
    fn record(&mut self, mark: &'static str, chunk: &[u8]) -> io::Result<()> {
        let mut marked = Vec::new();
        for line in chunk.split_inclusive(|&byte| byte == b'\n') {
            match self.mid_line {
                Some(writer) if writer == mark => {}
                Some(_) => write!(marked, "\n{mark}")?,
                None => marked.extend_from_slice(mark.as_bytes()),
            }
            marked.extend_from_slice(line);
            self.mid_line = (!line.ends_with(b"\n")).then_some(mark);
        }
        self.text.write_all(&marked)
    }
}
