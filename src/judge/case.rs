//! The pipeline for one case: run, check, and gather the evidence of a failure.

use std::borrow::Cow;
use std::io;

use anyhow::{Context, Result};

use super::checker::Papers;
use super::{Crowd, Problem};
use crate::build::Program;
use crate::check::compare::compare;
use crate::check::{Ruling, Symptoms, hints, misconduct};
use crate::model::units::{KIB, millis};
use crate::model::{Breach, CaseResult, Detail, Diff, Ending, Limits, Mode, Protocol, Verdict};
use crate::run::{Outcome, Runnable, Runner};
use crate::suite::{Case, CaseRules};
use crate::text::{Cleaned, Content, clean, excerpt, show_path};

const INPUT_LINES: usize = 12;
const OUTPUT_LINES: usize = 8;
const STDERR_LINES: usize = 10;
const TRANSCRIPT_LINES: usize = 20;

/// One input and its answer, from a suite or from a generator.
pub(crate) struct Trial<'a> {
    pub name: &'a str,
    /// As the program gets it.
    pub input: Content,
    pub answer: Option<Content>,
    pub rules: Option<&'a CaseRules>,
}

/// One thread's means of judging.
pub(crate) struct Worker<'a> {
    pub runner: Runner,
    pub crowd: &'a Crowd,
    /// How many workers share the machine.
    pub jobs: usize,
}

/// One run of the program, and what came of it.
struct Attempt {
    outcome: Outcome,
    ruling: Ruling,
    diff: Option<Diff>,
    transcript: Option<Content>,
}

impl<'a> Trial<'a> {
    pub(crate) fn load(case: &'a Case, problem: &Problem) -> Result<Self> {
        let open =
            |path| Content::open(path).with_context(|| format!("cannot read {}", show_path(path)));
        let mut input = open(&case.input)?;
        if problem.settings.raw_input != Some(true) {
            input = cleaned(input)?;
        }
        let answer = case.answer.as_deref().map(open).transpose()?;
        Ok(Self { name: &case.name, input, answer, rules: case.rules.as_deref() })
    }
}

fn cleaned(content: Content) -> io::Result<Content> {
    match &content {
        Content::Memory(bytes) => Ok(match clean(bytes) {
            Cow::Borrowed(_) => content,
            Cow::Owned(bytes) => Content::Memory(bytes),
        }),
        Content::File { .. } => Content::from_stream(Cleaned::new(content.reader())),
    }
}

