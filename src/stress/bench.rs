//! Testing the program on one input: generate it, validate it, solve it, judge it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::build::{Builder, Program};
use crate::judge::{Helper, Problem, Trial, Validators, Worker};
use crate::model::units::millis;
use crate::model::{CaseResult, ProgramSpec, Verdict};
use crate::run::Runner;
use crate::suite::{self, Case, CaseRules, is_accepted_folder};
use crate::text::{Content, clean};

/// Of several accepted programs, one in these languages makes the quickest reference.
const QUICK_EXTENSIONS: [&str; 5] = ["c", "cc", "cpp", "rs", "go"];

/// The programs that serve the search.
pub(crate) struct Toolkit {
    /// Without one, the puzzle generates.
    generator: Option<Helper>,
    /// An interactor needs none.
    pub reference: Option<Helper>,
    pub validators: Validators,
}

pub(crate) struct Bench<'a> {
    pub problem: &'a Problem,
    pub program: &'a Program,
    pub toolkit: &'a Toolkit,
    pub rules: Option<&'a CaseRules>,
}

pub(super) enum Task {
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
    pub answer: Content,
    pub result: CaseResult,
    pub seed: Option<u64>,
    /// It is only just too slow, and may well pass next time.
    pub is_narrow: bool,
}

impl Toolkit {
    /// `program` is the one under test, which cannot be its own reference.
    pub(crate) fn new(
        problem: &Problem,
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
            spec.map(|spec| Helper::new(role, spec, problem, builder, runner)).transpose()
        };
        Ok(Self {
            generator: build("generator", settings.generator.as_ref().filter(|_| must_generate))?,
            reference: build("reference", reference.as_ref())?,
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
    let mut accepted = suite::submissions(&problem.suite)?;
    accepted.retain(|it| is_accepted_folder(&it.folder) && !is_own(&it.path));
    accepted.sort_by_key(|it| {
        !it.path.extension().is_some_and(|own| QUICK_EXTENSIONS.iter().any(|quick| own == *quick))
    });
    let mut specs = accepted.into_iter().map(|it| ProgramSpec::Path(it.path));
    specs.find(|spec| Helper::plan(spec, problem, builder).is_ok()).with_context(|| {
        format!(
            "suite {} has no reference; pass --reference with a program whose answers are right, \
             set `reference` in problem.toml, or put one in submissions/accepted",
            problem.suite.name
        )
    })
}

impl Bench<'_> {
    /// An error is never the program's fault.
    pub(super) fn test(&self, worker: &Worker<'_>, task: Task) -> Result<Tested> {
        match task {
            Task::Input(input) => self.judge(worker, input, None),
            Task::Case(case) => {
                let Trial { input, answer, .. } = Trial::load(&case, self.problem)?;
                self.judge(worker, bytes(&input)?, answer)
            }
            Task::Seed(seed, shorter_than) => {
                self.test_seed(worker, seed, shorter_than).with_context(|| format!("seed {seed}"))
            }
        }
    }

    fn test_seed(&self, worker: &Worker<'_>, seed: u64, shorter_than: usize) -> Result<Tested> {
        let mut input = match (&self.toolkit.generator, self.problem.puzzle) {
            (Some(own), _) => bytes(&own.print(&worker.runner, &[seed.to_string().into()])?)?,
            (None, Some(puzzle)) => (puzzle.generate)(seed).into_bytes(),
            (None, None) => bail!("there is no generator"),
        };
        if self.problem.settings.raw_input != Some(true) {
            input = clean(&input).into_owned();
        }
        if input.len() >= shorter_than {
            return Ok(Tested::Passed(digest(&input)));
        }
        let mut tested = self.judge(worker, input, None)?;
        if let Tested::Failed(failure) = &mut tested {
            failure.seed = Some(seed);
        }
        Ok(tested)
    }

    fn judge(
        &self,
        worker: &Worker<'_>,
        input: Vec<u8>,
        answer: Option<Content>,
    ) -> Result<Tested> {
        let (Toolkit { validators, reference, .. }, rules) = (self.toolkit, self.rules);
        let mut trial = Trial { name: "", input: Content::Memory(input.clone()), answer, rules };
        if let Some(objection) = validators.objection(&worker.runner, &trial.input, rules)? {
            return Ok(Tested::Invalid(objection));
        }
        if let (None, Some(reference)) = (&trial.answer, reference) {
            trial.answer = Some(reference.solve(worker, self.problem, &trial)?);
        }
        let result = worker.judge(self.problem, self.program, &trial)?;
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
        let answer = trial.answer.unwrap_or(Content::EMPTY);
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
