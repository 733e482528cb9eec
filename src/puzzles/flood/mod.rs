//! Flood (Baekjoon 3055): a hedgehog runs for its den while water spreads.

mod bits;
mod explain;
mod generate;
mod layers;
#[cfg(test)]
mod mistakes;
#[cfg(test)]
mod tests;

use std::time::Duration;

use super::format::BoardFormat;
use super::{Puzzle, Solver, shrink};
use crate::model::units::MIB;

const ROCK: u8 = b'X';
const WATER: u8 = b'*';
const HEDGEHOG: u8 = b'S';
const DEN: u8 = b'D';

const LONGEST_SIDE: usize = 50;
const NO_ESCAPE: &str = "KAKTUS";

const FORMAT: BoardFormat = BoardFormat {
    sides: 1..=LONGEST_SIDE,
    terrain: &[ROCK, WATER],
    pieces: &[(HEDGEHOG, "hedgehog"), (DEN, "den")],
    border: None,
};

pub(super) const PUZZLE: Puzzle = Puzzle {
    name: "flood",
    time_limit: Duration::from_secs(1),
    memory_limit: 128 * MIB,
    solvers: &[
        Solver { name: "flood", solve: bits::solve },
        Solver { name: "flood-layers", solve: layers::solve },
    ],
    validate: |input| FORMAT.parse(input).map(drop),
    generate: generate::generate,
    shrink: |input| shrink::candidates(&FORMAT, Some(WATER), input),
    explain: explain::explain,
};
