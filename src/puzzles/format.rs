//! Reading a board: a line `ROWS COLUMNS`, then the grid. Spaces and blank lines do not count.

use std::ops::RangeInclusive;

use super::BoardError;
use super::grid::{EMPTY, Grid};
use crate::files::{character_lengths, clean, decode, visible};
use crate::model::units::count;

/// What makes a board valid for one puzzle.
pub(super) struct BoardFormat {
    /// The allowed number of rows, and of columns.
    pub sides: RangeInclusive<usize>,
    /// The symbols that may fill any number of cells, besides [`EMPTY`].
    pub terrain: &'static [u8],
    /// The symbols that a board holds exactly one of, each with its name.
    pub pieces: &'static [(u8, &'static str)],
    /// The symbol that must fill the whole border, if there is one.
    pub border: Option<u8>,
}

/// A line that is not blank, without the white space at its end.
#[derive(Clone, Copy)]
struct BoardLine<'a> {
    number: usize,
    bytes: &'a [u8],
}

impl BoardLine<'_> {
    /// Whatever precedes a line's first fault is ASCII, so a byte's offset gives its column.
    #[cold]
    fn error(self, offset: usize, message: String) -> BoardError {
        BoardError::new(self.number, offset + 1, message)
    }

    /// Where the next token at or after `from` starts and ends.
    fn token(self, from: usize) -> (usize, usize) {
        let start = self.bytes.len() - self.bytes[from..].trim_ascii_start().len();
        let length = self.bytes[start..].iter().take_while(|b| !b.is_ascii_whitespace()).count();
        (start, start + length)
    }
}

impl BoardFormat {
    pub(super) fn parse(&self, input: &[u8]) -> Result<Grid, BoardError> {
        let input = clean(input);
        let mut lines = (input.split(|&byte| byte == b'\n').zip(1..))
            .map(|(bytes, number)| BoardLine { number, bytes: bytes.trim_ascii_end() })
            .filter(|line| !line.bytes.is_empty());
        let Some(mut last) = lines.next() else {
            let message = "the input is empty; give a line `ROWS COLUMNS`, then the grid";
            return Err(BoardError::new(1, 1, message.to_owned()));
        };
        let (rows, columns) = self.read_size(last)?;
        let mut grid = Grid { rows, columns, cells: vec![EMPTY; rows * columns] };

        // One look-up tells plain cells from the rest, with no branch on which terrain it is.
        let mut is_plain = [false; 256];
        self.terrain.iter().chain(&[EMPTY]).for_each(|&plain| is_plain[usize::from(plain)] = true);
        for row in 0..rows {
            last = lines.next().ok_or_else(|| {
                let (found, advice) = (count(row, "row"), "add the rest or correct the size");
                let message = format!("the grid ends after {found} of {rows}; {advice}");
                BoardError::new(last.number + 1, 1, message)
            })?;
            self.read_row(last, row, &is_plain, &mut grid)?;
        }
        if let Some(extra) = lines.next() {
            let rows = count(rows, "row");
            let message = format!("text follows the grid's {rows}; remove it or correct the size");
            return Err(extra.error(extra.token(0).0, message));
        }
        match self.missing_piece(&grid) {
            Some((piece, name)) => {
                let message = format!("the grid has no {name}; add one `{}`", char::from(piece));
                Err(last.error(last.bytes.len(), message))
            }
            None => Ok(grid),
        }
    }

    pub(super) fn missing_piece(&self, grid: &Grid) -> Option<(u8, &'static str)> {
        self.pieces.iter().copied().find(|(piece, _)| !grid.cells.contains(piece))
    }

    /// An empty board inside its border, if it has one.
    pub(super) fn blank(&self, rows: usize, columns: usize) -> Grid {
        Grid::from_fn(rows, columns, |row, column| {
            let is_inside = (1..rows - 1).contains(&row) && (1..columns - 1).contains(&column);
            self.border.filter(|_| !is_inside).unwrap_or(EMPTY)
        })
    }

