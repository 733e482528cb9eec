//! The flags of every command that runs programs, and what they resolve to.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, ensure};

use super::exit::{note, warn};
use crate::build::{self, Builder, Recipe};
use crate::judge::{self, Options, Problem};
use crate::run::{Cancel, Runner};
use crate::sandbox;
use crate::settings::{CheckerFlags, ComparisonFlags, Layer, LimitFlags, ProgramSpec};
use crate::suite::{self, EmptySuite, Suite};

const RUNNING: &str = "Running";

#[derive(clap::Args)]
pub(super) struct JudgingFlags {
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    comparison: ComparisonFlags,
    #[command(flatten)]
    checker: CheckerFlags,

    /// Run built-in solvers as child processes
    #[arg(help_heading = RUNNING, long)]
    subprocess: bool,
    /// Do not isolate programs; limits still apply
    #[arg(help_heading = RUNNING, long)]
    pub no_sandbox: bool,
    /// Let programs read this file or folder too
    #[arg(help_heading = RUNNING, long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// How many programs run at once [default: one a core]
    #[arg(help_heading = RUNNING, short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Take only the cases whose name or folder matches
    #[arg(help_heading = RUNNING, long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Judge with the limits, comparison and checker of this other suite
    #[arg(help_heading = RUNNING, long, value_name = "SUITE")]
    pub settings_from: Option<PathBuf>,
}

/// What a command adds to the judging flags.
#[derive(Default)]
pub(super) struct Request<'a> {
    /// The programs that it will judge.
    pub programs: &'a [ProgramSpec],
    /// Further paths to keep from programs. They hold no cases.
    pub private: &'a [&'a Path],
    /// The settings of its own flags.
    pub settings: Layer,
    pub if_empty: EmptySuite,
}

/// Suites that are ready to be judged, and the means to judge them.
pub(super) struct Setup {
    pub problems: Vec<Problem>,
    pub builder: Builder,
    pub options: Options,
    /// How many suites there were before `--filter`.
    pub suites_found: usize,
    /// The suite of `--settings-from`, whose checker may lie in an unpacked zip.
    _settings_suite: Option<Suite>,
}

impl JudgingFlags {
    pub(super) fn set_up(
        &self,
        suite: &Path,
        request: Request<'_>,
        cancel: &Cancel,
    ) -> Result<Setup> {
        let Request { programs, private, settings, if_empty } = request;
        let flags = [self.limits.layer(), self.comparison.layer(), self.checker.layer()];
        let flags = check_tolerance(flags.into_iter().fold(settings, Layer::over))?;
        let mut found = suite::discover_with(suite, private, if_empty)?;
        let _settings_suite = self.settings_from.as_deref().map(settings_suite).transpose()?;
        if let Some(settings_suite) = &_settings_suite {
            found.suites.iter_mut().for_each(|suite| suite.take_settings_of(settings_suite));
        }
        found.warnings.drain(..).for_each(|warning| warn(&warning));
        let suites_found = found.suites.len();
        // Cases that the filter leaves out are secret all the same.
        let named: Vec<PathBuf> = programs.iter().flat_map(build::files_named).collect();
        let mut policy =
            judge::sandbox_policy(&found.suites, !self.no_sandbox, &self.allow_read, &named)?;
        private.iter().for_each(|path| policy.hide(path));
        if !self.filter.is_empty() {
            suite::filter(&mut found, &self.filter)?;
            found.warnings.iter().for_each(|warning| warn(warning));
        }
        let mut builder = Builder::new(policy)?;
        builder.subprocess = self.subprocess;

        let (defaults, runner) = (user_settings()?, Runner::new(cancel.clone()));
        let problems = found
            .suites
            .into_iter()
            .map(|suite| Problem::new(suite, &flags, &defaults, &builder, &runner));
        let problems: Vec<Problem> = problems.collect::<Result<_>>()?;
        for problem in
            problems.iter().filter(|problem| problem.has_checker() && flags.states_comparison())
        {
            let suite = &problem.suite.name;
            warn(&format!(
                "a checker or interactor judges {suite}, so the comparison flags do not"
            ));
        }
        let options = Options::new(self.jobs, cancel.clone());
        Ok(Setup { problems, builder, options, suites_found, _settings_suite })
    }
}

pub(super) fn check_tolerance(flags: Layer) -> Result<Layer> {
    ensure!(
        !flags.has_useless_tolerance(),
        "a tolerance applies to tokens only; use --compare tokens or leave --compare out"
    );
    Ok(flags)
}

fn settings_suite(path: &Path) -> Result<Suite> {
    let found = suite::discover_with(path, &[], EmptySuite::Allowed);
    let mut suites = found.context("--settings-from")?.suites;
    let only = suites.pop().filter(|_| suites.is_empty());
    only.context("--settings-from takes one suite, but found several; name the folder of one")
}

impl Setup {
    /// Plans a program that the user named, and says what the resolver left out or doubts.
    pub(super) fn plan(&self, spec: &ProgramSpec, problem: &Problem) -> Result<Recipe> {
        let recipe = self.builder.plan(spec, &problem.settings.programs)?;
        recipe.notes.iter().for_each(|text| note(&format!("{spec}: {text}")));
        recipe.doubt.iter().for_each(|doubt| warn(&format!("{spec}: {doubt}")));
        Ok(recipe)
    }

    /// The one suite of a command that takes no more.
    pub(super) fn only_problem(&self, command: &str) -> Result<&Problem> {
        let [problem] = &self.problems[..] else {
            let names =
                Vec::from_iter(self.problems.iter().map(|problem| problem.suite.name.as_str()));
            anyhow::bail!(
                "{command} takes one suite, but found {}; name the folder of one",
                names.join(", ")
            );
        };
        Ok(problem)
    }
}

/// Reads `~/.config/casejudge/languages.toml`.
pub(super) fn user_settings() -> Result<Layer> {
    let given = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let folder = given.map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".config")));
    let file =
        folder.map(|folder| folder.join("casejudge/languages.toml")).filter(|file| file.exists());
    let language = file.map(|file| suite::read_languages(&file)).transpose()?.unwrap_or_default();
    Ok(Layer { language, ..Layer::default() })
}

/// Readies the process for judging. Ctrl-C and SIGTERM set the flag that it returns.
pub(super) fn begin() -> Result<Cancel> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let cancel = Cancel::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, cancel.0.clone()).context("cannot handle signals")?;
    }
    // Each worker holds a few descriptors for each of its sandboxes.
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let _ = rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: limit.maximum, ..limit },
    );
    Ok(cancel)
}

/// Says, once, that programs run with less than full protection. It is known only once one has started.
pub(super) fn warn_of_weak_protection() {
    static WARNED: Once = Once::new();
    let Some(protection) = sandbox::protection_in_use() else { return };
    let Some(lack) = protection.level.gives_up() else { return };
    WARNED.call_once(|| {
        let (level, reasons) = (protection.level.name(), protection.reasons().join("; "));
        let reasons = if reasons.is_empty() { "the sandbox needs Linux" } else { &reasons };
        warn(&format!("the sandbox level is \"{level}\", not \"full\": {lack}\n{reasons}; see `casejudge doctor`"));
    });
}
