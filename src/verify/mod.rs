//! Checking a suite itself: its files, its inputs, its answers and its example programs.

mod answers;
mod cases;
mod draw;
mod finding;
mod programs;
mod requirements;

use anyhow::Result;

pub(crate) use draw::draw;
pub(crate) use finding::{Finding, Status};

use self::programs::PlannedExample;
use crate::build::Builder;
use crate::judge::{Job, Options, Problem};
use crate::model::Run;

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
        builder: &Builder,
        options: &Options,
    ) -> Result<Self> {
        let mut findings = Vec::new();
        let judgeable = cases::check(problem, builder, options, &mut findings)?;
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

    /// `runs` has one for each of the jobs.
    pub(crate) fn conclude(mut self, runs: &[Run]) -> Vec<Finding> {
        let (references, runs) = runs.split_at(self.references);
        self.findings.extend(references.iter().flat_map(answers::findings));
        self.findings.extend(programs::findings(self.examples, runs, self.is_partial));
        self.findings
    }
}
