//! Running the steps of a recipe, and naming each by all that its result depends on.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Error, Result, anyhow, ensure};

use crate::check::Role;
use crate::exec::Runner;
use crate::files::lock::lock;
use crate::files::{Content, Digest, copy, file_identity, folder_of};
use crate::judge::{LoadedCase, Problem, Tool, Worker, identity, reference};
use crate::model::{Channel, Mode};
use crate::program::Builder;
use crate::puzzles;
use crate::settings::{ProgramSpec, Settings};
use crate::suite::{Case, Generation, Procedure, Source, Suite};

/// One run of a generator.
pub(super) struct InputStep<'a> {
    program: &'a ProgramSpec,
    arguments: &'a [String],
    stdin: Option<&'a Path>,
    /// Where it leaves each file, and that file's path in the suite.
    pub outputs: Vec<(Channel, &'a Path)>,
}

/// Finds and builds each program when it is first needed.
pub(super) struct Maker<'a> {
    pub problem: &'a Problem,
    pub suite: &'a Suite,
    builder: &'a Builder,
    /// For the generators and the reference.
    settings: Settings,
    /// The answers that the recipe itself names, each after its input.
    answers: HashSet<(&'a Path, &'a Path)>,
    generators: Mutex<HashMap<String, Arc<Once<PlannedTool>>>>,
    reference: Once<PlannedTool>,
}

/// Many steps share one attempt, and so its error.
type Once<T> = OnceLock<Result<T, String>>;

struct PlannedTool {
    role: Role,
    spec: ProgramSpec,
    digest: String,
    built: Once<Tool>,
}

/// Returns the steps that make an input of one of the suite's cases.
pub(super) fn input_steps(problem: &Problem) -> Vec<InputStep<'_>> {
    let files = problem.suite.cases.iter().flat_map(Case::files);
    let used = HashSet::<&Path>::from_iter(files.map(PathBuf::as_path));
    let steps = problem.suite.generation.iter().filter_map(|step| {
        let (program, arguments) = step.command()?;
        let stdin =
            if let Generation::PrintedBoth { stdin, .. } = step { stdin.as_deref() } else { None };
        Some(InputStep { program, arguments, stdin, outputs: step.outputs() })
    });
    steps.filter(|step| step.outputs.iter().any(|(_, path)| used.contains(path))).collect()
}

impl<'a> Maker<'a> {
    pub(super) fn new(problem: &'a Problem, builder: &'a Builder) -> Self {
        let answers = problem.suite.generation.iter().filter_map(Generation::answer).collect();
        let mut settings = problem.settings.clone();
        // Where outputs are handed in, the reference is a program all the same.
        settings.programs.assembly.as_submitted &= problem.suite.procedure != Procedure::OutputOnly;
        let (generators, reference) = Default::default();
        Self { problem, suite: &problem.suite, builder, settings, answers, generators, reference }
    }

    /// Returns where the case's answer is or would be, if it needs one in a file.
    pub(super) fn answer_path(&self, case: &Case) -> Option<PathBuf> {
        if !self.problem.lacks_answer(case) {
            return case.answer()?.path().cloned();
        }
        // What is in the way may be one of several answers that differ.
        (self.suite.new_answer_path)(self.suite, case)
            .filter(|path| path.symlink_metadata().is_err())
    }

    pub(super) fn recipe_names_answer(&self, case: &Case, path: &Path) -> bool {
        self.answers.contains(&(case.path(), path))
    }

    pub(super) fn input_key(&self, step: &InputStep<'_>) -> Result<String> {
        let mut digest = Digest::default();
        digest.add(match step.program {
            ProgramSpec::Builtin(puzzle) => puzzle.clone(),
            program => self.with_generator(program, |tool| Ok(tool.digest.clone()))?,
        });
        step.stdin.iter().try_for_each(|path| digest.add_file(path))?;
        let channels = Vec::from_iter(step.outputs.iter().map(|(channel, _)| channel.to_string()));
        digest.add(serde_json::to_string(&("inputs", step.arguments, channels))?);
        Ok(digest.finish())
    }

