//! The plain solver: depth-first to ten tilts. It shares only the parser with the fast one.

use super::{BLUE, FORMAT, HOLE, MOST_TILTS, NO_WIN, RED, WALL};
use crate::puzzles::grid::Grid;
use crate::puzzles::{BoardError, Direction, Solution};

/// A marble's cell, or `None` once it has fallen.
type Marble = Option<usize>;

pub(super) fn solve(input: &[u8]) -> Result<Solution, BoardError> {
    let grid = FORMAT.parse(input)?;
    let mut search = DepthFirst { grid: &grid, play: Vec::new(), best: None };
    search.explore(Some(grid.find(RED)), Some(grid.find(BLUE)));
    Ok(Solution::new(search.best, NO_WIN))
}

struct DepthFirst<'a> {
    grid: &'a Grid,
    play: Vec<Direction>,
    best: Option<Vec<Direction>>,
}

impl DepthFirst<'_> {
    fn explore(&mut self, red: Marble, blue: Marble) {
        for direction in Direction::ALL {
            let most_tilts = self.best.as_ref().map_or(MOST_TILTS, |best| best.len() - 1);
            if self.play.len() >= most_tilts {
                return;
            }
            self.play.push(direction);
            match self.tilt(red, blue, direction) {
                (_, None) => {}
                (None, _) => self.best = Some(self.play.clone()),
                unmoved if unmoved == (red, blue) => {}
                (red, blue) => self.explore(red, blue),
            }
            self.play.pop();
        }
    }

    /// Rolls red and blue in turn until both rest.
    fn tilt(&self, mut red: Marble, mut blue: Marble, direction: Direction) -> (Marble, Marble) {
        loop {
            let before = (red, blue);
            red = self.roll(red, blue, direction);
            blue = self.roll(blue, red, direction);
            if (red, blue) == before {
                return before;
            }
        }
    }

    fn roll(&self, marble: Marble, other: Marble, direction: Direction) -> Marble {
        let mut cell = marble?;
        loop {
            let next = cell.wrapping_add_signed(direction.stride(self.grid.columns));
            match self.grid.cells[next] {
                HOLE => return None,
                WALL => return Some(cell),
                _ if other == Some(next) => return Some(cell),
                _ => cell = next,
            }
        }
    }
}
