//! What a solver finds.

use std::borrow::Cow;
use std::fmt;

/// A board's answer and a play that reaches it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    answer: Cow<'static, str>,
    moves: Vec<Direction>,
}

impl Solution {
    /// The answer is the length of `play`, or `no_win` if there is no play.
    pub(super) fn new(play: Option<Vec<Direction>>, no_win: &'static str) -> Self {
        match play {
            Some(moves) => Self { answer: moves.len().to_string().into(), moves },
            None => Self { answer: no_win.into(), moves: Vec::new() },
        }
    }

    /// The line to print, without a line end: a number of moves, `-1` or `KAKTUS`.
    pub fn answer(&self) -> &str {
        &self.answer
    }

    /// One of the shortest winning plays. Empty where the answer is `-1` or `KAKTUS`.
    pub fn moves(&self) -> &[Direction] {
        &self.moves
    }
}

/// A tilt of the board or a step of the hedgehog. It displays as `up`, `down`, `left` or `right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards the first row.
    Up,
    /// Towards the last row.
    Down,
    /// Towards the first column.
    Left,
    /// Towards the last column.
    Right,
}

impl Direction {
    pub(super) const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// What one step adds to a cell's index on a board that is `columns` wide.
    pub(super) fn stride(self, columns: usize) -> isize {
        match self {
            Self::Up => -(columns as isize),
            Self::Down => columns as isize,
            Self::Left => -1,
            Self::Right => 1,
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}
