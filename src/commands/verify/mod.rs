//! Checking a suite itself: its files, its inputs, its answers and its example programs.

mod answers;
mod cases;
mod draw;
mod finding;
mod page;
mod programs;
mod requirements;
mod sanitizers;
mod time_limit;
mod tools;

use anyhow::Result;

pub(crate) use self::draw::draw;
pub(crate) use self::finding::{Finding, Status};
pub(crate) use self::page::write_page;
use self::programs::PlannedExample;
pub(crate) use self::time_limit::{DerivedLimit, Judge, LIMIT_FOR_TIMING, derive as derive_limit};
use crate::judge::store::Records;
use crate::judge::{Job, Options, Problem};
use crate::model::Run;
use crate::program::Builder;
use crate::suite::Suite;

pub(crate) struct Report<'a> {
    pub suite: &'a Suite,
    pub findings: Vec<Finding>,
    /// Those of the example programs.
    pub runs: Vec<Run>,
}

/// One suite's check, once all is done that needs no judging.
#[derive(Default)]
pub(crate) struct Verification<'a> {
    /// To be judged: the references, then the examples.
    pub jobs: Vec<Job<'a>>,
    /// How many of the jobs are references.
    references: usize,
    findings: Vec<Finding>,
    examples: Vec<PlannedExample>,
    /// Some cases were left out, so a wrong program may pass the rest.
    is_partial: bool,
}

impl<'a> Verification<'a> {
    /// `is_partial` says that the user asked for only some of the suite's cases.
    pub(crate) fn begin(
        problem: &'a Problem,
        is_partial: bool,
        records: Option<&Records>,
        builder: &Builder,
        options: &Options,
    ) -> Result<Self> {
        let mut findings = Vec::new();
        let judgeable = cases::check(problem, records, builder, options, &mut findings)?;
        let mut jobs = answers::jobs(problem, &judgeable, builder)?;
        let references = jobs.len();
        let examples = programs::plan(problem, &judgeable, builder, &mut jobs)?;
        if jobs.is_empty() && !problem.is_interactive() {
            let mend = "pass --reference, or put a right program in submissions/accepted";
            findings.push(Finding::new(Status::Unchecked, "answers", mend));
        }
        let is_partial = is_partial || judgeable.len() < problem.suite.cases.len();
        Ok(Self { jobs, references, findings, examples, is_partial })
    }

    /// Stands for a check that could not begin, so that the other suites are still checked.
    pub(crate) fn failed(error: &anyhow::Error) -> Self {
        let findings = vec![Finding::new(Status::Error, "not checked", format!("{error:#}"))];
        Self { findings, ..Self::default() }
    }

    /// `runs` has one for each of the jobs. `derived` is the time limit, if it was not stated.
    pub(crate) fn conclude(
        mut self,
        suite: &'a Suite,
        mut runs: Vec<Run>,
        derived: Option<&DerivedLimit>,
        options: &Options,
        judge: Judge<'_>,
    ) -> Result<Report<'a>> {
        let references = Vec::from_iter(runs.drain(..self.references));
        let demands = || self.examples.iter().flatten();
        let limit = match derived {
            Some(derived) => Some(derived.finding("derived as")),
            None => {
                DerivedLimit::suggest(&suite.checks.timing, runs.iter().zip(demands()), &references)
                    .map(|suggested| suggested.finding("-t auto would give"))
            }
        };
        let judged = self.jobs[self.references..].iter().zip(&runs).zip(demands());
        let slow = judged.filter_map(|((job, run), demands)| {
            time_limit::second_chance(job, run, &demands.requirements)
        });
        // A case that was left out may be the one on which a program is far too slow.
        let slow = Vec::from_iter(slow.filter(|_| !self.is_partial));
        let again = judge(&slow, &Options { fail_fast: true, ..options.clone() })?;
        let is_right = references.iter().map(|_| true).chain(demands().map(|own| own.is_accepted));
        let judged = self.jobs.iter().zip(references.iter().chain(&runs)).zip(is_right);
        let right = judged
            .filter(|((_, run), is_right)| *is_right && run.verdict == crate::model::Verdict::Ac);
        let undefined = sanitizers::findings(right.map(|((job, _), _)| job), options, judge)?;

        self.findings.extend(references.iter().flat_map(answers::findings));
        self.findings.extend(programs::findings(self.examples, &runs, self.is_partial));
        let barely = slow.iter().zip(&again);
        self.findings.extend(barely.filter_map(|(job, run)| time_limit::barely_too_slow(job, run)));
        self.findings.extend(undefined.into_iter().chain(limit));
        Ok(Report { suite, findings: self.findings, runs })
    }
}
