//! A scoring problem's points as groups, and the rules of 2025-09.

use std::collections::BTreeSet;

use anyhow::{Error, Result, anyhow, bail};

use super::data::{DataFolder, LEGACY_SCORING_KEYS, SCORING_KEYS};
use super::problem::ProblemYaml;
use super::yaml::Yaml;
use super::{legacy_scoring, unsupported};
use crate::model::{Formula, Scoring, Total};
use crate::settings::values::parse_amount;

/// A group in the making. A submission's score is the sum over these.
#[derive(Clone, Default)]
pub(super) struct ScoredPart {
    pub name: String,
    /// Infinite where the package sets no bound.
    pub points: f64,
    pub scoring: Scoring,
    pub requires: Vec<String>,
    pub formula: Option<Formula>,
    /// Those that are in none of its `parts`.
    pub cases: Vec<usize>,
    pub parts: Vec<ScoredPart>,
    /// What the validator gives one case for full credit, if it scores them within a bound.
    pub full_score: Option<f64>,
    /// The validator's scores go to the formula as they are.
    pub validator_gives_points: bool,
}

pub(super) fn parts(problem: &ProblemYaml, data: &DataFolder) -> Result<Vec<ScoredPart>> {
    match (data.setting_any(LEGACY_SCORING_KEYS), data.setting_any(SCORING_KEYS)) {
        (Some(Yaml { shown: old, .. }), Some(Yaml { shown: new, .. })) => {
            bail!("{old} and {new} score by different versions of the format; keep to one")
        }
        // Packages written to the drafts still score in the legacy way.
        (old, None) if old.is_some() || problem.is_legacy => legacy_scoring::parts(problem, data),
        _ => of_data(problem, data),
    }
}

pub(super) fn inexpressible(place: &str, feature: &str) -> Error {
    anyhow!(
        "{}; to score the package another way, put [[group]] tables in a problem.toml beside problem.yaml",
        unsupported(place, feature)
    )
}

fn of_data(problem: &ProblemYaml, data: &DataFolder) -> Result<Vec<ScoredPart>> {
    let Some(secret) = data.child("secret") else { return Ok(Vec::new()) };
    let mut whole = part(problem, secret, 100.0, Scoring::Each)?;
    let mut parts = match whole.formula.as_ref().map(|formula| &formula.total) {
        // The groups of a plain sum stand by themselves.
        Some(Total::Sum) if !whole.parts.is_empty() => {
            whole
                .parts
                .iter_mut()
                .for_each(|part| part.requires.extend_from_slice(&whole.requires));
            whole.parts
        }
        _ => vec![whole],
    };
    let (mut names, mut required) = (Vec::new(), Vec::new());
    list_names(&parts, &mut names, &mut required);
    for name in required.into_iter().filter(|name| !names.contains(name)).collect::<BTreeSet<_>>() {
        match data.child(&name) {
            Some(sample) if name == "sample" => {
                parts.insert(
                    0,
                    ScoredPart { name, cases: sample.all_cases(), ..ScoredPart::default() },
                );
            }
            None if name == "sample" => {}
            _ => bail!(
                "{}: `require_pass` names {name:?}, which is no group with cases; write `sample` \
                 or a path such as `secret/group1`",
                secret.yaml.shown
            ),
        }
    }
    Ok(parts)
}

fn list_names(parts: &[ScoredPart], names: &mut Vec<String>, required: &mut Vec<String>) {
    for part in parts {
        names.push(part.name.clone());
        required.extend_from_slice(&part.requires);
        list_names(&part.parts, names, required);
    }
}

