//! A sheet's rows as they are read, within its limits.

use anyhow::{Result, ensure};

use super::LARGEST_FILE;
use crate::model::units::show_size;

/// A spreadsheet saves every row that was ever formatted, and has a little over a million.
const MOST_ROWS_WITH_BLANK: usize = 1_100_000;
const MOST_ROWS: usize = 200_000;
pub(super) const MOST_COLUMNS: usize = 16_384;
const MOST_CELLS: usize = 4_000_000;
/// Blank rows in a run, and blank columns at the right, are dropped beyond this many.
const BLANKS_KEPT: usize = 64;
const MEND: &str = "give one course's sheet";

#[derive(Default)]
pub(super) struct Rows {
    pub kept: Vec<Vec<String>>,
    seen: usize,
    blank_run: usize,
    /// Up to the last filled cell of any row so far.
    pub width: usize,
    cells: usize,
    bytes: u64,
}

impl Rows {
    pub(super) fn push<'a>(&mut self, row: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        self.seen += 1;
        ensure!(
            self.seen <= MOST_ROWS_WITH_BLANK,
            "it has over {MOST_ROWS_WITH_BLANK} rows; delete the blank ones"
        );
        ensure!(
            row.clone().nth(MOST_COLUMNS).is_none(),
            "it has over {MOST_COLUMNS} columns; {MEND}"
        );
        let filled = (1..).zip(row.clone()).filter(|(_, cell)| !cell.trim().is_empty());
        let width = filled.last().map_or(0, |(width, _)| width);
        self.blank_run = if width == 0 { self.blank_run + 1 } else { 0 };
        if self.blank_run > BLANKS_KEPT {
            return Ok(());
        }
        self.width = self.width.max(width);
        let row = row.take(self.width.max(BLANKS_KEPT));
        self.cells += row.clone().count().max(self.width);
        self.bytes += row.clone().map(|cell| cell.len() as u64).sum::<u64>();
        ensure!(self.kept.len() < MOST_ROWS, "it has over {MOST_ROWS} filled rows; {MEND}");
        ensure!(self.cells <= MOST_CELLS, "it has over {MOST_CELLS} cells; {MEND}");
        // A text in a legacy encoding grows when it is decoded.
        ensure!(
            self.bytes <= 2 * LARGEST_FILE,
            "its text is over {}; {MEND}",
            show_size(LARGEST_FILE)
        );
        self.kept.push(row.map(str::to_owned).collect());
        Ok(())
    }
}
