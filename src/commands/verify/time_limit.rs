//! The time limit that the example programs call for, and how far the slow ones are from it.

use std::time::Duration;

use anyhow::{Context, Result};

use super::answers;
use super::finding::{Finding, Status};
use super::programs::Demands;
use crate::judge::{Job, Options, Problem};
use crate::model::units::{show_duration, show_millis, without_trailing_zeros};
use crate::model::{CaseResult, Run, Verdict};
use crate::program::{Builder, plan};
use crate::settings::ProgramSpec;
use crate::suite::{Example, Requirement, Timing};

/// The limit under which programs are timed.
pub(crate) const LIMIT_FOR_TIMING: Duration = Duration::from_secs(30);

/// Judges jobs, and shows how far that has come.
pub(crate) type Judge<'a> = &'a dyn Fn(&[Job<'_>], &Options) -> Result<Vec<Run>>;

pub(crate) struct DerivedLimit {
    pub limit: Duration,
    /// How it came about, such as `2 times the 310 ms of a.py on big, rounded up`.
    pub basis: String,
}

impl DerivedLimit {
    /// Goes by the accepted examples that passed, or else by the references that did.
    pub(super) fn suggest<'a>(
        timing: &Timing,
        examples: impl Iterator<Item = (&'a Run, &'a Demands)>,
        references: &[Run],
    ) -> Option<Self> {
        let passing =
            examples.filter(|(run, demands)| demands.is_accepted && run.verdict == Verdict::Ac);
        let timed = passing.flat_map(|(run, demands)| {
            cases_of(run).filter(|(_, case)| bounds_from_below(&demands.requirements, &case.name))
        });
        let right = references.iter().filter(|run| run.verdict == Verdict::Ac);
        Self::new(timing, timed).or_else(|| Self::new(timing, right.flat_map(cases_of)))
    }

    pub(super) fn finding(&self, lead: &str) -> Finding {
        let text = format!("{lead} {}: {}", show_duration(self.limit), self.basis);
        Finding::new(Status::Ok, "time limit", text)
    }

    /// Takes the slowest of the cases, each of which comes with its program's name.
    fn new<'a>(
        timing: &Timing,
        cases: impl Iterator<Item = (&'a str, &'a CaseResult)>,
    ) -> Option<Self> {
        let (program, case) = cases.max_by(|a, b| a.1.cpu_ms.total_cmp(&b.1.cpu_ms))?;
        let steps = case.cpu_ms / 1000.0 * timing.ac_to_limit / timing.resolution.as_secs_f64();
        let (factor, time) =
            (without_trailing_zeros(timing.ac_to_limit, 2), show_millis(case.cpu_ms));
        Some(Self {
            limit: timing.resolution * (steps.ceil() as u32).max(1),
            basis: format!("{factor} times the {time} of {program} on {}, rounded up", case.name),
        })
    }
}

fn cases_of(run: &Run) -> impl Iterator<Item = (&str, &CaseResult)> {
    run.cases.iter().map(|case| (&*run.program, case))
}

