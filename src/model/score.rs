//! From cases' verdicts to points.

use std::collections::{HashMap, HashSet};

use super::summary::by_group;
use super::units::tidy;
use super::{CaseResult, Formula, Group, Outcome, Scoring, Total, Verdict, VerdictRule};

/// Runs the suite's grader with some arguments on some outcomes. It gives nothing if it cannot.
pub(crate) type AskGrader<'a> = &'a mut dyn FnMut(&[String], &[Outcome]) -> Option<Outcome>;

const NOTHING: Outcome = Outcome { verdict: Verdict::Wa, points: 0.0 };
const WORST_FIRST: [Verdict; 4] = [Verdict::Re, Verdict::Mle, Verdict::Tle, Verdict::Ole];

struct Scorer<'a, 'b> {
    members: HashMap<&'a str, Vec<&'a CaseResult>>,
    /// The groups whose requirements are not met.
    barred: HashSet<String>,
    ask_grader: AskGrader<'b>,
}

/// Gives each group its score, and returns their sum. There is none without a grader's answer.
pub(super) fn score_groups(
    groups: &mut [Group],
    cases: &[CaseResult],
    ask_grader: AskGrader<'_>,
) -> Option<f64> {
    let members = by_group(cases);
    let mut scorer = Scorer { barred: barred(groups, &members), members, ask_grader };
    // A formula may give points for failed cases, but not to a program that never ran.
    let is_unbuilt = cases.iter().any(|case| case.verdict == Verdict::Ce);
    let earned = |group: &mut Group| {
        let outcome = scorer.outcome(group, is_unbuilt)?;
        if group.formula.is_some() && outcome.verdict != Verdict::Ac {
            group.score = Some(0.0);
            return Some(0.0);
        }
        Some(outcome.points)
    };
    groups.iter_mut().map(earned).sum()
}

/// Follows `requires` from each group with a case that did not pass. A circle does no harm.
fn barred(groups: &[Group], members: &HashMap<&str, Vec<&CaseResult>>) -> HashSet<String> {
    let mut dependents: HashMap<&str, Vec<&str>> = HashMap::new();
    for group in Group::all(groups) {
        group
            .requires
            .iter()
            .for_each(|required| dependents.entry(required).or_default().push(&group.name));
    }
    let has_failed = |name: &&str| {
        members.get(name).into_iter().flatten().any(|case| case.verdict != Verdict::Ac)
    };
    let mut pending = Vec::from_iter(dependents.keys().copied().filter(has_failed));
    let mut barred = HashSet::new();
    while let Some(name) = pending.pop() {
        let next = dependents.get(name).into_iter().flatten().copied();
        pending.extend(next.filter(|&name| barred.insert(name.to_owned())));
    }
    barred
}

impl Scorer<'_, '_> {
    fn outcome(&mut self, group: &mut Group, is_barred: bool) -> Option<Outcome> {
        let is_barred = is_barred || self.barred.contains(&group.name);
        let below = group.subgroups.iter_mut().map(|group| self.outcome(group, is_barred));
        let below = below.collect::<Option<Vec<_>>>()?;
        let cases = self.members.get(&*group.name).map_or(&[][..], Vec::as_slice);
        let outcome = match &mut group.formula {
            _ if is_barred || cases.is_empty() => NOTHING,
            None => Outcome {
                verdict: first_failure(cases.iter().map(|case| case.verdict)),
                points: group.scoring.earned(group.points, cases.iter().copied()),
            },
            Some(formula) => {
                let items = formula.items(cases, &group.subgroups, below);
                formula.apply(&items, self.ask_grader)?
            }
        };
        // Points such as 100/3 are not tidy, and full marks must equal them all the same.
        let is_full = tidy(outcome.points) == tidy(group.points);
        group.score = Some(if is_full { group.points } else { tidy(outcome.points) });
        Some(outcome)
    }
}

