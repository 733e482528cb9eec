//! One run of a program on one case, and the ruling on it.

use anyhow::{Result, bail};

use super::checker::Checker;
use super::expectations::{Miss, rule_on};
use super::output_only::nothing_run;
use super::{LoadedCase, Problem, Worker};
use crate::build::Program;
use crate::check::{
    Blame, Conversation, Ruling, blame, execution_failure, is_uncaught_error, most_to_blame,
};
use crate::model::units::show_duration;
use crate::model::{Breach, Channel, Diagnostic, ExitRule, Facts, Invocation, Limits, Verdict};
use crate::run::{Cutoff, Execution, Runnable};
use crate::suite::Procedure;
use crate::text::{Content, excerpt};

/// A program, the case to run it on, and the limits that hold there.
#[derive(Clone, Copy)]
pub(super) struct CaseRun<'a> {
    pub problem: &'a Problem,
    pub program: &'a Program,
    pub case: &'a LoadedCase<'a>,
    pub limits: Limits,
}

pub(super) struct Attempt {
    pub execution: Execution,
    pub ruling: Ruling,
    pub misses: Vec<Miss>,
    pub transcript: Option<Transcript>,
}

pub(super) struct Transcript {
    pub text: Content,
    /// Where the interactor stopped listening, if its ruling is the one that stands.
    pub cutoff: Option<Cutoff>,
    /// The two sides were talking until the program ended.
    pub was_flowing: bool,
    pub interactor: Facts,
}

impl Attempt {
    /// Turns its verdict into `JE`, for the `cause` that puts it in doubt.
    pub(super) fn held_back(self, cause: Diagnostic) -> Self {
        let ending =
            format!("the run ended as {}: {}", self.ruling.verdict, self.ruling.headline());
        Self { ruling: Ruling::new(Verdict::Je, cause.hint(ending.into())), ..self }
    }
}

