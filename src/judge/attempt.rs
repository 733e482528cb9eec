//! One run of a program on one case, and the ruling on it.

use std::io;

use anyhow::{Context, Result, bail};

use super::checker::{Checker, CheckerInput};
use super::{LoadedCase, Problem, Worker};
use crate::build::Program;
use crate::check::compare::compare;
use crate::check::{Ruling, execution_failure};
use crate::model::units::{KIB, show_duration};
use crate::model::{Breach, Diff, Limits, Verdict};
use crate::run::{Execution, Runnable};
use crate::text::{Content, excerpt};

const SHORT_CONVERSATION: u64 = 16 * KIB;

pub(super) struct Attempt {
    pub execution: Execution,
    pub ruling: Ruling,
    pub diff: Option<Diff>,
    pub transcript: Option<Content>,
}

impl Worker<'_> {
    pub(super) fn attempt(
        &self,
        problem: &Problem,
        program: &Program,
        case: &LoadedCase<'_>,
        limits: Limits,
    ) -> Result<Attempt> {
        if let Some(interactor) = &problem.interactor {
            return self.converse(interactor, problem, program, case, limits);
        }
        let (execution, absent_file) = self.run(problem, program, case, limits)?;
        let (ruling, diff) = match (&case.answer, failure(&execution, &limits), absent_file) {
            (None, failure, _) => (without_answer(failure), None),
            (_, Some(crash), _) if crash.verdict == Verdict::Re && program.recipe.is_builtin() => {
                (Ruling::new(Verdict::Je, format!("the built-in solver {}", crash.summary())), None)
            }
            (_, Some(failure), _) => (failure, None),
            (_, None, Some(name)) => {
                (Ruling::new(Verdict::Wa, format!("the program did not write {name}")), None)
            }
            (Some(answer), None, None) => self.check(problem, case, answer, &execution.stdout)?,
        };
        Ok(Attempt { execution, ruling, diff, transcript: None })
    }

    /// The execution's `stdout` is the output file, where there is one. Also names that file if it is missing.
    pub(super) fn run<'p>(
        &self,
        problem: &'p Problem,
        program: &Program,
        case: &LoadedCase<'_>,
        limits: Limits,
    ) -> Result<(Execution, Option<&'p str>)> {
        let (input_file, output_file) =
            (problem.settings.input_file.as_deref(), problem.settings.output_file.as_deref());
        let executable = match &program.runnable {
            Runnable::Process(executable)
                if input_file.or(output_file).is_some() && !program.recipe.is_builtin() =>
            {
                executable
            }
            runnable => return Ok((self.runner.run(runnable, &[], &case.input, limits)?, None)),
        };
        let mut session = self.runner.open(executable, limits)?;
        let mut execution = match input_file {
            Some(name) => session
                .put(name, case.input.reader())
                .and_then(|()| session.run(&[], io::empty()))?,
            None => session.run(&[], case.input.reader())?,
        };
        let Some(name) = output_file else { return Ok((execution, None)) };
        let Some(output) = session.take(name) else { return Ok((execution, Some(name))) };
        if output.len() > limits.output {
            execution.facts.breach = Some(Breach::OutputFile(output.len()));
        }
        execution.stdout = output;
        Ok((execution, None))
    }

    fn check(
        &self,
        problem: &Problem,
        case: &LoadedCase<'_>,
        answer: &Content,
        output: &Content,
    ) -> Result<(Ruling, Option<Diff>)> {
        if let Some(checker) = &problem.checker {
            return Ok((
                checker.check(&self.runner, &CheckerInput::new(problem, case)?, output)?,
                None,
            ));
        }
        let mismatch = compare(answer, output, &problem.comparison(case.rules));
        Ok(match mismatch.context("cannot compare the output")? {
            None => (Ruling::ACCEPTED, None),
            Some(mismatch) => (Ruling::new(Verdict::Wa, mismatch.message), Some(mismatch.diff)),
        })
    }

    fn converse(
        &self,
        interactor: &Checker,
        problem: &Problem,
        program: &Program,
        case: &LoadedCase<'_>,
        limits: Limits,
    ) -> Result<Attempt> {
        let Runnable::Process(executable) = &program.runnable else {
            bail!("a solver that runs in-process cannot talk to an interactor");
        };
        let input = CheckerInput::new(problem, case)?;
        let mut session = self.runner.open(executable, limits)?;
        let (talk, its_ruling, its_output) =
            interactor.interact(&self.runner, &input, &mut session)?;

        // Whoever failed first caused the other's failure. Of the limits, an interactor can make
        // the program break only the one on wall time.
        let facts = &talk.program.facts;
        let has_waited = facts.breach == Some(Breach::Wall);
        let has_overrun = (facts.breach.is_some() && !has_waited) || facts.cpu > limits.time;
        let was_stuck = has_waited && talk.interactor.facts.breach.is_some();
        let came_first = (talk.interactor_was_first || was_stuck) && !has_overrun;
        // In a long conversation, it is the program that asks too much.
        let its_time = talk.interactor.facts.cpu;
        let was_slow = has_waited
            && !has_overrun
            && its_time > limits.wall / 2
            && talk.transcript.len() < SHORT_CONVERSATION;
        let ruling = match (failure(&talk.program, &limits), &problem.checker) {
            _ if its_ruling.is_rejection() && came_first => its_ruling,
            _ if was_slow => {
                let fault = format!(
                    "the interactor used {} while the program waited",
                    show_duration(its_time)
                );
                Ruling::new(Verdict::Je, fault + "; raise --wall-limit")
            }
            (Some(failure), _) => failure,
            (None, Some(_)) if case.answer.is_none() && !its_ruling.is_rejection() => {
                without_answer(None)
            }
            (None, Some(checker)) if !its_ruling.is_rejection() => {
                its_ruling.or_worse(checker.check(&self.runner, &input, &its_output)?)
            }
            (None, _) => its_ruling,
        };
        Ok(Attempt {
            execution: talk.program,
            ruling,
            diff: None,
            transcript: Some(talk.transcript),
        })
    }
}

fn failure(execution: &Execution, limits: &Limits) -> Option<Ruling> {
    execution_failure(&execution.facts, limits, || {
        let stderr = || execution.stderr.reader();
        format!("{}\n{}", excerpt::head(stderr(), 20).text, excerpt::tail(stderr(), 50).text)
    })
}

fn without_answer(failure: Option<Ruling>) -> Ruling {
    let mut message =
        "the case has no answer file; add one beside its input, like 1.out for 1.in".to_owned();
    message
        .extend(failure.map(|failure| format!("\nthe program also failed: {}", failure.summary())));
    Ruling::new(Verdict::Na, message)
}
