//! The flags of every command that runs programs, and the protection that those get.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::exit::{self, warn};
use super::time_limit::TimeLimit;
use crate::judge::Options;
use crate::settings::{CaseFlags, CheckerFlags, ComparisonFlags, Layer, LimitFlags, ProjectFlags};
use crate::text::path_in;
use crate::{sandbox, suite};

const RUNNING: &str = "Running";

#[derive(Default, clap::Args)]
pub(super) struct JudgingFlags {
    /// CPU time, like 2, 1.5s or 500ms; auto derives it from the suite's right programs [default: 2s]
    #[arg(help_heading = "Limits", short, long, value_name = "TIME", value_parser = TimeLimit::parse)]
    pub time_limit: Option<TimeLimit>,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    comparison: ComparisonFlags,
    #[command(flatten)]
    checker: CheckerFlags,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    project: ProjectFlags,

    /// Run built-in solvers as child processes
    #[arg(help_heading = RUNNING, long)]
    pub subprocess: bool,
    /// Do not isolate programs; limits still apply
    #[arg(help_heading = RUNNING, long)]
    pub no_sandbox: bool,
    /// Let programs read this file or folder too
    #[arg(help_heading = RUNNING, long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// How many programs run at once [default: one a core]
    #[arg(help_heading = RUNNING, short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Take only the cases whose name or folder matches
    #[arg(help_heading = RUNNING, long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Judge with the limits, comparison and checker of this other suite
    #[arg(help_heading = RUNNING, long, value_name = "SUITE")]
    pub settings_from: Option<PathBuf>,
    /// Read the suite as this format; plain judges it despite another judge's settings
    #[arg(help_heading = RUNNING, long, value_name = "NAME", value_parser = format_name())]
    pub format: Option<&'static str>,
}

#[derive(clap::Args)]
pub(super) struct DiagnosisFlag {
    /// Do not rerun a failure to find its line
    #[arg(help_heading = RUNNING, long)]
    no_diagnose: bool,
}

impl DiagnosisFlag {
    pub(super) fn apply(&self, options: &Options) -> Options {
        Options { diagnose: !self.no_diagnose, ..options.clone() }
    }
}

pub(super) fn format_name() -> impl TypedValueParser<Value = &'static str> {
    PossibleValuesParser::new(suite::format_names())
        .try_map(|name| suite::format_names().find(|known| *known == name).ok_or("no such format"))
}

impl JudgingFlags {
    /// Returns the flags of a command that is given no others.
    pub(super) fn of_format(format: Option<&'static str>) -> Self {
        Self { format, ..Self::default() }
    }

    /// Returns what these flags state, under the settings of the command's `own`.
    pub(super) fn layer(&self, own: Layer) -> Result<Layer> {
        let sections = [
            Layer { time_limit: self.time_limit.map(TimeLimit::at_first), ..self.limits.layer() },
            self.comparison.layer(),
            self.checker.layer(),
            self.cases.layer(),
            self.project.layer(),
        ];
        check_tolerance(sections.into_iter().fold(own, Layer::over))
    }

    /// Refuses to run students' programs without a sandbox, unless the user asked for that.
    pub(super) fn require_sandbox(&self) -> Result<()> {
        if self.no_sandbox {
            return Ok(());
        }
        let protection = sandbox::protection()?;
        ensure!(
            protection.level.is_sandbox(),
            "there is no sandbox here, so students' programs could do whatever you can{}\n\
             see `casejudge doctor`, or pass --no-sandbox to grade all the same",
            String::from_iter(protection.reasons().iter().map(|obstacle| format!("\n{obstacle}")))
        );
        warn_of_weak_protection();
        Ok(())
    }
}

pub(super) fn check_tolerance(flags: Layer) -> Result<Layer> {
    ensure!(
        !flags.has_useless_tolerance(),
        "a tolerance does not fit that comparison; use --compare tokens, contains or unordered, or leave --compare out"
    );
    Ok(flags)
}

/// Reads `~/.config/casejudge/languages.toml`.
pub(super) fn user_settings() -> Result<Layer> {
    let folder = path_in("XDG_CONFIG_HOME").or(std::env::home_dir().map(|it| it.join(".config")));
    let file = folder.map(|it| it.join("casejudge/languages.toml")).filter(|it| it.exists());
    let language = file.map(|file| suite::read_languages(&file)).transpose()?.unwrap_or_default();
    Ok(Layer { language, ..Layer::default() })
}

/// Warns if programs run with less than full protection. That is known only once one has started.
pub(super) fn warn_of_weak_protection() {
    let Some(protection) = sandbox::protection_in_use() else { return };
    let Some(lack) = protection.level.gives_up() else { return };
    let (level, reasons) = (protection.level.name(), protection.reasons().join("; "));
    let reasons = if reasons.is_empty() { "the sandbox needs Linux" } else { &reasons };
    warn(&format!(
        "the sandbox level is \"{level}\", not \"full\": {lack}\n{reasons}; see `casejudge doctor`"
    ));
}

/// Returns the warnings for the reports, once judging has ended.
pub(super) fn final_warnings() -> Vec<String> {
    warn_of_weak_protection();
    exit::warnings()
}
