//! Running suspects on the suite's cases and on new inputs, in parallel and by the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::suspects::Suspect;
use crate::commands::stress::SizeMeter;
use crate::files::Content;
use crate::judge::{LoadedCase, Options, OrderedMap, Problem, Worker};
use crate::model::{CaseResult, Channel, Verdict};
use crate::program::{Builder, Program};

/// A mutant that takes this much longer than the reference, and four times as long, is taken to hang.
const PATIENCE: Duration = Duration::from_millis(60);

/// A valid input, with the reference's answer.
pub(super) struct Solved {
    pub input: Vec<u8>,
    pub answer: Arc<Content>,
    /// How long the reference took.
    pub time: Duration,
}

pub(super) enum OnSuite {
    /// With its CPU time on each case.
    Passes(Vec<Duration>),
    Fails(Box<CaseResult>),
    /// With the compiler's words.
    DoesNotBuild(String),
}

pub(super) struct Trials<'a> {
    pub problem: &'a Problem,
    pub builder: &'a Builder,
    pub options: Options,
    pub start: Instant,
    pub budget: Duration,
    /// The CPU time of the unchanged program on each of the suite's cases.
    pub usual: Vec<Duration>,
    pub meter: SizeMeter,
}

impl Trials<'_> {
    /// Returns the moment at which this share of the time is gone.
    pub(super) fn after(&self, share: f64) -> Instant {
        self.start + self.budget.mul_f64(share)
    }

    pub(super) fn share_gone(&self) -> f64 {
        self.start.elapsed().div_duration_f64(self.budget).min(0.9)
    }

    /// Returns the results of as many of the first tasks as end before this `share` of the time.
    pub(super) fn each<T: Send, R: Send>(
        &self,
        (share, status): (f64, &str),
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(&Worker<'_>, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        OrderedMap::scope(&self.options, self.builder, work, |workers| {
            let results = workers.map_until(Some(self.after(share)), tasks.into_iter());
            results.inspect(|_| self.meter.tick(status)).collect()
        })
    }

    fn build(&self, worker: &Worker<'_>, suspect: &Suspect) -> Result<Result<Program, String>> {
        Ok(match self.builder.build(&suspect.recipe, &worker.runner) {
            Ok(program) => Ok(program),
            Err(error) => Err(error.into_failure()?.message.to_string()),
        })
    }

    /// Returns the CPU time after which a suspect counts as hanging.
    pub(super) fn patience(&self, suspect: &Suspect, reference: Duration) -> Duration {
        let start = self.usual.iter().min().copied().unwrap_or_default();
        match suspect.is_mutant() {
            true if suspect.recipe.has_checks => 4 * (PATIENCE + 4 * reference.max(start)),
            true => PATIENCE + 4 * reference.max(start),
            false => Duration::MAX,
        }
    }

    pub(super) fn on_suite(&self, worker: &Worker<'_>, suspect: &Suspect) -> Result<OnSuite> {
        let program = match self.build(worker, suspect)? {
            Ok(program) => program,
            Err(message) => return Ok(OnSuite::DoesNotBuild(message)),
        };
        let cases = &self.problem.suite.cases;
        let mut order = Vec::from_iter(0..cases.len());
        // Unit tests share a process, and come in their own order.
        if self.problem.suite.tests.is_none() {
            order
                .sort_by_cached_key(|&at| cases[at].path().metadata().map_or(0, |file| file.len()));
        }
        let mut times = vec![Duration::ZERO; cases.len()];
        for at in order {
            let case = LoadedCase::load(&cases[at], self.problem)?;
            let most = self.patience(suspect, self.usual.get(at).copied().unwrap_or_default());
            let result = worker.judge_within(self.problem, &program, &case, most)?;
            match result.verdict {
                Verdict::Je if !suspect.is_mutant() => {
                    bail!("case {}: {}", case.name, result.headline())
                }
                Verdict::Ac | Verdict::Na => {
                    times[at] = Duration::from_secs_f64(result.cpu_ms / 1000.0)
                }
                _ => return Ok(OnSuite::Fails(Box::new(result))),
            }
        }
        Ok(OnSuite::Passes(times))
    }

    pub(super) fn case_of(&self, input: &[u8]) -> Result<LoadedCase<'_>> {
        LoadedCase::of_input(
            "",
            Content::Memory(input.to_vec()),
            self.problem.suite.usual_rules(),
            self.problem,
        )
    }

    /// Returns its failures by their inputs' positions. With `is_patient`, a mutant has its whole time.
    pub(super) fn failures(
        &self,
        worker: &Worker<'_>,
        suspect: &Suspect,
        inputs: &[Arc<Solved>],
        (most, is_patient): (usize, bool),
    ) -> Result<Vec<(usize, CaseResult)>> {
        let (Ok(program), mut failures) = (self.build(worker, suspect)?, Vec::new()) else {
            return Ok(Vec::new());
        };
        for (at, solved) in inputs.iter().enumerate() {
            let mut case = self.case_of(&solved.input)?;
            case.expect(&Channel::Stdout, solved.answer.clone());
            let time = if is_patient { Duration::MAX } else { self.patience(suspect, solved.time) };
            let result = worker.judge_within(self.problem, &program, &case, time)?;
            let is_slow = result.verdict == Verdict::Tle;
            failures.extend(counts_against(suspect, &result).then_some((at, result)));
            if is_slow || failures.len() >= most {
                break;
            }
        }
        Ok(failures)
    }
}

/// Under sanitizers only what they find counts, since the suite does not judge that build.
pub(super) fn counts_against(suspect: &Suspect, result: &CaseResult) -> bool {
    result.verdict.is_failure() && (!suspect.recipe.has_checks || result.is_diagnosed())
}
