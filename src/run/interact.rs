//! A program and an interactor talking through the judge, which keeps the transcript.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustix::event::PollFlags;
use rustix::fs::{Mode, OFlags, openat};
use rustix::io::Errno;

use super::capture::{OutputPipe, PIPE_SIZE, wait};
use super::{Cancel, Execution, Session};
use crate::model::Breach;
use crate::sandbox;
use crate::text::{Content, Spool};

/// How long the end of the program's output is kept from the interactor. An interactor that
/// rejects within this time rejects what the program wrote, not that it stopped.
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
    let mut interactor = match wiring {
        Wiring::Streams => Party::on_streams(interactor, arguments)?,
        Wiring::Fifos { from_program, to_program, input } => {
            Party::on_fifos(interactor, arguments, [from_program, to_program], input)?
        }
    };
    let mut program = Party::on_streams(program, &[])?;
    let mut transcript = Transcript::default();
    let mut output_closed_at: Option<Instant> = None;
    let mut interactor_was_first = false;

    while program.execution.is_none() || interactor.execution.is_none() {
        let ([a, b, c, d, e], [f, g, h, i, j]) =
            (program.awaited(&interactor), interactor.awaited(&program));
        let events = wait([a, b, c, d, e, f, g, h, i, j], Cancel::PERIOD)?;
        program.session.cancel().check()?;
        program.step(&events[..5], &mut interactor, |chunk| transcript.record("> ", chunk))?;
        if interactor.step(&events[5..], &mut program, |chunk| transcript.record("< ", chunk))? {
            interactor_was_first = interactor.input_pipe.is_some() || interactor.closed_input;
            let is_over =
                interactor.execution.as_ref().is_some_and(|it| is_final(interactor.session, it));
            if is_over && interactor_was_first {
                program.session.sandbox().stop();
            }
        }
        if interactor.has_closed_output() && program.pending_input.is_empty() {
            program.input_pipe = None;
        }
        if program.has_closed_output() && interactor.pending_input.is_empty() {
            let since = output_closed_at.get_or_insert_with(Instant::now);
            let succeeded = program.execution.as_ref().is_some_and(|it| it.facts.is_success());
            if succeeded || since.elapsed() >= GRACE {
                interactor.input_pipe = None;
            }
        }
    }
    let (Some(program), Some(interactor)) = (program.execution, interactor.execution) else {
        bail!("the interaction did not end")
    };
    Ok(Interaction { program, interactor, interactor_was_first, transcript: transcript.text.0 })
}

struct Pipes {
    /// What the process writes to the other side.
    output: OutputPipe,
    stderr: OutputPipe,
    /// With FIFOs, stdout is separate from `output`.
    stdout: Option<OutputPipe>,
}

/// One of the two processes.
struct Party<'s, 'r> {
    session: &'s mut Session<'r>,
    /// This is `None` once the process has ended.
    pipes: Option<Pipes>,
    input_pipe: Option<File>,
    /// The process closed its own input.
    closed_input: bool,
    pending_input: Vec<u8>,
    execution: Option<Execution>,
}

impl<'s, 'r> Party<'s, 'r> {
    fn on_streams(session: &'s mut Session<'r>, arguments: &[OsString]) -> Result<Self> {
        let (stdin, input_pipe) = io::pipe()?;
        rustix::io::ioctl_fionbio(&input_pipe, true)?;
        let (output, stdout_end) = OutputPipe::new(session.limits.output, Breach::Stdout)?;
        let (stderr, stderr_end) = OutputPipe::new(session.limits.output, Breach::Stderr)?;
        session.launch(arguments, [stdin.as_fd(), stdout_end.as_fd(), stderr_end.as_fd()])?;
        Ok(Self::new(session, Pipes { output, stderr, stdout: None }, Some(input_pipe.into())))
    }

