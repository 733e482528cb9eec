//! From facts and limits to a verdict.

use std::path::PathBuf;
use std::sync::Arc;

use super::phrases::last_words::was_refused_memory;
use crate::exec::signals::{name_of, number_of};
use crate::files::Content;
use crate::model::units::{show_duration, show_size};
use crate::model::{Breach, Diagnostic, Ending, ExitRule, Facts, Limits, Signal, Verdict};

#[derive(Clone, Debug)]
pub(crate) struct Ruling {
    pub verdict: Verdict,
    pub message: Option<Diagnostic>,
    /// Partial credit.
    pub score: Option<f64>,
    /// What a checker gave an accepted output, where there is no full score.
    pub points: Option<f64>,
    /// The output is accepted so far, and the program must run again.
    pub next_pass: Option<Arc<NextPass>>,
}

#[derive(Debug)]
pub(crate) struct NextPass {
    pub input: Arc<Content>,
    /// What else the checker left in its feedback folder, which it must find there again.
    pub feedback: Vec<(PathBuf, Content)>,
}

impl Ruling {
    pub(crate) const ACCEPTED: Self =
        Self { verdict: Verdict::Ac, message: None, score: None, points: None, next_pass: None };

    pub(crate) fn new(verdict: Verdict, message: impl Into<Diagnostic>) -> Self {
        Self { verdict, message: Some(message.into()), ..Self::ACCEPTED }
    }

    /// Whether the program has lost all credit, whatever it does next.
    pub(crate) fn is_rejection(&self) -> bool {
        self.verdict != Verdict::Ac && self.score.is_none()
    }

    /// Returns whichever gives less credit. This ruling itself must not be a rejection.
    pub(crate) fn or_worse(self, later: Self) -> Self {
        let is_worse =
            later.is_rejection() || later.score.unwrap_or(1.0) < self.score.unwrap_or(1.0);
        if is_worse { later } else { self }
    }

    /// Returns the message without its hints, to follow the name of whoever is at fault.
    pub(crate) fn headline(&self) -> String {
        self.message.as_ref().map(Diagnostic::headline).unwrap_or_default()
    }
}

/// Returns the failure that holds whatever the program printed: a broken limit, or else a crash.
/// Where `exit` is not plain success, a wrong code is no crash, and is left to the caller.
/// `stderr_excerpt` gives the start and end of its standard error.
pub(crate) fn execution_failure(
    facts: &Facts,
    limits: &Limits,
    exit: ExitRule,
    stderr_excerpt: impl FnOnce() -> String,
) -> Option<Ruling> {
    if let Some(ruling) = broken_limit(facts, limits) {
        return Some(ruling);
    }
    let crash = match facts.ending {
        Ending::Exited(0) => return None,
        Ending::Exited(code) => format!("exited with code {code}"),
        Ending::Signalled(Signal::FileSizeLimit) => {
            let limit = show_size(limits.disk);
            let message = format!("wrote a file larger than the working folder's limit of {limit}");
            return Some(Ruling::new(Verdict::Ole, message));
        }
        Ending::Signalled(signal) => format!("crashed: {}", describe_signal(signal)),
        Ending::Stopped => "was stopped".to_owned(),
    };
    if was_refused_memory(facts.ending, &stderr_excerpt()) {
        let limit = show_size(limits.memory);
        let message = format!("asked for more memory than it could get; the limit is {limit}");
        return Some(Ruling::new(Verdict::Mle, message));
    }
    let may_fail = exit != ExitRule::SUCCESS && matches!(facts.ending, Ending::Exited(_));
    (!may_fail).then(|| Ruling::new(Verdict::Re, crash))
}

