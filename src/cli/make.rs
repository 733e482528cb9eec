//! `casejudge make`

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::call::Call;
use super::exit::{Exit, print_line, report_error};
use super::judging::JudgingFlags;
use crate::commands::make::{self, FileEvent, MakeMode};
use crate::commands::setup::{MissingFiles, Request};
use crate::formats::EmptySuite;
use crate::model::summary::by_key;
use crate::model::units::{abridged_list, count};
use crate::report::console::note;
use crate::settings::TrustedFlags;
use crate::suite::Suite;

const MOST_NAMES: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge make tests
  casejudge make tests --check
  casejudge make tests --reference solution.cpp")]
#[command(mut_args = super::short_help::only(&["check", "reference", "validator", "filter"]))]
pub(super) struct Args {
    /// A folder of cases, whose problem.toml may hold [[generate]] tables
    suite: PathBuf,
    /// Write nothing, and exit with 1 if a file is out of date
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    trusted: TrustedFlags,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub(super) fn execute(args: Args, call: &Call) -> Result<Exit> {
    let cancel = call.listen()?;
    let request = Request {
        settings: args.trusted.layer(),
        if_empty: EmptySuite::Allowed,
        missing_files: MissingFiles::Left,
        tends_answers: true,
        ..Request::default()
    };
    let setup = args.judging.set_up(&args.suite, request, call)?;
    let mode = if args.check { MakeMode::Check } else { MakeMode::Write };
    let mut exit = if setup.refused.is_empty() { Exit::Passed } else { Exit::Error };
    for problem in &setup.problems {
        let suite = &problem.suite;
        let events = match make::make(problem, mode, &setup.builder, &setup.options) {
            Ok(events) => events,
            Err(error) => {
                cancel.check()?;
                exit =
                    report_error(&error.context(format!("suite {} is left as it was", suite.name)));
                continue;
            }
        };
        ensure!(
            !events.is_empty() || !suite.cases.is_empty(),
            "suite {} has no input and no recipe; add a NAME.in, or a [[generate]] table to its \
     problem.toml",
            suite.name
        );
        exit = exit.max(report(suite, events, mode, call)?);
    }
    Ok(exit)
}

fn report(suite: &Suite, events: Vec<FileEvent>, mode: MakeMode, call: &Call) -> Result<Exit> {
    let (mut changes, mut conflicts, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    let mut invalid = 0;
    let word = |done, found| if mode == MakeMode::Write { done } else { found };
    for event in events {
        match event {
            FileEvent::Added(name) => changes.push((word("added", "missing"), name)),
            FileEvent::Changed(name) => changes.push((word("changed", "out of date"), name)),
            FileEvent::Removed(name) => changes.push((word("removed", "left over"), name)),
            FileEvent::Conflict(name) => conflicts.push(name),
            FileEvent::HandedOver(name) => {
                note(&format!("{name} was edited, so it is left as it is"))
            }
            FileEvent::Invalid(name, reason) => {
                invalid += 1;
                report_error(&anyhow!("{name} is invalid: {reason}"));
            }
            FileEvent::Failed(name, reason) => failures.push((format!("{reason:#}"), name)),
            FileEvent::Unvalidated(name, reason) => {
                call.warnings.add(&format!("{name} is not used: {reason}"))
            }
        }
    }
    for (reason, names) in by_key(failures.clone()) {
        report_error(&anyhow!("cannot make {}: {reason}", abridged_list(names.iter(), MOST_NAMES)));
    }
    if !conflicts.is_empty() {
        call.warnings.add(&format!(
            "kept, as edited by hand: {}\nthe recipe gives other bytes; remove a file to have it \
             made anew, or give its case a name outside the recipe",
            abridged_list(conflicts.iter(), MOST_NAMES)
        ));
    }
    for (what, names) in by_key(changes.clone()) {
        let (files, names) = (count(names.len(), "file"), abridged_list(names.iter(), MOST_NAMES));
        print_line(&format!("{}: {files} {what}: {names}", suite.name))?;
    }
    let (exit, state) = if !failures.is_empty() {
        (Exit::Error, "not complete")
    } else if invalid > 0 || !conflicts.is_empty() {
        (Exit::Failed, "not up to date")
    } else if mode == MakeMode::Check && !changes.is_empty() {
        (Exit::Failed, "not up to date; run `casejudge make`")
    } else {
        (Exit::Passed, "up to date")
    };
    print_line(&format!("{}: {state}", suite.name)).map(|_| exit)
}
