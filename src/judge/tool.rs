//! A program of the problem's author: a checker, a generator, a reference or a validator.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::attempt::{CaseRun, failure, start_and_end};
use super::expectations::not_written;
use super::{LoadedCase, Problem, Worker};
use crate::check::phrases::broken_tool::ToolFault;
use crate::check::{Role, execution_failure};
use crate::exec::{Execution, Runnable, Runner};
use crate::files::Content;
use crate::files::text::excerpt;
use crate::model::units::MIB;
use crate::model::{Channel, Ending, ExitRule, Invocation, Verdict};
use crate::program::{BuildError, Builder, Program, Recipe, plan};
use crate::settings::{ProgramSpec, Settings};
use crate::suite::Procedure;

const STDERR_LINES: usize = 8;

pub(crate) struct Tool {
    /// Its name in messages, such as `the generator gen.py`.
    pub title: String,
    pub(super) role: Role,
    pub(super) program: Program,
}

impl Tool {
    pub(crate) fn new(
        role: Role,
        spec: &ProgramSpec,
        settings: &Settings,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Self> {
        let (title, recipe) = (role.title(spec), Self::plan(role, spec, settings, builder)?);
        match builder.build(&recipe, runner) {
            Ok(program) => Ok(Self { title, role, program }),
            Err(BuildError::Failed(failure)) => {
                bail!("{title} does not compile:\n{}", failure.message)
            }
            Err(BuildError::Judge(error)) => Err(error.context(title)),
        }
    }

    pub(crate) fn plan(
        role: Role,
        spec: &ProgramSpec,
        settings: &Settings,
        builder: &Builder,
    ) -> Result<Recipe> {
        let settings =
            if role == Role::Reference { &settings.of_reference() } else { &settings.tools };
        let recipe =
            plan::of_spec(builder, spec, settings).with_context(|| format!("the {role}"))?;
        if recipe.is_builtin() && role != Role::Reference {
            bail!("{spec} is a solver, and cannot be the {role}");
        }
        Ok(recipe)
    }

    /// Gives it no more CPU time than `most`.
    pub(crate) fn hurry(&mut self, most: std::time::Duration) {
        let limits = &mut self.program.recipe.limits;
        *limits = limits.with_time(limits.time.min(most));
    }

    pub(crate) fn recipe(&self) -> &Recipe {
        &self.program.recipe
    }

    /// Returns what a generator leaves in each of `channels`.
    pub(crate) fn generate(
        &self,
        runner: &Runner,
        arguments: &[String],
        stdin: Option<Content>,
        channels: &[&Channel],
    ) -> Result<Vec<Content>> {
        let arguments = arguments.iter().map(OsString::from).collect();
        let invocation = Invocation { arguments, ..Invocation::reading(stdin.map(Arc::new)) };
        let mut limits = self.program.recipe.limits;
        limits.disk += limits.output;
        limits.files += channels.len() as u64;
        let execution = runner.run(&self.program.runnable, &invocation, channels, limits);
        let execution = execution.with_context(|| self.title.clone())?;
        self.check_execution(&execution, ExitRule::SUCCESS)?;
        self.check_stderr(&execution, |_, _| !channels.contains(&&Channel::Stderr))?;
        channels.iter().map(|channel| self.output(&execution, channel)).collect()
    }

    /// Returns the answer that a reference gives the case. With an interactor, it is what that writes.
    pub(crate) fn answer(
        &self,
        worker: &Worker<'_>,
        problem: &Problem,
        case: &LoadedCase<'_>,
    ) -> Result<Content> {
        let has_passes = matches!(problem.suite.procedure, Procedure::MultiPass { .. });
        ensure!(!has_passes, "no one output answers a case of several passes");
        let (Some(interactor), Runnable::Process(executable)) =
            (&problem.interactor, &self.program.runnable)
        else {
            return self.solve(worker, case);
        };
        let (program, limits) = (&self.program, self.program.recipe.limits);
        let run = CaseRun { problem, program, case, limits };
        let (interaction, ruling, written) =
            interactor.interact(&worker.runner, executable, run)?;
        ensure!(!ruling.is_rejection(), "{} fails: {}", self.title, ruling.headline());
        for process in &interaction.processes {
            self.check_execution(&process.execution, case.exit)?;
        }
        Ok(written)
    }

    fn output(&self, execution: &Execution, channel: &Channel) -> Result<Content> {
        let output = execution.output(channel);
        let output = output.with_context(|| format!("{} {}", self.title, not_written(channel)))?;
        Ok(Content::from_stream(output.reader())?)
    }

    /// Returns a reference's answer to the case.
    pub(crate) fn solve(&self, worker: &Worker<'_>, case: &LoadedCase<'_>) -> Result<Content> {
        let mut limits = self.program.recipe.limits;
        limits.disk += limits.output + room_for(case.input.len());
        let execution = worker
            .execute_for_answer(&self.program, case, limits)
            .with_context(|| self.title.clone())?;
        self.check_execution(&execution, case.exit)?;
        if let Some(crash) = failure(&execution, case, &limits) {
            bail!("{} {}", self.title, crash.headline());
        }
        // A right program may have to complain of a missing file.
        self.check_stderr(&execution, |fault, _| fault == ToolFault::Exception)?;
        self.output(&execution, &case.answer_channel)
    }

    /// Returns a validator's reason if it ends in any way but with one of `success_codes`.
    pub(super) fn validate(
        &self,
        runner: &Runner,
        invocation: Invocation<Arc<Content>>,
        success_codes: &[i32],
    ) -> Result<Option<String>> {
        let input = invocation.stdin.clone();
        let execution = self.run(runner, invocation)?;
        let accepts =
            matches!(execution.facts.ending, Ending::Exited(code) if success_codes.contains(&code));
        self.check_stderr(&execution, |fault, sign| {
            (accepts || fault != ToolFault::Exception)
                && !input.as_ref().is_some_and(|input| input.contains(sign.trim()))
        })?;
        let how = match execution.facts.ending {
            Ending::Exited(code) if success_codes.contains(&code) => return Ok(None),
            Ending::Exited(0) => {
                format!("exit code 0; a package's validator accepts with {}", success_codes[0])
            }
            Ending::Exited(code) => format!("exit code {code}"),
            _ => "it crashed".to_owned(),
        };
        let stream = if execution.stderr.len() > 0 { &execution.stderr } else { &execution.stdout };
        let output = excerpt::tail(stream.reader(), STDERR_LINES).text;
        let last_line = output.lines().map(str::trim).rfind(|line| !line.is_empty());
        let reason = last_line.map(|line| format!(": {line}")).unwrap_or_default();
        Ok(Some(format!("{} refuses it ({how}){reason}", self.title)))
    }

    /// A broken limit is an error, and so is a crash of anything but a validator.
    pub(super) fn run(
        &self,
        runner: &Runner,
        invocation: Invocation<Arc<Content>>,
    ) -> Result<Execution> {
        let Program { runnable, recipe, .. } = &self.program;
        let mut limits = recipe.limits;
        limits.disk += room_for(invocation.files.iter().map(|(_, file)| file.len()).sum());
        let execution =
            runner.run(runnable, &invocation, &[], limits).with_context(|| self.title.clone())?;
        self.check_execution(&execution, ExitRule::SUCCESS).map(|()| execution)
    }

    /// Fails if its standard error shows a fault that `counts`, whatever its exit code.
    fn check_stderr(
        &self,
        execution: &Execution,
        counts: impl Fn(ToolFault, &str) -> bool,
    ) -> Result<()> {
        let last_words = excerpt::tail(execution.stderr.reader(), STDERR_LINES).text;
        let stderr = excerpt::head(execution.stderr.reader(), usize::MAX).text + &last_words;
        match ToolFault::signs_in(&stderr).find(|&(fault, sign)| counts(fault, sign)) {
            Some((fault, _)) => {
                let said = self.program.restore_paths(last_words.trim_end());
                bail!("{} {}\n{said}", self.title, fault.describe())
            }
            None => Ok(()),
        }
    }

    fn check_execution(&self, execution: &Execution, exit: ExitRule) -> Result<()> {
        let stderr = || start_and_end(&execution.stderr);
        let Some(fault) =
            execution_failure(&execution.facts, &self.program.recipe.limits, exit, stderr)
        else {
            return Ok(());
        };
        // Many validators reject an input by a failed assertion.
        if self.role == Role::Validator && fault.verdict == Verdict::Re {
            return Ok(());
        }
        let mend =
            if fault.verdict == Verdict::Tle { "; --checker-time-limit gives it more" } else { "" };
        let said = self
            .program
            .restore_paths(&excerpt::tail(execution.stderr.reader(), STDERR_LINES).text);
        bail!("{}", format!("{} {}{mend}\n{said}", self.title, fault.headline()).trim_end())
    }
}

/// Limits that differed from input to input would need a new sandbox or interpreter for each.
fn room_for(bytes: u64) -> u64 {
    (bytes / MIB + 1) * MIB
}
