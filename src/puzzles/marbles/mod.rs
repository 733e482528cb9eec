//! Marbles (Baekjoon 13460): tilt the board until red falls into the hole and blue does not.

mod bfs;
mod dfs;
mod explain;
mod generate;
#[cfg(test)]
mod mistakes;
#[cfg(test)]
mod tests;

use std::time::Duration;

use super::format::BoardFormat;
use super::{Puzzle, Solver, shrink};
use crate::model::units::MIB;

const WALL: u8 = b'#';
const HOLE: u8 = b'O';
const RED: u8 = b'R';
const BLUE: u8 = b'B';

const LONGEST_SIDE: usize = 10;
const MOST_TILTS: usize = 10;
const NO_WIN: &str = "-1";

const FORMAT: BoardFormat = BoardFormat {
    sides: 3..=LONGEST_SIDE,
    terrain: &[WALL],
    pieces: &[(HOLE, "hole"), (RED, "red marble"), (BLUE, "blue marble")],
    border: Some(WALL),
};

pub(super) const PUZZLE: Puzzle = Puzzle {
    name: "marbles",
    time_limit: Duration::from_secs(2),
    memory_limit: 512 * MIB,
    solvers: &[
        Solver { name: "marbles", solve: bfs::solve },
        Solver { name: "marbles-dfs", solve: dfs::solve },
    ],
    validate: |input| FORMAT.parse(input).map(drop),
    generate: generate::generate,
    shrink: |input| shrink::candidates(&FORMAT, None, input),
    explain: explain::explain,
};