impl Formula {
    /// Returns the outcomes that count, in order. `below` has one for each of `subgroups`.
    fn items(
        &self,
        cases: &[&CaseResult],
        subgroups: &[Group],
        below: Vec<Outcome>,
    ) -> Vec<Outcome> {
        let last_part = |name: &str| name.rsplit('/').next().unwrap_or(name).to_owned();
        let names: HashSet<&str> = subgroups.iter().map(|group| &*group.name).collect();
        let own = cases.iter().filter(|case| !case.groups().any(|name| names.contains(name)));
        // A case sorts as its files do, which have an extension.
        let own = own.map(|case| (last_part(&case.name) + ".", self.of_case(case)));
        let below = subgroups.iter().map(|group| last_part(&group.name)).zip(below);
        let mut named = Vec::from_iter(own.chain(below));
        named.sort_by(|a, b| a.0.cmp(&b.0));
        let mut items = Vec::from_iter(named.into_iter().map(|(_, outcome)| outcome));
        let failure = items.iter().position(|item| item.verdict != Verdict::Ac);
        if let Some(failure) = failure.filter(|_| self.stops_at_failure) {
            items.truncate(failure + 1);
        }
        if self.last_only {
            items.drain(..items.len().saturating_sub(1));
        }
        items
    }

    fn of_case(&self, case: &CaseResult) -> Outcome {
        let points = match case.credit() {
            0.0 => self.failed_case_points,
            credit => case.checker_points.or(case.points).unwrap_or(self.case_points) * credit,
        };
        Outcome { verdict: case.verdict, points }
    }

    fn apply(&mut self, items: &[Outcome], ask_grader: AskGrader<'_>) -> Option<Outcome> {
        let points = items.iter().map(|item| item.points);
        let points = match &self.total {
            Total::Sum => points.sum(),
            Total::Average => points.sum::<f64>() / items.len() as f64,
            Total::Min => points.reduce(f64::min)?,
            Total::Max => points.reduce(f64::max)?,
            Total::Grader(arguments) => {
                self.graded = self.graded.or_else(|| ask_grader(arguments, items));
                return self.graded;
            }
        };
        let verdicts = || items.iter().map(|item| item.verdict);
        let is_present = |wanted: &Verdict| verdicts().any(|verdict| verdict == *wanted);
        let verdict = match self.verdict {
            _ if self.passes_if_any && is_present(&Verdict::Ac) => Verdict::Ac,
            VerdictRule::AlwaysPasses => Verdict::Ac,
            VerdictRule::FirstFailure => first_failure(verdicts()),
            VerdictRule::WorstFailure => {
                first_failure(WORST_FIRST.into_iter().filter(is_present).chain(verdicts()))
            }
        };
        Some(Outcome { verdict, points })
    }
}

fn first_failure(mut verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.find(|&verdict| verdict != Verdict::Ac).unwrap_or(Verdict::Ac)
}

impl Scoring {
    /// Returns the points earned, which are exactly `points` if every case passed.
    pub(super) fn earned<'a>(
        self,
        points: f64,
        cases: impl Iterator<Item = &'a CaseResult> + Clone,
    ) -> f64 {
        let Some(lowest) = cases.clone().map(CaseResult::credit).reduce(f64::min) else {
            return 0.0;
        };
        let weight = |case: &CaseResult| case.points.unwrap_or(1.0);
        match self {
            Self::All => points * lowest.floor(),
            Self::Min => points * lowest,
            Self::Each => match cases.clone().map(weight).sum() {
                0.0 => points * lowest,
                all => points * (cases.map(|case| weight(case) * case.credit()).sum::<f64>() / all),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Run;

    #[test]
    fn cases_with_points_of_their_own_weigh_as_much() {
        let case = |(points, verdict, score)| CaseResult {
            group: Some("a".into()),
            points: Some(points),
            score,
            ..CaseResult::new("", verdict, None)
        };
        let cases =
            [(0.0, Verdict::Wa, None), (10.0, Verdict::Ac, None), (30.0, Verdict::Wa, Some(0.5))];
        let group =
            Group { name: "a".into(), points: 40.0, scoring: Scoring::Each, ..Group::default() };
        let best = Formula { total: Total::Max, ..Formula::default() };
        for (formula, expected) in [(None, 25.0), (Some(best), 15.0)] {
            let mut run = Run::new(String::new(), String::new());
            (run.groups, run.cases) =
                (vec![Group { formula, ..group.clone() }], cases.map(case).into());
            let mut saved: Run = serde_json::from_value(serde_json::json!(run)).unwrap();
            saved.summarize();
            assert_eq!((saved.score, saved.max_score), (Some(expected), 40.0));
        }
    }
}
