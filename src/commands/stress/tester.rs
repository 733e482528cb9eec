//! Testing the program on one input: generate it, validate it, solve it, judge it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::check::Role;
use crate::exec::Runner;
use crate::files::Content;
use crate::judge::{
    LoadedCase, OrderedMap, Problem, SeededGenerators, Tool, Validators, Worker, reference,
};
use crate::model::units::millis;
use crate::model::{CaseResult, Channel, Verdict};
use crate::program::{Builder, Program};
use crate::settings::ProgramSpec;
use crate::suite::Case;

/// The trusted programs that make, validate and solve inputs.
pub(crate) struct Tools<'a> {
    /// Shrinking a given case needs none.
    pub generators: Option<SeededGenerators>,
    /// There is none where an interactor decides alone.
    pub reference: Option<Tool>,
    pub validators: Validators<'a>,
}

pub(crate) struct Tester<'a> {
    pub problem: &'a Problem,
    pub program: &'a Program,
    pub tools: &'a Tools<'a>,
    /// An index into the suite's rules.
    pub rules: usize,
}

pub(super) type Workers<'a> = OrderedMap<'a, TestInput, Tested>;

/// A seed's input passes unjudged unless it has fewer bytes than `shorter_than`. A case is judged
/// by its own answer, if it has one.
pub(super) enum TestInput {
    Seed { seed: u64, shorter_than: usize },
    Bytes(Vec<u8>),
    Case(Box<Case>),
}

pub(super) enum Tested {
    /// It holds the digest of the input.
    Passed(u64),
    Invalid(String),
    Failed(Box<Failure>),
}

pub(crate) struct Failure {
    pub input: Vec<u8>,
    pub answer: Arc<Content>,
    pub result: CaseResult,
    pub seed: Option<u64>,
    /// The program was only just too slow, and may well pass next time.
    pub is_borderline: bool,
}

impl<'a> Tools<'a> {
    /// `program` is the one under test, which cannot be its own reference.
    pub(crate) fn new(
        problem: &'a Problem,
        program: &ProgramSpec,
        must_generate: bool,
        builder: &Builder,
        runner: &Runner,
    ) -> Result<Self> {
        let generators = must_generate.then(|| SeededGenerators::new(problem, builder, runner));
        let needs_answers = !problem.is_interactive() || problem.settings.checker.is_some();
        let reference = needs_answers.then(|| {
            let spec = reference::choose(problem, Some(program), builder)?;
            Tool::new(Role::Reference, &spec, &problem.settings, builder, runner)
        });
        Ok(Self {
            generators: generators.transpose()?,
            reference: reference.transpose()?,
            validators: Validators::new(problem, builder, runner)?,
        })
    }

    pub(crate) fn can_validate(&self) -> bool {
        !self.validators.titles().is_empty()
    }
}

impl Tester<'_> {
    /// An `Err` means that a tool or the judge failed, never the program.
    pub(super) fn test(&self, worker: &Worker<'_>, input: TestInput) -> Result<Tested> {
        match input {
            TestInput::Bytes(input) => self.judge(worker, self.case_of(input)?),
            TestInput::Case(case) => self.judge(worker, LoadedCase::load(&case, self.problem)?),
            TestInput::Seed { seed, shorter_than } => {
                self.test_seed(worker, seed, shorter_than).with_context(|| format!("seed {seed}"))
            }
        }
    }

    fn test_seed(&self, worker: &Worker<'_>, seed: u64, shorter_than: usize) -> Result<Tested> {
        let generators = self.tools.generators.as_ref().context("there is no generator")?;
        let input = generators.input(&worker.runner, seed)?;
        if input.len() >= shorter_than {
            return Ok(Tested::Passed(digest(&input)));
        }
        let mut tested = self.judge(worker, self.case_of(input)?)?;
        if let Tested::Failed(failure) = &mut tested {
            failure.seed = Some(seed);
        }
        Ok(tested)
    }

    fn case_of(&self, input: Vec<u8>) -> Result<LoadedCase<'_>> {
        LoadedCase::of_input("", Content::Memory(input), self.rules, self.problem)
    }

    fn judge(&self, worker: &Worker<'_>, mut case: LoadedCase<'_>) -> Result<Tested> {
        if let Some(rejection) = self.tools.validators.rejection(&worker.runner, &case)? {
            return Ok(Tested::Invalid(rejection));
        }
        if let (None, Some(reference)) = (case.answer(), &self.tools.reference) {
            let answer = match self.problem.is_interactive() {
                true => reference.answer(worker, self.problem, &case)?,
                false => reference.solve(worker, &case)?,
            };
            case.expect(&Channel::Stdout, Arc::new(answer));
        }
        let input = case.input.to_vec()?;
        let result = worker.judge(self.problem, self.program, &case)?;
        if result.verdict == Verdict::Ac {
            return Ok(Tested::Passed(digest(&input)));
        }
        if !result.verdict.is_failure() {
            bail!("{}", result.message.unwrap_or_default());
        }
        let limits = self.program.recipe.limits;
        let is_borderline = result.verdict == Verdict::Tle
            && result.cpu_ms < 0.98 * millis(limits.kill_time())
            && result.wall_ms < millis(limits.wall);
        let answer = case.answer().cloned().unwrap_or(Arc::new(Content::EMPTY));
        Ok(Tested::Failed(Box::new(Failure { input, answer, result, seed: None, is_borderline })))
    }

    /// The judge explains only wrong answers, but a small board helps with any failure.
    pub(super) fn explain(&self, failure: &mut Failure) {
        if let (Some(puzzle), Some(detail)) = (self.problem.puzzle, &mut failure.result.detail) {
            detail.explanation = (puzzle.explain)(&failure.input).ok();
        }
    }
}

impl Failure {
    pub(super) fn to_case<'a>(&self, tester: &'a Tester<'_>) -> Result<LoadedCase<'a>> {
        let mut case = tester.case_of(self.input.clone())?;
        case.expect(&Channel::Stdout, self.answer.clone());
        Ok(case)
    }
}

pub(super) fn digest(input: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(input)
}
