//! `casejudge verify`

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::exit::{StrictFlag, print};
use super::judging::{self, JudgingFlags, Request};
use super::live::Live;
use crate::judge::{self, Problem};
use crate::report::terminal_width;
use crate::settings::TrustedFlags;
use crate::verify::{self, Status, Verification};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge verify cases
  casejudge verify tests --validator validate.py --reference brute.cpp")]
pub(super) struct Args {
    /// A folder or a zip of cases
    suite: PathBuf,
    #[command(flatten)]
    trusted: TrustedFlags,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    judging: JudgingFlags,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let cancel = judging::begin()?;
    let request = Request { settings: args.trusted.layer(), ..Request::default() };
    let setup = args.judging.set_up(&args.suite, request, &cancel)?;
    let mut verifications = Vec::new();
    for problem in &setup.problems {
        let verification =
            Verification::begin(problem, args.is_part_of(problem), &setup.builder, &setup.options);
        cancel.check()?;
        verifications.push(verification.unwrap_or_else(|error| Verification::failed(&error)));
    }
    let counts = Vec::from_iter(verifications.iter().map(|verification| verification.jobs.len()));
    let jobs = Vec::from_iter(
        verifications.iter_mut().flat_map(|verification| verification.jobs.drain(..)),
    );
    let live = Live::new("judging", &jobs, false).without_notes();
    let mut runs = judge::judge_all(&jobs, &setup.builder, &setup.options, &live).into_iter();
    drop(live);
    cancel.check()?;

    let mut suites = Vec::new();
    for ((problem, verification), count) in setup.problems.iter().zip(verifications).zip(counts) {
        suites.push((
            &problem.suite,
            verification.conclude(&Vec::from_iter(runs.by_ref().take(count))),
        ));
    }
    print(&verify::draw(&suites, setup.refused.len(), terminal_width()))?;
    judging::warn_of_weak_protection();
    let exits = suites.iter().flat_map(|(_, findings)| findings).map(|it| match it.status {
        Status::Error => Exit::Error,
        Status::Fault => Exit::Failed,
        Status::Ok | Status::Note | Status::Unchecked => Exit::Passed,
    });
    let least = if setup.refused.is_empty() { Exit::Passed } else { Exit::Error };
    Ok(args.strict.apply(exits.fold(least, Exit::max)))
}

impl Args {
    fn is_part_of(&self, problem: &Problem) -> bool {
        let real = self.suite.canonicalize().ok().zip(problem.suite.root.canonicalize().ok());
        let is_subfolder =
            real.is_some_and(|(given, root)| given != root && given.starts_with(root));
        is_subfolder || !self.judging.filter.is_empty()
    }
}
