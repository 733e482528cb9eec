//! Seeded choices for the generators.
//!
//! A seed must give the same board for ever and on every platform, which random-number crates do
//! not promise across versions. So this is SplitMix64, and uses no floats.

use std::ops::RangeInclusive;

use super::grid::{EMPTY, Grid};

pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((u128::from(mixed ^ (mixed >> 31)) * bound as u128) >> 64) as usize
    }

    pub(super) fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub(super) fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Puts `symbol` on one empty cell, if there is any.
    pub(super) fn put(&mut self, grid: &mut Grid, symbol: u8) {
        let empty = grid.find_all(EMPTY);
        if !empty.is_empty() {
            grid.cells[self.pick(&empty)] = symbol;
        }
    }

    /// Puts `symbol` on about `percent` of the empty cells.
    pub(super) fn scatter(&mut self, grid: &mut Grid, symbol: u8, percent: usize) {
        for cell in &mut grid.cells {
            if *cell == EMPTY && self.chance(percent) {
                *cell = symbol;
            }
        }
    }
}
