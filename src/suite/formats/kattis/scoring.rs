//! A scoring problem's points as groups, and the rules of 2025-09.

use anyhow::{Error, Result, anyhow, bail};

use super::data::{Folder, LEGACY_SCORING_KEYS, SCORING_KEYS};
use super::problem::Package;
use super::yaml::Yaml;
use super::{legacy_scoring, unsupported};
use crate::model::Scoring;
use crate::settings::values::parse_amount;

/// A group in the making. A submission's score is the sum over these.
pub(super) struct Part {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    pub cases: Vec<usize>,
    /// What the validator gives one case for full credit, if it scores them.
    pub full_score: Option<f64>,
}

pub(super) fn parts(problem: &Package, data: &Folder) -> Result<Vec<Part>> {
    match (data.setting_any(LEGACY_SCORING_KEYS), data.setting_any(SCORING_KEYS)) {
        (Some(old), Some(new)) => {
            bail!(
                "{} and {} score by different versions of the format; keep to one",
                old.shown,
                new.shown
            )
        }
        // Packages written to the drafts still score in the legacy way.
        (old, None) if old.is_some() || problem.is_legacy => legacy_scoring::parts(problem, data),
        _ => data.child("secret").map_or(Ok(Vec::new()), |secret| of_secret(problem, secret)),
    }
}

pub(super) fn inexpressible(place: &str, feature: &str) -> Error {
    anyhow!(
        "{}; to score the package another way, put [[group]] tables in a problem.toml beside problem.yaml",
        unsupported(place, feature)
    )
}

fn of_secret(problem: &Package, secret: &Folder) -> Result<Vec<Part>> {
    let mut whole = part(problem, secret, Some(100.0), Scoring::Each)?;
    if !secret.folders.iter().any(|folder| folder.has_yaml) {
        refuse_groups_below(secret)?;
        return Ok(vec![whole]);
    }
    if !secret.cases.is_empty() || !secret.folders.iter().all(|folder| folder.has_yaml) {
        bail!(
            "{}: some cases lie in no group; give every folder a test_group.yaml",
            secret.yaml.shown
        );
    }
    secret.folders.iter().try_for_each(refuse_groups_below)?;
    if whole.scoring == Scoring::All {
        return Ok(vec![whole]);
    }
    let groups = secret.folders.iter().map(|folder| part(problem, folder, None, Scoring::All));
    let groups = groups.collect::<Result<Vec<_>>>()?;
    let points = groups.iter().map(|group| group.points);
    if whole.scoring == Scoring::Each {
        let sum: f64 = points.sum();
        if sum > whole.points {
            let (place, most) = (&secret.yaml.shown, whole.points);
            bail!("{place}: the groups' {sum} points exceed the `max_score` of {most}; raise it");
        }
        return Ok(groups);
    }
    if groups.iter().any(|group| group.scoring != Scoring::All) {
        return Err(inexpressible(
            &secret.yaml.shown,
            "`score_aggregation: min` over groups with partial scores",
        ));
    }
    (whole.points, whole.scoring, whole.full_score) =
        (points.fold(whole.points, f64::min), Scoring::All, None);
    Ok(vec![whole])
}

fn refuse_groups_below(folder: &Folder) -> Result<()> {
    match folder.folders.iter().find_map(|below| below.setting_any(SCORING_KEYS)) {
        Some(yaml) => Err(inexpressible(&yaml.shown, "a group nested this deep")),
        None => Ok(()),
    }
}

/// `points` and `scoring` are the defaults.
fn part(problem: &Package, folder: &Folder, points: Option<f64>, scoring: Scoring) -> Result<Part> {
    let yaml: &Yaml = &folder.yaml;
    for key in ["require_pass", "static_validation_score"] {
        if !yaml.words(key)?.is_empty() {
            return Err(inexpressible(&yaml.shown, &format!("`{key}`")));
        }
    }
    let points = match yaml.text("max_score")?.as_deref() {
        Some("unbounded") => None,
        _ => yaml.parse("max_score", parse_amount)?.or(points),
    };
    let points = points.ok_or_else(|| inexpressible(&yaml.shown, "an unbounded `max_score`"))?;
    let scoring = match yaml.text("score_aggregation")?.as_deref() {
        None => scoring,
        Some("pass-fail") => Scoring::All,
        Some("sum") => Scoring::Each,
        Some("min") => Scoring::Min,
        Some(_) => return Err(yaml.invalid("score_aggregation", "give pass-fail, sum or min")),
    };
    let cases = folder.all_cases();
    let full_score = match scoring {
        Scoring::All => None,
        Scoring::Each => Some(points / cases.len() as f64),
        Scoring::Min => Some(points),
    };
    let full_score = full_score.filter(|&score| problem.has_validator && score > 0.0);
    Ok(Part { name: folder.name.clone(), points, scoring, cases, full_score })
}
