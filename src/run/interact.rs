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

use super::capture::{PIPE_SIZE, Tap, wait};
use super::{Cancel, Outcome, Session};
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
    pub program: Outcome,
    pub interactor: Outcome,
    /// The interactor ended without having seen the program's output end.
    pub interactor_was_first: bool,
    pub transcript: Content,
}

/// `is_final` says of the interactor's outcome whether the program need not run on.
pub(crate) fn interact(
    program: &mut Session<'_>,
    interactor: &mut Session<'_>,
    arguments: &[OsString],
    wiring: Wiring<'_>,
    is_final: impl Fn(&Session<'_>, &Outcome) -> bool,
) -> Result<Interaction> {
    let mut judge = match wiring {
        Wiring::Streams => Party::on_streams(interactor, arguments)?,
        Wiring::Fifos { from_program, to_program, input } => {
            Party::on_fifos(interactor, arguments, [from_program, to_program], input)?
        }
    };
    let mut solver = Party::on_streams(program, &[])?;
    let mut transcript = Transcript::default();
    let mut solver_fell_silent: Option<Instant> = None;
    let mut interactor_was_first = false;

    while solver.outcome.is_none() || judge.outcome.is_none() {
        let ([a, b, c, d, e], [f, g, h, i, j]) = (solver.awaited(&judge), judge.awaited(&solver));
        let events = wait([a, b, c, d, e, f, g, h, i, j], Cancel::PERIOD)?;
        solver.session.cancel().check()?;
        solver.step(&events[..5], &mut judge, |chunk| transcript.record("> ", chunk))?;
        if judge.step(&events[5..], &mut solver, |chunk| transcript.record("< ", chunk))? {
            interactor_was_first = judge.ear.is_some() || judge.hung_up;
            if judge.outcome.as_ref().is_some_and(|outcome| is_final(judge.session, outcome))
                && interactor_was_first
            {
                solver.session.sandbox().stop();
            }
        }
        if judge.is_silent() && solver.unheard.is_empty() {
            solver.ear = None;
        }
        if solver.is_silent() && judge.unheard.is_empty() {
            let since = solver_fell_silent.get_or_insert_with(Instant::now);
            let ended_well =
                solver.outcome.as_ref().is_some_and(|outcome| outcome.facts.is_success());
            if ended_well || since.elapsed() >= GRACE {
                judge.ear = None;
            }
        }
    }
    let (Some(program), Some(interactor)) = (solver.outcome, judge.outcome) else {
        bail!("the interaction did not end")
    };
    Ok(Interaction { program, interactor, interactor_was_first, transcript: transcript.text.0 })
}

/// One of the two processes.
struct Party<'s, 'r> {
    session: &'s mut Session<'r>,
    /// While it runs: what it says to the other, its standard error, and with FIFOs its standard output.
    taps: Option<(Tap, Tap, Option<Tap>)>,
    ear: Option<File>,
    /// It closed its own input.
    hung_up: bool,
    unheard: Vec<u8>,
    outcome: Option<Outcome>,
}

impl<'s, 'r> Party<'s, 'r> {
    fn on_streams(session: &'s mut Session<'r>, arguments: &[OsString]) -> Result<Self> {
        let (stdin, ear) = io::pipe()?;
        rustix::io::ioctl_fionbio(&ear, true)?;
        let (voice, stdout) = Tap::new(session.limits.output, Breach::Stdout)?;
        let (errors, stderr) = Tap::new(session.limits.output, Breach::Stderr)?;
        session.launch(arguments, [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()])?;
        Ok(Self::new(session, (voice, errors, None), Some(ear.into())))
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
        let voice = Tap::on(open(outgoing, OFlags::RDONLY)?, session.limits.output, Breach::Stdout);
        let (result, stdout) = Tap::new(session.limits.output, Breach::Stdout)?;
        let (errors, stderr) = Tap::new(session.limits.output, Breach::Stderr)?;
        session.launch(
            arguments,
            [sandbox::input_file(input.reader())?.as_fd(), stdout.as_fd(), stderr.as_fd()],
        )?;
        // A FIFO opens for writing only once it has a reader. The interactor's limits bound the wait.
        let ear = loop {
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
        Ok(Self::new(session, (voice, errors, Some(result)), ear))
    }

    fn new(
        session: &'s mut Session<'r>,
        taps: (Tap, Tap, Option<Tap>),
        ear: Option<OwnedFd>,
    ) -> Self {
        Self {
            session,
            taps: Some(taps),
            hung_up: ear.is_none(),
            ear: ear.map(File::from),
            unheard: Vec::new(),
            outcome: None,
        }
    }

    fn is_silent(&self) -> bool {
        self.taps.as_ref().is_none_or(|(voice, ..)| voice.awaited().is_none())
    }

    fn awaited(&self, other: &Party<'_, '_>) -> [Option<(BorrowedFd<'_>, PollFlags)>; 5] {
        let Some((voice, errors, result)) = &self.taps else { return [None; 5] };
        [
            Some((self.session.sandbox().as_fd(), PollFlags::IN)),
            // A party that does not listen holds the other up, as a plain pipe would.
            voice.awaited().filter(|_| other.unheard.len() < PIPE_SIZE),
            errors.awaited(),
            result.as_ref().and_then(Tap::awaited),
            self.ear
                .as_ref()
                .filter(|_| !self.unheard.is_empty())
                .map(|ear| (ear.as_fd(), PollFlags::OUT)),
        ]
    }

    /// Acts on the events of [`Self::awaited`]. Returns whether this party has just ended.
    fn step(
        &mut self,
        events: &[PollFlags],
        other: &mut Party<'_, '_>,
        mut record: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> Result<bool> {
        self.listen();
        let Some((mut voice, mut errors, mut result)) = self.taps.take() else { return Ok(false) };
        let mut relay = |voice: &mut Tap, events: PollFlags| {
            voice.pass(events, |_, chunk| {
                other.unheard.extend_from_slice(chunk);
                other.listen();
                record(chunk)
            })
        };
        relay(&mut voice, events[1])?;
        errors.keep(events[2])?;
        result.iter_mut().try_for_each(|result| result.keep(events[3]))?;
        if voice.breach().or(errors.breach()).is_some() {
            self.session.sandbox().stop();
        } else if events[0].is_empty()
            || events[2..4].iter().any(|events| events.contains(PollFlags::IN))
        {
            self.taps = Some((voice, errors, result));
            return Ok(false);
        }
        // Its last words may have been held up.
        while let [events] = wait([voice.awaited()], Duration::ZERO)?
            && events.contains(PollFlags::IN)
        {
            relay(&mut voice, events)?;
        }
        self.unheard.clear();
        self.outcome = Some(self.session.finish(result.unwrap_or(voice), errors)?);
        Ok(true)
    }

    /// Hands over as much as fits. What nobody is left to hear is dropped, so the speaker meets no broken pipe.
    fn listen(&mut self) {
        if self.unheard.is_empty() {
            return;
        }
        match self
            .ear
            .as_ref()
            .filter(|_| self.outcome.is_none())
            .map(|mut ear| ear.write(&self.unheard))
        {
            Some(Ok(written)) => drop(self.unheard.drain(..written)),
            Some(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => {}
            broken => {
                self.hung_up |= broken.is_some();
                self.unheard.clear();
            }
        }
    }
}

#[derive(Default)]
struct Transcript {
    text: Spool,
    /// The mark of whoever is in the middle of a line.
    speaking: Option<&'static str>,
}

impl Transcript {
    fn record(&mut self, mark: &'static str, chunk: &[u8]) -> io::Result<()> {
        let mut marked = Vec::new();
        for line in chunk.split_inclusive(|&byte| byte == b'\n') {
            match self.speaking {
                Some(speaker) if speaker == mark => {}
                Some(_) => write!(marked, "\n{mark}")?,
                None => marked.extend_from_slice(mark.as_bytes()),
            }
            marked.extend_from_slice(line);
            self.speaking = (!line.ends_with(b"\n")).then_some(mark);
        }
        self.text.write_all(&marked)
    }
}
