//! A package's YAML files, as maps of loosely typed values.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde_json::{Map, Value};

use crate::files::nearest;
use crate::formats::discovery::origin::Origin;
use crate::formats::settings_file::{parse_yaml, read_settings};
use crate::suite::Constants;

pub(super) struct Yaml {
    /// The file, for messages.
    pub shown: String,
    entries: Map<String, Value>,
}

impl Yaml {
    pub(super) fn empty(shown: String) -> Self {
        Self { shown, entries: Map::new() }
    }

    /// A file that is missing is empty.
    pub(super) fn read(
        origin: &Origin,
        path: &Path,
        constants: Option<&Constants>,
    ) -> Result<Self> {
        let shown = origin.show(path);
        if path.symlink_metadata().is_err() {
            return Ok(Self::empty(shown));
        }
        let text = read_settings(path, &shown)?;
        let value = match constants {
            Some(constants) => parse_yaml(&constants.in_text(&text))
                .with_context(|| format!("cannot read {shown} with its constants filled in"))?,
            None => parse_yaml(&text).with_context(|| format!("{shown} is not valid YAML"))?,
        };
        Self::new(shown, value)
    }

    fn new(shown: String, value: Value) -> Result<Self> {
        match value {
            Value::Null => Ok(Self::empty(shown)),
            Value::Object(entries) => Ok(Self { shown, entries }),
            _ => bail!("{shown} must hold lines of the form `key: value`"),
        }
    }

    pub(super) fn inner(&self, key: &str) -> Result<Self> {
        Self::new(format!("{}: `{key}`", self.shown), self.get(key).cloned().unwrap_or_default())
    }

    /// As the format demands: a misspelt key could otherwise change verdicts unseen.
    /// `known` is separated by spaces.
    pub(super) fn refuse_unknown_keys(&self, known: &str) -> Result<()> {
        let known: Vec<_> = known.split_whitespace().collect();
        let Some(key) = self.keys().find(|key| !known.contains(key)) else { return Ok(()) };
        let nearest = nearest(key, &known);
        bail!("{}: unknown key `{key}`; the nearest known key is `{nearest}`", self.shown)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).filter(|value| !value.is_null())
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<String>> {
        let text = |value| scalar(value).ok_or_else(|| self.invalid(key, "give a single value"));
        self.get(key).map(text).transpose()
    }

    /// A list, or words separated by spaces.
    pub(super) fn words(&self, key: &str) -> Result<Vec<String>> {
        let Some(Value::Array(items)) = self.get(key) else {
            let text = self.text(key)?.unwrap_or_default();
            return Ok(text.split_whitespace().map(str::to_owned).collect());
        };
        let word = |item| scalar(item).ok_or_else(|| self.invalid(key, "give a list of words"));
        items.iter().map(word).collect()
    }

    pub(super) fn parse<T>(
        &self,
        key: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let parse = |text: String| parse(&text).map_err(|cause| self.invalid(key, &cause));
        self.text(key)?.map(parse).transpose()
    }

    pub(super) fn invalid(&self, key: &str, cause: &str) -> Error {
        anyhow!("{}: `{key}`: {cause}", self.shown)
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
