//! A mapping in `init.yml`. A case takes what it leaves open from its batch, and that from the top.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::formats::contest::text_of;
use crate::formats::settings_file::unquoted;

#[derive(Clone, Copy)]
pub(super) struct InitYml<'a> {
    pub own: &'a Value,
    parent: Option<&'a InitYml<'a>>,
}

impl<'a> InitYml<'a> {
    pub(super) fn top(own: &'a Value) -> Self {
        Self { own, parent: None }
    }

    pub(super) fn child(&'a self, own: &'a Value) -> Self {
        Self { own, parent: Some(self) }
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a Value> {
        let own = self.own.get(key);
        own.or_else(|| self.parent?.get(key)).filter(|value| !value.is_null())
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(text_of)
    }

    pub(super) fn is_set(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| unquoted(value) == true)
    }

    pub(super) fn points(&self) -> Result<f64> {
        let points = self.get("points").map_or(Some(1.0), |points| unquoted(points).as_f64());
        points.context("`points`: give a number")
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.own.as_object().into_iter().flat_map(|map| map.keys())
    }
}

/// Reads one word, or a list of them.
pub(super) fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        one => vec![text_of(one)],
    }
}
