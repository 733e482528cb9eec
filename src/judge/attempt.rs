//! One run of a program on one case, and the ruling on it.

use anyhow::{Result, bail};

use super::checker::Checker;
use super::expectations::{Miss, rule_on};
use super::{LoadedCase, Problem, Worker};
use crate::build::Program;
use crate::check::{Blame, Conversation, Ruling, blame, execution_failure};
use crate::model::units::show_duration;
use crate::model::{Channel, Invocation, Limits, Verdict};
use crate::run::{Execution, Runnable};
use crate::text::{Content, excerpt};

pub(super) struct Attempt {
    pub execution: Execution,
    pub ruling: Ruling,
    pub misses: Vec<Miss>,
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
            return self.interact(interactor, problem, program, case, limits);
        }
        let execution = self.execute(program, case, limits)?;
        let mut misses = Vec::new();
        let ruling = match failure(&execution, case, &limits) {
            failure if case.expectation.is_empty() => without_answer(failure),
            Some(crash) if crash.verdict == Verdict::Re && program.recipe.is_builtin() => {
                Ruling::new(Verdict::Je, format!("the built-in solver {}", crash.headline()))
            }
            Some(failure) => failure,
            None => {
                misses = self.misses(problem, case, &execution)?;
                rule_on(&misses, case)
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

    fn interact(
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
        let mut session = self.runner.open(executable, limits)?;
        session.prepare(&case.invocation)?;
        let (mut interaction, its_ruling, its_output) =
            interactor.interact(&self.runner, case, &mut session)?;
        session.collect(&case.channels(), &mut interaction.program);
        let conversation = Conversation {
            program: interaction.program.facts,
            interactor: interaction.interactor.facts,
            interactor_objected: its_ruling.is_rejection(),
            interactor_was_first: interaction.interactor_was_first,
            transcript_bytes: interaction.transcript.len(),
        };
        let checker = problem.checker.as_ref().filter(|_| !its_ruling.is_rejection());
        let ruling = match (
            blame(&conversation, &limits),
            failure(&interaction.program, case, &limits),
            checker,
        ) {
            (Blame::SlowInteractor, ..) => {
                let time = show_duration(conversation.interactor.cpu);
                Ruling::new(
                    Verdict::Je,
                    format!(
                        "the interactor used {time} while the program waited; raise --wall-limit"
                    ),
                )
            }
            (Blame::InteractorsRuling, ..) | (_, None, None) => its_ruling,
            (_, Some(failure), _) => failure,
            (_, None, Some(_)) if case.answer().is_none() => without_answer(None),
            (_, None, Some(checker)) => {
                its_ruling.or_worse(checker.check(&self.runner, case, &its_output)?)
            }
        };
        let (execution, transcript) = (interaction.program, Some(interaction.transcript));
        let misses = if ruling.is_rejection() {
            Vec::new()
        } else {
            self.misses(problem, case, &execution)?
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
