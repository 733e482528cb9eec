//! A program of the problem's author: a checker, a generator, a reference or a validator.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::{LoadedCase, Problem, Worker};
use crate::build::{Builder, Built, Program, Recipe};
use crate::check::execution_failure;
use crate::model::units::GIB;
use crate::model::{Ending, ProgramSpec, Settings, Verdict};
use crate::run::{Execution, Runner};
use crate::text::{Content, decode, excerpt};

const LINES_OF_LAST_WORDS: usize = 8;

pub(crate) struct Tool {
    /// `the generator gen.py`
    pub title: String,
    pub(super) program: Program,
}

impl Tool {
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
        let execution = self.run(runner, arguments, &Content::EMPTY)?;
        self.check_execution(&execution, true)?;
        Ok(execution.stdout)
    }

    /// Its answer, through the files of a problem that uses files.
    pub(crate) fn solve(
        &self,
        worker: &Worker<'_>,
        problem: &Problem,
        case: &LoadedCase<'_>,
    ) -> Result<Content> {
        let mut limits = self.program.recipe.limits;
        limits.disk += limits.output + case.input.len();
        let (execution, absent_file) =
            worker.run(problem, &self.program, case, limits).with_context(|| self.title.clone())?;
        self.check_execution(&execution, true)?;
        if let Some(name) = absent_file {
            bail!("{} did not write {name}", self.title);
        }
        Ok(execution.stdout)
    }

    /// Its words, unless it exits with one of `codes`. A crash is a way to object: a failed assertion.
    pub(super) fn rejection(
        &self,
        runner: &Runner,
        arguments: &[OsString],
        input: &Content,
        codes: &[i32],
    ) -> Result<Option<String>> {
        let execution = self.run(runner, arguments, input)?;
        self.check_execution(&execution, false)?;
        let how = match execution.facts.ending {
            Ending::Exited(code) if codes.contains(&code) => return Ok(None),
            Ending::Exited(0) => "exit code 0; a package's validator accepts with 42".to_owned(),
            Ending::Exited(code) => format!("exit code {code}"),
            _ => "it crashed".to_owned(),
        };
        let stream = if execution.stderr.len() > 0 { &execution.stderr } else { &execution.stdout };
        let words = excerpt::tail(stream.reader(), LINES_OF_LAST_WORDS).text;
        let last_line = words.lines().map(str::trim).rfind(|line| !line.is_empty());
        let reason = last_line.map(|line| format!(": {line}")).unwrap_or_default();
        Ok(Some(format!("{} refuses it ({how}){reason}", self.title)))
    }

    fn run(&self, runner: &Runner, arguments: &[OsString], input: &Content) -> Result<Execution> {
        let Program { runnable, recipe, .. } = &self.program;
        runner.run(runnable, arguments, input, recipe.limits).with_context(|| self.title.clone())
    }

    fn check_execution(&self, execution: &Execution, is_crash_a_failure: bool) -> Result<()> {
        let words = || excerpt::tail(execution.stderr.reader(), LINES_OF_LAST_WORDS).text;
        match execution_failure(&execution.facts, &self.program.recipe.limits, words) {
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

/// A tool's own settings. A reference is often a brute force, and a checker may solve the case too.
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
