//! The pipeline for one case: run it, run it again if its time is in doubt, and give the result.

use anyhow::{Result, bail};

use super::attempt::{Attempt, CaseRun};
use super::evidence::{evidence, with_whole_streams};
use super::guessed_encoding::doubt_guess;
use super::schedule::{ExclusiveGate, Options};
use super::{LoadedCase, Problem};
use crate::build::{Builder, Program};
use crate::model::units::{KIB, millis};
use crate::model::{CaseResult, Ending, Limits, Verdict};
use crate::run::{Runnable, Runner};

/// What one thread needs to judge cases.
pub(crate) struct Worker<'a> {
    pub runner: Runner,
    pub builder: &'a Builder,
    pub gate: &'a ExclusiveGate,
    pub options: &'a Options,
    pub(super) outcomes: std::cell::RefCell<super::unit_tests::Outcomes>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(builder: &'a Builder, gate: &'a ExclusiveGate, options: &'a Options) -> Self {
        let mut runner = Runner::new(options.cancel.clone());
        runner.has_spare_core = options.has_spare_cores;
        Self { runner, builder, gate, options, outcomes: Default::default() }
    }

    /// An error is the judge's own failure, or a cancellation.
    pub(crate) fn judge(
        &self,
        problem: &Problem,
        program: &Program,
        case: &LoadedCase<'_>,
    ) -> Result<CaseResult> {
        // A built-in solver that runs in-process finds an invalid board by itself.
        if matches!(program.runnable, Runnable::Process(_))
            && let Some(error) = problem.board_error(&case.input)?
        {
            bail!("the case is invalid: {error}");
        }
        let limits = case.limits(problem, program.recipe.limits);
        let run = CaseRun { problem, program, case, limits };
        let (attempt, overlapped) = self.gate.shared(|| self.undisturbed(run));
        // A damaged program may not even start, so this explains more than the error does.
        let mut attempt =
            attempt.map_err(|error| program.check_unchanged().err().unwrap_or(error))?;
        let close = overlapped && self.may_have_been_slowed(&attempt, &limits);
        if close {
            attempt = self.gate.alone(|| self.undisturbed(run))?;
        }
        let attempt = doubt_guess(run, self.confirm_failure(run, attempt)?)?;
        problem.checker_programs().chain([program]).try_for_each(Program::check_unchanged)?;
        case.stamps.check()?;
        // A signal to the whole job reaches the program too, and may have changed what it printed.
        if attempt.ruling.verdict != Verdict::Ac {
            self.runner.cancel.check()?;
        }

        let facts = attempt.execution.facts;
        let mut result = CaseResult {
            cpu_ms: millis(facts.cpu),
            wall_ms: millis(facts.wall),
            memory_kib: facts.memory.map(|bytes| bytes / KIB),
            score: attempt.ruling.score,
            checker_points: attempt.ruling.points,
            close,
            screened: problem.has_checker() && attempt.ruling.verdict == Verdict::Wa,
            ..CaseResult::new(case.name, attempt.ruling.verdict, None)
        };
        if result.verdict != Verdict::Ac {
            let fault = self.options.diagnose.then(|| attempt.fault(problem, &program.recipe));
            let (message, detail) = evidence(&attempt, fault.flatten(), run);
            result.set_message(&message);
            result.detail = Some(Box::new(detail));
        }
        if self.options.keep_whole {
            let detail = *result.detail.take().unwrap_or_default();
            result.detail = Some(Box::new(with_whole_streams(detail, &attempt, run)));
        }
        log::debug!("case {}: {}", case.name, result.verdict);
        Ok(result)
    }

    /// Whether it ended by itself just over the limit, or ran out of wall time while it was busy. The
    /// poorer levels of the sandbox cannot tell if it was queueing for a core then.
    fn may_have_been_slowed(&self, attempt: &Attempt, limits: &Limits) -> bool {
        let facts = &attempt.execution.facts;
        let was_just_over = facts.ending != Ending::Stopped
            && facts.cpu > limits.time
            && facts.cpu <= limits.kill_time();
        let was_starved = facts.wall >= limits.wall
            && facts.cpu <= limits.time
            && facts.cpu * 2 * self.options.jobs as u32 > facts.wall
            && facts.cpu < facts.wall.mul_f64(0.8);
        attempt.ruling.verdict == Verdict::Tle && (was_just_over || was_starved)
    }
}
