//! The flags of every command that runs programs, and what they resolve to.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::comparison_flags::ComparisonFlags;
use super::exit::warn;
use crate::build::{self, Builder};
use crate::judge::{self, Options, Problem};
use crate::model::units::{parse_duration, parse_size};
use crate::model::{Allowance, LanguageSettings, ProgramSpec, Protocol, Settings};
use crate::run::{Cancel, Runner};
use crate::sandbox;
use crate::suite::{self, Suite};
use crate::text::is_plain_name;

const LIMITS: &str = "Limits";
const CHECKING: &str = "Checkers and files";
const RUNNING: &str = "Running";

#[derive(clap::Args)]
pub(super) struct JudgingFlags {
    /// CPU time, like 2, 1.5s or 500ms [default: 2s]
    #[arg(help_heading = LIMITS, short, long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    /// Elapsed time [default: twice the CPU time plus 1s]
    #[arg(help_heading = LIMITS, long, value_name = "TIME", value_parser = parse_duration)]
    wall_limit: Option<Duration>,
    /// Peak resident memory, like 256, 256MiB or 1G [default: 256MiB]
    #[arg(help_heading = LIMITS, short, long, value_name = "SIZE", value_parser = parse_size)]
    memory_limit: Option<u64>,
    /// Size of each output stream [default: 64MiB, or twice the answer]
    #[arg(help_heading = LIMITS, long, value_name = "SIZE", value_parser = parse_size)]
    output_limit: Option<u64>,
    /// Processes and threads at once [default: 256]
    #[arg(help_heading = LIMITS, long, value_name = "N", value_parser = count())]
    process_limit: Option<u64>,
    /// Bytes in the working folder [default: 64MiB]
    #[arg(help_heading = LIMITS, long, value_name = "SIZE", value_parser = parse_size)]
    disk_limit: Option<u64>,
    /// Files in the working folder [default: 1000]
    #[arg(help_heading = LIMITS, long, value_name = "N", value_parser = count())]
    file_limit: Option<u64>,
    /// Extra time and memory for slower languages [default: none]
    #[arg(help_heading = LIMITS, long, value_name = "PRESET")]
    #[arg(value_parser = named::<Allowance>(&["none", "baekjoon"]))]
    allowance: Option<Allowance>,

    #[command(flatten)]
    comparison: ComparisonFlags,

    /// A program that decides whether an output is right
    #[arg(help_heading = CHECKING, long, value_name = "PROGRAM")]
    checker: Option<PathBuf>,
    /// A program that talks to the one being judged
    #[arg(help_heading = CHECKING, long, value_name = "PROGRAM")]
    interactor: Option<PathBuf>,
    /// How the checker or interactor is called [default: testlib, if it includes testlib.h]
    #[arg(help_heading = CHECKING, long, value_name = "NAME")]
    #[arg(value_parser = named::<Protocol>(&["testlib", "kattis", "cms", "simple"]))]
    protocol: Option<Protocol>,
    /// CPU time of the checker or interactor [default: 10s]
    #[arg(help_heading = CHECKING, long, value_name = "TIME", value_parser = parse_duration)]
    checker_time_limit: Option<Duration>,
    /// The program reads this file in its working folder
    #[arg(help_heading = CHECKING, long, value_name = "NAME", value_parser = file_name)]
    input_file: Option<String>,
    /// The program writes this file in its working folder
    #[arg(help_heading = CHECKING, long, value_name = "NAME", value_parser = file_name)]
    output_file: Option<String>,
    /// Feed inputs untouched, with any BOM and CR
    #[arg(help_heading = CHECKING, long)]
    raw_input: bool,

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

    /// The command brings inputs of its own.
    #[arg(skip)]
    pub needs_no_cases: bool,
}

fn count() -> impl TypedValueParser<Value = u64> {
    clap::value_parser!(u64).range(1..=10_000_000)
}

/// The same names as in `problem.toml`.
fn named<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

fn file_name(text: &str) -> Result<String, &'static str> {
    is_plain_name(text)
        .then(|| text.to_owned())
        .ok_or("give a file's name without a folder, such as input.txt")
}

