//! A program of the problem's author: a checker, a generator, a reference or a validator.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{Problem, Trial, Worker};
use crate::build::{Builder, Built, Program, Recipe};
use crate::check::misconduct;
use crate::model::units::GIB;
use crate::model::{Ending, ProgramSpec, Settings, Verdict};
use crate::run::{Outcome, Runner};
use crate::text::{Content, decode, excerpt};

const LINES_OF_LAST_WORDS: usize = 8;

pub(crate) struct Helper {
    /// `the generator gen.py`
    pub title: String,
    pub(super) program: Program,
}

impl Helper {
    pub(crate) fn plan(spec: &ProgramSpec, problem: &Problem, builder: &Builder) -> Result<Recipe> {
        builder.plan(spec, &roomy(&problem.settings))
    }

    pub(crate) fn title(role: &str, spec: &ProgramSpec) -> String {
        let name = match spec {
            ProgramSpec::Path(path) => Path::file_name(path),
            _ => None,
        };
        let name = name.map_or_else(|| spec.to_string(), |name| decode(name.as_encoded_bytes()));
        format!("the {role} {name}")
    }

    pub(crate) fn new(
        role: &str,
        spec: &ProgramSpec,
        problem: &Problem,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Self> {
        Self::under(&problem.settings, role, spec, builder, runner)
    }

    pub(super) fn under(
        settings: &Settings,
        role: &str,
        spec: &ProgramSpec,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Self> {
        let title = Self::title(role, spec);
        let recipe = builder.plan(spec, &roomy(settings)).with_context(|| format!("the {role}"))?;
        if recipe.is_builtin() && role != "reference" {
            bail!("{spec} is a solver, and cannot be the {role}");
        }
        match builder.build(&recipe, runner).with_context(|| title.clone())? {
            Built::Ready(program) => Ok(Self { title, program }),
            Built::Rejected(words) => bail!("{title} does not compile:\n{words}"),
        }
    }

    /// What it prints, given no input.
    pub(crate) fn print(&self, runner: &Runner, arguments: &[OsString]) -> Result<Content> {
        let outcome = self.run(runner, arguments, &Content::EMPTY)?;
        self.refuse_failure(&outcome, true)?;
        Ok(outcome.stdout)
    }

    /// Its answer, through the files of a problem that uses files.
    pub(crate) fn solve(
        &self,
        worker: &Worker<'_>,
        problem: &Problem,
        trial: &Trial<'_>,
    ) -> Result<Content> {
        let mut limits = self.program.recipe.limits;
        limits.disk += limits.output + trial.input.len();
        let (outcome, absent_file) = worker
            .run(problem, &self.program, trial, limits)
            .with_context(|| self.title.clone())?;
        self.refuse_failure(&outcome, true)?;
        if let Some(name) = absent_file {
            bail!("{} did not write {name}", self.title);
        }
        Ok(outcome.stdout)
    }

    /// Its words, unless it exits with one of `codes`. A crash is a way to object: a failed assertion.
    pub(super) fn objection(
        &self,
        runner: &Runner,
        arguments: &[OsString],
        input: &Content,
        codes: &[i32],
    ) -> Result<Option<String>> {
        let outcome = self.run(runner, arguments, input)?;
        self.refuse_failure(&outcome, false)?;
        let how = match outcome.facts.ending {
            Ending::Exited(code) if codes.contains(&code) => return Ok(None),
            Ending::Exited(0) => "exit code 0; a package's validator accepts with 42".to_owned(),
            Ending::Exited(code) => format!("exit code {code}"),
            _ => "it crashed".to_owned(),
        };
        let stream = if outcome.stderr.len() > 0 { &outcome.stderr } else { &outcome.stdout };
        let words = excerpt::tail(stream.reader(), LINES_OF_LAST_WORDS).text;
        let last_line = words.lines().map(str::trim).rfind(|line| !line.is_empty());
        let reason = last_line.map(|line| format!(": {line}")).unwrap_or_default();
        Ok(Some(format!("{} refuses it ({how}){reason}", self.title)))
    }

    fn run(&self, runner: &Runner, arguments: &[OsString], input: &Content) -> Result<Outcome> {
        let Program { runnable, recipe, .. } = &self.program;
        runner.run(runnable, arguments, input, recipe.limits).with_context(|| self.title.clone())
    }

    fn refuse_failure(&self, outcome: &Outcome, is_crash_a_failure: bool) -> Result<()> {
        let words = || excerpt::tail(outcome.stderr.reader(), LINES_OF_LAST_WORDS).text;
        match misconduct(&outcome.facts, &self.program.recipe.limits, words) {
            Some(fault) if is_crash_a_failure || fault.verdict != Verdict::Re => {
                let is_slow = fault.verdict == Verdict::Tle;
                let mend = if is_slow { "; --checker-time-limit gives it more" } else { "" };
                let message = format!("{} {}{mend}\n{}", self.title, fault.summary(), words());
                bail!("{}", message.trim_end())
            }
            _ => Ok(()),
        }
    }
}

/// A helper's own settings. A reference is often a brute force, and a checker may solve the case too.
fn roomy(settings: &Settings) -> Settings {
    let limits = settings.limits();
    let time = Duration::from_secs(10).max(limits.time.saturating_mul(5));
    Settings {
        time_limit: settings.checker_time_limit.or(Some(time)),
        memory_limit: Some(limits.memory.max(2 * GIB)),
        output_limit: Some(limits.output.max(GIB / 4)),
        languages: settings.languages.clone(),
        ..Settings::default()
    }
}
