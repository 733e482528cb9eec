//! What is wrong with a board.

/// Why a text is not a valid board. It displays as the place, the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct BoardError {
    line: usize,
    column: usize,
    message: String,
}

impl BoardError {
    pub(super) fn new(line: usize, column: usize, message: String) -> Self {
        Self { line, column, message }
    }

    /// The line of the fault, counted from 1. Blank lines count.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column of the fault in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}
