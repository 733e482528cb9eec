//! From a package's scored parts to the suite's groups.

use super::scoring::ScoredPart;
use crate::model::Group;
use crate::suite::Case;

/// What full marks are taken to be where a package bounds none of its score.
const USUAL_POINTS: f64 = 100.0;

/// How the validator's score of one case is read.
#[derive(Clone, Copy, Default)]
pub(super) struct ValidatorScore {
    pub full: Option<f64>,
    pub gives_points: bool,
}

/// Puts the cases into groups. Also returns how each case is scored, by its index.
pub(super) fn of_parts(
    parts: Vec<ScoredPart>,
    cases: &mut [Case],
) -> (Vec<Group>, Vec<ValidatorScore>) {
    let mut scores = vec![ValidatorScore::default(); cases.len()];
    let groups = parts.into_iter().enumerate();
    let groups = groups.map(|(index, part)| group(part, index, None, cases, &mut scores)).collect();
    (groups, scores)
}

/// `above` names the subgroups that lead to it, and is nothing for a group of the suite itself.
fn group(
    part: ScoredPart,
    top: usize,
    above: Option<&[String]>,
    cases: &mut [Case],
    scores: &mut [ValidatorScore],
) -> Group {
    let ScoredPart { name, points, scoring, requires, formula, .. } = part;
    let path = above.map_or(Vec::new(), |above| [above, std::slice::from_ref(&name)].concat());
    let score = ValidatorScore { full: part.full_score, gives_points: part.validator_gives_points };
    for &index in &part.cases {
        (cases[index].group, cases[index].other_groups) = (Some(top), path[..].into());
        scores[index] = score;
    }
    let below = part.parts.into_iter().map(|part| group(part, top, Some(&path), cases, scores));
    let subgroups: Vec<Group> = below.collect();
    Group { name, points, scoring, requires, formula, subgroups, ..Group::default() }
}

/// Gives every unbounded part a number of points to be shown against. Returns the points of the
/// whole package, if they had to be assumed.
pub(super) fn bound(parts: &mut [ScoredPart]) -> Option<f64> {
    fn known(part: &ScoredPart) -> f64 {
        if part.points.is_finite() { part.points } else { part.parts.iter().map(known).sum() }
    }
    fn fill(part: &mut ScoredPart, most: f64) {
        part.points = if part.points.is_finite() { part.points } else { most };
        part.parts.iter_mut().for_each(|below| fill(below, part.points));
    }
    let unbounded = parts.iter().filter(|part| part.points.is_infinite()).count();
    for part in &mut *parts {
        let most = Some(known(part)).filter(|&points| points > 0.0);
        fill(part, most.unwrap_or(USUAL_POINTS / unbounded as f64));
    }
    (unbounded > 0).then(|| parts.iter().map(|part| part.points).sum())
}
