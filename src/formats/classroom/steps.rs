//! The list of steps that each of the files is read into.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::files::visible;
use crate::model::{ExitRule, Mode};
use crate::suite::Source;

/// Environment variables. A value may hold what [`super::runner::variable`] returns.
pub(super) type Variables = BTreeMap<String, String>;

#[derive(Clone)]
pub(super) enum Step {
    /// A job starts, in a folder of its own.
    NewJob(Variables),
    Shell(Shell),
    /// A step that only GitHub can run.
    Foreign(String),
    /// A Python grader: each test that pytest finds at these paths, with an equal share of the
    /// points. The command is what comes before pytest on its line.
    Pytest(ClassroomTest, Vec<String>),
    ClassroomTest(ClassroomTest),
}

/// Lines that prepare the tests after them.
#[derive(Clone)]
pub(super) struct Shell {
    pub name: String,
    /// The command that is given the lines as its last word, such as `bash -ec`.
    pub interpreter: &'static str,
    pub lines: String,
    pub folder: Option<String>,
    pub variables: Variables,
    /// If it fails, so do the tests after it.
    pub is_required: bool,
    pub timeout: Duration,
}

#[derive(Clone)]
pub(super) struct ClassroomTest {
    pub name: String,
    pub setup: String,
    pub command: String,
    pub variables: Variables,
    pub input: Source,
    /// Without it, only the exit code counts.
    pub answer: Option<(Source, Mode)>,
    pub exit: ExitRule,
    pub timeout: Duration,
    pub points: f64,
    /// It is run even after a step that failed.
    pub always_runs: bool,
    pub hidden: bool,
}

impl Default for ClassroomTest {
    fn default() -> Self {
        Self {
            name: String::new(),
            setup: String::new(),
            command: String::new(),
            variables: Variables::new(),
            input: Source::empty(),
            answer: None,
            exit: ExitRule::SUCCESS,
            timeout: Duration::ZERO,
            points: 0.0,
            always_runs: false,
            hidden: false,
        }
    }
}

/// Returns a field of a test in JSON, where people put numbers in quotes and leave texts without.
pub(super) fn field(test: &Value, key: &str) -> Result<String> {
    match &test[key] {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => bail!("`{key}` must be a text or a number"),
    }
}

pub(super) fn amount(key: &str, text: &str) -> Result<f64> {
    let number = if text.trim().is_empty() { Some(0.0) } else { text.trim().parse().ok() };
    number.filter(|number: &f64| number.is_finite() && *number >= 0.0).with_context(|| {
        format!("`{key}` must be a number that is not negative, and is `{}`", visible(text))
    })
}

pub(super) fn minutes(key: &str, text: &str, default: f64) -> Result<Duration> {
    // GitHub stops any job after six hours.
    let minutes = amount(key, text)?.min(360.0);
    Ok(Duration::from_secs_f64(60.0 * if minutes == 0.0 { default } else { minutes }))
}
