//! Validators' arguments, case by case.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::data::{Folder, Inherited, Reader};
use super::problem::Problem;
use super::unsupported;
use super::yaml::amount;
use crate::model::{Mode, Settings};
use crate::suite::{Case, CaseRules};

pub(super) struct Rules<'a> {
    pub problem: &'a Problem,
    pub reader: &'a Reader<'a>,
    /// Those of a `problem.toml` in the package, which win over its flags.
    pub overrides: &'a Settings,
    /// By the case's index.
    pub full_scores: &'a [Option<f64>],
}

impl Rules<'_> {
    /// Gives rules to every case in and below `folder`.
    pub(super) fn hand_down(
        &self,
        folder: &Folder,
        above: &Inherited,
        cases: &mut [Case],
    ) -> Result<()> {
        let inherited = above.and(&folder.yaml);
        let mut shared: Option<Arc<CaseRules>> = None;
        for &index in &folder.cases {
            let full_score = self.full_scores[index];
            let rules = |inherited| self.of(inherited, full_score).map(Arc::new);
            let own = self.reader.yaml(&cases[index].input.with_extension("yaml"))?;
            cases[index].rules = Some(match (&own, &shared) {
                (Some(own), _) => rules(&inherited.and(own))?,
                (None, Some(shared)) => shared.clone(),
                (None, None) => shared.insert(rules(&inherited)?).clone(),
            });
        }
        folder.folders.iter().try_for_each(|below| self.hand_down(below, &inherited, cases))
    }

    pub(super) fn of(&self, inherited: &Inherited, full_score: Option<f64>) -> Result<CaseRules> {
        if let Some((yaml, key)) = inherited.find(&["args"])
            && !yaml.words(key)?.is_empty()
        {
            return Err(unsupported(&yaml.shown, "passing `args` to the program"));
        }
        let mut rules = CaseRules { full_score, ..CaseRules::default() };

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
            let &Settings { compare, abs_tolerance, rel_tolerance, ignore_case, .. } =
                self.overrides;
            rules.settings = Settings {
                compare,
                abs_tolerance,
                rel_tolerance,
                ignore_case,
                ..Settings::default()
            }
            .over(own);
        }

        if let Some((yaml, key)) =
            inherited.find(&["input_validator_args", "input_validator_flags"])
        {
            if !yaml.get(key).is_some_and(Value::is_object) {
                rules.validator_arguments = yaml.words(key)?;
                return Ok(rules);
            }
            let map = yaml.inner(key)?;
            if let Some(name) = map.text("name").ok().flatten().filter(|_| key.ends_with("flags")) {
                rules.arguments_by_validator.insert(name, map.words("flags")?);
                return Ok(rules);
            }
            for name in map.keys() {
                rules.arguments_by_validator.insert(name.to_owned(), map.words(name)?);
            }
        }
        Ok(rules)
    }
}

/// The default validator's flags. A later one wins, as in that program.
fn comparison(flags: &[String]) -> Result<Settings> {
    let mut settings = Settings::default();
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        let mut tolerance = || {
            let text = flags.next().with_context(|| format!("`{flag}` needs a number after it"))?;
            amount(text).map(Some).map_err(|cause| anyhow!("`{flag}`: {cause}"))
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