impl Worker<'_> {
    pub(super) fn attempt(&self, run: CaseRun<'_>) -> Result<Attempt> {
        let CaseRun { problem, program, case, limits } = run;
        if !case.tests().is_empty() {
            return self.attempt_tests(run, case.tests());
        }
        if let Some(interactor) = &problem.interactor {
            return self.interact(interactor, run);
        }
        let mut misses = Vec::new();
        let execution = match problem.suite.procedure {
            Procedure::OutputOnly => self.handed_in(run)?,
            _ => Some(self.execute(program, case, limits)?),
        };
        let Some(execution) = execution else {
            let ruling = Ruling::new(Verdict::Wa, "no output was handed in for this case");
            return Ok(Attempt { execution: nothing_run(), ruling, misses, transcript: None });
        };
        let failure = failure(&execution, case, &limits);
        let is_within_limits =
            failure.as_ref().is_none_or(|failure| failure.verdict == Verdict::Re);
        let of_tests = super::unit_tests::rule_on_step(case.probing(), &execution, &limits);
        let ruling = match of_tests.filter(|_| is_within_limits).or(failure) {
            failure if case.expectation.is_empty() => without_answer(failure),
            Some(crash) if crash.verdict == Verdict::Re && program.recipe.is_builtin() => {
                Ruling::new(Verdict::Je, format!("the built-in solver {}", crash.headline()))
            }
            Some(failure) => failure,
            None => {
                let accepted;
                (misses, accepted) = self.misses(problem, case, &execution)?;
                if misses.is_empty() { accepted } else { rule_on(&misses, case) }
            }
        };
        Ok(Attempt { execution, ruling, misses, transcript: None })
    }

    pub(super) fn execute(
        &self,
        program: &Program,
        case: &LoadedCase<'_>,
        limits: Limits,
    ) -> Result<Execution> {
        if !program.recipe.is_builtin() && matches!(program.runnable, Runnable::Process(_)) {
            return self.runner.run(&program.runnable, &case.invocation, &case.channels(), limits);
        }
        // Our own solvers and a library user's function know only an input and an output.
        let invocation = Invocation::reading(Some(case.input.clone()));
        let mut execution = self.runner.run(&program.runnable, &invocation, &[], limits)?;
        if let Channel::File(name) = &case.answer_channel {
            let output = std::mem::replace(&mut execution.stdout, Content::EMPTY);
            execution.files.push((name.clone(), output));
        }
        Ok(execution)
    }

    /// Runs a program for the answer that a case lacks, on the input as judging will then give it.
    pub(super) fn execute_for_answer(
        &self,
        program: &Program,
        case: &LoadedCase<'_>,
        limits: Limits,
    ) -> Result<Execution> {
        let execution = self.execute(program, case, limits)?;
        let output = execution.output(&case.answer_channel);
        match output.and_then(|output| case.uncleaned_for(output)) {
            Some(uncleaned) => self.execute(program, &uncleaned, limits),
            None => Ok(execution),
        }
    }

    fn interact(&self, interactor: &Checker, run: CaseRun<'_>) -> Result<Attempt> {
        let CaseRun { problem, program, case, limits } = run;
        let Runnable::Process(executable) = &program.runnable else {
            bail!("a solver that runs in-process cannot talk to an interactor");
        };
        let (mut interaction, its_ruling, its_output) =
            interactor.interact(&self.runner, executable, run)?;
        let mut conversations = Vec::new();
        for process in &interaction.processes {
            conversations.push(Conversation {
                program: process.execution.facts,
                interactor: interaction.interactor.facts,
                interactor_objected: its_ruling.is_rejection(),
                interactor_was_first: process.interactor_was_first,
                transcript_bytes: interaction.transcript.len(),
            });
        }
        // The processes share the time limit, and each has the memory limit to itself.
        let cpu = conversations.iter().map(|it| it.program.cpu).sum();
        let memory = conversations.iter().map(|it| it.program.memory).max().flatten();
        let chosen = most_to_blame(&conversations, &limits);
        let mut execution = interaction.processes.swap_remove(chosen).execution;
        (execution.facts.cpu, execution.facts.memory) = (cpu, memory);
        let conversation = Conversation { program: execution.facts, ..conversations[chosen] };
        let checker = problem.checker.as_ref().filter(|_| !its_ruling.is_rejection());
        let (blame, failure) = (blame(&conversation, &limits), failure(&execution, case, &limits));
        let was_rejected =
            its_ruling.is_rejection() && (blame == Blame::InteractorsRuling || failure.is_none());
        let was_flowing =
            interaction.transcript.len() > 0 && interaction.silence < execution.facts.wall / 4;
        let ruling = match (blame, failure, checker) {
            (Blame::SlowInteractor, ..) => {
                let time = show_duration(conversation.interactor.cpu);
                let cause = format!("the interactor used {time} while the program waited");
                Ruling::new(Verdict::Je, cause + "; raise --wall-limit")
            }
            (Blame::InteractorsRuling, ..) | (_, None, None) => its_ruling,
            (_, Some(_), _) if was_flowing && ran_out_of_wall(&execution.facts, &limits) => {
                let limit = show_duration(limits.wall);
                let message = format!(
                    "was still talking to the interactor at the wall-time limit of {limit}"
                );
                Ruling::new(
                    Verdict::Tle,
                    Diagnostic::from(message).advice("; --wall-limit gives more"),
                )
            }
            (_, Some(failure), _) => failure,
            (_, None, Some(_)) if case.answer().is_none() => without_answer(None),
            (_, None, Some(checker)) => {
                its_ruling.or_worse(checker.check(&self.runner, case, &its_output)?)
            }
        };
        let cutoff = was_rejected.then_some(interaction.cutoff);
        let transcript = Some(Transcript {
            text: interaction.transcript,
            cutoff,
            was_flowing,
            interactor: conversation.interactor,
        });
        let misses = if ruling.is_rejection() {
            Vec::new()
        } else {
            self.misses(problem, case, &execution)?.0
        };
        let ruling = if misses.is_empty() { ruling } else { rule_on(&misses, case) };
        Ok(Attempt { execution, ruling, misses, transcript })
    }
}

pub(super) fn failure(
    execution: &Execution,
    case: &LoadedCase<'_>,
    limits: &Limits,
) -> Option<Ruling> {
    let stderr = || start_and_end(&execution.stderr);
    let failure = execution_failure(&execution.facts, limits, case.exit, stderr);
    // The code tells that it failed. The words only tell a crash from an error that a line may test for.
    let crashed_unseen = || {
        let expects_errors =
            case.expectation.on(&Channel::Stderr).is_some() || case.exit != ExitRule::SUCCESS;
        let unread =
            execution.inner_endings.iter().filter(|inner| !inner.is_read && !expects_errors);
        let crash =
            unread.map(|inner| inner.ending).find(|&ending| is_uncaught_error(ending, &stderr()));
        crash
            .map(|_| Ruling::new(Verdict::Re, "ended with an uncaught error within the shell line"))
    };
    failure.or_else(crashed_unseen)
}

/// Returns the parts of a stream where a runtime's last words may stand.
pub(super) fn start_and_end(stream: &Content) -> String {
    format!(
        "{}\n{}",
        excerpt::head(stream.reader(), 20).text,
        excerpt::tail(stream.reader(), 50).text
    )
}

/// Whether it was stopped for its wall time, and for nothing else.
pub(super) fn ran_out_of_wall(facts: &Facts, limits: &Limits) -> bool {
    facts.breach == Some(Breach::Wall) && facts.cpu <= limits.time
}

fn without_answer(failure: Option<Ruling>) -> Ruling {
    let mut message =
        "the case has no answer file; add one beside its input, like 1.out for 1.in".to_owned();
    message.extend(
        failure.map(|failure| format!("\nthe program also failed: {}", failure.headline())),
    );
    Ruling::new(Verdict::Na, message)
}
