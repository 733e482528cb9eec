//! Testing the program on one input: generate it, validate it, solve it, judge it.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::build::{Builder, Program};
use crate::check::Role;
use crate::judge::{LoadedCase, Problem, Tool, Validators, Worker};
use crate::model::units::millis;
use crate::model::{CaseResult, Channel, Verdict};
use crate::run::Runner;
use crate::settings::ProgramSpec;
use crate::suite::Case;
use crate::text::{Content, clean};

/// Of several accepted programs, one in these languages makes the quickest reference.
const QUICK_EXTENSIONS: [&str; 5] = ["c", "cc", "cpp", "rs", "go"];

/// The programs that serve the search.
pub(crate) struct Tools<'a> {
    /// Without one, the puzzle generates.
    generator: Option<Tool>,
    /// An interactor needs none.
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

pub(super) enum TestInput {
    /// The input of this seed; it is judged only if it is shorter than so many bytes.
    Seed(u64, usize),
    Input(Vec<u8>),
    /// Judged by its own answer, if it has one.
    Case(Case),
}

pub(super) enum Tested {
    /// With a digest of the input.
    Passed(u64),
    Invalid(String),
    Failed(Box<Failure>),
}

pub(crate) struct Failure {
    pub input: Vec<u8>,
    pub answer: Arc<Content>,
    pub result: CaseResult,
    pub seed: Option<u64>,
    /// It is only just too slow, and may well pass next time.
    pub is_narrow: bool,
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
            None => Some(accepted_program(problem, program, builder)?),
        };
        let build = |role, spec: Option<&ProgramSpec>| {
            spec.map(|spec| Tool::new(role, spec, settings, builder, runner)).transpose()
        };
        Ok(Self {
            generator: build(
                Role::Generator,
                settings.generator.as_ref().filter(|_| must_generate),
            )?,
            reference: build(Role::Reference, reference.as_ref())?,
            validators: Validators::new(problem, builder, runner)?,
        })
    }

    pub(crate) fn can_validate(&self) -> bool {
        !self.validators.titles().is_empty()
    }
}

fn accepted_program(
    problem: &Problem,
    own: &ProgramSpec,
    builder: &Builder,
) -> Result<ProgramSpec> {
    let is_own = |path: &Path| match own {
        ProgramSpec::Path(own) => own.canonicalize().ok() == path.canonicalize().ok(),
        _ => false,
    };
    let mut accepted = problem.suite.examples()?;
    accepted.retain(|it| it.is_accepted && !is_own(&it.path));
    accepted.sort_by_key(|it| {
        !it.path.extension().is_some_and(|own| QUICK_EXTENSIONS.iter().any(|quick| own == *quick))
    });
    let mut specs = accepted.into_iter().map(|it| ProgramSpec::Path(it.path));
    specs.find(|spec| builder.plan(spec, &problem.settings.tools).is_ok()).with_context(|| {
        format!(
            "suite {} has no reference; pass --reference with a program whose answers are right, \
             set `reference` in problem.toml, or put one in submissions/accepted",
            problem.suite.name
        )
    })
}

impl Tester<'_> {
    /// An error is never the program's fault.
    pub(super) fn test(&self, worker: &Worker<'_>, input: TestInput) -> Result<Tested> {
        match input {
            TestInput::Input(input) => self.judge(worker, self.case_of(input)),
            TestInput::Case(case) => self.judge(worker, LoadedCase::load(&case, self.problem)?),
            TestInput::Seed(seed, shorter_than) => {
                self.test_seed(worker, seed, shorter_than).with_context(|| format!("seed {seed}"))
            }
        }
    }

    fn test_seed(&self, worker: &Worker<'_>, seed: u64, shorter_than: usize) -> Result<Tested> {
        let mut input = match (&self.tools.generator, self.problem.puzzle) {
            (Some(own), _) => bytes(&own.generate(&worker.runner, vec![seed.to_string().into()])?)?,
            (None, Some(puzzle)) => (puzzle.generate)(seed).into_bytes(),
            (None, None) => bail!("there is no generator"),
        };
        if !self.problem.settings.raw_input {
            input = clean(&input).into_owned();
        }
        if input.len() >= shorter_than {
            return Ok(Tested::Passed(digest(&input)));
        }
        let mut tested = self.judge(worker, self.case_of(input))?;
        if let Tested::Failed(failure) = &mut tested {
            failure.seed = Some(seed);
        }
        Ok(tested)
    }

    fn case_of(&self, input: Vec<u8>) -> LoadedCase<'_> {
        LoadedCase::of_input("", Content::Memory(input), self.rules, self.problem)
    }

    fn judge(&self, worker: &Worker<'_>, mut case: LoadedCase<'_>) -> Result<Tested> {
        if let Some(rejection) = self.tools.validators.rejection(&worker.runner, &case)? {
            return Ok(Tested::Invalid(rejection));
        }
        if let (None, Some(reference)) = (case.answer(), &self.tools.reference) {
            case.expect(&Channel::Stdout, Arc::new(reference.solve(worker, &case)?));
        }
        let input = bytes(&case.input)?;
        let result = worker.judge(self.problem, self.program, &case)?;
        if result.verdict == Verdict::Ac {
            return Ok(Tested::Passed(digest(&input)));
        }
        if !result.verdict.is_failure() {
            bail!("{}", result.message.unwrap_or_default());
        }
        let limits = self.program.recipe.limits;
        let is_narrow = result.verdict == Verdict::Tle
            && result.cpu_ms < 0.98 * millis(limits.kill_time())
            && result.wall_ms < millis(limits.wall);
        let answer = case.answer().cloned().unwrap_or(Arc::new(Content::EMPTY));
        Ok(Tested::Failed(Box::new(Failure { input, answer, result, seed: None, is_narrow })))
    }

    /// The judge explains only wrong answers, but a small board helps with any failure.
    pub(super) fn explain(&self, failure: &mut Failure) {
        if let (Some(puzzle), Some(detail)) = (self.problem.puzzle, &mut failure.result.detail) {
            detail.explanation = (puzzle.explain)(&failure.input).ok();
        }
    }
}

fn bytes(content: &Content) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    content.reader().read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn digest(input: &[u8]) -> u64 {
    let mut start = [0; 8];
    start.copy_from_slice(&blake3::hash(input).as_bytes()[..8]);
    u64::from_le_bytes(start)
}