/// `points` and `scoring` are the defaults.
fn part(
    problem: &ProblemYaml,
    folder: &DataFolder,
    points: f64,
    scoring: Scoring,
) -> Result<ScoredPart> {
    let yaml: &Yaml = &folder.yaml;
    if yaml.get("static_validation_score").is_some() {
        return Err(inexpressible(&yaml.shown, "`static_validation_score`"));
    }
    let (points, scoring) = stated(yaml, points, scoring)?;
    let (name, requires) = (folder.name.clone(), yaml.words("require_pass")?);
    let mut whole = ScoredPart { name, points, scoring, requires, ..ScoredPart::default() };
    let total = if scoring == Scoring::Min { Total::Min } else { Total::Sum };
    let formula = Some(Formula { total, ..Formula::default() });
    // Below the groups of `secret`, a folder's file may only be there for the validators.
    let is_group = |below: &DataFolder| {
        (below.has_yaml && folder.name == "secret") || below.setting_any(SCORING_KEYS).is_some()
    };
    if !folder.folders.iter().any(is_group) {
        whole.cases = folder.all_cases();
        if points.is_infinite() {
            if scoring == Scoring::All || !problem.has_validator {
                bail!("{}: nothing gives this group points; set its `max_score`", yaml.shown);
            }
            return Ok(ScoredPart { formula, validator_gives_points: true, ..whole });
        }
        let full_score = match scoring {
            Scoring::All => None,
            Scoring::Each => Some(points / whole.cases.len() as f64),
            Scoring::Min => Some(points),
        };
        whole.full_score = full_score.filter(|&score| problem.has_validator && score > 0.0);
        return Ok(whole);
    }
    if !folder.cases.is_empty() || !folder.folders.iter().all(|folder| folder.has_yaml) {
        bail!("{}: some cases lie in no group; give every folder a test_group.yaml", yaml.shown);
    }
    if scoring == Scoring::All && points.is_finite() {
        // Every case must pass, so the groups below make no difference but by what they require.
        let needs_samples = folder.any_yaml(&|yaml| {
            yaml.words("require_pass")
                .is_ok_and(|groups| groups.iter().any(|group| group == "sample"))
        });
        whole.requires.extend(needs_samples.then(|| "sample".to_owned()));
        return Ok(ScoredPart { cases: folder.all_cases(), ..whole });
    }
    let parts =
        folder.folders.iter().map(|below| part(problem, below, f64::INFINITY, Scoring::All));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let below = parts.iter().map(|part| part.points);
    let best =
        if scoring == Scoring::Min { below.fold(f64::INFINITY, f64::min) } else { below.sum() };
    if scoring == Scoring::All || (best.is_infinite() && points.is_finite()) {
        bail!("{}: it or a group in it is unbounded; give each a `max_score`", yaml.shown);
    }
    if scoring == Scoring::Each && best > points + 1e-9 {
        let place = &yaml.shown;
        bail!("{place}: the groups' {best} points exceed the `max_score` of {points}; raise it");
    }
    Ok(ScoredPart { points: best, formula, parts, ..whole })
}

/// Returns the folder's points and scoring, or else the defaults given.
fn stated(yaml: &Yaml, points: f64, scoring: Scoring) -> Result<(f64, Scoring)> {
    // The drafts kept both in a map.
    let draft = yaml.inner("scoring")?;
    draft.refuse_unknown_keys("score aggregation")?;
    let is_draft = yaml.get("scoring").is_some();
    let (yaml, [most, aggregation]) = match is_draft {
        true => (&draft, ["score", "aggregation"]),
        false => (yaml, ["max_score", "score_aggregation"]),
    };
    let scoring = match yaml.text(aggregation)?.as_deref() {
        None => scoring,
        Some("pass-fail") => Scoring::All,
        Some("sum") => Scoring::Each,
        Some("min") => Scoring::Min,
        Some(_) => return Err(yaml.invalid(aggregation, "give pass-fail, sum or min")),
    };
    if is_draft && scoring == Scoring::Each && yaml.get(most).is_some() {
        // Some drafts mean the points of a case, and others those of the group.
        return Err(inexpressible(&yaml.shown, "a draft's `score` under `sum`"));
    }
    let points = match yaml.text(most)?.as_deref() {
        Some("unbounded") => f64::INFINITY,
        _ => yaml.parse(most, parse_amount)?.unwrap_or(points),
    };
    Ok((points, scoring))
}
