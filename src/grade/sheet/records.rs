//! A sheet that is read by the names of its columns, such as a roster.

use anyhow::{Context, Result, bail};

use super::Sheet;
use super::columns::normal_title;

/// The filled cells of one row, each with its column's title.
pub(in crate::grade) struct Record(Vec<(String, String)>);

impl Record {
    pub(crate) fn get(&self, title: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own == title).map(|(_, cell)| cell.as_str())
    }

    /// Quotes the row. Its number would mislead, as the reader drops empty lines.
    pub(crate) fn describe(&self) -> String {
        format!("{:?}", Vec::from_iter(self.0.iter().map(|(_, cell)| cell.as_str())).join(", "))
    }
}

/// Returns the titles, as [`normal_title`] gives them, and the rows that are not empty. The header
/// is the first row that has the title `key`.
pub(in crate::grade) fn read_records(
    bytes: &[u8],
    key: &str,
) -> Result<(Vec<String>, Vec<Record>)> {
    let sheet = Sheet::parse(bytes)?;
    let titles_in = |row: &Vec<String>| Vec::from_iter(row.iter().map(|it| normal_title(it)));
    let header = sheet.rows.iter().position(|row| titles_in(row).iter().any(|it| it == key));
    let header = header.with_context(|| {
        format!("it has no column {}; its first row must name the columns", key.replace(' ', "_"))
    })?;
    let mut titles = titles_in(&sheet.rows[header]);
    let mut records = Vec::new();
    for row in sheet.rows[header + 1..].iter().filter(|row| titles_in(row) != titles) {
        let cells = row.iter().map(|cell| cell.trim()).enumerate().filter(|it| !it.1.is_empty());
        let titled = |(at, cell): (usize, &str)| {
            (titles.get(at).cloned().unwrap_or_default(), cell.replace('\u{a0}', " "))
        };
        let record = Record(cells.map(titled).collect());
        if let Some(cell) = record.get("") {
            bail!(
                "the row {} has {cell:?} in a column without a name; name the column, or put \
                 quotes around a cell that holds a comma",
                record.describe()
            );
        }
        records.extend((!record.0.is_empty()).then_some(record));
    }
    titles.retain(|title| !title.is_empty());
    if let Some(at) = (0..titles.len()).find(|&at| titles[..at].contains(&titles[at])) {
        bail!("it has two columns {:?}; remove one", titles[at]);
    }
    Ok((titles, records))
}