    fn read_size(&self, line: BoardLine) -> Result<(usize, usize), BoardError> {
        let (rows, end) = self.read_side(line, 0, "rows")?;
        let (columns, end) = self.read_side(line, end, "columns")?;
        if end < line.bytes.len() {
            let message = "text follows the size; start the grid on the next line";
            return Err(line.error(line.token(end).0, message.to_owned()));
        }
        Ok((rows, columns))
    }

    /// Reads a number of rows or columns, and returns it with the offset of its end.
    fn read_side(
        &self,
        line: BoardLine,
        from: usize,
        what: &str,
    ) -> Result<(usize, usize), BoardError> {
        let (start, end) = line.token(from);
        let token = &line.bytes[start..end];
        let side = str::from_utf8(token).ok().and_then(|token| token.parse().ok());
        if let Some(side) = side.filter(|side| self.sides.contains(side)) {
            return Ok((side, end));
        }
        let (shown, advice) = (quote(token, 20), "start with a line `ROWS COLUMNS`, such as `5 7`");
        let digits = token.strip_prefix(b"-").unwrap_or(token);
        let message = if token.is_empty() {
            format!("the number of {what} is missing; {advice}")
        } else if digits.iter().all(u8::is_ascii_digit) {
            let (least, most) = (self.sides.start(), self.sides.end());
            format!("the number of {what}, {shown}, is out of range; use {least} to {most}")
        } else {
            format!("{shown} is not a number of {what}; {advice}")
        };
        Err(line.error(start, message))
    }

    fn read_row(
        &self,
        line: BoardLine,
        row: usize,
        is_plain: &[bool; 256],
        grid: &mut Grid,
    ) -> Result<(), BoardError> {
        let columns = grid.columns;
        let wrong_length = |offset, fault: &str| {
            let cells = count(columns, "cell");
            let message = format!("the row is too {fault}; give it {cells} or correct the size");
            line.error(offset, message)
        };
        let mut column = 0;
        for (offset, &byte) in line.bytes.iter().enumerate() {
            if !is_plain[usize::from(byte)] {
                if byte.is_ascii_whitespace() {
                    continue;
                }
                self.check_piece(line, offset, grid)?;
            }
            if column == columns {
                return Err(wrong_length(offset, "long"));
            }
            if let Some(wall) = self.border
                && grid.is_border(row, column)
                && byte != wall
            {
                let message = format!("the border is open; put `{}` here", char::from(wall));
                return Err(line.error(offset, message));
            }
            grid.cells[row * columns + column] = byte;
            column += 1;
        }
        if column < columns { Err(wrong_length(line.bytes.len(), "short")) } else { Ok(()) }
    }

    /// Checks that the byte at `offset` is a piece that `grid` does not hold yet.
    fn check_piece(&self, line: BoardLine, offset: usize, grid: &Grid) -> Result<(), BoardError> {
        let byte = line.bytes[offset];
        let message = match self.pieces.iter().find(|(piece, _)| *piece == byte) {
            Some(_) if !grid.cells.contains(&byte) => return Ok(()),
            Some((_, name)) => format!("a second {name}; keep exactly one `{}`", char::from(byte)),
            None => {
                let pieces = self.pieces.iter().map(|(piece, _)| piece);
                let known = [EMPTY].iter().chain(self.terrain).chain(pieces);
                let known: Vec<_> = known.map(|&symbol| quote(&[symbol], 1)).collect();
                let shown = quote(&line.bytes[offset..], 1);
                format!("unknown character {shown}; use only {}", known.join(" "))
            }
        };
        Err(line.error(offset, message))
    }
}

/// At most the first `most` characters, in backticks and safe to print.
fn quote(bytes: &[u8], most: usize) -> String {
    format!("`{}`", visible(&decode(&bytes[..character_lengths(bytes).take(most).sum()])))
}
