//! How a suite is judged, as flags, `problem.toml` or a package state it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Comparison, Limits, Mode};

/// Unset fields fall through to the next source: flags, the suite's file, the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub puzzle: Option<String>,
    pub time_limit: Option<Duration>,
    pub wall_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub output_limit: Option<u64>,
    pub process_limit: Option<u64>,
    pub disk_limit: Option<u64>,
    pub file_limit: Option<u64>,
    pub compare: Option<Mode>,
    pub abs_tolerance: Option<f64>,
    pub rel_tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
    pub checker: Option<ProgramSpec>,
    pub interactor: Option<ProgramSpec>,
    pub protocol: Option<Protocol>,
    pub checker_time_limit: Option<Duration>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub raw_input: Option<bool>,
    pub generator: Option<ProgramSpec>,
    pub reference: Option<ProgramSpec>,
    pub validator: Option<ProgramSpec>,
    pub allowance: Option<Allowance>,
    /// Changes to rows of the language table, and new rows, by name.
    pub languages: BTreeMap<String, LanguageSettings>,
}

/// A program as the user named it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ProgramSpec {
    /// An executable, a source file or a folder of sources.
    Path(PathBuf),
    /// `builtin:NAME`
    Builtin(String),
    /// `-c 'WORDS'`
    Command(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    Testlib,
    Kattis,
    Cms,
    Simple,
}

/// A preset of extra time and memory for slower languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Allowance {
    None,
    Baekjoon,
}

/// A `[language.NAME]` table.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LanguageSettings {
    pub extensions: Option<Vec<String>>,
    pub compile: Option<String>,
    pub flags: Option<String>,
    pub run: Option<String>,
    pub time_factor: Option<f64>,
    pub extra_time: Option<Duration>,
    pub memory_factor: Option<f64>,
    pub extra_memory: Option<u64>,
}

impl ProgramSpec {
    pub(crate) fn new(word: impl Into<PathBuf>) -> Self {
        let path = word.into();
        match path.to_str().and_then(|text| text.strip_prefix("builtin:")) {
            Some(name) => Self::Builtin(name.to_owned()),
            None => Self::Path(path),
        }
    }
}

impl fmt::Display for ProgramSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(formatter),
            Self::Builtin(name) => write!(formatter, "builtin:{name}"),
            Self::Command(line) => line.fmt(formatter),
        }
    }
}

impl Settings {
    /// These settings, with `base` filling in what they leave open.
    pub(crate) fn over(self, mut base: Self) -> Self {
        // A stricter comparison must not be loosened by what remains of a laxer one further down.
        let sets_tolerance = self.abs_tolerance.or(self.rel_tolerance).is_some();
        if sets_tolerance || matches!(self.compare, Some(Mode::Lines | Mode::Exact)) {
            (base.abs_tolerance, base.rel_tolerance) = (None, None);
        }
        if self.compare == Some(Mode::Exact) {
            base.ignore_case = None;
        }
        base.languages.extend(self.languages);
        Self {
            puzzle: self.puzzle.or(base.puzzle),
            time_limit: self.time_limit.or(base.time_limit),
            wall_limit: self.wall_limit.or(base.wall_limit),
            memory_limit: self.memory_limit.or(base.memory_limit),
            output_limit: self.output_limit.or(base.output_limit),
            process_limit: self.process_limit.or(base.process_limit),
            disk_limit: self.disk_limit.or(base.disk_limit),
            file_limit: self.file_limit.or(base.file_limit),
            compare: self.compare.or(base.compare),
            abs_tolerance: self.abs_tolerance.or(base.abs_tolerance),
            rel_tolerance: self.rel_tolerance.or(base.rel_tolerance),
            ignore_case: self.ignore_case.or(base.ignore_case),
            checker: self.checker.or(base.checker),
            interactor: self.interactor.or(base.interactor),
            protocol: self.protocol.or(base.protocol),
            checker_time_limit: self.checker_time_limit.or(base.checker_time_limit),
            input_file: self.input_file.or(base.input_file),
            output_file: self.output_file.or(base.output_file),
            raw_input: self.raw_input.or(base.raw_input),
            generator: self.generator.or(base.generator),
            reference: self.reference.or(base.reference),
            validator: self.validator.or(base.validator),
            allowance: self.allowance.or(base.allowance),
            languages: base.languages,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        let base = Limits::new(
            self.time_limit.unwrap_or(Limits::DEFAULT.time),
            self.memory_limit.unwrap_or(Limits::DEFAULT.memory),
        );
        Limits {
            wall: self.wall_limit.unwrap_or(base.wall),
            output: self.output_limit.unwrap_or(base.output),
            processes: self.process_limit.unwrap_or(base.processes),
            disk: self.disk_limit.unwrap_or(base.disk),
            files: self.file_limit.unwrap_or(base.files),
            ..base
        }
    }

    pub(crate) fn comparison(&self) -> Comparison {
        let has_tolerance = self.abs_tolerance.or(self.rel_tolerance).is_some();
        Comparison {
            mode: match self.compare.unwrap_or_default() {
                Mode::Lines | Mode::Exact if has_tolerance => Mode::Tokens,
                mode => mode,
            },
            abs_tolerance: self.abs_tolerance,
            rel_tolerance: self.rel_tolerance,
            ignore_case: self.ignore_case.unwrap_or(false),
        }
    }
}
