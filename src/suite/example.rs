//! A suite's example programs, and the verdicts that they should get.

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::Verdict;

pub(crate) struct Example {
    pub name: String,
    pub path: PathBuf,
    /// It is meant to pass every case, so it can serve as a reference.
    pub is_accepted: bool,
    /// What it must achieve, or why that cannot be checked.
    pub requirements: Result<Vec<Requirement>, &'static str>,
}

#[derive(Clone, Default)]
pub(crate) struct Requirement {
    /// The cases that it is about. Without one, it is about all.
    pub part: Option<Subset>,
    /// No case may get another verdict than these.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case must get one of these.
    pub required: Option<Vec<Verdict>>,
    /// The verdict of the whole run must be one of these.
    pub overall: Option<Vec<Verdict>>,
    /// The time that these cases take has no say in the time limit.
    pub is_untimed: bool,
    /// The least and the most points, both included.
    pub score: Option<[f64; 2]>,
    /// It must earn some points but not all.
    pub is_partial: bool,
    /// Describes a further demand that casejudge does not check.
    pub unchecked: Option<String>,
}

/// Some of a suite's cases.
#[derive(Clone)]
pub(crate) struct Subset {
    pub name: String,
    /// Tells by its name whether a case belongs to it.
    pub holds: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    /// Its score is the whole run's, and not that of the group of its name.
    pub has_whole_score: bool,
}
