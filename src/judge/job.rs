//! One program on some cases of one suite, and the one place where its run is assembled.

use std::path::PathBuf;

use super::{LoadedCase, Problem};
use crate::exec::{Cancel, Runner};
use crate::model::units::{KIB, millis};
use crate::model::{CaseResult, Diagnostic, Run, Verdict};
use crate::program::{BuildFailure, Fault, MissingTool, Recipe};
use crate::suite::Case;

#[derive(Clone)]
pub(crate) struct Job<'a> {
    pub problem: &'a Problem,
    pub name: String,
    pub recipe: Recipe,
    /// Indices into the suite's cases, in the order to run them.
    pub cases: Vec<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct JobResult {
    /// In the order of the job's cases. A case that was not judged has none.
    pub cases: Vec<Option<CaseResult>>,
    pub build_failure: Option<BuildFailure>,
    pub sandbox: Option<String>,
}

impl<'a> Job<'a> {
    pub(super) fn case(&self, position: usize) -> &'a Case {
        &self.problem.suite.cases[self.cases[position]]
    }

    pub(super) fn load(&self, position: usize) -> anyhow::Result<LoadedCase<'a>> {
        LoadedCase::load(self.case(position), self.problem)
    }

    /// Returns how many cases from `position` on share the runs of one file of unit tests.
    pub(super) fn batch_at(&self, position: usize) -> usize {
        let tests = self.problem.suite.tests.as_deref();
        let source =
            |position: usize| Some(tests?.tests[*self.case(position).tests.first()?].source);
        let Some(first) = source(position) else { return 1 };
        (position..self.cases.len()).take_while(|&next| source(next) == Some(first)).count()
    }

    /// Returns the files that its results depend on.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let suite = &self.problem.suite;
        let tools = self.problem.checker_programs().map(|program| &program.recipe);
        let grader = self.problem.grader.iter().map(|grader| &grader.tool.program.recipe);
        // Copies with the constants filled in are gone after the run.
        let is_copy = |file: &PathBuf| {
            suite.constants.as_ref().is_some_and(|constants| file.starts_with(constants.folder()))
        };
        let programs = tools.chain(grader).chain([&self.recipe]).flat_map(Recipe::files).cloned();
        let programs = programs.filter(move |file| !is_copy(file));
        let data = self.problem.data_files.iter().filter_map(|(_, source)| source.path());
        let cases = suite.cases.iter().flat_map(Case::files).chain(data).cloned();
        let of_tests =
            suite.tests.iter().flat_map(|tests| &tests.files).map(|file| file.path.clone());
        let own = cases.chain(of_tests).chain([suite.root.join("problem.toml")]);
        let own = own.chain(suite.tree.iter().flat_map(|tree| tree.files()));
        // A zip's unpacked files are gone after the run; the zip itself stands for them.
        programs.chain(own.filter(|_| suite.unpacked.is_none()))
    }

    /// Assembles the run, with the cases in the suite's order and under its names and groups.
    pub(crate) fn to_run(&self, result: JobResult) -> Run {
        let suite = &self.problem.suite;
        let named = |(result, &case): (Option<CaseResult>, &usize)| {
            let mut result = result.unwrap_or_default();
            suite.label(&suite.cases[case], &mut result);
            result
        };
        let mut cases = Vec::from_iter(result.cases.into_iter().zip(&self.cases).map(named));
        if self.problem.has_messages_for_judges() {
            cases.iter_mut().for_each(CaseResult::screen);
        }
        if !self.cases.is_sorted() {
            let mut order = Vec::from_iter(self.cases.iter().zip(cases));
            order.sort_unstable_by_key(|&(index, _)| index);
            cases = order.into_iter().map(|(_, case)| case).collect();
        }
        let messages = result.build_failure.map(|failure| failure.message.to_messages());
        let (message, student_message) = messages.unwrap_or_default();
        let mut run = Run {
            message,
            student_message,
            sandbox: result.sandbox,
            time_limit_ms: Some(millis(self.recipe.limits.time)),
            memory_limit_kib: Some(self.recipe.limits.memory / KIB),
            cases,
            ..empty_run(self.problem, &self.name)
        };
        summarize(self.problem, &mut run);
        // Where there is no score, the message is the place for the reason.
        if run.message.is_none() && run.score.is_some() {
            run.message = self.recipe.build_note().map(str::to_owned);
        }
        run
    }
}

/// Summarizes the run, with the suite's grader where a group needs it.
fn summarize(problem: &Problem, run: &mut Run) {
    let Some(grader) = &problem.grader else { return run.summarize() };
    // What was judged before an interruption is still scored.
    let (runner, mut failure) = (Runner::new(Cancel::default()), None);
    run.summarize_with(&mut |arguments, items| {
        grader.ask(&runner, arguments, items).map_err(|error| failure = Some(error)).ok()
    });
    if let Some(error) = failure {
        (run.message, run.student_message) = (Some(format!("{error:#}")), None);
    }
}

/// Returns the run of a submission for which no program could be planned.
pub(crate) fn run_without_program(problem: &Problem, name: &str, error: &anyhow::Error) -> Run {
    let (message, student_message) = Diagnostic::of_causes(error.chain()).to_messages();
    let verdict = if error.is::<MissingTool>() { Verdict::Je } else { Verdict::Skip };
    Run { verdict, message, student_message, ..empty_run(problem, name) }
}

/// Returns a run that has no cases, and so no score.
fn empty_run(problem: &Problem, program: &str) -> Run {
    let mut run = Run::new(problem.suite.name.clone(), program.to_owned());
    run.groups.clone_from(&problem.suite.groups);
    (run.points, run.manual) = (problem.settings.points, problem.suite.is_manual);
    run.summarize();
    run.withhold_score();
    run
}

impl BuildFailure {
    /// Returns the result that it gives every case.
    pub(crate) fn case_result(&self) -> CaseResult {
        let (verdict, message) = match self.fault {
            Fault::Judge => (Verdict::Je, self.message.headline()),
            _ => (Verdict::Ce, "the program does not compile".to_owned()),
        };
        CaseResult::new("", verdict, Some(message))
    }
}
