//! Telling the machine's fault from the program's. A run that the machine may have spoilt is made
//! again, or ends as `JE`, which is never stored.

use std::time::Duration;

use anyhow::Result;

use super::Worker;
use super::attempt::{Attempt, CaseRun, Transcript, ran_out_of_wall};
use crate::check::execution_failure;
use crate::exec::PIPE_SIZE;
use crate::exec::sandbox::{self, Shortage};
use crate::exec::signals::signal_in;
use crate::files::text::excerpt;
use crate::model::{
    Breach, Diagnostic, Ending, ExitRule, Facts, Invocation, Limits, Signal, Verdict,
};
use crate::program::{Recipe, trivial};

/// How often a case is run while the machine keeps disturbing it.
const MOST_RUNS: usize = 4;
const TOO_BUSY: &str =
    "it is too busy to give the program its time; lower --jobs, or try again later";

/// Runs one case, and tells what the machine has done meanwhile.
pub(super) trait Executor {
    fn attempt(&self, limits: Limits) -> Result<Attempt>;
    /// How long the judge has been stopped so far, as by Ctrl-Z.
    fn time_paused(&self) -> Duration;
    /// How long this thread has waited for a core so far.
    fn time_queued(&self) -> Duration;
    /// How many processes the kernel has killed for want of memory, if it tells.
    fn out_of_memory_kills(&self) -> Option<u64>;
}

/// Runs the case until it passes, or fails without a pause, a signal or a load that may have come
/// from outside.
pub(super) fn undisturbed(executor: &impl Executor, limits: &Limits) -> Result<Attempt> {
    let mut given = *limits;
    // The last signal, and how many processes the kernel had killed by then.
    let mut signalled: Option<(Signal, Option<u64>)> = None;
    let mut runs = 0;
    loop {
        let (paused_before, queued_before) = (executor.time_paused(), executor.time_queued());
        let attempt = executor.attempt(given)?;
        runs += 1;
        let facts = attempt.execution.facts;
        if !has_failed(&attempt) || used_too_much(&facts, limits) {
            return Ok(attempt);
        }
        let has_waited = ran_out_of_wall(&facts, limits) || outlasted_interactor(&attempt);
        let lost = lost_to_others(&attempt, executor.time_queued() - queued_before);
        let own_time = facts.own_wall().saturating_sub(lost);
        let was_held_up = has_waited && own_time < limits.wall.mul_f64(0.9);
        let signal = signal_in(facts.ending).filter(|signal| signal.may_come_from_outside());
        let cause = match (signal, signalled) {
            (Some(Signal::Kill), Some((Signal::Kill, kills)))
                if kills != executor.out_of_memory_kills() =>
            {
                "the machine ran out of memory; lower --jobs"
            }
            // The same signal twice in a row is the program's own doing.
            (Some(signal), last) if last.is_none_or(|(last, _)| last != signal) => {
                signalled = Some((signal, executor.out_of_memory_kills()));
                "something keeps sending signals to the judge's processes"
            }
            // A shorter pause is no worse than the noise of a busy machine.
            _ if executor.time_paused() - paused_before > limits.wall / 10 => {
                "the judge keeps being paused"
            }
            // Once is enough for a program that could not get a core in all that time.
            _ if was_held_up && facts.wall >= limits.wall.saturating_mul(Limits::MOST_STRETCH) => {
                return Ok(blame_machine(attempt, TOO_BUSY));
            }
            _ if was_held_up && lost + facts.queued > limits.wall / 10 => {
                let stretch =
                    (facts.wall.div_duration_f64(own_time) * 1.1).min(Limits::MOST_STRETCH.into());
                given.wall = limits.wall.mul_f64(stretch);
                TOO_BUSY
            }
            _ => return Ok(attempt),
        };
        if runs == MOST_RUNS {
            return Ok(blame_machine(attempt, cause));
        }
        log::debug!("running the case again: {cause}");
    }
}