impl Worker<'_> {
    /// An error is the judge's own failure, or a cancellation.
    pub(crate) fn judge(
        &self,
        problem: &Problem,
        program: &Program,
        trial: &Trial<'_>,
    ) -> Result<CaseResult> {
        // A built-in solver that runs in-process finds an invalid board by itself.
        if let (Some(puzzle), Content::Memory(board), Runnable::Process(_)) =
            (problem.puzzle, &trial.input, &program.runnable)
        {
            (puzzle.validate)(board).context("the case is invalid")?;
        }
        let limits = limits(problem, program, trial);
        let run = || self.attempt(problem, program, trial, limits);
        let (attempt, had_company) = self.crowd.among_others(run);
        let mut attempt = attempt?;
        let close = had_company && self.may_have_been_slowed(&attempt, &limits);
        if close {
            attempt = self.crowd.alone(run)?;
        }

        let facts = attempt.outcome.facts;
        let mut result = CaseResult {
            cpu_ms: millis(facts.cpu),
            wall_ms: millis(facts.wall),
            memory_kib: facts.memory.map(|bytes| bytes / KIB),
            score: attempt.ruling.score,
            close,
            ..CaseResult::new(trial.name.to_owned(), attempt.ruling.verdict, None)
        };
        if result.verdict != Verdict::Ac {
            let (message, detail) = evidence(attempt, problem, program, trial);
            (result.message, result.detail) = (Some(message), Some(Box::new(detail)));
        }
        Ok(result)
    }

    /// It ended by itself just over the limit, or ran out of wall time while queueing for a core.
    fn may_have_been_slowed(&self, attempt: &Attempt, limits: &Limits) -> bool {
        let facts = &attempt.outcome.facts;
        let was_just_over = facts.ending != Ending::Stopped
            && facts.cpu > limits.time
            && facts.cpu <= limits.kill_time();
        let was_starved = facts.wall >= limits.wall
            && facts.cpu <= limits.time
            && facts.cpu * 2 * self.jobs as u32 > facts.wall
            && facts.cpu < facts.wall.mul_f64(0.8);
        attempt.ruling.verdict == Verdict::Tle && (was_just_over || was_starved)
    }

    fn attempt(
        &self,
        problem: &Problem,
        program: &Program,
        trial: &Trial<'_>,
        limits: Limits,
    ) -> Result<Attempt> {
        let nothing = Content::Memory(Vec::new());
        let answer = trial.answer.as_ref().unwrap_or(&nothing);
        let has_checker = problem.checker.is_some() || problem.interactor.is_some();
        let wants_cleaning = has_checker
            && problem.settings.raw_input != Some(true)
            && problem.settings.comparison().mode != Mode::Exact;
        let clean_answer = wants_cleaning
            .then(|| Content::from_stream(Cleaned::new(answer.reader())))
            .transpose()?;
        let papers = Papers {
            input: &trial.input,
            answer: clean_answer.as_ref().unwrap_or(answer),
            arguments: trial.rules.map_or(&[], |rules| &rules.checker_arguments),
            full_score: if problem.suite.package.is_some() {
                trial.rules.and_then(|rules| rules.full_score)
            } else {
                Some(1.0)
            },
        };
        if problem.is_interactive() {
            return self.converse(problem, program, &papers, limits);
        }

        let (outcome, absent_file) = self.run(problem, program, trial, limits)?;
        let mut diff = None;
        let ruling =
            match (failure(&outcome, &limits), &trial.answer, absent_file, &problem.checker) {
                (failure, None, ..) => {
                    let also = failure
                        .map(|failure| format!("\nthe program also failed: {}", failure.summary()))
                        .unwrap_or_default();
                    Ruling::new(
                        Verdict::Na,
                        format!("the case has no answer file; add one beside its input{also}"),
                    )
                }
                (Some(failure), ..)
                    if program.recipe.is_builtin() && failure.verdict == Verdict::Re =>
                {
                    Ruling::new(Verdict::Je, format!("the built-in solver {}", failure.summary()))
                }
                (Some(failure), ..) => failure,
                (_, _, Some(name), _) => {
                    Ruling::new(Verdict::Wa, format!("the program did not write {name}"))
                }
                (_, _, _, Some(checker)) => {
                    checker.check(&self.runner, &papers, &outcome.stdout)?
                }
                (_, Some(answer), ..) => {
                    match compare(answer, &outcome.stdout, &problem.comparison(trial.rules))
                        .context("cannot compare the output")?
                    {
                        None => Ruling::ACCEPTED,
                        Some(mismatch) => {
                            diff = Some(mismatch.diff);
                            Ruling::new(Verdict::Wa, mismatch.message)
                        }
                    }
                }
            };
        Ok(Attempt { outcome, ruling, diff, transcript: None })
    }

    /// The outcome's `stdout` is the output file, where there is one. Also names that file if it is missing.
    pub(super) fn run<'p>(
        &self,
        problem: &'p Problem,
        program: &Program,
        trial: &Trial<'_>,
        limits: Limits,
    ) -> Result<(Outcome, Option<&'p str>)> {
        let (input_file, output_file) =
            (problem.settings.input_file.as_deref(), problem.settings.output_file.as_deref());
        let executable = match &program.runnable {
            Runnable::Process(executable)
                if input_file.or(output_file).is_some() && !program.recipe.is_builtin() =>
            {
                executable
            }
            runnable => return Ok((self.runner.run(runnable, &[], &trial.input, limits)?, None)),
        };
        let mut session = self.runner.open(executable, limits)?;
        let mut outcome = match input_file {
            Some(name) => session
                .put(name, trial.input.reader())
                .and_then(|()| session.run(&[], io::empty()))?,
            None => session.run(&[], trial.input.reader())?,
        };
        let Some(name) = output_file else { return Ok((outcome, None)) };
        let Some(output) = session.take(name) else { return Ok((outcome, Some(name))) };
        if output.len() > limits.output {
            outcome.facts.breach = Some(Breach::OutputFile(output.len()));
        }
        outcome.stdout = output;
        Ok((outcome, None))
    }

    fn converse(
        &self,
        problem: &Problem,
        program: &Program,
        papers: &Papers<'_>,
        limits: Limits,
    ) -> Result<Attempt> {
        let (Some(interactor), Runnable::Process(executable)) =
            (&problem.interactor, &program.runnable)
        else {
            anyhow::bail!("a solver that runs in-process cannot talk to an interactor");
        };
        let mut session = self.runner.open(executable, limits)?;
        let (talk, its_ruling, its_output) =
            interactor.interact(&self.runner, papers, &mut session)?;
        let has_objected = its_ruling.verdict != Verdict::Ac && its_ruling.score.is_none();
        let is_stuck = talk.interactor.facts.breach.is_some()
            && talk.program.facts.breach == Some(Breach::Wall);
        let ruling = match (failure(&talk.program, &limits), &problem.checker) {
            // Whoever failed first is the cause of the other's failure.
            _ if has_objected
                && (talk.interactor_was_first || is_stuck)
                && !overran(&talk.program, &limits) =>
            {
                its_ruling
            }
            (Some(failure), _) => failure,
            (None, Some(checker))
                if its_ruling.verdict == Verdict::Ac && interactor.protocol != Protocol::Cms =>
            {
                checker.check(
                    &self.runner,
                    papers,
                    &its_output.unwrap_or(Content::Memory(Vec::new())),
                )?
            }
            (None, _) => its_ruling,
        };
        Ok(Attempt { outcome: talk.program, ruling, diff: None, transcript: Some(talk.transcript) })
    }
}

