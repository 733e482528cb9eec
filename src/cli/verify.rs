//! `casejudge verify`

use std::path::PathBuf;

use anyhow::Result;

use super::call::Call;
use super::destination::Destination;
use super::exit::{Exit, StrictFlag, print};
use super::judging::{self, JudgingFlags};
use crate::commands::setup::Request;
use crate::commands::verify::{self, Status, Verification};
use crate::judge::{Job, Options, Problem};
use crate::report::terminal_width;
use crate::settings::TrustedFlags;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge verify cases
  casejudge verify tests --validator validate.py --reference brute.cpp")]
#[command(mut_args = super::short_help::only(&[
    "html", "reference", "validator", "strict", "time-limit", "memory-limit", "filter", "reuse",
]))]
pub(super) struct Args {
    /// A folder or a zip of cases
    suite: PathBuf,
    /// Write a page that shows the example programs against the groups
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    trusted: TrustedFlags,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    judging: JudgingFlags,
    #[command(flatten)]
    reuse: judging::ReuseFlag,
}

pub(super) fn execute(args: Args, call: &Call) -> Result<Exit> {
    let cancel = call.listen()?;
    let page = args.html.as_deref().map(Destination::check).transpose()?;
    let request = Request {
        settings: args.trusted.layer(),
        derives_unstated_limit: true,
        tends_answers: true,
        reuse: args.reuse.reuse,
        ..Request::default()
    };
    let setup = args.judging.set_up(&args.suite, request, call)?;
    let (records, mut verifications) = (setup.records.as_ref(), Vec::new());
    for problem in &setup.problems {
        let (is_partial, builder) = (args.is_part_of(problem), &setup.builder);
        let verification =
            Verification::begin(problem, is_partial, records, builder, &setup.options);
        cancel.check()?;
        verifications.push(verification.unwrap_or_else(|error| Verification::failed(&error)));
    }
    let judge = |jobs: &[Job<'_>], options: &Options| setup.judge_quietly("judging", jobs, options);
    let jobs = Vec::from_iter(
        verifications.iter().flat_map(|verification| verification.jobs.iter().cloned()),
    );
    let mut runs = judge(&jobs, &setup.options)?.into_iter();

    let mut reports = Vec::new();
    for (Problem { suite, .. }, verification) in setup.problems.iter().zip(verifications) {
        let runs = runs.by_ref().take(verification.jobs.len()).collect();
        let derived = setup.derived_limits.get(&suite.name);
        reports.push(verification.conclude(suite, runs, derived, &setup.options, &judge)?);
    }
    if page != Some(Destination::Stdout) {
        print(&verify::draw(&reports, setup.refused.len(), terminal_width()))?;
    }
    if let Some(page) = page {
        page.write(|out| verify::write_page(&reports, setup.refused.len(), out))?;
    }
    let findings = || reports.iter().flat_map(|report| &report.findings);
    for finding in findings().filter(|finding| finding.status == Status::Warning) {
        call.warnings.add(&format!(
            "{}: {}",
            finding.subject,
            finding.text.lines().next().unwrap_or_default()
        ));
    }
    let exits = findings().map(|finding| match finding.status {
        Status::Error => Exit::Error,
        Status::Fault => Exit::Failed,
        Status::Warning | Status::Ok | Status::Note | Status::Unchecked => Exit::Passed,
    });
    let least = if setup.refused.is_empty() { Exit::Passed } else { Exit::Error };
    Ok(args.strict.apply(exits.fold(least, Exit::max), &call.warnings))
}

impl Args {
    fn is_part_of(&self, problem: &Problem) -> bool {
        let real = self.suite.canonicalize().ok().zip(problem.suite.root.canonicalize().ok());
        let is_subfolder =
            real.is_some_and(|(given, root)| given != root && given.starts_with(root));
        is_subfolder || !self.judging.filter.is_empty()
    }
}
