//! A program and an interactor talking through the judge, which keeps the transcript.

mod cutoff;
mod line;
mod party;
mod spin;
mod transcript;

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::PollFlags;

pub(crate) use self::cutoff::Cutoff;
use self::party::Party;
use self::spin::Spinner;
use self::transcript::{Speaker, Transcript};
use super::capture::wait_into;
use super::{Cancel, Execution, Session};
use crate::files::Content;

/// How long the end of the program's output is kept from the interactor. An interactor that
/// rejects within this time rejects what the program wrote, not that it stopped.
const GRACE: Duration = Duration::from_millis(100);

/// No event tells that a FIFO has got its reader, so it is tried this often.
const FIFO_PERIOD: Duration = Duration::from_millis(1);

/// How the interactor is connected to the program.
pub(crate) enum Connection<'a> {
    /// The program has one process, and each side uses its standard streams.
    Streams,
    /// The interactor's first arguments are two FIFOs for each process: from it, and then to it. Its
    /// standard input is `input`, and its standard output is kept.
    Fifos {
        input: &'a Content,
        /// Each process gets FIFOs too: the one to read, and then the one to write.
        fifo_arguments: bool,
        /// Both sides get each pair the other way round.
        swapped: bool,
    },
}

pub(crate) struct Interaction {
    /// In the order in which they ended.
    pub processes: Vec<Process>,
    pub interactor: Execution,
    pub transcript: Content,
    pub cutoff: Cutoff,
    /// How long nothing had been said when the first process of the program ended.
    pub silence: Duration,
}

/// What became of one process of the program.
pub(crate) struct Process {
    pub index: usize,
    pub execution: Execution,
    /// The interactor ended without having seen this process's output end.
    pub interactor_was_first: bool,
}

/// Runs all until they end. The program is stopped early if the interactor ends first and
/// `is_final` returns true for it. Each of several `processes` gets its index as its last argument.
pub(crate) fn interact(
    processes: &mut [Session<'_>],
    interactor: &mut Session<'_>,
    arguments: &[OsString],
    connection: Connection<'_>,
    is_final: impl Fn(&Session<'_>, &Execution) -> bool,
) -> Result<Interaction> {
    let count = processes.len();
    let mut interactor = match connection {
        Connection::Streams => Party::on_streams(interactor, arguments)?,
        Connection::Fifos { input, swapped, .. } => {
            Party::on_fifos(interactor, count, swapped, arguments, input)?
        }
    };
    let mut programs = Vec::new();
    for (index, session) in processes.iter_mut().enumerate() {
        let arguments = Vec::from_iter((count > 1).then(|| index.to_string().into()));
        programs.push(match connection {
            Connection::Fifos { fifo_arguments: true, swapped, .. } => {
                Party::on_fifos(session, 1, swapped, &arguments, &Content::EMPTY)?
            }
            _ => Party::on_streams(session, &arguments)?,
        });
    }
    let mut transcript = Transcript::new(count);
    let mut output_closed_at: Vec<Option<Instant>> = vec![None; count];
    let (mut interactor_was_first, mut ended) = (vec![false; count], Vec::new());
    let mut events = vec![PollFlags::empty(); count * Party::events(1) + Party::events(count)];
    let (mut spinner, mut cutoff) = (Spinner::default(), Cutoff::default());

    let (mut last_words, mut silence) = ((0, Instant::now()), None);
    while ended.len() < count || interactor.execution.is_none() {
        let has_relayed = spinner
            .spin_through_lines(|| try_relaying(&mut programs, &mut interactor, &mut transcript))?;
        let mut awaited = Vec::with_capacity(events.len());
        for (program, peer) in programs.iter().zip(&interactor.lines) {
            program.list_awaited([peer].into_iter(), &mut awaited);
        }
        interactor.list_awaited(programs.iter().map(|party| &party.lines[0]), &mut awaited);
        let is_opening = interactor.awaits_reader() || programs.iter().any(Party::awaits_reader);
        let period = if is_opening { FIFO_PERIOD } else { Cancel::PERIOD };
        wait_into(&awaited, &mut events, if has_relayed { Duration::ZERO } else { period })?;
        interactor.session.cancel().check()?;

        let (of_programs, of_interactor) = events.split_at(count * Party::events(1));
        for (index, events) in of_programs.chunks(Party::events(1)).enumerate() {
            let peer = &mut interactor.lines[index];
            let relay = |_, chunk: &[u8]| {
                peer.send(chunk);
                transcript.record(Speaker::Program, index, chunk)
            };
            ended.extend(programs[index].step(events, relay)?.then_some(index));
        }
        if transcript.len() != last_words.0 {
            last_words = (transcript.len(), Instant::now());
        }
        if !ended.is_empty() {
            silence.get_or_insert_with(|| last_words.1.elapsed());
        }
        let relay = |index: usize, chunk: &[u8]| {
            programs[index].lines[0].send(chunk);
            transcript.record(Speaker::Interactor, index, chunk)
        };
        if interactor.step(of_interactor, relay)? {
            interactor_was_first = interactor.lines.iter().map(|line| !line.was_hung_up).collect();
            let unread = interactor.lines.iter().map(|line| line.unread()).collect();
            cutoff = Cutoff { transcript_bytes: transcript.len(), unread };
            let is_over = interactor
                .execution
                .as_ref()
                .is_some_and(|execution| is_final(interactor.session, execution));
            let running = programs.iter().zip(&interactor_was_first);
            let running =
                running.filter(|&(it, &was_first)| is_over && was_first && it.execution.is_none());
            running.for_each(|(program, _)| program.session.sandbox().stop());
        }
        for (index, program) in programs.iter_mut().enumerate() {
            if interactor.lines[index].has_closed_output() {
                program.lines[0].hang_up();
            }
            if program.lines[0].has_closed_output() && interactor.lines[index].is_delivered() {
                let since = output_closed_at[index].get_or_insert_with(Instant::now);
                let succeeded = program
                    .execution
                    .as_ref()
                    .is_some_and(|execution| execution.facts.is_success());
                if succeeded || since.elapsed() >= GRACE {
                    interactor.lines[index].hang_up();
                }
            }
        }
    }
    let process = |index: usize| {
        let execution = programs[index].execution.take()?;
        Some(Process { index, execution, interactor_was_first: interactor_was_first[index] })
    };
    let processes = ended.into_iter().map(process).collect::<Option<_>>();
    let (processes, interactor) =
        processes.zip(interactor.execution).context("the interaction did not end")?;
    let (transcript, silence) = (transcript.into_content()?, silence.unwrap_or_default());
    Ok(Interaction { processes, interactor, transcript, cutoff, silence })
}

/// Passes on what is there already, and returns whether there was anything. Reading on the off
/// chance answers sooner than asking `poll` first.
fn try_relaying(
    programs: &mut [Party<'_, '_>],
    interactor: &mut Party<'_, '_>,
    transcript: &mut Transcript,
) -> Result<bool> {
    for (index, (program, peer)) in programs.iter_mut().zip(&mut interactor.lines).enumerate() {
        let line = &mut program.lines[0];
        if line.try_relaying(peer, |chunk| transcript.record(Speaker::Program, index, chunk))?
            || peer
                .try_relaying(line, |chunk| transcript.record(Speaker::Interactor, index, chunk))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
