//! Looking up a sheet's columns by their headers.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::Sheet;

/// A sheet that has a header and at least one row below it.
#[derive(Clone, Copy)]
pub(in crate::commands::grade) struct Columns<'a> {
    pub sheet: &'a Sheet,
    header: usize,
}

impl<'a> Columns<'a> {
    pub(crate) fn of(sheet: &'a Sheet) -> Result<Self> {
        let header = sheet.header().context("it is empty; export the gradebook again")?;
        ensure!(header + 1 < sheet.rows.len(), "it has a header only; export the gradebook again");
        Ok(Self { sheet, header })
    }

    pub(crate) fn all(self) -> Range<usize> {
        0..self.sheet.rows[self.header].len()
    }

    /// Returns the rows below the header.
    pub(crate) fn rows(self) -> Range<usize> {
        self.header + 1..self.sheet.rows.len()
    }

    pub(crate) fn title(self, column: usize) -> &'a str {
        self.sheet.cell(self.header, column)
    }

    /// Returns whether the column's header is one of `titles`, which are in lower case.
    pub(crate) fn is_titled(self, column: usize, titles: &[&str]) -> bool {
        titles.contains(&normal_title(self.title(column)).as_str())
    }

    /// Returns the first column with this header, which is given in lower case.
    pub(crate) fn titled(self, title: &str) -> Option<usize> {
        self.all().find(|&column| self.is_titled(column, &[title]))
    }

    /// Returns the row's cell under this header, which is empty if there is no such column.
    pub(crate) fn cell_under(self, title: &str, row: usize) -> &'a str {
        self.titled(title).map_or("", |column| self.sheet.cell(row, column))
    }

    /// Returns the cells below the header that are not empty, with their rows.
    pub(crate) fn cells(self, column: usize) -> impl Iterator<Item = (usize, &'a str)> {
        let cells = self.rows().map(move |row| (row, self.sheet.cell(row, column)));
        cells.filter(|(_, cell)| !cell.is_empty())
    }

    /// Lists columns for a message, one on each line, with the numbers that the flags accept.
    pub(crate) fn list(self, columns: impl IntoIterator<Item = usize>) -> String {
        let line = |column| format!("\n{:>3}  {}", column + 1, self.title(column));
        columns.into_iter().map(line).collect()
    }

    /// Finds the column that `flag` names by its header, its assignment or its number.
    pub(crate) fn named(self, name: &str, flag: &str) -> Result<usize> {
        let wanted = name.trim().to_lowercase();
        let by = |name_in: fn(&str) -> Option<&str>| {
            let fits = |column: &usize| {
                name_in(self.title(*column)).is_some_and(|name| name.to_lowercase() == wanted)
            };
            Some(Vec::from_iter(self.all().filter(fits))).filter(|found| !found.is_empty())
        };
        let position = self.all().filter(|column| wanted == (column + 1).to_string());
        let found = by(|title| Some(title))
            .or(by(assignment_name))
            .or(by(brightspace_item))
            .or(by(|title| Some(blackboard_item(title)?.0)));
        match found.unwrap_or(position.collect())[..] {
            [column] => Ok(column),
            [] => bail!("{flag} {name:?} names none of its columns:{}", self.list(self.all())),
            ref several => bail!(
                "{flag} {name:?} names several columns; give the number of one:{}",
                self.list(several.iter().copied())
            ),
        }
    }
}

/// Returns a header in lower case, and with spaces for underscores.
pub(in crate::commands::grade) fn normal_title(header: &str) -> String {
    header.trim().to_lowercase().replace(['_', '\u{a0}'], " ")
}

/// Returns `Lab 1` for the Brightspace header `Lab 1 Points Grade <Numeric MaxPoints:10>`.
pub(in crate::commands::grade) fn brightspace_item(header: &str) -> Option<&str> {
    let name = header.rsplit_once(" <").map_or(header, |(name, _)| name);
    name.strip_suffix(" Points Grade")
}

/// Returns `Quiz 3` and `Total Pts: 10` for the Blackboard header `Quiz 3 [Total Pts: 10] |664617`.
pub(in crate::commands::grade) fn blackboard_item(header: &str) -> Option<(&str, &str)> {
    let (rest, _) = header.rsplit_once('|').filter(|(_, id)| id.trim().parse::<u64>().is_ok())?;
    let (name, points) = rest.trim_end().strip_suffix(']')?.rsplit_once('[')?;
    Some((name.trim(), points))
}

/// Returns `Lab 1` for the Canvas header `Lab 1 (4021)`, which ends in the assignment's id.
pub(in crate::commands::grade) fn assignment_name(header: &str) -> Option<&str> {
    let (name, id) = header.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then_some(name.trim())
}
