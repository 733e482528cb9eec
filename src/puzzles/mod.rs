//! The built-in puzzles. Each has a folder of its own and an entry in [`PUZZLES`].
//!
//! Each function that takes a board takes the file's raw bytes, and cleans them itself.

mod error;
mod flood;
mod format;
mod grid;
mod marbles;
mod random;
mod shrink;
mod solution;
#[cfg(test)]
mod test_support;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::anyhow;

use crate::model::Explanation;
pub use error::BoardError;
pub use solution::{Direction, Solution};

static PUZZLES: &[Puzzle] = &[marbles::PUZZLE, flood::PUZZLE];

#[derive(Debug)]
pub(crate) struct Puzzle {
    pub name: &'static str,
    pub time_limit: Duration,
    /// In bytes.
    pub memory_limit: u64,
    /// The first is the fast one, and the default.
    pub solvers: &'static [Solver],
    pub validate: fn(&[u8]) -> Result<(), BoardError>,
    /// Returns the valid board of a seed, which is the same on every platform and in every release.
    pub generate: fn(u64) -> String,
    /// Returns valid, strictly simpler boards, in the order to try them. An invalid board has none.
    pub shrink: fn(&[u8]) -> Vec<String>,
    pub explain: fn(&[u8]) -> Result<Explanation, BoardError>,
}

#[derive(Debug)]
pub(crate) struct Solver {
    pub name: &'static str,
    pub solve: fn(&[u8]) -> Result<Solution, BoardError>,
}

pub(crate) fn puzzle(name: &str) -> anyhow::Result<&'static Puzzle> {
    find("puzzle", name, PUZZLES.iter(), |puzzle| puzzle.name)
}

pub(crate) fn solver(name: &str) -> anyhow::Result<&'static Solver> {
    find("solver", name, PUZZLES.iter().flat_map(|puzzle| puzzle.solvers), |solver| solver.name)
}

impl Solver {
    /// The puzzle that this solves.
    pub(crate) fn puzzle(&self) -> &'static Puzzle {
        let owns = |puzzle: &&Puzzle| puzzle.solvers.iter().any(|own| own.name == self.name);
        PUZZLES.iter().find(owns).expect("solvers come only from the list of puzzles")
    }
}

fn find<T: Copy>(
    kind: &str,
    wanted: &str,
    known: impl Iterator<Item = T> + Clone,
    name: fn(T) -> &'static str,
) -> anyhow::Result<T> {
    known.clone().find(|&item| name(item) == wanted).ok_or_else(|| {
        let names: Vec<_> = known.map(name).collect();
        anyhow!("there is no built-in {kind} {wanted:?}; choose one of {}", names.join(", "))
    })
}
