//! A board as a rectangle of characters. A cell is named by its index, row after row.

use std::collections::VecDeque;

use super::Direction;
use crate::model::Frame;

pub(super) const EMPTY: u8 = b'.';

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Grid {
    pub rows: usize,
    pub columns: usize,
    pub cells: Vec<u8>,
}

impl Grid {
    /// Calls `symbol` with each row and column, in reading order.
    pub(super) fn from_fn(
        rows: usize,
        columns: usize,
        mut symbol: impl FnMut(usize, usize) -> u8,
    ) -> Self {
        let mut cells = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            cells.extend((0..columns).map(|column| symbol(row, column)));
        }
        Self { rows, columns, cells }
    }

    pub(super) fn at(&self, row: usize, column: usize) -> u8 {
        self.cells[row * self.columns + column]
    }

    pub(super) fn coordinates(&self, cell: usize) -> (usize, usize) {
        (cell / self.columns, cell % self.columns)
    }

    pub(super) fn find(&self, piece: u8) -> usize {
        memchr::memchr(piece, &self.cells).expect("a valid board holds each of its pieces")
    }

    pub(super) fn find_all(&self, symbol: u8) -> Vec<usize> {
        memchr::memchr_iter(symbol, &self.cells).collect()
    }

    /// Returns a copy with `symbol` in these cells.
    pub(super) fn with(&self, cells: &[usize], symbol: u8) -> Self {
        let mut copy = self.clone();
        cells.iter().for_each(|&cell| copy.cells[cell] = symbol);
        copy
    }

    pub(super) fn is_border(&self, row: usize, column: usize) -> bool {
        row == 0 || column == 0 || row + 1 == self.rows || column + 1 == self.columns
    }

    /// The next cell in a direction, unless that is off the board.
    pub(super) fn step(&self, cell: usize, direction: Direction) -> Option<usize> {
        match direction {
            Direction::Up => cell.checked_sub(self.columns),
            Direction::Down => Some(cell + self.columns).filter(|&next| next < self.cells.len()),
            Direction::Left => (!cell.is_multiple_of(self.columns)).then(|| cell - 1),
            Direction::Right => (!(cell + 1).is_multiple_of(self.columns)).then_some(cell + 1),
        }
    }

    pub(super) fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> {
        Direction::ALL.into_iter().filter_map(move |direction| self.step(cell, direction))
    }

    /// For each cell, the steps from the nearest source without entering a `blocked` symbol.
    pub(super) fn distances(&self, sources: &[usize], blocked: &[u8]) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.cells.len()];
        let mut queue: VecDeque<_> = sources.iter().map(|&source| (source, 0)).collect();
        sources.iter().for_each(|&source| distances[source] = Some(0));
        while let Some((cell, distance)) = queue.pop_front() {
            for next in self.neighbours(cell) {
                if distances[next].is_none() && !blocked.contains(&self.cells[next]) {
                    distances[next] = Some(distance + 1);
                    queue.push_back((next, distance + 1));
                }
            }
        }
        distances
    }

    /// The board as an input file.
    pub(super) fn text(&self) -> String {
        let mut text = format!("{} {}\n", self.rows, self.columns);
        text.reserve(self.cells.len() + self.rows);
        self.lines().for_each(|line| text.extend([line, "\n"]));
        text
    }

    pub(super) fn frame(&self, caption: String) -> Frame {
        Frame { caption, rows: self.lines().map(str::to_owned).collect() }
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.cells.chunks(self.columns).map(|row| str::from_utf8(row).expect("cells are ASCII"))
    }
}
