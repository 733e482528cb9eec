//! Whether the programs that are meant to be right have undefined behaviour.

use anyhow::Result;

use super::Judge;
use super::finding::{Finding, Status};
use crate::judge::{Job, Options};
use crate::model::units::count;
use crate::model::{Run, Verdict};

const SUBJECT: &str = "sanitizers";

/// Runs those of the `right` programs again that have sanitizers.
pub(super) fn findings<'a>(
    right: impl Iterator<Item = &'a Job<'a>>,
    options: &Options,
    judge: Judge<'_>,
) -> Result<Vec<Finding>> {
    let jobs = Vec::from_iter(
        right.filter_map(|job| Some(Job { recipe: job.recipe.with_sanitizers()?, ..job.clone() })),
    );
    let runs = judge(&jobs, &Options { fail_fast: true, diagnose: true, ..options.clone() })?;
    let mut findings = Vec::from_iter(runs.iter().filter_map(finding));
    let clean = runs.len() - findings.len();
    findings.extend((clean > 0).then(|| {
        Finding::new(
            Status::Ok,
            SUBJECT,
            format!("they find nothing in {}", count(clean, "program")),
        )
    }));
    Ok(findings)
}

fn finding(run: &Run) -> Option<Finding> {
    let name = &run.program;
    if run.verdict == Verdict::Ac {
        return None;
    }
    Some(match run.cases.iter().find(|case| case.verdict != Verdict::Ac && case.ran()) {
        Some(case) if case.is_diagnosed() => {
            let lines = Vec::from_iter(case.hints()).join("\n");
            Finding::new(
                Status::Warning,
                SUBJECT,
                format!("{name} has undefined behaviour on {}\n{lines}", case.name),
            )
        }
        Some(case) => Finding::new(
            Status::Unchecked,
            SUBJECT,
            format!("under them {name} gets {} on {}", case.verdict, case.name),
        ),
        None => {
            Finding::new(Status::Unchecked, SUBJECT, format!("{name} does not build with them"))
        }
    })
}
