//! Settings as TOML, in the words that `problem.toml` reads.

use std::collections::BTreeMap;
use std::time::Duration;

use toml::{Table, Value};

use crate::model::Choice;
use crate::model::units::MIB;
use crate::settings::LanguageSettings;

/// A table that leaves out the keys that have no value.
#[derive(Default)]
pub(super) struct Keys(pub Table);

impl Keys {
    pub(super) fn set(&mut self, key: &str, value: Option<impl Into<Value>>) -> &mut Self {
        self.0.extend(value.map(|value| (key.to_owned(), value.into())));
        self
    }

    pub(super) fn set_languages(&mut self, languages: &BTreeMap<String, LanguageSettings>) {
        let tables =
            languages.iter().map(|(name, settings)| (name.clone(), language(settings).into()));
        self.set("language", Some(Table::from_iter(tables)).filter(|table| !table.is_empty()));
    }
}

fn language(settings: &LanguageSettings) -> Table {
    let LanguageSettings {
        extensions,
        compile,
        flags,
        run,
        time_factor,
        extra_time,
        memory_factor,
        extra_memory,
    } = settings.clone();
    let mut keys = Keys::default();
    keys.set("extensions", extensions).set("compile", compile).set("flags", flags).set("run", run);
    keys.set("time_factor", time_factor).set("extra_time", extra_time.map(time));
    keys.set("memory_factor", memory_factor).set("extra_memory", extra_memory.map(size));
    keys.0
}

pub(super) fn time(duration: Duration) -> String {
    format!("{}s", duration.as_secs_f64())
}

pub(super) fn size(bytes: u64) -> String {
    if bytes.is_multiple_of(MIB) { format!("{}MiB", bytes / MIB) } else { format!("{bytes}B") }
}

/// Returns the word for a value, if a user can write one.
pub(super) fn choice(value: impl Choice) -> Option<String> {
    value.word().map(str::to_owned)
}
