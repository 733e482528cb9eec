//! The legacy format's scoring, in which a grader rules on each folder from its cases and subfolders.
//!
//! Where the format's text and problemtools differ, this follows problemtools: a rejected folder
//! hands its points on to the folder above it, and only a rejected `data` scores nothing.

use anyhow::{Result, bail};

use super::data::{DataFolder, Inherited};
use super::legacy_sums;
use super::problem::ProblemYaml;
use super::scoring::{ScoredPart, inexpressible};
use crate::model::{Formula, Total, VerdictRule};
use crate::settings::values::parse_amount;

/// A folder with the scoring keys that apply to it.
pub(super) struct GradedGroup<'a> {
    pub folder: &'a DataFolder,
    pub formula: Formula,
    /// The top of its `range`.
    pub most: Option<f64>,
    pub below: Vec<GradedGroup<'a>>,
}

pub(super) fn parts(problem: &ProblemYaml, data: &DataFolder) -> Result<Vec<ScoredPart>> {
    // The oldest packages keep these keys in problem.yaml.
    let key = if problem.yaml.get("scoring").is_some() { "scoring" } else { "grading" };
    let grading = problem.yaml.inner(key)?;
    if grading.text("objective")?.is_some_and(|objective| objective != "max") {
        return Err(inexpressible(&grading.shown, "an `objective` other than max"));
    }
    let graded = read(problem, data, &Inherited::default().and(&grading))?;
    let sums = legacy_sums::parts(&graded, problem.validator_scores);
    Ok(sums.unwrap_or_else(|| vec![nested(graded, problem.validator_scores)]))
}

fn read<'a>(
    problem: &ProblemYaml,
    folder: &'a DataFolder,
    above: &Inherited,
) -> Result<GradedGroup<'a>> {
    let inherited = above.and(&folder.yaml);
    let below = folder.folders.iter().map(|below| read(problem, below, &inherited));
    let most = inherited.words("range")?.last().and_then(|most| parse_amount(most).ok());
    let mut formula = formula(problem, &inherited)?;
    // Subfolders inherit the flag, but it is meant for the folder that holds the samples.
    formula.last_only &= folder.child("sample").is_some();
    Ok(GradedGroup { folder, formula, most, below: below.collect::<Result<_>>()? })
}

fn formula(problem: &ProblemYaml, inherited: &Inherited) -> Result<Formula> {
    let stops = inherited.parse("on_reject", |policy| match policy {
        "break" | "first_error" => Ok(true),
        "continue" | "grade" | "worst_error" => Ok(false),
        _ => Err("give break or continue".to_owned()),
    })?;
    let mut formula = Formula {
        verdict: VerdictRule::WorstFailure,
        stops_at_failure: stops.unwrap_or(true),
        case_points: inherited.parse("accept_score", parse_amount)?.unwrap_or(1.0),
        failed_case_points: inherited.parse("reject_score", parse_amount)?.unwrap_or(0.0),
        ..Formula::default()
    };
    if let Some((yaml, key)) = inherited.find(&["grading"]) {
        match yaml.text(key)?.as_deref() {
            Some("default") => {}
            Some("custom") if problem.graders.len() == 1 => {
                return Ok(Formula {
                    total: Total::Grader(inherited.words("grader_flags")?),
                    ..formula
                });
            }
            Some("custom") => bail!(
                "{} asks for a custom grader, but graders/ holds {} programs; put one there",
                yaml.shown,
                problem.graders.len()
            ),
            _ => return Err(yaml.invalid(key, "give default or custom")),
        }
    }
    let Some((yaml, key)) = inherited.find(&["grader_flags"]) else { return Ok(formula) };
    for flag in yaml.words(key)? {
        match &*flag {
            "sum" => formula.total = Total::Sum,
            "avg" => formula.total = Total::Average,
            "min" => formula.total = Total::Min,
            "max" => formula.total = Total::Max,
            "worst_error" | "no_errors" => formula.verdict = VerdictRule::WorstFailure,
            "first_error" => formula.verdict = VerdictRule::FirstFailure,
            "always_accept" => formula.verdict = VerdictRule::AlwaysPasses,
            "accept_if_any_accepted" => formula.passes_if_any = true,
            "ignore_sample" => formula.last_only = true,
            _ => return Err(yaml.invalid(key, &format!("the default grader has no flag {flag:?}"))),
        }
    }
    Ok(formula)
}

/// Returns the folder as a group with a subgroup for each subfolder.
fn nested(
    GradedGroup { folder, formula, most, below }: GradedGroup<'_>,
    validator_scores: bool,
) -> ScoredPart {
    let parts = Vec::from_iter(below.into_iter().map(|group| nested(group, validator_scores)));
    let of_case = if validator_scores { f64::INFINITY } else { formula.case_points };
    let counted =
        parts.iter().filter(|part| !formula.last_only || part.name != "sample" || parts.len() == 1);
    let best =
        Vec::from_iter(counted.map(|part| part.points).chain(folder.cases.iter().map(|_| of_case)));
    let points = match formula.total {
        Total::Sum => best.iter().sum(),
        Total::Average => best.iter().sum::<f64>() / best.len().max(1) as f64,
        Total::Min => best.into_iter().reduce(f64::min).unwrap_or(0.0),
        Total::Max => best.into_iter().fold(0.0, f64::max),
        Total::Grader(_) => f64::INFINITY,
    };
    ScoredPart {
        name: folder.name.clone(),
        points: most.map_or(points, |most| most.min(points)),
        cases: folder.cases.clone(),
        validator_gives_points: validator_scores,
        formula: Some(formula),
        parts,
        ..ScoredPart::default()
    }
}
