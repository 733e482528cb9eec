//! The tree of folders under `data/`, with the settings that each inherits.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::yaml::Yaml;
use crate::formats::discovery::origin::Origin;
use crate::suite::names::name_in;
use crate::suite::{Case, Constants};

pub(super) const GROUP_FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];
pub(super) const LEGACY_SCORING_KEYS: &str =
    "on_reject grading grader_flags accept_score reject_score range";
pub(super) const SCORING_KEYS: &str =
    "max_score score_aggregation scoring require_pass static_validation_score";
const OTHER_KEYS: &str = "args input_validator_args output_validator_args input_validator_flags \
    output_validator_flags static_validator_args input_visualizer_args output_visualizer_args \
    full_feedback hint description";

pub(super) struct DataFolder {
    /// Its path under `data/`, which is how the format names groups.
    pub name: String,
    pub yaml: Yaml,
    pub has_yaml: bool,
    /// Indexes of the cases directly in it.
    pub cases: Vec<usize>,
    pub folders: Vec<DataFolder>,
}

/// The files that apply to something, outermost first.
#[derive(Clone, Default)]
pub(super) struct Inherited<'a>(Vec<&'a Yaml>);

pub(super) struct DataReader<'a> {
    pub origin: &'a Origin,
    pub data: &'a Path,
    pub constants: Option<&'a Constants>,
    /// Every YAML file under `data`, so that none is looked for on disk.
    pub yamls: HashSet<PathBuf>,
}

impl DataReader<'_> {
    pub(super) fn tree(&self, cases: &[Case]) -> Result<DataFolder> {
        self.folder(self.data, cases, (0..cases.len()).collect())
    }

    fn folder(&self, path: &Path, cases: &[Case], within: Vec<usize>) -> Result<DataFolder> {
        let (mut own, mut below) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for index in within {
            let mut rest = cases[index].path().strip_prefix(path)?.iter();
            match (rest.next(), rest.next()) {
                (Some(folder), Some(_)) => below.entry(folder).or_default().push(index),
                _ => own.push(index),
            }
        }
        let [old, new] = GROUP_FILES.map(|name| self.yaml(&path.join(name)));
        let yaml = match (old?, new?) {
            (Some(old), Some(new)) => {
                bail!("{} and {} set the same things; keep one", old.shown, new.shown)
            }
            (old, new) => old.or(new),
        };
        let folders =
            below.into_iter().map(|(name, within)| self.folder(&path.join(name), cases, within));
        Ok(DataFolder {
            name: if path == self.data { "data".into() } else { name_in(self.data, path).into() },
            has_yaml: yaml.is_some(),
            yaml: yaml.unwrap_or_else(|| Yaml::empty(self.origin.show(path))),
            cases: own,
            folders: folders.collect::<Result<_>>()?,
        })
    }

    pub(super) fn yaml(&self, path: &Path) -> Result<Option<Yaml>> {
        if !self.yamls.contains(path) {
            return Ok(None);
        }
        let yaml = Yaml::read(self.origin, path, self.constants)?;
        yaml.refuse_unknown_keys(&[LEGACY_SCORING_KEYS, SCORING_KEYS, OTHER_KEYS].join(" "))?;
        Ok(Some(yaml))
    }
}

impl DataFolder {
    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.folders.iter().find(|folder| folder.name == name)
    }

    pub(super) fn all_cases(&self) -> Vec<usize> {
        self.cases.iter().copied().chain(self.folders.iter().flat_map(Self::all_cases)).collect()
    }

    pub(super) fn any_yaml(&self, test: &dyn Fn(&Yaml) -> bool) -> bool {
        test(&self.yaml) || self.folders.iter().any(|folder| folder.any_yaml(test))
    }

    /// The first file, here or below, that sets one of `keys`, which spaces separate.
    pub(super) fn setting_any(&self, keys: &str) -> Option<&Yaml> {
        let is_here = keys.split_whitespace().any(|key| self.yaml.get(key).is_some());
        let below = || self.folders.iter().find_map(|folder| folder.setting_any(keys));
        is_here.then_some(&self.yaml).or_else(below)
    }
}

impl<'a> Inherited<'a> {
    pub(super) fn and(&self, yaml: &'a Yaml) -> Self {
        Self([&self.0[..], &[yaml]].concat())
    }

    /// The innermost file that sets one of `keys`, and that key.
    pub(super) fn find<'k>(&self, keys: &[&'k str]) -> Option<(&'a Yaml, &'k str)> {
        let set_in =
            |yaml: &'a Yaml| Some((yaml, *keys.iter().find(|key| yaml.get(key).is_some())?));
        self.0.iter().rev().copied().find_map(set_in)
    }

    pub(super) fn words(&self, key: &str) -> Result<Vec<String>> {
        self.find(&[key]).map_or(Ok(Vec::new()), |(yaml, key)| yaml.words(key))
    }

    pub(super) fn parse<T>(
        &self,
        key: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        self.find(&[key]).map_or(Ok(None), |(yaml, key)| yaml.parse(key, parse))
    }
}
