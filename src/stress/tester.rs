//! Testing the program on one input: generate it, validate it, solve it, judge it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::build::{Builder, Program};
use crate::check::Role;
use crate::judge::{LoadedCase, OrderedMap, Problem, Tool, Validators, Worker};
use crate::model::units::millis;
use crate::model::{CaseResult, Channel, Verdict};
use crate::run::Runner;
use crate::settings::ProgramSpec;
use crate::suite::Case;
use crate::text::{Content, clean};

/// Of several accepted programs, one in these languages makes the quickest reference.
const QUICK_EXTENSIONS: [&str; 5] = ["c", "cc", "cpp", "rs", "go"];

/// The trusted programs that make, validate and solve inputs.
pub(crate) struct Tools<'a> {
    /// Without one, the built-in puzzle generates the inputs.
    generator: Option<Tool>,
    /// An interactive problem has none, as its interactor decides.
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
    Case(Case),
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
        let (settings, name) = (&problem.settings, &problem.suite.name);
        if must_generate && settings.generator.is_none() && problem.puzzle.is_none() {
            bail!(
                "suite {name} has no generator; pass --generator with a program that prints an \
                 input for the seed in its argument, or set `generator` in problem.toml"
            );
        }
        let reference = match &settings.reference {
            _ if problem.is_interactive() => None,
            Some(reference) => Some(reference.clone()),
            None if problem.puzzle.is_some() => Some(problem.builtin()?),
            None => Some(accepted_example(problem, program, builder)?),
        };
        let build = |role, spec: Option<&ProgramSpec>| {
            spec.map(|spec| Tool::new(role, spec, settings, builder, runner)).transpose()
        };
        let generator = settings.generator.as_ref().filter(|_| must_generate);
        Ok(Self {
            generator: build(Role::Generator, generator)?,
            reference: build(Role::Reference, reference.as_ref())?,
            validators: Validators::new(problem, builder, runner)?,
        })
    }

    pub(crate) fn can_validate(&self) -> bool {
        !self.validators.titles().is_empty()
    }
}

/// Chooses an accepted example program as the reference, other than the program under test.
fn accepted_example(
    problem: &Problem,
    tested: &ProgramSpec,
    builder: &Builder,
) -> Result<ProgramSpec> {
    let is_tested = |path: &Path| match tested {
        ProgramSpec::Path(tested) => tested.canonicalize().ok() == path.canonicalize().ok(),
        _ => false,
    };
    let is_quick =
        |path: &Path| QUICK_EXTENSIONS.iter().any(|it| path.extension() == Some(it.as_ref()));
    let mut accepted = problem.suite.examples()?;
    accepted.retain(|example| example.is_accepted && !is_tested(&example.path));
    accepted.sort_by_key(|example| !is_quick(&example.path));
    let mut specs = accepted.into_iter().map(|example| ProgramSpec::Path(example.path));
    specs.find(|spec| builder.plan(spec, &problem.settings.of_reference()).is_ok()).with_context(|| {
        format!(
            "suite {} has no reference; pass --reference with a program whose answers are right, \
             set `reference` in problem.toml, or put one in submissions/accepted",
            problem.suite.name
        )
    })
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
        let mut input = match (&self.tools.generator, self.problem.puzzle) {
            (Some(tool), _) => {
                tool.generate(&worker.runner, vec![seed.to_string().into()])?.to_vec()?
            }
            (None, Some(puzzle)) => (puzzle.generate)(seed).into_bytes(),
            (None, None) => bail!("there is no generator"),
        };
        if !self.problem.settings.raw_input {
            input = clean(&input).into_owned();
        }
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
            case.expect(&Channel::Stdout, Arc::new(reference.solve(worker, &case)?));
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

pub(super) fn digest(input: &[u8]) -> u64 {
    let mut start = [0; 8];
    start.copy_from_slice(&blake3::hash(input).as_bytes()[..8]);
    u64::from_le_bytes(start)
}