/// Suites that are ready to be judged, and the means to judge them.
pub(super) struct Setup {
    pub problems: Vec<Problem>,
    pub builder: Builder,
    pub options: Options,
    /// How many suites there were before `--filter`.
    pub suites_found: usize,
    /// The suite of `--settings-from`, whose checker may lie in an unpacked zip.
    _lender: Option<Suite>,
}

impl JudgingFlags {
    /// `programs` will be judged; `private` are further paths to keep from them, and hold no cases.
    pub(super) fn set_up(
        &self,
        suite: &Path,
        programs: &[ProgramSpec],
        private: &[&Path],
        cancel: &Cancel,
    ) -> Result<Setup> {
        let flags = self.settings()?;
        let mut found = match self.needs_no_cases {
            true => suite::discover_even_if_empty(suite)?,
            false => suite::discover(suite, private)?,
        };
        let _lender = self.settings_from.as_deref().map(lender).transpose()?;
        if let Some(lender) = &_lender {
            found.suites.iter_mut().for_each(|suite| suite.take_settings_of(lender));
        }
        found.warnings.drain(..).for_each(|warning| warn(&warning));
        let suites_found = found.suites.len();
        // Cases that the filter leaves out are secret all the same.
        let named: Vec<PathBuf> = programs.iter().flat_map(build::files_named).collect();
        let mut policy = judge::policy(&found.suites, !self.no_sandbox, &self.allow_read, &named)?;
        private.iter().for_each(|path| policy.hide(path));
        if !self.filter.is_empty() {
            suite::filter(&mut found, &self.filter)?;
            found.warnings.iter().for_each(|warning| warn(warning));
        }
        let mut builder = Builder::new(policy)?;
        builder.subprocess = self.subprocess;

        let (languages, runner) = (user_languages()?, Runner::new(cancel.clone()));
        let problems = found
            .suites
            .into_iter()
            .map(|suite| Problem::new(suite, &flags, &languages, &builder, &runner));
        let problems: Vec<Problem> = problems.collect::<Result<_>>()?;
        for problem in problems.iter().filter(|problem| problem.ignores_comparison_flags()) {
            let suite = &problem.suite.name;
            warn(&format!(
                "a checker or interactor judges {suite}, so the comparison flags do not"
            ));
        }
        let options = Options::new(self.jobs, cancel.clone());
        Ok(Setup { problems, builder, options, suites_found, _lender })
    }

    fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            time_limit: self.time_limit,
            wall_limit: self.wall_limit,
            memory_limit: self.memory_limit,
            output_limit: self.output_limit,
            process_limit: self.process_limit,
            disk_limit: self.disk_limit,
            file_limit: self.file_limit,
            allowance: self.allowance,
            checker: self.checker.as_ref().map(ProgramSpec::new),
            interactor: self.interactor.as_ref().map(ProgramSpec::new),
            protocol: self.protocol,
            checker_time_limit: self.checker_time_limit,
            input_file: self.input_file.clone(),
            output_file: self.output_file.clone(),
            raw_input: self.raw_input.then_some(true),
            ..self.comparison.settings()?
        })
    }
}

fn lender(path: &Path) -> Result<Suite> {
    let mut suites = suite::discover_even_if_empty(path).context("--settings-from")?.suites;
    let only = suites.pop().filter(|_| suites.is_empty());
    only.context("--settings-from takes one suite, but found several; name the folder of one")
}

impl Setup {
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

/// The rows of `~/.config/casejudge/languages.toml`.
pub(super) fn user_languages() -> Result<BTreeMap<String, LanguageSettings>> {
    let given = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let folder = given.map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".config")));
    let file =
        folder.map(|folder| folder.join("casejudge/languages.toml")).filter(|file| file.exists());
    file.map_or(Ok(BTreeMap::new()), |file| suite::read_languages(&file))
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
        let (level, reasons) = (protection.level.name(), protection.obstacles.join("; "));
        let reasons = if reasons.is_empty() { "the sandbox needs Linux" } else { &reasons };
        warn(&format!("the sandbox level is \"{level}\", not \"full\": {lack}\n{reasons}; see `casejudge doctor`"));
    });
}
