//! What discovery hands to the judge.

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{Group, Settings};

/// Everything under one SUITE argument.
#[derive(Debug)]
pub(crate) struct Found {
    /// In natural order of their names; each has at least one case.
    pub suites: Vec<Suite>,
    /// Files that look like cases but are not judged, and the like: one sentence each, with the mend.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Suite {
    /// Unique among the suites found, and the same on every machine.
    pub name: String,
    /// The folder of its `problem.toml` or package, else the folder given.
    pub root: PathBuf,
    /// As the suite's own files give them, with programs' paths made absolute.
    pub settings: Settings,
    pub groups: Vec<Group>,
    /// In natural order.
    pub cases: Vec<Case>,
    /// Real paths that no judged program may read: the root, each folder that holds a case file or
    /// the target of a linked one, and the archive.
    pub secret: Vec<PathBuf>,
    pub package: Option<Package>,
    /// Keeps unpacked files on disk for as long as the suite is in use.
    pub _unpacked: Option<Arc<tempfile::TempDir>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// An index into the suite's groups.
    pub group: Option<usize>,
    pub rules: Option<Arc<CaseRules>>,
}

impl Case {
    pub(super) fn new(name: String, input: PathBuf, answer: Option<PathBuf>) -> Self {
        Self { name, input, answer, group: None, rules: None }
    }
}

/// What a Kattis package sets for one folder of cases.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CaseRules {
    /// The default validator's flags, as settings. They rank below the user's flags and above the suite's.
    pub settings: Settings,
    /// Further arguments for a custom output validator or interactor.
    pub checker_arguments: Vec<String>,
    /// Further arguments for the input validators.
    pub validator_arguments: Vec<String>,
    /// The value in `score.txt` that means full credit, where the case is scored by its validator.
    pub full_score: Option<f64>,
}

/// What a Kattis package holds beyond settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    pub input_validators: Vec<PathBuf>,
}