/// Turns a failure into `JE` if an inherited limit, a full disk or a broken toolchain may have
/// caused it.
pub(super) fn confirm_failure(
    worker: &Worker<'_>,
    run: CaseRun<'_>,
    attempt: Attempt,
) -> Result<Attempt> {
    let CaseRun { problem, program, limits, .. } = &run;
    let facts = &attempt.execution.facts;
    let has_crashed = !matches!(facts.ending, Ending::Exited(0) | Ending::Stopped);
    // A runtime that cannot start would pass a case that only expects an error code.
    let is_in_doubt = has_failed(&attempt) || has_crashed;
    let Some(level) = program.runnable.level().filter(|_| is_in_doubt) else {
        return Ok(attempt);
    };
    if used_too_much(facts, limits) || attempt.ruling.verdict == Verdict::Je {
        return Ok(attempt);
    }
    let shortages = sandbox::shortages(limits, level);
    let cause =
        shortages.iter().find(|&&shortage| has_failed(&attempt) && may_explain(shortage, &attempt));
    if let Some(shortage) = cause {
        return Ok(blame_machine(attempt, &shortage.to_string()));
    }
    let tools = problem.checker_programs().filter(|_| !shortages.is_empty());
    let suspects = (has_crashed || !shortages.is_empty()).then_some(*program);
    for suspect in suspects.into_iter().chain(tools) {
        if let Some(failure) = worker.gate.shared(|| trivial_failure(worker, &suspect.recipe)).0? {
            let mend = shortages.first().map_or(
                "check its installation, or see `casejudge doctor`".to_owned(),
                Shortage::to_string,
            );
            let cause = format!("even an empty program in its language {failure}\n{mend}");
            return Ok(blame_machine(attempt, &cause));
        }
    }
    Ok(attempt)
}

/// Runs the least program of the recipe's language. Returns how it failed, if it did.
fn trivial_failure(worker: &Worker<'_>, recipe: &Recipe) -> Result<Option<String>> {
    let Some(trivial) = trivial::build(worker.builder, recipe, &worker.runner)? else {
        return Ok(None);
    };
    // Limits that leave no time even to start are the user's choice, not the machine's fault.
    let Limits { time, wall, memory, .. } = Limits::DEFAULT;
    let own = recipe.limits;
    let limits = Limits {
        time: own.time.max(time) * 5,
        wall: own.wall.max(wall) * 5,
        memory: own.memory.max(memory),
        ..Limits::DEFAULT
    };
    let execution =
        worker.runner.run(&trivial.runnable, &Invocation::reading(None), &[], limits)?;
    let said = [&execution.stdout, &execution.stderr]
        .map(|content| excerpt::head(content.reader(), 3).text);
    let failure = execution_failure(&execution.facts, &limits, ExitRule::SUCCESS, String::new);
    // The JVM complains on standard output, where that would spoil any answer.
    let how = failure.map(|failure| failure.headline());
    let how = how.or((execution.stdout.len() > 0).then(|| "prints something".to_owned()));
    Ok(how.map(|how| format!("{how}\n{}", said.concat()).trim_end().to_owned()))
}

/// Returns how long the program may have waited for its interactor, or for the `worker` that
/// carries its output, while those had no core.
fn lost_to_others(attempt: &Attempt, worker: Duration) -> Duration {
    let Attempt { execution, transcript, .. } = attempt;
    let could_fill_a_pipe = execution.stdout.len().max(execution.stderr.len()) >= PIPE_SIZE as u64;
    match transcript {
        Some(talk) if talk.was_flowing => talk.interactor.queued + worker,
        Some(talk) => talk.interactor.queued,
        None if could_fill_a_pipe => worker,
        None => Duration::ZERO,
    }
}

/// Whether the interactor ran out of wall time while the program was still at work.
fn outlasted_interactor(attempt: &Attempt) -> bool {
    attempt.transcript.as_ref().is_some_and(|Transcript { interactor, .. }| {
        interactor.breach == Some(Breach::Wall)
            && attempt.execution.facts.wall > interactor.wall.mul_f64(0.9)
    })
}

fn has_failed(attempt: &Attempt) -> bool {
    !matches!(attempt.ruling.verdict, Verdict::Ac | Verdict::Na)
}

/// Whether it was measured to use more than it may. Nothing outside can bring that about.
fn used_too_much(facts: &Facts, limits: &Limits) -> bool {
    facts.breach.is_some_and(|breach| breach != Breach::Wall)
        || facts.cpu > limits.time
        || facts.memory.is_some_and(|memory| memory > limits.memory)
}

fn may_explain(shortage: Shortage, attempt: &Attempt) -> bool {
    let signal = signal_in(attempt.execution.facts.ending);
    match shortage {
        Shortage::Stack(_) => matches!(signal, Some(Signal::Segfault | Signal::BusError)),
        Shortage::CpuSeconds(_) => matches!(signal, Some(Signal::CpuLimit | Signal::Kill)),
        // Few programs notice that a write failed.
        Shortage::FileSize(_) | Shortage::Disk(_) => true,
        // A program that is refused one of these crashes, hangs or at least complains.
        Shortage::Addresses(_)
        | Shortage::Data(_)
        | Shortage::OpenFiles(_)
        | Shortage::Processes(_) => {
            attempt.ruling.verdict != Verdict::Wa || attempt.execution.stderr.len() > 0
        }
    }
}

fn blame_machine(attempt: Attempt, cause: &str) -> Attempt {
    attempt.held_back(Diagnostic::from("the machine may be at fault").advice(format!(": {cause}")))
}

#[cfg(test)]
mod tests;
