//! Reading a TOML table key by key, so that every complaint has its line.

use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::model::units::{parse_duration, parse_size};
use crate::text::nearest;

pub(super) struct Source {
    pub shown: String,
    pub text: String,
}

/// Remembers the keys that it was asked for: any other is unknown.
pub(super) struct Table<'a> {
    source: &'a Source,
    start: usize,
    entries: DeTable<'a>,
    known: Vec<&'static str>,
}

/// A value, or what is wrong with it.
pub(super) type Reading<T> = Result<T, String>;

impl Source {
    pub(super) fn parse(&self) -> Result<Table<'_>> {
        let entries = DeTable::parse(&self.text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.line(start) - 1).unwrap_or_default();
            let line: String = line.trim().chars().take(80).collect();
            anyhow!("{}: not valid TOML: {}\n{line}", self.place(start), error.message())
        })?;
        Ok(Table { source: self, start: 0, entries: entries.into_inner(), known: Vec::new() })
    }

    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn place(&self, offset: usize) -> String {
        format!("{}, line {}", self.shown, self.line(offset))
    }
}

impl<'a> Table<'a> {
    pub(super) fn place(&self) -> String {
        self.source.place(self.start)
    }

    pub(super) fn get<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&DeValue) -> Reading<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.take(key) else { return Ok(None) };
        read(value.get_ref()).map(Some).map_err(|cause| self.refuse(key, &value, &cause))
    }

    /// The tables written as `[[key]]`.
    pub(super) fn list(&mut self, key: &'static str) -> Result<Vec<Self>> {
        let Some(value) = self.take(key) else { return Ok(Vec::new()) };
        let wrong = || self.refuse(key, &value, &format!("write each as a table under [[{key}]]"));
        let items = value.get_ref().as_array().ok_or_else(wrong)?;
        items.iter().map(|item| self.inner(item).ok_or_else(wrong)).collect()
    }

    /// The tables written as `[key.NAME]`.
    pub(super) fn named(&mut self, key: &'static str) -> Result<Vec<(String, Self)>> {
        let Some(value) = self.take(key) else { return Ok(Vec::new()) };
        let wrong =
            || self.refuse(key, &value, &format!("write each as a table under [{key}.NAME]"));
        let items = value.get_ref().as_table().ok_or_else(wrong)?.iter();
        items
            .map(|(name, item)| Ok((name.to_string(), self.inner(item).ok_or_else(wrong)?)))
            .collect()
    }

    pub(super) fn refuse_unknown_keys(&self) -> Result<()> {
        let Some(key) = self.entries.keys().min_by_key(|key| key.span().start) else {
            return Ok(());
        };
        let place = self.source.place(key.span().start);
        let nearest = nearest(key.get_ref(), &self.known);
        let mut message =
            format!("{place}: unknown key `{key}`; the nearest known key is `{nearest}`");
        if self.start > 0 && strsim::jaro_winkler(key.get_ref(), nearest) < 0.8 {
            message += "\nkeys for the whole suite go above the first [table]";
        }
        Err(anyhow!(message))
    }

    fn take(&mut self, key: &'static str) -> Option<Spanned<DeValue<'a>>> {
        self.known.push(key);
        self.entries.remove(key)
    }

    fn inner(&self, value: &Spanned<DeValue<'a>>) -> Option<Self> {
        let entries = value.get_ref().as_table()?.clone();
        Some(Self {
            source: self.source,
            start: value.span().start.max(1),
            entries,
            known: Vec::new(),
        })
    }

    fn refuse(&self, key: &str, value: &Spanned<DeValue>, cause: &str) -> Error {
        anyhow!("{}: `{key}`: {cause}", self.source.place(value.span().start))
    }
}

pub(super) fn text(value: &DeValue) -> Reading<String> {
    value.as_str().map(str::to_owned).ok_or_else(|| "give text in quotes".to_owned())
}

/// One text, or a list of them.
pub(super) fn texts(value: &DeValue) -> Reading<Vec<String>> {
    match value.as_array() {
        Some(items) => items.iter().map(|item| text(item.get_ref())).collect(),
        None => Ok(vec![text(value)?]),
    }
}

pub(super) fn switch(value: &DeValue) -> Reading<bool> {
    value.as_bool().ok_or_else(|| "give true or false, without quotes".to_owned())
}

/// Finite, and zero or more.
pub(super) fn number(value: &DeValue) -> Reading<f64> {
    let number = match value {
        DeValue::Integer(integer) => {
            i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|whole| whole as f64)
        }
        DeValue::Float(float) => float.as_str().parse().ok(),
        DeValue::String(text) => text.trim().parse().ok(),
        _ => None,
    };
    number
        .filter(|number| (0.0..=1e15).contains(number))
        .map(f64::abs)
        .ok_or_else(|| "give a number from 0 to 1e15".to_owned())
}

pub(super) fn count(value: &DeValue) -> Reading<u64> {
    let whole =
        number(value).ok().filter(|number| (1.0..=1e9).contains(number) && number.fract() == 0.0);
    whole
        .map(|number| number as u64)
        .ok_or_else(|| "give a whole number from 1 to 1000000000".to_owned())
}

pub(super) fn duration(value: &DeValue) -> Reading<Duration> {
    parse_duration(&quantity(value)?)
}

pub(super) fn size(value: &DeValue) -> Reading<u64> {
    parse_size(&quantity(value)?)
}

/// As `read`, but nothing at all is fine too.
pub(super) fn or_zero<T: Default>(value: &DeValue, read: fn(&DeValue) -> Reading<T>) -> Reading<T> {
    let amount = quantity(value)?.trim_end_matches(char::is_alphabetic).trim().parse();
    if amount == Ok(0.0) { Ok(T::default()) } else { read(value) }
}

fn quantity(value: &DeValue) -> Reading<String> {
    text(value)
        .or_else(|_| number(value).map(|number| number.to_string()))
        .map_err(|_| "give a number above zero, or one with its unit in quotes".to_owned())
}

pub(super) fn one_of<T: Copy>(choices: &[(&str, T)]) -> impl FnOnce(&DeValue) -> Reading<T> {
    move |value| {
        let chosen = choices.iter().find(|(name, _)| value.as_str() == Some(name));
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
            format!("give one of {}", names.join(", "))
        })
    }
}
