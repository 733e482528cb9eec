//! How the command ends, and how it prints its result.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, anyhow};

use crate::model::units::count;
use crate::report::console::{Warnings, print_error};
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
    print_error(error);
    Exit::Error
}

#[derive(clap::Args)]
pub(super) struct StrictFlag {
    /// Exit with 2 if there is any warning; reports are still written
    #[arg(long)]
    strict: bool,
}

impl StrictFlag {
    /// Returns how the command ends, now that all its warnings are known.
    pub(super) fn apply(&self, exit: Exit, warnings: &Warnings) -> Exit {
        let warnings = warnings.all().len();
        if !self.strict || warnings == 0 {
            return exit;
        }
        exit.max(report_error(&anyhow!("--strict fails on {}", count(warnings, "warning"))))
    }
}
