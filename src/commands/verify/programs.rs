//! Whether each example program gets the verdict of its folder.

use anyhow::Result;

use super::finding::{Finding, MOST_NAMES, Status};
use super::requirements::Shortfall;
use crate::judge::{Job, Problem};
use crate::model::summary::{gather, show_points};
use crate::model::units::{abridged_list, count, show_millis, without_trailing_zeros};
use crate::model::{CaseResult, Run, Verdict};
use crate::program::{Builder, plan};
use crate::settings::ProgramSpec;
use crate::suite::{Example, Requirement};

/// With less room than this, a slower machine may well fail a right program.
const SAFE_MARGIN: f64 = 2.0;

/// What an example program must achieve.
pub(super) struct Demands {
    /// It is meant to pass.
    pub is_accepted: bool,
    pub requirements: Vec<Requirement>,
}

/// The finding says why an example is not judged.
pub(super) type PlannedExample = Result<Demands, Finding>;

/// Adds a job for each example that can be judged.
pub(super) fn plan<'a>(
    problem: &'a Problem,
    cases: &[usize],
    builder: &Builder,
    jobs: &mut Vec<Job<'a>>,
) -> Result<Vec<PlannedExample>> {
    let plan = |Example { name, path, is_accepted, requirements }| {
        let unchecked = |why| Finding::new(Status::Unchecked, &name, why);
        let requirements = requirements.map_err(unchecked)?;
        if cases.is_empty() {
            return Err(unchecked("no case is fit to judge"));
        }
        let recipe =
            plan::of_spec(builder, &ProgramSpec::Path(path.clone()), &problem.settings.programs);
        let recipe = recipe.map_err(|reason| Finding::unusable(&name, &path, &reason, problem))?;
        jobs.push(Job { problem, name, recipe, cases: cases.to_vec() });
        Ok(Demands { is_accepted, requirements })
    };
    Ok(problem.suite.examples()?.into_iter().map(plan).collect())
}

/// `runs` has one for each example that was judged.
pub(super) fn findings(
    examples: Vec<PlannedExample>,
    runs: &[Run],
    is_partial: bool,
) -> Vec<Finding> {
    let (mut runs, mut findings, mut accepted) = (runs.iter(), Vec::new(), Vec::new());
    for example in examples {
        match example {
            Err(finding) => findings.push(finding),
            Ok(Demands { is_accepted, requirements }) => {
                let run = runs.next().expect("each job has a run");
                let (status, text) = assess(run, &requirements, is_partial);
                findings.push(Finding::new(status, &run.program, text));
                if is_accepted && run.verdict == Verdict::Ac {
                    accepted.push(run);
                }
            }
        }
    }
    findings.extend(margin(&accepted));
    findings
}

fn assess(run: &Run, requirements: &[Requirement], is_partial: bool) -> (Status, String) {
    if let Some(case) = run.cases.iter().find(|case| case.verdict.is_undecided()) {
        let message = run.message.as_deref().or(case.message.as_deref()).unwrap_or_default();
        return (Status::Error, format!("not checked: {}: {message}", case.name));
    }
    if run.verdict == Verdict::Ce {
        if requirements.iter().any(Requirement::admits_compile_error) {
            return (Status::Ok, "CE".to_owned());
        }
        let message = run.message.as_deref().unwrap_or_default();
        return (Status::Fault, format!("does not compile:\n{message}"));
    }
    let (mut status, mut lines) = (Status::Ok, Vec::new());
    for shortfall in requirements.iter().filter_map(|requirement| requirement.shortfall(run)) {
        let (own, line) = match shortfall {
            Shortfall::Unmet(text) if is_partial => {
                (Status::Unchecked, format!("{text}, but some cases were left out"))
            }
            Shortfall::Unknown(text) => (Status::Unchecked, text),
            Shortfall::Broken(text) | Shortfall::Unmet(text) => (Status::Fault, text),
        };
        status = if status == Status::Fault { status } else { own };
        lines.push(line);
    }
    lines.extend(outcome(run));
    let reused = run.cases.iter().filter(|case| case.reused).count();
    if let Some(last) = lines.last_mut().filter(|_| reused > 0) {
        *last += &format!(" ({reused} reused)");
    }
    (status, lines.join("\n"))
}

/// Returns a line for each verdict, which names the cases that gave it.
fn outcome(run: &Run) -> Vec<String> {
    let all = count(run.total, "case");
    if let Some(usage) = run.usage().filter(|_| run.verdict == Verdict::Ac) {
        return vec![format!("AC on {all}, in at most {}", show_millis(usage.worst_ms()))];
    }
    let by_verdict = gather(run.faults(), |case| case.verdict, Vec::push);
    let line = |(verdict, cases): (Verdict, Vec<&CaseResult>)| {
        let names = abridged_list(cases.iter().map(|case| &case.name), MOST_NAMES);
        format!("{verdict} on {} of {all}: {names}", cases.len())
    };
    let points = format!("scores {}", show_points(run.score, run.max_score));
    by_verdict.into_iter().map(line).chain((!run.groups.is_empty()).then_some(points)).collect()
}

/// Languages may have different limits, so the slowest program is the one nearest to its own.
fn margin(accepted: &[&Run]) -> Option<Finding> {
    let measured = accepted.iter().filter_map(|&run| {
        let (case, limit) = (run.usage()?.slowest[0], run.time_limit_ms?);
        Some((limit / case.cpu_ms.max(0.1), limit, run, case))
    });
    let (margin, limit, run, case) = measured.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut text = format!(
        "{}×: the limit is {}, and {} takes {} on {}",
        without_trailing_zeros(margin, usize::from(margin < 10.0)),
        show_millis(limit),
        run.program,
        show_millis(case.cpu_ms),
        case.name
    );
    let is_tight = margin < SAFE_MARGIN;
    if is_tight {
        text += "\na slower machine may fail it; consider a higher limit";
    }
    Some(Finding::new(if is_tight { Status::Note } else { Status::Ok }, "time margin", text))
}
