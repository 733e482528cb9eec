//! Seeded boards, weighted towards those that chance alone seldom makes.
//!
//! Users keep seeds, so any change to what a seed gives breaks them.

use std::ops::RangeInclusive;

use super::{DEN, FORMAT, HEDGEHOG, LONGEST_SIDE, ROCK, WATER};
use crate::puzzles::grid::{EMPTY, Grid};
use crate::puzzles::random::Random;

pub(super) fn generate(seed: u64) -> String {
    let random = &mut Random::new(seed);
    let (mut grid, is_race) = match random.below(20) {
        0..3 => (scattered(random, 1..=5), false),
        3..5 => (scattered(random, 1..=12), false),
        5..9 => (scattered(random, 2..=9), true),
        9..11 => (split_by_wall(random), random.chance(20)),
        11 => (scattered(random, 1..=LONGEST_SIDE), random.chance(50)),
        12..16 => (largest(random), random.chance(60)),
        16 => (winding(random, 3..=16), true),
        _ => (winding(random, LONGEST_SIDE - 1..=LONGEST_SIDE), true),
    };
    if is_race {
        for _ in 0..random.pick(&[0, 1, 1, 1, 1, 2, 2, 3]) {
            add_racing_water(random, &mut grid);
        }
    } else if random.chance(25) {
        let water = random.pick(&[10, 30, 90]);
        random.scatter(&mut grid, WATER, water);
    } else {
        (0..random.below(5)).for_each(|_| random.put(&mut grid, WATER));
    }
    reoriented(random, &grid).text()
}

fn scattered(random: &mut Random, sides: RangeInclusive<usize>) -> Grid {
    let (rows, columns) = (random.within(sides.clone()), random.within(sides));
    let mut grid = FORMAT.blank(rows, if rows * columns == 1 { 2 } else { columns });
    [HEDGEHOG, DEN].into_iter().for_each(|piece| random.put(&mut grid, piece));
    let rocks = random.pick(&[0, 10, 20, 30]);
    random.scatter(&mut grid, ROCK, rocks);
    grid
}

/// A wall runs through the den, so what water lies behind it must stay there.
fn split_by_wall(random: &mut Random) -> Grid {
    let (rows, columns) = (random.within(4..=9), random.within(1..=5));
    let wall = random.within(1..=2);
    let mut grid = Grid::from_fn(rows, columns, |row, _| if row == wall { ROCK } else { EMPTY });
    grid.cells[random.below(wall * columns)] = WATER;
    grid.cells[wall * columns + random.below(columns)] = DEN;
    grid.cells[random.within((wall + 1) * columns..=rows * columns - 1)] = HEDGEHOG;
    grid
}

/// As many rows as allowed, with the den in the last, where arrays that are one short end.
fn largest(random: &mut Random) -> Grid {
    let columns = random.pick(&[1, 2, 3, 5, 7, 9, LONGEST_SIDE, LONGEST_SIDE]);
    let mut grid = FORMAT.blank(LONGEST_SIDE, columns);
    let rocks = random.pick(&[0, 0, columns / 2]);
    random.scatter(&mut grid, ROCK, rocks);
    let last = grid.cells.len() - 1;
    grid.cells[last] = DEN;
    if columns > 2 && random.chance(60) {
        // A run along the last row, with water that comes down on it about in time.
        let minutes = random.within(2..=columns - 1);
        grid.cells[last - minutes] = HEDGEHOG;
        grid.cells[last - 1 - columns * random.within(1..=minutes)] = WATER;
    } else {
        let anywhere = random.below(columns);
        grid.cells[random.pick(&[0, anywhere])] = HEDGEHOG;
    }
    grid
}

/// One corridor that winds over the whole board, with the den at its far end or in a wall.
///
/// Straight walls leave half of the cells for the path; slanted ones leave two thirds.
fn winding(random: &mut Random, sides: RangeInclusive<usize>) -> Grid {
    let (rows, columns) = (random.within(sides.clone()), random.within(sides));
    let is_slanted = random.chance(50);
    let mut grid = Grid::from_fn(rows, columns, |row, column| {
        let (line, spacing) = if is_slanted { (row + column, 3) } else { (row, 2) };
        // Each wall has its gap at the other end from the last one's.
        let is_gap = match (line / spacing) % 2 {
            0 => column + 1 == columns || (is_slanted && row == 0),
            _ => column == 0 || (is_slanted && row + 1 == rows),
        };
        if line % spacing == spacing - 1 && !is_gap { ROCK } else { EMPTY }
    });
    let distances = grid.distances(&[0], &[ROCK]);
    let farthest = (0..distances.len()).max_by_key(|&cell| distances[cell]).unwrap_or_default();
    // With the den in a wall, water can come from further along the corridor.
    let rocks = grid.find_all(ROCK);
    let beside = rocks.get(random.below(rocks.len() / 2)).filter(|_| random.chance(50));
    grid.cells[*beside.unwrap_or(&farthest)] = DEN;
    // The corner stays free, so that water can start right behind the hedgehog.
    grid.cells[1] = HEDGEHOG;
    grid
}

/// Adds water that comes to the den's side within a minute of the hedgehog.
fn add_racing_water(random: &mut Random, grid: &mut Grid) {
    let (start, den) = (grid.find(HEDGEHOG), grid.find(DEN));
    let mut distances = grid.distances(&[den], &[ROCK]);
    if random.chance(60) {
        // Aim at the very cell from which the hedgehog would enter, not at any side of the den.
        let from_start = grid.distances(&[start], &[ROCK, DEN]);
        let entrances =
            grid.neighbours(den).filter_map(|entrance| Some((from_start[entrance]?, entrance)));
        if let Some((_, entrance)) = entrances.min() {
            distances = grid.distances(&[entrance], &[ROCK, DEN]);
        }
    }
    let Some(minutes) = distances[start] else { return random.put(grid, WATER) };
    let wanted = (minutes + random.pick(&[0, 1, 1, 2, 2, 2])).saturating_sub(1);
    let mut cells = grid.find_all(EMPTY);
    cells.retain(|&cell| distances[cell] == Some(wanted));
    if !cells.is_empty() {
        grid.cells[random.pick(&cells)] = WATER;
    }
}

/// Mirrored and transposed at random, so that no direction is favoured.
fn reoriented(random: &mut Random, grid: &Grid) -> Grid {
    let [flips_rows, flips_columns, transposes] = [(); 3].map(|()| random.chance(50));
    let symbol = |row, column| {
        let row = if flips_rows { grid.rows - 1 - row } else { row };
        grid.at(row, if flips_columns { grid.columns - 1 - column } else { column })
    };
    if transposes {
        Grid::from_fn(grid.columns, grid.rows, |row, column| symbol(column, row))
    } else {
        Grid::from_fn(grid.rows, grid.columns, symbol)
    }
}