/// Times the examples that must keep to the limit, or else the reference. `problem` has
/// [`LIMIT_FOR_TIMING`]. Tells `warn` of each accepted program that cannot count.
pub(crate) fn derive(
    problem: &Problem,
    builder: &Builder,
    options: &Options,
    judge: Judge<'_>,
    warn: impl Fn(&str),
) -> Result<DerivedLimit> {
    let (cases, timing) = (&problem.suite.cases, &problem.suite.checks.timing);
    let answered =
        Vec::from_iter((0..cases.len()).filter(|&index| !problem.lacks_answer(&cases[index])));
    let (mut right, mut wrong) = (Vec::new(), Vec::new());
    for Example { name, path, is_accepted, requirements } in problem.suite.examples()? {
        let requirements = requirements.unwrap_or_default();
        let is_timed = |&index: &usize| bounds_from_below(&requirements, &cases[index].name);
        let cases = Vec::from_iter(answered.iter().copied().filter(is_timed));
        if cases.is_empty() || !(is_accepted || timing.counts_wrong_programs) {
            continue;
        }
        match plan::of_spec(builder, &ProgramSpec::Path(path), &problem.settings.programs) {
            Ok(recipe) if is_accepted => right.push(Job { problem, name, recipe, cases }),
            Ok(recipe) => wrong.push(Job { problem, name, recipe, cases }),
            Err(reason) if is_accepted => {
                warn(&format!("{name} is not timed: {}", reason.root_cause()))
            }
            Err(_) => {}
        }
    }
    if right.is_empty() {
        right = answers::jobs(problem, &answered, builder)?;
    }
    let mut runs = judge(&right, &Options { fail_fast: true, ..options.clone() })?;
    // A program that fails may have stopped early, or may never end.
    for run in runs.extract_if(.., |run| run.verdict != Verdict::Ac) {
        warn(&format!("{} is not timed, as it gets {}", run.program, run.verdict));
    }
    if !runs.is_empty() {
        runs.extend(judge(&wrong, options)?);
    }
    let timed = runs.iter().flat_map(cases_of);
    let timed = timed.filter(|(_, case)| case.ran() && case.verdict != Verdict::Tle);
    DerivedLimit::new(timing, timed).with_context(|| {
        format!(
            "no time limit can be derived for {}, as it has no right program to time; put one in \
             submissions/accepted, set `reference` in problem.toml, or give -t a time",
            problem.suite.name
        )
    })
}

/// Whether a program's time on the case is a reason to raise the limit.
fn bounds_from_below(requirements: &[Requirement], case: &str) -> bool {
    let forbids_tle = |requirement: &Requirement| {
        requirement.permitted.as_ref().is_some_and(|verdicts| !verdicts.contains(&Verdict::Tle))
    };
    bounds(requirements, case, forbids_tle)
}

fn bounds(requirements: &[Requirement], case: &str, counts: impl Fn(&Requirement) -> bool) -> bool {
    let mut about_it = requirements.iter().filter(|requirement| requirement.is_about(case));
    about_it.clone().any(counts) && !about_it.any(|requirement| requirement.is_untimed)
}

/// Returns a job that runs a program which must be too slow again, with more time, where it was.
pub(super) fn second_chance<'a>(
    job: &Job<'a>,
    run: &Run,
    requirements: &[Requirement],
) -> Option<Job<'a>> {
    let needs_tle =
        |requirement: &Requirement| requirement.required.as_deref() == Some(&[Verdict::Tle]);
    let counts = |case: &CaseResult| {
        case.verdict == Verdict::Tle && bounds(requirements, &case.name, needs_tle)
    };
    let slow = job.cases.iter().zip(&run.cases).filter(|(_, case)| counts(case));
    let mut job = Job { cases: slow.map(|(&index, _)| index).collect(), ..job.clone() };
    let (limits, factor) = (&mut job.recipe.limits, job.problem.suite.checks.timing.limit_to_tle);
    (limits.time, limits.wall) = (limits.time.mul_f64(factor), limits.wall.mul_f64(factor));
    (!job.cases.is_empty()).then_some(job)
}

/// Warns if the run of a second chance passes every case.
pub(super) fn barely_too_slow(job: &Job<'_>, run: &Run) -> Option<Finding> {
    let slowest = run.usage().filter(|_| run.verdict == Verdict::Ac)?.slowest[0];
    let factor = job.problem.suite.checks.timing.limit_to_tle;
    let text = format!(
        "it is only just too slow: it passes in {} on {}, under {} times the limit of {}\n\
         a faster machine may accept it; lower the limit or add a harder case",
        show_millis(slowest.cpu_ms.max(slowest.wall_ms)),
        slowest.name,
        without_trailing_zeros(factor, 2),
        show_duration(job.recipe.limits.time.div_f64(factor)),
    );
    Some(Finding::new(Status::Warning, &run.program, text))
}
