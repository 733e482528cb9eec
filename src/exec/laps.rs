//! A run that reports events, each of which gives it new clocks. So one process can hold many tests
//! to a limit each.

use std::io::{self, PipeWriter, Write};
use std::os::fd::AsFd;

use anyhow::{Context, Result};
use rustix::event::PollFlags;

use super::capture::{OutputPipe, wait};
use super::sandbox::Report;
use super::{Cancel, Session};
use crate::model::{Breach, Facts, Limits};

/// So much of each stream's start, and of its end, is kept for a lap.
const MOST_KEPT: usize = 32 * 1024;

/// What a program did since its last event.
pub(crate) struct Lap {
    pub facts: Facts,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The line of the event that ended the lap. Without one, the program has ended.
    pub event: Option<Vec<u8>>,
}

/// A running program that prints each event on a line after a password, and waits for an answer.
pub(crate) struct Laps<'s, 'a> {
    session: &'s mut Session<'a>,
    password: String,
    answers: PipeWriter,
    pipes: [OutputPipe; 2],
    /// The end of standard output, which may be the start of an event.
    unread: Vec<u8>,
    is_waiting: bool,
    is_running: bool,
}

impl<'a> Session<'a> {
    /// Starts the program under the session's limits.
    pub(crate) fn start_laps(&mut self) -> Result<Laps<'_, 'a>> {
        let (stdin, mut answers) = io::pipe().context("cannot make a pipe")?;
        let password = format!("{:032x}", fastrand::u128(..));
        writeln!(answers, "{password}")?;
        let (stdout, its_stdout) = OutputPipe::new(self.limits.output, Breach::Stdout)?;
        let (stderr, its_stderr) = OutputPipe::new(self.limits.output, Breach::Stderr)?;
        self.launch(&[], [stdin.as_fd(), its_stdout.as_fd(), its_stderr.as_fd()])?;
        let (pipes, unread) = ([stdout, stderr], Vec::new());
        Ok(Laps {
            session: self,
            password,
            answers,
            pipes,
            unread,
            is_waiting: false,
            is_running: true,
        })
    }
}

impl Laps<'_, '_> {
    /// Lets the program go on until its next event or its end. After an event it has the `next` limits.
    pub(crate) fn next(&mut self, next: Limits) -> Result<Lap> {
        self.pipes.iter_mut().for_each(OutputPipe::count_anew);
        if std::mem::take(&mut self.is_waiting) {
            // If the program is gone, the sandbox tells of that.
            let _ = self.answers.write_all(b"\n");
        }
        let (mut stdout, mut stderr, mut event) = (Vec::new(), Vec::new(), None);
        loop {
            let end = Some((self.session.sandbox().as_fd(), PollFlags::IN));
            // What it printed before an event is in the pipes by then.
            let most = if event.is_some() { std::time::Duration::ZERO } else { Cancel::PERIOD };
            let [ended, out, err] = wait(
                [end, self.pipes[0].awaited().filter(|_| event.is_none()), self.pipes[1].awaited()],
                most,
            )?;
            self.session.cancel().check()?;
            self.pipes[0].pass(out, |_, chunk| self.unread.write_all(chunk))?;
            self.pipes[1].pass(err, |_, chunk| {
                keep(&mut stderr, chunk);
                Ok(())
            })?;
            let had_event = event.is_some();
            event = event.or_else(|| self.take_event(&mut stdout));
            let breach = self.pipes.iter().find_map(OutputPipe::breach);
            let is_drained = !(out | err).contains(PollFlags::IN);
            let report = match () {
                _ if breach.is_some() => {
                    self.session.sandbox().stop();
                    Report::End(Facts { breach, ..self.session.sandbox_mut().finish()? })
                }
                _ if had_event && is_drained => self.session.sandbox_mut().lap(next)?,
                _ if event.is_none() && !ended.is_empty() && is_drained => {
                    Report::End(self.session.sandbox_mut().finish()?)
                }
                _ => continue,
            };
            return Ok(match report {
                Report::Lap(facts) => {
                    self.is_waiting = true;
                    Lap { facts, stdout, stderr, event }
                }
                Report::End(facts) => {
                    self.is_running = false;
                    keep(&mut stdout, &self.unread);
                    Lap { facts, stdout, stderr, event: None }
                }
            });
        }
    }

    /// Moves what is no part of an event to `stdout`.
    fn take_event(&mut self, stdout: &mut Vec<u8>) -> Option<Vec<u8>> {
        let length = self.password.len();
        let start = memchr::memmem::find(&self.unread, self.password.as_bytes());
        let printed = start.unwrap_or(self.unread.len().saturating_sub(length));
        keep(stdout, self.unread.drain(..printed).as_slice());
        let end = start.and(memchr::memchr(b'\n', &self.unread))?;
        Some(self.unread.drain(..=end).as_slice()[length..end].to_owned())
    }
}

impl Drop for Laps<'_, '_> {
    fn drop(&mut self) {
        if self.is_running {
            self.session.sandbox().stop();
            let _ = self.session.sandbox_mut().finish();
        }
    }
}

fn keep(kept: &mut Vec<u8>, chunk: &[u8]) {
    kept.extend_from_slice(chunk);
    if kept.len() > 2 * MOST_KEPT {
        kept.drain(MOST_KEPT..kept.len() - MOST_KEPT);
    }
}
