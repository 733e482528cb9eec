//! One run of a program on one case, and the ruling on it.

use anyhow::{Result, bail};

use super::checker::Checker;
use super::expectations::{Miss, rule_on};
use super::output_only::nothing_run;
use super::{LoadedCase, Problem, Worker};
use crate::build::Program;
use crate::check::{Blame, Conversation, Ruling, blame, execution_failure, most_to_blame};
use crate::model::units::show_duration;
use crate::model::{Channel, Invocation, Limits, Verdict};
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
}

impl Worker<'_> {
    pub(super) fn attempt(&self, run: CaseRun<'_>) -> Result<Attempt> {
        let CaseRun { problem, program, case, limits } = run;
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
        let ruling = match failure(&execution, case, &limits) {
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
        let ruling = match (blame, failure, checker) {
            (Blame::SlowInteractor, ..) => {
                let time = show_duration(conversation.interactor.cpu);
                let cause = format!("the interactor used {time} while the program waited");
                Ruling::new(Verdict::Je, cause + "; raise --wall-limit")
            }
            (Blame::InteractorsRuling, ..) | (_, None, None) => its_ruling,
            (_, Some(failure), _) => failure,
            (_, None, Some(_)) if case.answer().is_none() => without_answer(None),
            (_, None, Some(checker)) => {
                its_ruling.or_worse(checker.check(&self.runner, case, &its_output)?)
            }
        };
        let cutoff = was_rejected.then_some(interaction.cutoff);
        let transcript = Some(Transcript { text: interaction.transcript, cutoff });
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
    execution_failure(&execution.facts, limits, case.exit, || {
        let stderr = || execution.stderr.reader();
        format!("{}\n{}", excerpt::head(stderr(), 20).text, excerpt::tail(stderr(), 50).text)
    })
}

fn without_answer(failure: Option<Ruling>) -> Ruling {
    let mut message =
        "the case has no answer file; add one beside its input, like 1.out for 1.in".to_owned();
    message.extend(
        failure.map(|failure| format!("\nthe program also failed: {}", failure.headline())),
    );
    Ruling::new(Verdict::Na, message)
}