fn broken_limit(facts: &Facts, limits: &Limits) -> Option<Ruling> {
    let memory = facts.memory.unwrap_or(0);
    // A program can pass a limit and end between two samples.
    let breach = facts
        .breach
        .filter(|&breach| breach != Breach::Wall)
        .or((memory > limits.memory).then_some(Breach::Memory))
        .or((facts.cpu > limits.time).then_some(Breach::Time))
        .or((facts.own_wall() > limits.wall).then_some(Breach::Wall))
        .or(facts.breach)?;
    // Of a program that was stopped, nobody knows by how much it would have missed the limit.
    let was_stopped = facts.ending == Ending::Stopped;
    let over = |excess: String| if was_stopped { "past".to_owned() } else { excess + " over" };
    let excess = |used: u64, limit: u64| {
        format!("{} the limit of {}", over(show_size(used.saturating_sub(limit))), show_size(limit))
    };
    let written = |bytes: u64, place: &str, limit: u64| {
        format!("wrote {} to {place}, {}", show_size(bytes), excess(bytes, limit))
    };
    let (cpu, wall) = (show_duration(facts.cpu), show_duration(facts.own_wall()));
    let what = match breach {
        Breach::Time => {
            let over = over(show_duration(facts.cpu.saturating_sub(limits.time)));
            format!("used {cpu} of CPU time, {over} the limit of {}", show_duration(limits.time))
        }
        Breach::Memory if was_stopped => {
            let limit = show_size(limits.memory);
            let message =
                format!("was stopped at the memory limit of {limit}, and may need much more");
            return Some(Ruling::new(Verdict::Mle, message));
        }
        Breach::Wall => {
            let state = if facts.is_idle() { "was idle" } else { "ran" };
            let limit = show_duration(limits.wall);
            format!(
                "{state} for {wall} with {cpu} of CPU time, past the wall-time limit of {limit}"
            )
        }
        Breach::Memory => {
            format!("used {} of memory, {}", show_size(memory), excess(memory, limits.memory))
        }
        Breach::Stdout(bytes) => written(bytes, "standard output", limits.output),
        Breach::Stderr(bytes) => written(bytes, "standard error", limits.output),
        Breach::OutputFile(bytes) => written(bytes, "its output file", limits.output),
        Breach::Disk(bytes) => written(bytes, "its working folder", limits.disk),
        Breach::Files(files) => {
            format!("made {files} files in its working folder, over the limit of {}", limits.files)
        }
        Breach::Processes(tasks) => {
            format!("had {tasks} processes and threads, over the limit of {}", limits.processes)
        }
    };
    let verdict = match breach {
        Breach::Time | Breach::Wall => Verdict::Tle,
        Breach::Memory => Verdict::Mle,
        Breach::Processes(_) => Verdict::Re,
        Breach::Stdout(_) | Breach::Stderr(_) | Breach::OutputFile(_) => Verdict::Ole,
        Breach::Disk(_) | Breach::Files(_) => Verdict::Ole,
    };
    let stopped = if was_stopped { ", and was stopped" } else { "" };
    Some(Ruling::new(verdict, what + stopped))
}

/// What the common signals mean, and what to look for after each.
const SIGNALS: [(Signal, &str, &str); 10] = [
    (
        Signal::Segfault,
        "segmentation fault",
        "an index out of range, a null pointer or endless recursion",
    ),
    (Signal::Abort, "aborted", "a failed assertion, an uncaught exception or a damaged heap"),
    (Signal::Arithmetic, "arithmetic error", "an integer division or remainder by zero"),
    (
        Signal::IllegalInstruction,
        "illegal instruction",
        "a function that ends without returning a value",
    ),
    (Signal::BusError, "bus error", ""),
    (Signal::Trap, "trap", ""),
    (Signal::BrokenPipe, "broken pipe", ""),
    (Signal::Kill, "killed", ""),
    (Signal::Terminate, "terminated", ""),
    (Signal::BadSystemCall, "forbidden system call", ""),
];

fn describe_signal(signal: Signal) -> String {
    let name = name_of(signal).unwrap_or("no name");
    match SIGNALS.iter().find(|row| row.0 == signal) {
        Some((_, meaning, "")) => format!("{meaning} ({name})"),
        Some((_, meaning, suspects)) => format!("{meaning} ({name})\nlook for {suspects}"),
        None => format!("signal {} ({name})", number_of(signal)),
    }
}
