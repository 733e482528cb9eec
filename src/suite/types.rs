//! What discovery hands to the judge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::{Group, Settings, is_secret};

/// Everything under one SUITE argument.
#[derive(Debug)]
pub(crate) struct Discovered {
    /// In natural order of their names; each has a case, unless none was demanded.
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
    /// Those of the warnings that name files of this suite which make no whole case.
    pub unpaired: Vec<String>,
    /// Keeps unpacked files on disk for as long as the suite is in use.
    pub _unpacked: Option<Arc<tempfile::TempDir>>,
}

impl Suite {
    /// Whether the case at this index must be kept from students, as a run will tell too.
    pub(crate) fn hides(&self, case: usize) -> bool {
        let Case { name, group, .. } = &self.cases[case];
        group.map_or(is_secret(name), |group| self.groups[group].hidden)
    }

    /// The rules for an input from elsewhere. A package's last group is commonly its most general.
    pub(crate) fn usual_rules(&self) -> Option<&Arc<CaseRules>> {
        self.cases.last()?.rules.as_ref()
    }

    /// Makes its cases be judged as those of `other` are.
    pub(crate) fn take_settings_of(&mut self, other: &Self) {
        (self.settings, self.package) = (other.settings.clone(), other.package.clone());
        self.secret.extend_from_slice(&other.secret);
        self.cases.iter_mut().for_each(|case| case.rules = other.usual_rules().cloned());
    }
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
    /// Its input, then its answer if it has one.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.input].into_iter().chain(&self.answer)
    }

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
    /// Further arguments for the input validators; see [`CaseRules::arguments_for`].
    pub validator_arguments: Vec<String>,
    /// Further arguments for single input validators, by name.
    pub arguments_by_validator: BTreeMap<String, Vec<String>>,
    /// The value in `score.txt` that means full credit, where the case is scored by its validator.
    pub full_score: Option<f64>,
}

impl CaseRules {
    /// The arguments for one of the package's input validators.
    pub(crate) fn arguments_for(&self, validator: &Path) -> &[String] {
        let mut names = [validator.file_name(), validator.file_stem()].into_iter();
        let own = names.find_map(|name| self.arguments_by_validator.get(name?.to_str()?));
        own.unwrap_or(&self.validator_arguments)
    }
}

/// What a Kattis package holds beyond settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    /// Programs, as files or folders.
    pub input_validators: Vec<PathBuf>,
    /// Checktestdata and VIVA files, which need tools of their own.
    pub input_grammars: Vec<PathBuf>,
    pub is_legacy: bool,
}
