//! The plain solver: a map of the water for every minute, then a breadth-first search.
//! It shares only the parser with the fast one.

use std::collections::VecDeque;

use super::{DEN, FORMAT, HEDGEHOG, NO_ESCAPE, ROCK, WATER};
use crate::puzzles::grid::Grid;
use crate::puzzles::{BoardError, Direction, Solution};

pub(super) fn solve(input: &[u8]) -> Result<Solution, BoardError> {
    Ok(Solution::new(search(&FORMAT.parse(input)?), NO_ESCAPE))
}

/// Which cells are under water in each minute, until it stops spreading.
fn water_layers(grid: &Grid) -> Vec<Vec<bool>> {
    let mut layers = Vec::new();
    let mut now: Vec<_> = grid.cells.iter().map(|&symbol| symbol == WATER).collect();
    let mut newly_wet = grid.find_all(WATER);
    loop {
        layers.push(now.clone());
        for cell in std::mem::take(&mut newly_wet) {
            for next in grid.neighbours(cell) {
                if !now[next] && !matches!(grid.cells[next], ROCK | DEN) {
                    now[next] = true;
                    newly_wet.push(next);
                }
            }
        }
        if newly_wet.is_empty() {
            return layers;
        }
    }
}

fn search(grid: &Grid) -> Option<Vec<Direction>> {
    let layers = water_layers(grid);
    let is_wet = |minute: usize, cell: usize| layers[minute.min(layers.len() - 1)][cell];
    let start = grid.find(HEDGEHOG);
    let mut came_from = vec![None; grid.cells.len()];
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((cell, minute)) = queue.pop_front() {
        if grid.cells[cell] == DEN {
            let steps = std::iter::successors(came_from[cell], |&(before, _)| came_from[before]);
            let mut play: Vec<_> = steps.map(|(_, direction)| direction).collect();
            play.reverse();
            return Some(play);
        }
        for direction in Direction::ALL {
            let Some(next) = grid.step(cell, direction) else { continue };
            let is_new = next != start && came_from[next].is_none();
            // Water never leaves, so a cell that is dry in the next minute is dry now too.
            if is_new && grid.cells[next] != ROCK && !is_wet(minute + 1, next) {
                came_from[next] = Some((cell, direction));
                queue.push_back((next, minute + 1));
            }
        }
    }
    None
}
