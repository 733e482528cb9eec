//! A sheet that is read by the names of its columns, such as a roster.

use std::rc::Rc;

use anyhow::{Context, Result, bail};

use super::Sheet;
use super::columns::normal_title;
use crate::model::summary::frequencies;

/// The filled cells of one row, each with its column's title.
pub(in crate::commands::grade) struct SheetRow(Vec<(Rc<str>, String)>);

impl SheetRow {
    pub(crate) fn get(&self, title: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| **own == *title).map(|(_, cell)| cell.as_str())
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(title, cell)| (&**title, cell.as_str()))
    }

    /// Quotes the row. Its number would mislead, as the reader drops empty lines.
    pub(crate) fn describe(&self) -> String {
        format!("{:?}", Vec::from_iter(self.0.iter().map(|(_, cell)| cell.as_str())).join(", "))
    }
}

/// Returns the first row that has any of the titles `keys`.
pub(in crate::commands::grade) fn header_with(sheet: &Sheet, keys: &[&str]) -> Option<usize> {
    sheet.rows.iter().position(|row| row.iter().any(|cell| keys.contains(&&*normal_title(cell))))
}

/// Returns the titles, as [`normal_title`] gives them, and the rows that are not empty. The header
/// is the first row that has any of the titles `keys`.
pub(in crate::commands::grade) fn read_records(
    sheet: &Sheet,
    keys: &[&str],
) -> Result<(Vec<String>, Vec<SheetRow>)> {
    let header = header_with(sheet, keys).with_context(|| {
        let key = keys[0].replace(' ', "_");
        format!("it has no column {key}; its first row must name the columns")
    })?;
    let record_of = |row: &[String], titles: &[Rc<str>]| {
        let cells = row.iter().map(|cell| cell.trim()).enumerate();
        let titled = |(at, cell): (usize, &str)| {
            (titles.get(at).cloned().unwrap_or_default(), cell.replace('\u{a0}', " "))
        };
        SheetRow(cells.filter(|(_, cell)| !cell.is_empty()).map(titled).collect())
    };
    let titles = Vec::from_iter(sheet.rows[header].iter().map(|cell| normal_title(cell).into()));
    let mut records = Vec::new();
    for record in sheet.rows[header + 1..].iter().map(|row| record_of(row, &titles)) {
        if let Some(cell) = record.get("") {
            bail!(
                "the row {} has {cell:?} in a column without a name; name the column, or put \
                 quotes around a cell that holds a comma",
                record.describe()
            );
        }
        // Sheets that were joined repeat their header.
        if record.0.iter().any(|(title, cell)| **title != normal_title(cell)) {
            records.push(record);
        }
    }
    let titles = titles.iter().filter(|title| !title.is_empty()).map(ToString::to_string);
    let titles = Vec::from_iter(titles);
    if let Some((title, _)) = frequencies(&titles).into_iter().find(|&(_, uses)| uses > 1) {
        bail!("it has two columns {title:?}; remove one");
    }
    Ok((titles, records))
}
