//! Legacy scoring as a plain sum of groups, where that gives the very same score. Most packages are
//! of this kind, and their subtasks then show in every report.

use super::legacy_scoring::GradedGroup;
use super::scoring::ScoredPart;
use crate::model::{Scoring, Total, VerdictRule};

#[derive(Clone, Copy, PartialEq)]
enum Rejected {
    ByAnyCase,
    Sometimes,
    Never,
}

/// One folder's way of grading.
struct LegacyGrader<'a> {
    total: &'a Total,
    /// When the folder is rejected, given items that can be.
    rejected: Rejected,
    /// Judging stops at the first item that is rejected.
    breaks: bool,
}

/// A folder's score, if it is accepted, as the sum of `parts`.
struct Sum {
    parts: Vec<ScoredPart>,
    rejected: Rejected,
    /// It can be rejected and still hand on points, which `parts` do not give.
    keeps_points: bool,
}

pub(super) fn parts(data: &GradedGroup<'_>, validator_scores: bool) -> Option<Vec<ScoredPart>> {
    Some(sum(data, validator_scores)?.parts)
}

fn sum(graded: &GradedGroup<'_>, validator_scores: bool) -> Option<Sum> {
    let GradedGroup { folder, formula, .. } = graded;
    if matches!(formula.total, Total::Grader(_)) || formula.failed_case_points != 0.0 {
        return None;
    }
    let rejected = match formula.verdict {
        VerdictRule::AlwaysPasses => Rejected::Never,
        _ if formula.passes_if_any => Rejected::Sometimes,
        _ => Rejected::ByAnyCase,
    };
    let mut grader =
        LegacyGrader { total: &formula.total, rejected, breaks: formula.stops_at_failure };
    let mut items = Vec::new();
    for below in &graded.below {
        let is_ignored = formula.last_only && below.folder.name == "sample";
        if is_ignored && !grader.breaks {
            continue;
        }
        let mut item = sum(below, validator_scores)?;
        if is_ignored && item.rejected == Rejected::Never {
            continue;
        }
        // It gives no points, but its failure still ends the judging.
        if is_ignored {
            if grader.rejected != Rejected::ByAnyCase
                && item.parts.iter().any(|part| part.points > 0.0)
            {
                return None;
            }
            item.parts.iter_mut().for_each(|part| part.points = 0.0);
            grader.total = &Total::Sum;
        }
        items.push(item);
    }
    let count = (items.len() + folder.cases.len()) as f64;
    let is_rejected_with_points = items.iter().any(|item| item.keeps_points);
    if is_rejected_with_points && grader.rejected != Rejected::ByAnyCase {
        return None;
    }
    if !folder.cases.is_empty() {
        let part = grader.own_cases(graded, validator_scores)?;
        items.push(Sum { parts: vec![part], rejected: Rejected::ByAnyCase, keeps_points: false });
    }
    if *grader.total == Total::Average {
        items.iter_mut().flat_map(|item| &mut item.parts).for_each(|part| part.points /= count);
    }
    if formula.last_only && grader.breaks && items.len() > 1 {
        grader.rejected = Rejected::ByAnyCase;
    }
    let (parts, rejected) = grader.combine(&folder.name, items)?;
    let outweighs_failure = grader.rejected == Rejected::ByAnyCase
        && rejected != Rejected::Never
        && *grader.total != Total::Min
        && count > 1.0
        && parts.iter().any(|part| part.points > 0.0);
    Some(Sum { parts, rejected, keeps_points: is_rejected_with_points || outweighs_failure })
}

impl LegacyGrader<'_> {
    fn adds(&self) -> bool {
        matches!(self.total, Total::Sum | Total::Average)
    }

    /// The cases directly in a folder, as one part; their points are not yet averaged.
    fn own_cases(&self, graded: &GradedGroup<'_>, validator_scores: bool) -> Option<ScoredPart> {
        let GradedGroup { folder, formula, most, .. } = graded;
        let count = folder.cases.len() as f64;
        let each = match validator_scores {
            true if *self.total == Total::Sum => (*most)? / count,
            true => (*most)?,
            false => formula.case_points,
        };
        let full_score = Some(each).filter(|&each| validator_scores && each > 0.0);
        let is_strict = self.rejected == Rejected::ByAnyCase;
        let scoring = if *self.total == Total::Min || count == 1.0 || each == 0.0 {
            if full_score.is_some() { Scoring::Min } else { Scoring::All }
        } else if is_strict && full_score.is_none() {
            Scoring::All
        } else if self.adds() && !is_strict && !self.breaks {
            Scoring::Each
        } else {
            return None;
        };
        let points = if self.adds() { each * count } else { each };
        let (name, cases) = (folder.name.clone(), folder.cases.clone());
        Some(ScoredPart { name, points, scoring, cases, full_score, ..ScoredPart::default() })
    }

    fn combine(&self, name: &str, items: Vec<Sum>) -> Option<(Vec<ScoredPart>, Rejected)> {
        let all_are = |rejected| items.iter().all(|item| item.rejected == rejected);
        let rejected = match self.rejected {
            _ if all_are(Rejected::Never) => Rejected::Never,
            Rejected::ByAnyCase if !all_are(Rejected::ByAnyCase) => Rejected::Sometimes,
            rejected => rejected,
        };
        let are_independent =
            all_are(Rejected::Never) || (self.rejected != Rejected::ByAnyCase && !self.breaks);
        let count = items.len();
        let parts: Vec<ScoredPart> = items.into_iter().flat_map(|item| item.parts).collect();
        if count <= 1 || (self.adds() && are_independent) {
            return Some((parts, rejected));
        }
        // What is left must stand or fall as one.
        let first = parts.first().filter(|_| parts.len() == count)?;
        let is_all = parts.iter().all(|part| part.scoring == Scoring::All);
        let is_min = parts.iter().all(|part| {
            (part.scoring, part.points, part.full_score)
                == (Scoring::Min, first.points, first.full_score)
        });
        let points = parts.iter().map(|part| part.points);
        let points = match self.total {
            Total::Min if is_all || is_min => points.reduce(f64::min)?,
            _ if !is_all || rejected != Rejected::ByAnyCase => return None,
            Total::Max => points.reduce(f64::max)?,
            _ => points.sum(),
        };
        let cases = parts.iter().flat_map(|part| &part.cases).copied().collect();
        Some((vec![ScoredPart { name: name.to_owned(), points, cases, ..first.clone() }], rejected))
    }
}
