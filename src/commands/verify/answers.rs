//! Whether the answer files agree with the programs that are trusted.

use anyhow::{Context, Result};

use super::finding::{Finding, Status};
use crate::check::Role;
use crate::judge::{Job, Problem};
use crate::model::units::count;
use crate::model::{CaseResult, Run, Verdict};
use crate::program::{Builder, plan};
use crate::settings::ProgramSpec;
use crate::suite::Procedure;

/// Returns a job for the reference, or else one for every solver of the puzzle.
pub(super) fn jobs<'a>(
    problem: &'a Problem,
    cases: &[usize],
    builder: &Builder,
) -> Result<Vec<Job<'a>>> {
    let solvers = problem.puzzle.iter().flat_map(|puzzle| puzzle.solvers);
    let specs = match &problem.settings.reference {
        // It would be taken for a folder of outputs.
        Some(_) if problem.suite.procedure == Procedure::OutputOnly => Vec::new(),
        Some(reference) => vec![reference.clone()],
        None => solvers.map(|solver| ProgramSpec::Builtin(solver.name.to_owned())).collect(),
    };
    let job = |spec| {
        let recipe = plan::of_spec(builder, spec, &problem.settings.of_reference())
            .context("the reference")?;
        Ok(Job { problem, name: Role::Reference.title(spec), recipe, cases: cases.to_vec() })
    };
    specs.iter().map(job).collect()
}

pub(super) fn findings(run: &Run) -> Vec<Finding> {
    let title = &run.program;
    let only = |status, text| vec![Finding::new(status, "answers", text)];
    match (run.verdict, &run.message) {
        (Verdict::Ac, _) => {
            return only(Status::Ok, format!("{title} agrees on {}", count(run.total, "case")));
        }
        (Verdict::Skip, _) => return only(Status::Unchecked, "no case is fit to judge".to_owned()),
        (_, Some(output)) => {
            return only(Status::Error, format!("{title} does not compile:\n{output}"));
        }
        _ => {}
    }
    let (wrong, failed) = run.faults().partition(|case| case.verdict == Verdict::Wa);
    let each = |status, cases: Vec<&CaseResult>, verb: &str| {
        let text =
            |case: &CaseResult| format!("{}: {title} {verb}: {}", case.name, case.headline());
        Finding::each(status, "answers", cases.into_iter().map(text).collect())
    };
    let mut findings = each(Status::Fault, wrong, "disagrees");
    findings.extend(each(Status::Error, failed, "gave no answer"));
    findings
}
