//! How the command ends, and how it prints errors and warnings.

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;

use crate::report::inert;

/// In rising order: the highest that applies wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Passed = 0,
    Failed = 1,
    Error = 2,
    Interrupted = 130,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Prints a command's whole result. A reader that has gone away is no error.
pub(super) fn print(text: &str) -> anyhow::Result<Exit> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(Exit::Passed),
    }
}

pub(super) fn report_error(error: &anyhow::Error) -> Exit {
    say("error", AnsiColor::Red.on_default().bold(), &format!("{error:#}"));
    Exit::Error
}

pub(super) fn warn(message: &str) {
    say("warning", AnsiColor::Yellow.on_default().bold(), message);
}

pub(super) fn note(message: &str) {
    say("note", Style::new().bold(), message);
}

fn say(label: &str, style: Style, message: &str) {
    let lines: Vec<_> = message.lines().map(inert).collect();
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n  | "));
}