    /// Returns one input for each of the step's outputs.
    pub(super) fn inputs(&self, runner: &Runner, step: &InputStep<'_>) -> Result<Vec<Content>> {
        let InputStep { program, arguments, stdin, outputs } = step;
        if let ProgramSpec::Builtin(puzzle) = program {
            let seed = if let [seed] = arguments { seed.parse().ok() } else { None };
            let seed = seed.with_context(|| format!("{program} takes one argument, its seed"))?;
            return Ok(vec![Content::Memory((puzzles::puzzle(puzzle)?.generate)(seed).into())]);
        }
        let channels = Vec::from_iter(outputs.iter().map(|(channel, _)| channel));
        let stdin = stdin.map(Content::open).transpose()?;
        self.with_generator(program, |tool| {
            self.build(tool, runner)?.generate(runner, arguments, stdin, &channels)
        })
    }

    pub(super) fn answer_key(&self, case: &Case) -> Result<String> {
        let mut digest = Digest::default();
        digest.add("answer");
        digest.add(&self.reference()?.digest);
        digest.add(identity::invocation_digest(self.problem, case)?);
        Ok(digest.finish())
    }

    pub(super) fn answer(&self, worker: &Worker<'_>, case: &Case) -> Result<Content> {
        // An output contains itself, but need not match itself as a pattern.
        let mode = self.problem.comparisons[case.rules].mode;
        ensure!(
            mode == Mode::Contains || !mode.answers_are_patterns(),
            "the suite's answers are patterns; write this one by hand"
        );
        let reference = self.build(self.reference()?, &worker.runner)?;
        reference.answer(worker, self.problem, &LoadedCase::load(case, self.problem)?)
    }

    pub(super) fn is_reference(&self, program: &ProgramSpec) -> bool {
        let identity = |spec: &ProgramSpec| file_identity(spec.path()?);
        self.reference().is_ok_and(|PlannedTool { spec, .. }| {
            spec == program || identity(spec).is_some_and(|own| identity(program) == Some(own))
        })
    }

    pub(super) fn has_reference(&self) -> bool {
        self.reference().is_ok()
    }

    fn reference(&self) -> Result<&PlannedTool> {
        let choose = || reference::choose(self.problem, None, self.builder);
        once(&self.reference, || self.plan(Role::Reference, choose()?))
    }

    fn with_generator<T>(
        &self,
        spec: &ProgramSpec,
        then: impl FnOnce(&PlannedTool) -> Result<T>,
    ) -> Result<T> {
        let cell = lock(&self.generators).entry(spec.to_string()).or_default().clone();
        then(once(&cell, || self.plan(Role::Generator, spec.clone()))?)
    }

    fn plan(&self, role: Role, spec: ProgramSpec) -> Result<PlannedTool> {
        let recipe = Tool::plan(role, &spec, &self.settings, self.builder)?;
        let digest = recipe.digest()? + &recipe.digest_of_data().unwrap_or_default();
        Ok(PlannedTool { role, spec, digest, built: Once::new() })
    }

    fn build<'t>(&self, tool: &'t PlannedTool, runner: &Runner) -> Result<&'t Tool> {
        let settings = &self.settings;
        once(&tool.built, || Tool::new(tool.role, &tool.spec, settings, self.builder, runner))
    }
}

fn once<T>(cell: &Once<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    let made = cell.get_or_init(|| make().map_err(|error: Error| format!("{error:#}")));
    made.as_ref().map_err(|message| anyhow!("{message}"))
}

/// Returns what the case gives a program, with its files read from where they have `moved`.
pub(super) fn question(case: &Case, moved: &HashMap<PathBuf, PathBuf>) -> Case {
    let mut case = case.clone();
    case.expectation.outputs.clear();
    move_files(&mut case, moved);
    case
}

pub(super) fn move_files(case: &mut Case, moved: &HashMap<PathBuf, PathBuf>) {
    let given = case.invocation.files.iter_mut().map(|file| &mut file.1);
    let expected = case.expectation.outputs.iter_mut().map(|output| &mut output.1);
    for source in case.invocation.stdin.iter_mut().chain(given).chain(expected) {
        if let Some(new) = source.path().and_then(|path| moved.get(path)) {
            *source = Source::File(new.clone());
        }
    }
}

/// Returns the place in `folder` of a step's output number `index`. The file keeps its name, which
/// a program may be given.
pub(super) fn place_in(folder: &Path, index: usize, path: &Path) -> PathBuf {
    folder.join(index.to_string()).join(path.file_name().unwrap_or_default())
}

pub(super) fn save(content: &Content, path: &Path) -> Result<()> {
    fs::create_dir_all(folder_of(path))?;
    Ok(copy(content.reader(), &mut File::create(path)?).map(drop)?)
}