fn limits(problem: &Problem, program: &Program, trial: &Trial<'_>) -> Limits {
    let (settings, mut limits) = (&problem.settings, program.recipe.limits);
    if settings.output_limit.is_none() {
        limits.output = limits.output.max(2 * trial.answer.as_ref().map_or(0, Content::len));
    }
    // The input and output files do not count against the working folder.
    if settings.input_file.is_some() {
        (limits.disk, limits.files) =
            (limits.disk + trial.input.len().next_power_of_two().max(64 * KIB), limits.files + 1);
    }
    if settings.output_file.is_some() {
        (limits.disk, limits.files) = (limits.disk + limits.output, limits.files + 1);
    }
    limits
}

fn failure(outcome: &Outcome, limits: &Limits) -> Option<Ruling> {
    misconduct(&outcome.facts, limits, || {
        let stderr = || outcome.stderr.reader();
        format!("{}\n{}", excerpt::head(stderr(), 20).text, excerpt::tail(stderr(), 50).text)
    })
}

/// It broke a limit other than wall time, which no interactor can cause.
fn overran(outcome: &Outcome, limits: &Limits) -> bool {
    outcome.facts.breach != Some(Breach::Wall) && outcome.facts.breach.is_some()
        || outcome.facts.cpu > limits.time
}

fn evidence(
    attempt: Attempt,
    problem: &Problem,
    program: &Program,
    trial: &Trial<'_>,
) -> (String, Detail) {
    let Attempt { outcome, ruling, diff, transcript } = attempt;
    let filled = |content: &&Content| content.len() > 0;
    let stderr = Some(&outcome.stderr)
        .filter(filled)
        .map(|stderr| excerpt::tail(stderr.reader(), STDERR_LINES));
    let (opened_input, opened_output) =
        program.recipe.sources().map(|sources| sources.opened_files()).unwrap_or_default();
    let start = excerpt::head(outcome.stderr.reader(), usize::MAX);
    let symptoms = Symptoms {
        unseen_stderr: &start.text,
        facts: &outcome.facts,
        stderr: stderr.as_ref().map_or("", |stderr| &stderr.text),
        is_isolated: program.runnable.level().is_some_and(|level| level.is_sandbox()),
        is_interactive: problem.is_interactive(),
        unserved_input: opened_input.filter(|_| problem.settings.input_file.is_none()),
        unserved_output: opened_output
            .filter(|_| problem.settings.output_file.is_none() && outcome.stdout.len() == 0),
    };
    let message =
        [Vec::from_iter(ruling.message.clone()), hints(&ruling, &symptoms)].concat().join("\n");
    let explanation = match (problem.puzzle, &trial.input) {
        (Some(puzzle), Content::Memory(board)) if ruling.verdict == Verdict::Wa => {
            (puzzle.explain)(board).ok()
        }
        _ => None,
    };
    let detail = Detail {
        input: Some(excerpt::head(trial.input.reader(), INPUT_LINES)),
        output: Some(&outcome.stdout)
            .filter(|output| diff.is_none() && filled(output))
            .map(|output| excerpt::head(output.reader(), OUTPUT_LINES)),
        transcript: transcript
            .as_ref()
            .filter(filled)
            .map(|transcript| excerpt::tail(transcript.reader(), TRANSCRIPT_LINES)),
        rerun: None,
        diff,
        stderr,
        explanation,
    };
    (message, detail)
}
