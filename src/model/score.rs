//! From cases' verdicts to points.

use serde::{Deserialize, Serialize};

use super::CaseResult;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Group {
    pub name: String,
    pub points: f64,
    pub scoring: Scoring,
    pub hidden: bool,
    /// The points earned, once a run is settled.
    pub score: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scoring {
    /// All or nothing.
    #[default]
    All,
    /// The cases share the points equally.
    Each,
    /// The points times the lowest credit among the cases.
    Min,
}

impl Scoring {
    /// Returns the points earned, which are exactly `points` if every case passed.
    pub(crate) fn earned<'a>(
        self,
        points: f64,
        cases: impl Iterator<Item = &'a CaseResult>,
    ) -> f64 {
        let credits: Vec<f64> = cases.map(CaseResult::credit).collect();
        let Some(lowest) = credits.iter().copied().reduce(f64::min) else { return 0.0 };
        match self {
            Self::All => points * lowest.floor(),
            Self::Each => points * (credits.iter().sum::<f64>() / credits.len() as f64),
            Self::Min => points * lowest,
        }
    }
}

/// Drops the noise of binary fractions.
pub(super) fn tidy(points: f64) -> f64 {
    (points * 1e9).round() / 1e9
}
