//! Seeded boards, weighted towards those that chance alone seldom makes.
//!
//! Users keep seeds, so any change to what a seed gives breaks them.

use std::ops::RangeInclusive;

use super::bfs::TiltTable;
use super::{BLUE, FORMAT, HOLE, LONGEST_SIDE, MOST_TILTS, RED, WALL};
use crate::puzzles::grid::{EMPTY, Grid};
use crate::puzzles::random::Random;

/// This bounds the time that [`hill_climbed`] spends on one board.
const MOST_EDITS: usize = 400;

pub(super) fn generate(seed: u64) -> String {
    let random = &mut Random::new(seed);
    let grid = match random.below(20) {
        0..3 => scattered(random, 3..=6),
        3..5 => scattered(random, 3..=LONGEST_SIDE),
        5 => scattered(random, LONGEST_SIDE..=LONGEST_SIDE),
        6..9 => in_one_line(random),
        9..14 => hill_climbed(random, 5..=LONGEST_SIDE, 3..=MOST_TILTS - 1),
        14..19 => hill_climbed(random, 7..=LONGEST_SIDE, MOST_TILTS..=MOST_TILTS + 1),
        _ => hill_climbed(random, LONGEST_SIDE..=LONGEST_SIDE, MOST_TILTS - 1..=MOST_TILTS + 4),
    };
    grid.text()
}

/// An empty board with a row or a column that has room for the three pieces.
fn blank(random: &mut Random, sides: RangeInclusive<usize>) -> Grid {
    loop {
        let (rows, columns) = (random.within(sides.clone()), random.within(sides.clone()));
        if rows.max(columns) >= 5 {
            return FORMAT.blank(rows, columns);
        }
    }
}

fn scattered(random: &mut Random, sides: RangeInclusive<usize>) -> Grid {
    let mut grid = blank(random, sides);
    [HOLE, RED, BLUE].into_iter().for_each(|piece| random.put(&mut grid, piece));
    let walls = random.pick(&[0, 10, 20, 30]);
    random.scatter(&mut grid, WALL, walls);
    grid
}

/// Both marbles in one clear line, often with the hole, so that they collide or fall together.
fn in_one_line(random: &mut Random) -> Grid {
    let mut grid = blank(random, FORMAT.sides);
    let (rows, columns) = (grid.rows, grid.columns);
    let mut line: Vec<_> = if rows < 5 || (columns >= 5 && random.chance(50)) {
        let row = random.within(1..=rows - 2);
        (1..columns - 1).map(|column| row * columns + column).collect()
    } else {
        let column = random.within(1..=columns - 2);
        (1..rows - 1).map(|row| row * columns + column).collect()
    };
    random.scatter(&mut grid, WALL, 20);
    line.iter().for_each(|&cell| grid.cells[cell] = EMPTY);
    for piece in [RED, BLUE] {
        grid.cells[line.swap_remove(random.below(line.len()))] = piece;
    }
    if random.chance(50) {
        grid.cells[random.pick(&line)] = HOLE;
    } else {
        random.put(&mut grid, HOLE);
    }
    grid
}

/// Edits a board at random, keeping each edit that takes the length of its best play no further
/// from a goal drawn from `tilts`.
fn hill_climbed(
    random: &mut Random,
    sides: RangeInclusive<usize>,
    tilts: RangeInclusive<usize>,
) -> Grid {
    let goal = random.within(tilts);
    let distance = |grid: &Grid| {
        let play = TiltTable::new(grid).shortest_win(usize::MAX);
        play.map_or(usize::MAX, |play| play.len().abs_diff(goal))
    };
    let mut grid = scattered(random, sides);
    let inside = FORMAT.blank(grid.rows, grid.columns).find_all(EMPTY);
    let mut best = distance(&grid);
    for _ in 0..MOST_EDITS {
        if best == 0 {
            break;
        }
        let (mut edited, cell) = (grid.clone(), random.pick(&inside));
        match grid.cells[cell] {
            EMPTY if random.chance(50) => edited.cells[cell] = WALL,
            WALL => edited.cells[cell] = EMPTY,
            _ => edited.cells.swap(cell, grid.find(random.pick(&[HOLE, RED, BLUE]))),
        }
        let edited_distance = distance(&edited);
        if edited_distance <= best {
            (grid, best) = (edited, edited_distance);
        }
    }
    grid
}