    fn on_fifos(
        session: &'s mut Session<'r>,
        arguments: &[OsString],
        [incoming, outgoing]: [&str; 2],
        input: &Content,
    ) -> Result<Self> {
        let folder = session.sandbox().folder()?.try_clone_to_owned()?;
        let flags = OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let open = |name, mode: OFlags| openat(&folder, name, mode | flags, Mode::empty());
        session.sandbox().make_fifo(incoming)?;
        session.sandbox().make_fifo(outgoing)?;
        let limit = session.limits.output;
        let output = OutputPipe::on(open(outgoing, OFlags::RDONLY)?, limit, Breach::Stdout);
        let (stdout, stdout_end) = OutputPipe::new(limit, Breach::Stdout)?;
        let (stderr, stderr_end) = OutputPipe::new(limit, Breach::Stderr)?;
        let stdin = sandbox::input_file(input.reader())?;
        session.launch(arguments, [stdin.as_fd(), stdout_end.as_fd(), stderr_end.as_fd()])?;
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
        Ok(Self::new(session, Pipes { output, stderr, stdout: Some(stdout) }, input_pipe))
    }

    fn new(session: &'s mut Session<'r>, pipes: Pipes, input_pipe: Option<OwnedFd>) -> Self {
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
        self.pipes.as_ref().is_none_or(|pipes| pipes.output.awaited().is_none())
    }

    fn awaited(&self, other: &Party<'_, '_>) -> [Option<(BorrowedFd<'_>, PollFlags)>; 5] {
        let Some(Pipes { output, stderr, stdout }) = &self.pipes else { return [None; 5] };
        let input_pipe = self.input_pipe.as_ref().filter(|_| !self.pending_input.is_empty());
        [
            Some((self.session.sandbox().as_fd(), PollFlags::IN)),
            // A party that does not read holds the other up, as a plain pipe would.
            output.awaited().filter(|_| other.pending_input.len() < PIPE_SIZE),
            stderr.awaited(),
            stdout.as_ref().and_then(OutputPipe::awaited),
            input_pipe.map(|pipe| (pipe.as_fd(), PollFlags::OUT)),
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
        let Some(Pipes { mut output, mut stderr, mut stdout }) = self.pipes.take() else {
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
        stderr.keep(events[2])?;
        stdout.iter_mut().try_for_each(|stdout| stdout.keep(events[3]))?;
        if output.breach().or(stderr.breach()).is_some() {
            self.session.sandbox().stop();
        } else if events[0].is_empty()
            || events[2..4].iter().any(|events| events.contains(PollFlags::IN))
        {
            self.pipes = Some(Pipes { output, stderr, stdout });
            return Ok(false);
        }
        // The end of its output may still be in the pipe.
        while let [events] = wait([output.awaited()], Duration::ZERO)?
            && events.contains(PollFlags::IN)
        {
            relay(&mut output, events)?;
        }
        self.pending_input.clear();
        self.execution = Some(self.session.finish(stdout.unwrap_or(output), stderr)?);
        Ok(true)
    }

    /// Writes as much pending input as fits. Input that nobody will read is dropped, so that the
    /// other side meets no broken pipe.
    fn deliver_input(&mut self) {
        if self.pending_input.is_empty() {
            return;
        }
        let input_pipe = self.input_pipe.as_ref().filter(|_| self.execution.is_none());
        match input_pipe.map(|mut pipe| pipe.write(&self.pending_input)) {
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
    /// The prefix of the party that is in the middle of a line.
    mid_line: Option<&'static str>,
}

impl Transcript {
    fn record(&mut self, prefix: &'static str, chunk: &[u8]) -> io::Result<()> {
        let mut prefixed = Vec::new();
        for line in chunk.split_inclusive(|&byte| byte == b'\n') {
            match self.mid_line {
                Some(writer) if writer == prefix => {}
                Some(_) => write!(prefixed, "\n{prefix}")?,
                None => prefixed.extend_from_slice(prefix.as_bytes()),
            }
            prefixed.extend_from_slice(line);
            self.mid_line = (!line.ends_with(b"\n")).then_some(prefix);
        }
        self.text.write_all(&prefixed)
    }
}
