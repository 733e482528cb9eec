//! The flags of every command that runs programs, and what they resolve to.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::exit::{self, note, report_error, warn};
use super::reuse::ReuseFlag;
use super::time_limit::{self, DerivedLimits, TimeLimit};
use crate::build::{self, Builder, Recipe};
use crate::judge::{self, Options, Problem};
use crate::model::Limits;
use crate::model::units::show_duration;
use crate::run::{Cancel, Cancelled, Runner};
use crate::settings::{
    CaseFlags, CheckerFlags, ComparisonFlags, Layer, LimitFlags, ProgramSpec, ProjectFlags,
};
use crate::store::Records;
use crate::suite::{self, DiscoveryOptions, EmptySuite, Procedure, Refused, Suite};
use crate::verify::LIMIT_FOR_TIMING;
use crate::{make, sandbox};

const RUNNING: &str = "Running";

#[derive(clap::Args)]
pub(super) struct JudgingFlags {
    /// CPU time, like 2, 1.5s or 500ms; auto derives it from the suite's right programs [default: 2s]
    #[arg(help_heading = "Limits", short, long, value_name = "TIME", value_parser = TimeLimit::parse)]
    time_limit: Option<TimeLimit>,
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
    subprocess: bool,
    /// Do not isolate programs; limits still apply
    #[arg(help_heading = RUNNING, long)]
    no_sandbox: bool,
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
    /// Read the suite as this format; plain judges it despite another judge's settings
    #[arg(help_heading = RUNNING, long, value_name = "NAME", value_parser = format_name())]
    format: Option<&'static str>,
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

fn format_name() -> impl TypedValueParser<Value = &'static str> {
    PossibleValuesParser::new(suite::format_names())
        .try_map(|name| suite::format_names().find(|known| *known == name).ok_or("no such format"))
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
    pub missing_files: MissingFiles,
    /// A case's file may stand for the suite.
    pub takes_case: bool,
    /// Derive the time limit wherever the format defines it so.
    pub derives_unstated_limit: bool,
    pub reuse: ReuseFlag,
}

/// What to do about the files that a suite's recipe names, and that do not exist.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum MissingFiles {
    #[default]
    Generated,
    Left,
}

/// Suites that are ready to be judged, and the means to judge them.
pub(super) struct Setup {
    pub problems: Vec<Problem>,
    pub builder: Builder,
    pub options: Options,
    /// The suites that cannot be judged. Their errors have been printed.
    pub refused: Vec<Refused>,
    /// The name of each suite and its number of cases, before `--filter`.
    pub suites_found: Vec<(String, usize)>,
    pub derived_limits: DerivedLimits,
    /// Earlier results, if they are to be reused.
    pub records: Option<Records>,
    /// The user named one case by its file.
    pub is_one_case: bool,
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
        let Request {
            programs,
            private,
            settings,
            if_empty,
            missing_files,
            takes_case,
            derives_unstated_limit,
            reuse,
        } = request;
        let flags = [
            Layer { time_limit: self.time_limit.map(TimeLimit::at_first), ..self.limits.layer() },
            self.comparison.layer(),
            self.checker.layer(),
            self.cases.layer(),
            self.project.layer(),
        ];
        let flags = check_tolerance(flags.into_iter().fold(settings, Layer::over))?;
        let has_limits = flags.time_limit.is_some() || flags.memory_limit.is_some();
        let options = DiscoveryOptions {
            skipped: private,
            if_empty,
            format: self.format,
            flags: Some(&flags),
            has_limits: has_limits || self.settings_from.is_some(),
        };
        let case_folder = takes_case.then(|| suite::folder_of_case(suite, options)).flatten();
        let mut found = suite::discover(case_folder.unwrap_or(suite), options)?;
        let _settings_suite = self.settings_from.as_deref();
        let _settings_suite = _settings_suite
            .map(|path| settings_suite(path, has_limits || self.format.is_some()))
            .transpose()
            .context("--settings-from")?;
        if let Some(settings_suite) = &_settings_suite {
            found.suites.iter_mut().for_each(|suite| suite.take_settings_of(settings_suite));
        }
        found.warnings.drain(..).for_each(|warning| warn(&warning));
        // Cases that are left out are secret all the same.
        let named: Vec<PathBuf> = programs.iter().flat_map(build::files_named).collect();
        let mut policy =
            judge::sandbox_policy(&found.suites, !self.no_sandbox, &self.allow_read, &named)?;
        private.iter().for_each(|path| policy.hide(path));
        found.refused.iter().for_each(|suite| policy.hide(&suite.root));
        // With `-t auto` the limit comes from all cases, so that a rerun of one gets the same.
        let is_auto = self.time_limit == Some(TimeLimit::Auto);
        let whole_suites = if is_auto { found.suites.clone() } else { Vec::new() };
        if case_folder.is_some() {
            suite::keep_case(&mut found, suite)?;
        }
        let suites_found =
            found.suites.iter().map(|it| (it.name.clone(), it.cases.len())).collect();
        let mut refused = std::mem::take(&mut found.refused);
        refused.iter().for_each(|suite| _ = report_error(&suite.reason));
        if !self.filter.is_empty() {
            suite::filter(&mut found, &self.filter)?;
            found.warnings.iter().for_each(|warning| warn(warning));
        }
        let mut builder = Builder::new(policy)?;
        builder.subprocess = self.subprocess;
        let records = reuse.records(&builder)?;

