//! Reading files of settings: their limits, and values as people write them.

use std::fmt;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::{DeserializeOwned, Error, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::discovery::origin::read_text;
use crate::model::units::{MIB, show_size};
use crate::suite::DEEPEST_NESTING;

pub(super) const LARGEST_SETTINGS: u64 = 8 * MIB;
/// For a file that holds the inputs and answers too.
pub(super) const LARGEST_WITH_CASES: u64 = 32 * MIB;
pub(super) const MOST_CASES: usize = 100_000;
/// Keys, values and elements, with those that aliases repeat.
pub(super) const MOST_NODES: usize = 1_000_000;

/// Refuses a file of over `most` bytes without reading it.
pub(super) fn check_size(path: &Path, shown: &str, most: u64) -> Result<()> {
    ensure!(
        path.metadata().map_or(0, |metadata| metadata.len()) <= most,
        "{shown} is larger than the limit of {}; check that it is the right file",
        show_size(most)
    );
    Ok(())
}

pub(super) fn read_settings(path: &Path, shown: &str) -> Result<String> {
    check_size(path, shown, LARGEST_SETTINGS)?;
    read_text(path, shown)
}

pub(super) fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            max_depth: DEEPEST_NESTING,
            max_aliases: MOST_NODES,
            max_merge_keys: MOST_CASES,
            // Every case may well share one anchor.
            enforce_alias_anchor_ratio: false,
        },
        // `01` is the name of a file.
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    match serde_saphyr::from_str_with_options(text, options) {
        Ok(value) => Ok(value),
        // Within an alias, the library keeps only the error's text.
        Err(error) if error.to_string().starts_with("budget breached") => bail!(
            "it has over {MOST_NODES} values, or over {DEEPEST_NESTING} levels, which is the limit"
        ),
        Err(error) if text.contains('\u{a0}') => {
            bail!("{error}; it has no-break spaces, as text from a web page does, so retype those")
        }
        Err(error) => Err(anyhow!("{error}")),
    }
}

/// Returns the value with each quoted number and switch as the real thing.
pub(super) fn unquoted(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(unquoted).collect(),
        Value::String(text) => match &*text.trim().to_ascii_lowercase() {
            "true" | "yes" => true.into(),
            "false" | "no" => false.into(),
            word => match (word.parse::<u64>(), word.parse::<f64>()) {
                (Ok(whole), _) => whole.into(),
                (_, Ok(number)) if number.is_finite() => number.into(),
                _ => value.clone(),
            },
        },
        _ => value.clone(),
    }
}

/// A number or a switch, in quotes or not. No value gives the default.
pub(super) struct Loose<T>(pub T);

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        match unquoted(&value.deserialize_any(Scalar)?) {
            Value::Null => Ok(Self(T::default())),
            value => T::deserialize(value).map(Self).map_err(Error::custom),
        }
    }
}

pub(super) fn loosely<'de, D, T>(value: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Loose::deserialize(value).map(|loose| loose.0)
}

/// Refuses a list or a map at its start, since one can take hundreds of times its size in memory.
struct Scalar;

impl Visitor<'_> for Scalar {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a single value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }
}

/// Takes a key without a value for one that is left out.
pub(super) fn or_default<'de, D, T>(value: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(value).map(Option::unwrap_or_default)
}
