//! The fast solver: breadth-first over the pair of positions, with a table of where marbles stop.

use super::{BLUE, FORMAT, HOLE, LONGEST_SIDE, MOST_TILTS, NO_WIN, RED, WALL};
use crate::puzzles::grid::Grid;
use crate::puzzles::{BoardError, Direction, Solution};

const MOST_CELLS: usize = LONGEST_SIDE * LONGEST_SIDE;

pub(super) fn solve(input: &[u8]) -> Result<Solution, BoardError> {
    let grid = FORMAT.parse(input)?;
    Ok(Solution::new(TiltTable::new(&grid).shortest_win(MOST_TILTS), NO_WIN))
}

/// The cells of both marbles. One that has fallen stays on the hole's cell.
#[derive(Clone, Copy)]
pub(super) struct Marbles {
    pub red: u8,
    pub blue: u8,
}

pub(super) struct TiltTable {
    pub start: Marbles,
    pub hole: u8,
    columns: usize,
    /// Where a lone marble comes to rest, by direction and starting cell.
    stops: [[u8; MOST_CELLS]; 4],
}

/// A position in the search, and the tilt that led to it from the node at index `parent`.
#[derive(Clone, Copy)]
struct Node {
    marbles: Marbles,
    parent: u16,
    tilts: u16,
    direction: Direction,
}

impl TiltTable {
    pub(super) fn new(grid: &Grid) -> Self {
        let mut stops = [[0; MOST_CELLS]; 4];
        for direction in Direction::ALL {
            let (stops, stride) = (&mut stops[direction as usize], direction.stride(grid.columns));
            // A cell takes the stop of the cell ahead, and a wall holds the cell just before it.
            // Selecting rather than branching matters: walls lie where no predictor expects them.
            let fill = |(cell, &symbol): (usize, &u8)| {
                let ahead = stops.get(cell.wrapping_add_signed(stride)).copied().unwrap_or(0);
                let stop = if symbol == HOLE { cell as u8 } else { ahead };
                let before = cell.wrapping_add_signed(-stride) as u8;
                stops[cell] = std::hint::select_unpredictable(symbol == WALL, before, stop);
            };
            let cells = grid.cells.iter().enumerate();
            if stride < 0 { cells.for_each(fill) } else { cells.rev().for_each(fill) }
        }
        let [red, blue, hole] = [RED, BLUE, HOLE].map(|piece| grid.find(piece) as u8);
        Self { start: Marbles { red, blue }, hole, columns: grid.columns, stops }
    }

    pub(super) fn tilt(&self, from: Marbles, direction: Direction) -> Marbles {
        let stop = |cell| self.stops[direction as usize][usize::from(cell)];
        let (mut red, mut blue) = (stop(from.red), stop(from.blue));
        if red == blue && red != self.hole {
            let stride = direction.stride(self.columns) as i8;
            let behind = if (from.red < from.blue) == (stride > 0) { &mut red } else { &mut blue };
            *behind = behind.wrapping_add_signed(-stride);
        }
        Marbles { red, blue }
    }

    pub(super) fn shortest_win(&self, most_tilts: usize) -> Option<Vec<Direction>> {
        self.shortest_drop(most_tilts, |marbles| marbles.blue != self.hole)
    }

    /// The shortest play that drops red and meets only `allowed` positions.
    pub(super) fn shortest_drop(
        &self,
        most_tilts: usize,
        allowed: impl Fn(Marbles) -> bool,
    ) -> Option<Vec<Direction>> {
        // For each cell of red, a bit for each cell of blue.
        let mut seen = [0u128; MOST_CELLS];
        seen[usize::from(self.start.red)] = 1 << self.start.blue;
        let mut nodes = Vec::with_capacity(128);
        nodes.push(Node { marbles: self.start, parent: 0, tilts: 0, direction: Direction::Up });

        let mut parent = 0;
        while let Some(&from) = nodes.get(usize::from(parent))
            && usize::from(from.tilts) < most_tilts
        {
            for direction in Direction::ALL {
                let marbles = self.tilt(from.marbles, direction);
                let (seen, bit) = (&mut seen[usize::from(marbles.red)], 1 << marbles.blue);
                if *seen & bit != 0 || !allowed(marbles) {
                    continue;
                }
                *seen |= bit;
                let node = Node { marbles, parent, tilts: from.tilts + 1, direction };
                if marbles.red == self.hole {
                    return Some(play_to(node, &nodes));
                }
                nodes.push(node);
            }
            parent += 1;
        }
        None
    }
}

fn play_to(mut node: Node, nodes: &[Node]) -> Vec<Direction> {
    let mut play = vec![node.direction; usize::from(node.tilts)];
    for direction in play.iter_mut().rev() {
        *direction = node.direction;
        node = nodes[usize::from(node.parent)];
    }
    play
}
