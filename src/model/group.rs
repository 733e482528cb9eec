//! Groups of cases, and the rules by which each earns its points.

use serde::{Deserialize, Serialize};

use super::Verdict;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Group {
    /// Unique in its suite, subgroups included.
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    pub hidden: bool,
    /// The points earned, once a run is settled.
    pub score: Option<f64>,
    /// It earns nothing unless every case of these groups passes, and of those that they require.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// Takes the place of `scoring`. `points` is then only the most that can be earned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<Formula>,
    /// Their cases are its cases too, and their points count only through its formula.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subgroups: Vec<Group>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scoring {
    #[default]
    All,
    Each,
    Min,
}

impl super::Choice for Scoring {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::All, "all", "All or nothing"),
        (
            Self::Each,
            "each",
            "The cases share the points, equally unless they have points of their own",
        ),
        (Self::Min, "min", "The points times the lowest credit among the cases"),
    ];
}

/// How a group's outcome follows from those of its items: its subgroups, and the cases that are in
/// none of them. A group that fails earns nothing, but a parent's formula still gets its points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Formula {
    pub total: Total,
    pub verdict: VerdictRule,
    /// One item that passes is enough, whatever `verdict` says.
    pub passes_if_any: bool,
    /// Items after the first that fails do not count. They are ordered as file names are.
    pub stops_at_failure: bool,
    /// Only the last item counts, of those that are reached.
    pub last_only: bool,
    /// What a case earns with full credit, unless it has points of its own or from the checker.
    pub case_points: f64,
    pub failed_case_points: f64,
    /// What the suite's grader said in this run, since saved results cannot ask it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graded: Option<Outcome>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Total {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// The suite's grader gives both the verdict and the points, when run with these arguments.
    Grader(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum VerdictRule {
    #[default]
    AlwaysPasses,
    FirstFailure,
    WorstFailure,
}

/// What a case or a group hands to a formula.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    pub points: f64,
}

impl Group {
    /// Returns these groups and all below them, each before its subgroups.
    pub(crate) fn all(groups: &[Self]) -> impl Iterator<Item = &Self> {
        let mut pending = Vec::from_iter(groups.iter().rev());
        std::iter::from_fn(move || {
            pending.pop().inspect(|group| pending.extend(group.subgroups.iter().rev()))
        })
    }

    pub(crate) fn needs_grader(&self) -> bool {
        matches!(self.formula, Some(Formula { total: Total::Grader(_), .. }))
    }

    pub(super) fn forget_score(&mut self) {
        self.score = None;
        self.formula.iter_mut().for_each(|formula| formula.graded = None);
        self.subgroups.iter_mut().for_each(Self::forget_score);
    }
}
