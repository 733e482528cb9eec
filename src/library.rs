//! The library's whole interface. What is `pub` here must keep working in every later release.

use std::error::Error;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::exec::{Cancel, Function, Runner};
use crate::judge::{Job, Options, Problem, check_default_comparison, judge_all};
use crate::model::{Results, Verdict};
use crate::program::{Builder, Recipe, SandboxPolicy};
use crate::report;
use crate::report::terminal::{self, Verbosity, View};
use crate::settings::Layer;
use crate::{BoardError, Solution, formats, puzzles, suite};

type Solve = fn(&[u8]) -> Result<Solution, BoardError>;

/// The built-in solver `marbles`, `marbles-dfs`, `flood` or `flood-layers`.
///
/// ```
/// let flood = casejudge::solver("flood").unwrap();
/// let solution = flood(b"1 3\nS.D\n")?;
/// assert_eq!(solution.answer(), "2");
/// assert_eq!(solution.moves(), [casejudge::Direction::Right; 2]);
/// # Ok::<(), casejudge::BoardError>(())
/// ```
pub fn solver(name: &str) -> Option<Solve> {
    puzzles::solver(name).ok().map(|solver| solver.solve)
}

/// Judges `solve`, which turns an input into its output, on every case of a folder or zip.
///
/// It runs in this process, on every core: time is measured but nothing is stopped or isolated. A
/// panic fails that case alone.
///
/// ```
/// let summary = casejudge::judge("cases/flood", |board| {
///     let flood = casejudge::solver("flood-layers").unwrap();
///     flood(board.as_bytes()).unwrap().answer().to_owned()
/// })?;
/// assert!(summary.all_passed(), "{summary}");
/// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
/// ```
///
/// # Errors
///
/// If the suite cannot be read, has no case, or needs a checker or an interactor, or if it holds
/// another judge's settings and no `problem.toml`.
pub fn judge(
    suite: impl AsRef<Path>,
    solve: impl Fn(&str) -> String + Send + Sync + 'static,
) -> Result<Summary, Box<dyn Error + Send + Sync>> {
    let solve =
        move |input: &[u8]| Ok(solve(str::from_utf8(input).context("the input is not UTF-8")?));
    judge_function(suite.as_ref(), Function(Arc::new(solve)))
        .map_err(|error| format!("{error:#}").into())
}

fn judge_function(path: &Path, function: Function) -> anyhow::Result<Summary> {
    let found = formats::discover(path, Default::default())?;
    ensure!(found.refused.is_empty(), suite::Refused::error(&found.refused));
    let builder = Builder::new(SandboxPolicy::default())?;
    let options = Options::new(None, Cancel::default());
    let runner = Runner::new(options.cancel.clone());
    let (mut problems, unstated) = (Vec::new(), Layer::default());
    for suite in found.suites {
        // Programs are started through the `casejudge` binary, which a library's user does not have.
        let needs_program = suite.settings.checker.is_some() || suite.settings.interactor.is_some();
        ensure!(
            !needs_program,
            "suite {} has a checker or an interactor; judge it with `casejudge run`",
            suite.name
        );
        check_default_comparison(&suite, &unstated)?;
        problems.push(Problem::new(suite, &unstated, &unstated, &builder, &runner)?);
    }
    let jobs = Vec::from_iter(problems.iter().map(|problem| Job {
        problem,
        name: "function".to_owned(),
        recipe: Recipe::of_function(function.clone(), problem.settings.programs.limits),
        cases: (0..problem.suite.cases.len()).collect(),
    }));
    let runs = judge_all(&jobs, &builder, &options, &());
    Ok(Summary { results: Results { warnings: found.warnings, ..Results::new(runs) } })
}

/// What [`judge`] found. It displays as the terminal report, without colours.
#[derive(Debug)]
pub struct Summary {
    results: Results,
}

impl Summary {
    /// Whether every case was accepted.
    pub fn all_passed(&self) -> bool {
        self.results.runs.iter().all(|run| run.verdict == Verdict::Ac)
    }

    /// Each case's name and verdict, such as `("edge/1", "AC")`, in natural order.
    pub fn verdicts(&self) -> impl Iterator<Item = (&str, &str)> {
        let cases = self.results.runs.iter().flat_map(|run| &run.cases);
        cases.map(|case| (case.name.as_str(), case.verdict.code()))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for warning in &self.results.warnings {
            writeln!(formatter, "warning: {}", report::safe_line(warning))?;
        }
        let view = View { verbosity: Verbosity::Normal, width: 80 };
        formatter.write_str(&report::unstyled(&terminal::draw(&self.results, &[], view)))
    }
}
