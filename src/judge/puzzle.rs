//! All that the judge knows of the built-in puzzles.

use anyhow::{Context, Result, bail};

use super::Problem;
use crate::files::{Content, show_path};
use crate::model::Explanation;
use crate::puzzles;
pub(super) use crate::puzzles::Puzzle;
use crate::settings::{Layer, ProgramSpec};
use crate::suite::Suite;

/// Returns the suite's puzzle, and the limits that it brings.
pub(super) fn of_suite(suite: &Suite) -> Result<(Option<&'static Puzzle>, Layer)> {
    let puzzle = suite.settings.puzzle.as_deref().map(puzzles::puzzle).transpose();
    let puzzle = puzzle.with_context(|| show_path(&suite.root.join("problem.toml")))?;
    let (time_limit, memory_limit) =
        puzzle.map(|puzzle| (puzzle.time_limit, puzzle.memory_limit)).unzip();
    Ok((puzzle, Layer { time_limit, memory_limit, ..Layer::default() }))
}

/// Returns the solver that is judged when the user names no program.
pub(crate) fn builtin(problem: &Problem) -> Result<ProgramSpec> {
    let Some(puzzle) = problem.puzzle else {
        bail!(
            "suite {} has no built-in solver; name a program after it, or set `puzzle` in its problem.toml",
            problem.suite.name
        );
    };
    Ok(ProgramSpec::Builtin(puzzle.solvers[0].name.to_owned()))
}

pub(super) fn rules_title(problem: &Problem) -> Option<String> {
    problem.puzzle.map(|puzzle| format!("the rules of {}", puzzle.name))
}

/// Returns why the input is not a valid board, if the suite has a puzzle and it is not.
pub(super) fn board_error(problem: &Problem, input: &Content) -> Result<Option<String>> {
    let Some(puzzle) = problem.puzzle else { return Ok(None) };
    Ok((puzzle.validate)(&input.to_vec()?).err().map(|error| error.to_string()))
}

pub(super) fn explain(problem: &Problem, input: &Content) -> Option<Explanation> {
    let Content::Memory(board) = input else { return None };
    (problem.puzzle?.explain)(board).ok()
}
