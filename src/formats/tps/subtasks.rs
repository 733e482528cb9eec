//! `subtasks.json`: each subtask's score and validators.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::data::Data;
use super::{DATA, read_json};
use crate::formats::contest::{Draft, Package, refuse_unknown_keys};
use crate::formats::settings_file::loosely;
use crate::model::{Group, Scoring};
use crate::suite::{CaseRules, Validator};

const FILE: &str = "subtasks.json";

#[derive(Deserialize)]
pub(super) struct Subtasks {
    #[serde(default)]
    global_validators: Vec<String>,
    /// Each runs for every subtask of a test, with its name in the place of `{subtask}`.
    #[serde(default)]
    subtask_sensitive_validators: Vec<String>,
    subtasks: BTreeMap<String, TpsSubtask>,
}

#[derive(Deserialize)]
struct TpsSubtask {
    #[serde(deserialize_with = "loosely")]
    score: Option<f64>,
    #[serde(default)]
    validators: Vec<String>,
    #[serde(flatten)]
    other: BTreeMap<String, IgnoredAny>,
}

impl Subtasks {
    pub(super) fn read(package: &Package) -> Result<Self> {
        let all: Self = read_json(package, FILE)?;
        let others = all.subtasks.values().flat_map(|subtask| subtask.other.keys());
        refuse_unknown_keys(others, "index name title").context(package.show(FILE))?;
        Ok(all)
    }

    pub(super) fn validators(&self, package: &Package) -> Result<Vec<Validator>> {
        let all = Vec::from_iter(self.subtasks.keys().map(String::as_str));
        let paths =
            BTreeSet::from_iter(self.commands(package, &all)?.into_iter().map(|found| found.0));
        Ok(paths.into_iter().map(Validator::new).collect())
    }

    /// Returns the rules for a test that these subtasks hold.
    pub(super) fn rules(
        &self,
        package: &Package,
        holders: &[&str],
        all: &[Validator],
    ) -> Result<CaseRules> {
        let mut runs =
            BTreeMap::from_iter(all.iter().map(|validator| (validator.path.clone(), Vec::new())));
        for (path, arguments) in self.commands(package, holders)? {
            runs.entry(path).or_default().push(arguments);
        }
        Ok(CaseRules { validator_arguments: runs, ..CaseRules::default() })
    }

    fn commands(
        &self,
        package: &Package,
        holders: &[&str],
    ) -> Result<BTreeSet<(PathBuf, Vec<String>)>> {
        let mut lines = self.global_validators.clone();
        for &name in holders {
            let subtask = self.subtasks.get(name);
            let subtask =
                subtask.with_context(|| format!("{FILE} lacks the subtask {name:?} of {DATA}"))?;
            lines.extend(
                self.subtask_sensitive_validators
                    .iter()
                    .map(|validator| validator.replace("{subtask}", name)),
            );
            lines.extend_from_slice(&subtask.validators);
        }
        let command = |line: &String| {
            let words = shlex::split(line).unwrap_or_default();
            let (name, arguments) =
                words.split_first().with_context(|| format!("{FILE}: {line:?} is no command"))?;
            let path = package.path(&format!("validator/{name}"))?;
            let source = || package.program("validator", &[name.trim_end_matches(".exe")]);
            let source = (!path.exists()).then(source).flatten();
            Ok((source.unwrap_or(path), arguments.to_vec()))
        };
        lines.iter().map(command).collect()
    }

    pub(super) fn add_groups(&self, data: &Data, draft: &mut Draft) -> Result<()> {
        let place = |name: &str| data.subtasks().position(|testset| testset.name == name);
        let mut subtasks = Vec::from_iter(&self.subtasks);
        subtasks.sort_by_key(|(name, _)| place(name));
        for (name, subtask) in subtasks {
            let own = data.subtasks().filter(|testset| testset.name == *name);
            let members = Vec::from_iter(own.flat_map(|testset| testset.tests.iter().copied()));
            let points =
                subtask.score.with_context(|| format!("{FILE}: {name:?} has no `score`"))?;
            let (name, scoring) = (name.clone(), Scoring::Min);
            draft.add_group(Group { name, points, scoring, ..Group::default() }, &members)?;
        }
        Ok(())
    }
}
