//! The arguments of programs and validators, case by case.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::data::{DataFolder, DataReader, Inherited};
use super::groups::ValidatorScore;
use super::problem::ProblemYaml;
use super::yaml::Yaml;
use crate::model::Mode;
use crate::settings::Layer;
use crate::settings::values::parse_amount;
use crate::suite::{Case, CaseRules, Validator};

pub(super) struct KattisRules<'a> {
    pub problem: &'a ProblemYaml,
    pub reader: &'a DataReader<'a>,
    /// Those of a `problem.toml` in the package, which win over its flags.
    pub overrides: &'a Layer,
    /// By the case's index.
    pub scores: &'a [ValidatorScore],
}

impl KattisRules<'_> {
    /// Gives rules to every case in and below `folder`, and adds them to `all`.
    pub(super) fn assign_to_cases(
        &self,
        folder: &DataFolder,
        above: &Inherited,
        cases: &mut [Case],
        all: &mut Vec<CaseRules>,
    ) -> Result<()> {
        let inherited = above.and(&folder.yaml);
        let mut shared = None;
        for &index in &folder.cases {
            let mut add = |inherited| {
                all.push(self.of(inherited, self.scores[index])?);
                anyhow::Ok(all.len() - 1)
            };
            let own = self.reader.yaml(&cases[index].path().with_extension("yaml"))?;
            let arguments =
                own.as_ref().map_or(inherited.clone(), |own| inherited.and(own)).words("args")?;
            cases[index].invocation.arguments = arguments.into_iter().map(Into::into).collect();
            cases[index].rules = match (&own, shared) {
                (Some(own), _) => add(&inherited.and(own))?,
                (None, Some(shared)) => shared,
                (None, None) => *shared.insert(add(&inherited)?),
            };
        }
        folder
            .folders
            .iter()
            .try_for_each(|folder| self.assign_to_cases(folder, &inherited, cases, all))
    }

    pub(super) fn of(&self, inherited: &Inherited, score: ValidatorScore) -> Result<CaseRules> {
        let mut rules = CaseRules {
            full_score: score.full,
            checker_gives_points: score.gives_points,
            raw_answer: true,
            ..CaseRules::default()
        };

        let mut flags = self.problem.yaml.words("validator_flags")?;
        let mut sources =
            if flags.is_empty() { Vec::new() } else { vec![&*self.problem.yaml.shown] };
        if let Some((yaml, key)) =
            inherited.find(&["output_validator_args", "output_validator_flags"])
        {
            let is_map = yaml.get(key).is_some_and(Value::is_object);
            flags.extend(if is_map { yaml.inner(key)?.words("flags")? } else { yaml.words(key)? });
            sources.push(&yaml.shown);
        }
        if self.problem.has_validator {
            rules.checker_arguments = flags;
        } else {
            let own = comparison(&flags).with_context(|| sources.join(" and "))?;
            rules.comparison = self.overrides.clone().over(own);
        }

        let keys = ["input_validator_args", "input_validator_flags"];
        let Some((yaml, key)) = inherited.find(&keys) else { return Ok(rules) };
        for Validator { path, .. } in &self.problem.validators {
            rules.validator_arguments.insert(path.clone(), vec![arguments_for(path, yaml, key)?]);
        }
        Ok(rules)
    }
}

/// `key` holds arguments for all validators, a map from names to arguments, or a `name` and `flags`.
fn arguments_for(validator: &Path, yaml: &Yaml, key: &str) -> Result<Vec<String>> {
    if !yaml.get(key).is_some_and(Value::is_object) {
        return yaml.words(key);
    }
    let map = yaml.inner(key)?;
    let is_own =
        |name: &&str| [validator.file_name(), validator.file_stem()].contains(&Some(name.as_ref()));
    let own = match map.text("name").ok().flatten().filter(|_| key.ends_with("flags")) {
        Some(name) => is_own(&name.as_str()).then_some("flags"),
        None => map.keys().filter(is_own).max_by_key(|name| name.len()),
    };
    own.map_or(Ok(Vec::new()), |key| map.words(key))
}

/// The default validator's flags. A later one wins, as in that program.
fn comparison(flags: &[String]) -> Result<Layer> {
    let mut settings = Layer::default();
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        let mut tolerance = || {
            let text = flags.next().with_context(|| format!("`{flag}` needs a number after it"))?;
            parse_amount(text).map(Some).map_err(|cause| anyhow!("`{flag}`: {cause}"))
        };
        match flag {
            "case_sensitive" => settings.ignore_case = Some(false),
            "space_change_sensitive" => settings.compare = Some(Mode::TokensAndSpaces),
            "float_absolute_tolerance" => settings.abs_tolerance = tolerance()?,
            "float_relative_tolerance" => settings.rel_tolerance = tolerance()?,
            "float_tolerance" => {
                settings.abs_tolerance = tolerance()?;
                settings.rel_tolerance = settings.abs_tolerance;
            }
            _ => bail!(
                "the default validator has no flag {flag:?}; it has case_sensitive, \
                 space_change_sensitive, float_tolerance, float_absolute_tolerance \
                 and float_relative_tolerance"
            ),
        }
    }
    Ok(settings)
}
