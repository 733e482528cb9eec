//! `casejudge compare`: the comparison alone.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::exit::{Exit, print};
use super::judging::check_tolerance;
use crate::check::compare::compare_files;
use crate::files::{Cannot, Content, show_path};
use crate::report::{draw_diff, safe_line, terminal_width};
use crate::settings::ComparisonFlags;

const EXAMPLES: &str = "\
Examples:
  casejudge compare 1.out mine.txt
  ./solution < 1.in | casejudge compare 1.out - --tolerance 1e-6

Exits with 0 if the files match, 1 if they differ and 2 on an error.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The answer, or - for standard input
    expected: PathBuf,

    /// The output to check, or - for standard input
    actual: PathBuf,

    #[command(flatten)]
    comparison: ComparisonFlags,
}

pub(super) fn execute(args: Args) -> anyhow::Result<Exit> {
    let how = check_tolerance(args.comparison.layer())?.comparison();
    if is_standard_input(&args.expected) && is_standard_input(&args.actual) {
        bail!("only one of the two files can be standard input");
    }
    let (expected, actual) = (open(&args.expected)?, open(&args.actual)?);
    let mismatch = compare_files(&expected, &actual, &how).with_context(|| {
        format!("cannot compare {} with {}", show_path(&args.expected), show_path(&args.actual))
    })?;
    let Some(mismatch) = mismatch else { return Ok(Exit::Passed) };
    let message =
        mismatch.message.to_string().lines().map(safe_line).collect::<Vec<_>>().join("\nhint: ");
    print(&format!("{message}\n{}", draw_diff(&mismatch.diff, terminal_width())))?;
    Ok(Exit::Failed)
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn open(path: &Path) -> anyhow::Result<Content> {
    if is_standard_input(path) {
        return Content::from_stream(io::stdin().lock()).context("cannot read standard input");
    }
    Content::open(path).cannot("read", path)
}
