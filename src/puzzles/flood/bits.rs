//! The fast solver: a row is one `u64`, so the water and the hedgehog advance by shifts and masks.

use super::{DEN, FORMAT, HEDGEHOG, LONGEST_SIDE, NO_ESCAPE, ROCK, WATER};
use crate::puzzles::grid::Grid;
use crate::puzzles::{BoardError, Direction, Solution};

/// A set of cells. Row `r` is at index `r + 1`, between empty rows that spare checks at the edges.
type Cells = [u64; LONGEST_SIDE + 2];

pub(super) fn solve(input: &[u8]) -> Result<Solution, BoardError> {
    Ok(Solution::new(shortest_escape(&FORMAT.parse(input)?), NO_ESCAPE))
}

pub(super) fn shortest_escape(grid: &Grid) -> Option<Vec<Direction>> {
    let (den_row, den_bit) = locate(grid, DEN);
    let (start_row, start_bit) = locate(grid, HEDGEHOG);
    let mut water = Frontier::new(cells_where(grid, |symbol| symbol == WATER));
    let mut hedgehog = Frontier::new([0; _]);
    (hedgehog.cells[start_row], hedgehog.rows) = (start_bit, 1 << start_row);

    // Each cell goes to the frontier that reaches it first. Water need not follow the hedgehog into
    // its cells: from there it would come later than the hedgehog everywhere.
    let mut free = cells_where(grid, |symbol| (symbol != ROCK) & (symbol != WATER));
    free[den_row] &= !den_bit;
    free[start_row] &= !start_bit;

    // The hedgehog's cells by their minute modulo 3, which is enough to walk back: the minutes
    // of two neighbours differ by at most one.
    let mut reached: [Cells; 3] = [[0; _]; 3];
    reached[0] = hedgehog.cells;
    let mut minutes = 1;
    while hedgehog.beside(den_row) & den_bit == 0 {
        water.advance(&mut free, |_, _| {});
        let reached = &mut reached[minutes % 3];
        hedgehog.advance(&mut free, |row, cells| reached[row] |= cells);
        if hedgehog.rows == 0 {
            return None;
        }
        minutes += 1;
    }
    Some(walk_back(&reached, minutes, den_row, den_bit))
}

/// The cells that were reached in the last minute.
struct Frontier {
    cells: Cells,
    /// A bit for each row that holds any, so a minute in a long corridor costs three rows, not 50.
    rows: u64,
}

impl Frontier {
    fn new(cells: Cells) -> Self {
        let rows = cells.iter().rev().fold(0, |rows, &row| rows << 1 | u64::from(row != 0));
        Self { cells, rows }
    }

    /// The cells of `row` that have a neighbour in this frontier.
    fn beside(&self, row: usize) -> u64 {
        self.cells[row - 1] | self.cells[row + 1] | self.cells[row] << 1 | self.cells[row] >> 1
    }

    /// Takes one step into `free`, and tells `record` what it took of each row.
    fn advance(&mut self, free: &mut Cells, mut record: impl FnMut(usize, u64)) {
        const BOARD_ROWS: u64 = ((1 << LONGEST_SIDE) - 1) << 1;
        let mut pending = (self.rows << 1 | self.rows | self.rows >> 1) & BOARD_ROWS;
        self.rows = 0;
        // The row above as it was before this step. Where rows are skipped, it was empty.
        let mut above = 0;
        while pending != 0 {
            let row = pending.trailing_zeros() as usize;
            pending &= pending - 1;
            let here = self.cells[row];
            let taken = (above | self.cells[row + 1] | here << 1 | here >> 1) & free[row];
            (above, self.cells[row]) = (here, taken);
            free[row] &= !taken;
            self.rows |= u64::from(taken != 0) << row;
            record(row, taken);
        }
    }
}

fn walk_back(reached: &[Cells; 3], minutes: usize, mut row: usize, mut bit: u64) -> Vec<Direction> {
    let mut play = vec![Direction::Up; minutes];
    for (minute, step) in play.iter_mut().enumerate().rev() {
        let before = &reached[minute % 3];
        (*step, row, bit) = if before[row] & bit >> 1 != 0 {
            (Direction::Right, row, bit >> 1)
        } else if before[row] & bit << 1 != 0 {
            (Direction::Left, row, bit << 1)
        } else if before[row - 1] & bit != 0 {
            (Direction::Down, row - 1, bit)
        } else {
            (Direction::Up, row + 1, bit)
        };
    }
    play
}

fn locate(grid: &Grid, piece: u8) -> (usize, u64) {
    let (row, column) = grid.coordinates(grid.find(piece));
    (row + 1, 1 << column)
}

fn cells_where(grid: &Grid, wanted: impl Fn(u8) -> bool) -> Cells {
    let mut cells: Cells = [0; _];
    for (bits, row) in cells[1..].iter_mut().zip(grid.cells.chunks(grid.columns)) {
        *bits = row.iter().rev().fold(0, |bits, &symbol| bits << 1 | u64::from(wanted(symbol)));
    }
    cells
}