        let (defaults, runner) = (user_settings()?, Runner::new(cancel.clone()));
        let options = Options::new(self.jobs, cancel.clone());
        let prepare = |mut suite: Suite, time_limit, builder: &mut Builder| {
            suite.settings.folder.get_or_insert_with(|| suite.root.clone());
            let flags = Layer { time_limit, ..flags.clone() };
            let mut problem = Problem::new(suite, &flags, &defaults, builder, &runner)?;
            problem.check_provided()?;
            if missing_files == MissingFiles::Generated {
                make::fill_from_cache(&mut problem, builder, &options)?;
            }
            anyhow::Ok(problem)
        };
        let mut derived_limits = DerivedLimits::new();
        let mut prepare_with_limit = |suite: Suite| {
            let lacks_limit = flags.time_limit.or(suite.settings.time_limit).is_none()
                && suite.checks.timing.defines_limit
                && missing_files == MissingFiles::Generated;
            let is_run = suite.procedure != Procedure::OutputOnly;
            let mut limit = flags.time_limit;
            if is_run && (is_auto || (lacks_limit && derives_unstated_limit)) {
                let whole = whole_suites.iter().find(|it| it.name == suite.name).unwrap_or(&suite);
                let timed = prepare(whole.clone(), Some(LIMIT_FOR_TIMING), &mut builder)?;
                match time_limit::derive(&timed, records.as_ref(), &builder, &options) {
                    Ok(derived) => {
                        limit = Some(derived.limit);
                        derived_limits.insert(suite.name.clone(), derived);
                    }
                    Err(error) if is_auto || error.is::<Cancelled>() => return Err(error),
                    Err(error) => warn(&format!("{error:#}")),
                }
            } else if is_run && lacks_limit {
                let (name, usual) = (&suite.name, show_duration(Limits::DEFAULT.time));
                warn(&format!(
                    "{name} states no time limit, so it is {usual}; -t auto derives one"
                ));
            }
            prepare(suite, limit, &mut builder)
        };
        let (is_alone, mut problems) = (found.suites.len() == 1 && refused.is_empty(), Vec::new());
        for suite in found.suites {
            let (name, root) = (suite.name.clone(), suite.root.clone());
            match prepare_with_limit(suite) {
                Ok(problem) => problems.push(problem),
                Err(error) if is_alone || error.is::<Cancelled>() => return Err(error),
                Err(reason) => {
                    report_error(&reason);
                    refused.push(Refused { name, root, reason });
                }
            }
        }
        for problem in
            problems.iter().filter(|problem| problem.has_checker() && flags.states_comparison())
        {
            let suite = &problem.suite.name;
            warn(&format!(
                "a checker or interactor judges {suite}, so the comparison flags do not"
            ));
        }
        for problem in &problems {
            problem.try_checker(&runner)?.iter().for_each(|warning| warn(warning));
        }
        Ok(Setup {
            problems,
            builder,
            options,
            refused,
            suites_found,
            derived_limits,
            records,
            is_one_case: case_folder.is_some(),
            _settings_suite,
        })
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

fn settings_suite(path: &Path, has_limits: bool) -> Result<Suite> {
    let options =
        DiscoveryOptions { if_empty: EmptySuite::Allowed, has_limits, ..Default::default() };
    let mut found = suite::discover(path, options)?;
    let only = found.suites.pop().filter(|_| found.suites.is_empty() && found.refused.is_empty());
    only.context("it takes one suite, but found several; name the folder of one")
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
        let ([problem], []) = (&self.problems[..], &self.refused[..]) else {
            let names = self.problems.iter().map(|problem| problem.suite.name.as_str());
            let names = Vec::from_iter(names.chain(self.refused.iter().map(|it| it.name.as_str())));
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

/// Readies the process for judging. Ctrl-C, SIGTERM and SIGHUP set the flag that it returns.
pub(super) fn begin() -> Result<Cancel> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let cancel = Cancel::default();
    // `nohup` asks that the command outlive its terminal.
    let hang_up = (is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register(signal, cancel.0.clone()).context("cannot handle signals")?;
    }
    // With a handler, a file that outgrows `ulimit -f` gives an error and does not end the judge.
    signal_hook::flag::register(libc::SIGXFSZ, Cancel::default().0)?;
    sandbox::lift_soft_limits();
    crate::run::watch_for_pauses();
    Ok(cancel)
}

/// Whether the process inherited `signal` as ignored. Only Linux tells without `unsafe` code.
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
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
