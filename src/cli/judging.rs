//! The flags of every command that runs programs, and the protection that those get.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::call::Call;
use crate::commands::setup::{Request, Running, Setup};
use crate::commands::verify::LIMIT_FOR_TIMING;
use crate::exec::sandbox;
use crate::formats;
use crate::judge::Options;
use crate::model::units::parse_duration;
use crate::report::console::Warnings;
use crate::settings::{CaseFlags, CheckerFlags, ComparisonFlags, Layer, LimitFlags, ProjectFlags};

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TimeLimit {
    Stated(Duration),
    Auto,
}

impl TimeLimit {
    fn parse(text: &str) -> Result<Self, String> {
        if text == "auto" { Ok(Self::Auto) } else { parse_duration(text).map(Self::Stated) }
    }

    /// The limit that holds until one has been derived.
    fn at_first(self) -> Duration {
        if let Self::Stated(limit) = self { limit } else { LIMIT_FOR_TIMING }
    }
}

#[derive(clap::Args)]
pub(super) struct ReuseFlag {
    /// Judge only what changed since the last time
    #[arg(help_heading = RUNNING, long)]
    pub reuse: bool,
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
    PossibleValuesParser::new(formats::format_names()).try_map(|name| {
        formats::format_names().find(|known| *known == name).ok_or("no such format")
    })
}

impl JudgingFlags {
    /// Returns the flags of a command that is given no others.
    pub(super) fn of_format(format: Option<&'static str>) -> Self {
        Self { format, ..Self::default() }
    }

    /// Makes the suites at `path` ready to be judged.
    pub(super) fn set_up(&self, path: &Path, request: Request<'_>, call: &Call) -> Result<Setup> {
        let settings = self.layer(request.settings.clone())?;
        let running = Running {
            derives_limit: self.time_limit == Some(TimeLimit::Auto),
            subprocess: self.subprocess,
            is_isolated: !self.no_sandbox,
            allow_read: &self.allow_read,
            jobs: self.jobs,
            filter: &self.filter,
            settings_from: self.settings_from.as_deref(),
            format: self.format,
        };
        Setup::new(path, &Request { settings, ..request }, &running, &call.warnings, &call.cancel)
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
    pub(super) fn require_sandbox(&self, warnings: &Warnings) -> Result<()> {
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
        warnings.add_weak_protection();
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
