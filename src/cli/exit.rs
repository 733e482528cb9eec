//! How the command ends, and how it prints errors and warnings.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Mutex;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, anyhow};

use crate::lock::lock;
use crate::model::units::count;
use crate::report::safe_line;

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

/// Prints one line of untrusted text.
pub(super) fn print_line(line: &str) -> anyhow::Result<Exit> {
    print(&format!("{}\n", safe_line(line)))
}

pub(super) fn report_error(error: &anyhow::Error) -> Exit {
    say("error", AnsiColor::Red.on_default().bold(), &format!("{error:#}"));
    Exit::Error
}

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Prints a warning, and keeps it for the reports and `--strict`. A repeated one is dropped.
pub(super) fn warn(message: &str) {
    let mut warnings = lock(&WARNINGS);
    if !warnings.iter().any(|earlier| earlier == message) {
        say("warning", AnsiColor::Yellow.on_default().bold(), message);
        warnings.push(message.to_owned());
    }
}

pub(super) fn warnings() -> Vec<String> {
    lock(&WARNINGS).clone()
}

/// Starts afresh, as each round of `--watch` does.
pub(super) fn forget_warnings() {
    lock(&WARNINGS).clear();
}

#[derive(clap::Args)]
pub(super) struct StrictFlag {
    /// Exit with 2 if there is any warning; reports are still written
    #[arg(long)]
    strict: bool,
}

impl StrictFlag {
    /// Returns how the command ends, now that all its warnings are known.
    pub(super) fn apply(&self, exit: Exit) -> Exit {
        let warnings = lock(&WARNINGS).len();
        if !self.strict || warnings == 0 {
            return exit;
        }
        exit.max(report_error(&anyhow!("--strict fails on {}", count(warnings, "warning"))))
    }
}

pub(super) fn note(message: &str) {
    say("note", Style::new().bold(), message);
}

fn say(label: &str, style: Style, message: &str) {
    let lines: Vec<_> = message.lines().map(safe_line).collect();
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n  | "));
}
