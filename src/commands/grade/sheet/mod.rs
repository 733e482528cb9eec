//! A sheet as a spreadsheet saved it. CSV is written back the same way, and a workbook as CSV.

mod cells;
pub(super) mod columns;
pub(super) mod numbers;
pub(super) mod records;
mod rows;
mod workbook;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub(super) use self::cells::{escape_formulas, mend_formulas, normal_id, unescape_formulas};
use self::rows::Rows;
use crate::files::text::excerpt;
use crate::files::{guess_encoding, read_whole};
use crate::model::units::{MIB, show_size};

/// What the names of sheets end in, whether they can be read or not.
pub(super) const EXTENSIONS: [&str; 7] = ["csv", "tsv", "xlsx", "xlsm", "xls", "ods", "numbers"];
const DELIMITERS: [u8; 4] = *b"|\t;,";
const LARGEST_FILE: u64 = 32 * MIB;
const LONGEST_LINE: u64 = 4 * MIB;
/// The delimiter is told by this many bytes.
const SAMPLE: usize = 256 << 10;

#[derive(Clone)]
pub(super) struct Sheet {
    pub rows: Vec<Vec<String>>,
    delimiter: u8,
    encoding: &'static Encoding,
    has_bom: bool,
    has_crlf: bool,
    is_workbook: bool,
}

impl Sheet {
    /// Of a workbook's tabs it takes the one that `fits`.
    pub(super) fn read(path: &Path, fits: &dyn Fn(&Self) -> bool) -> Result<Self> {
        Self::parse(&read_whole(File::open(path)?, LARGEST_FILE, "give one course's sheet")?, fits)
    }

    pub(super) fn parse(bytes: &[u8], fits: &dyn Fn(&Self) -> bool) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") {
            return workbook::read(bytes, fits);
        }
        ensure!(
            !bytes.starts_with(b"\xd0\xcf\x11\xe0"),
            "it is an old .xls workbook, or has a password; save it as plain .xlsx or as CSV"
        );
        let bom = Encoding::for_bom(bytes);
        let encoding = if str::from_utf8(bytes).is_ok() { UTF_8 } else { guess_encoding(bytes) };
        let (text, _, is_damaged) = encoding.decode(bytes);
        ensure!(
            !is_damaged && !text.contains('\0'),
            "it is not text in a known encoding; save it as CSV in UTF-8"
        );
        // Names, dates and decimals hold commas too, but the header has only the true delimiter.
        let width = |&delimiter: &u8| {
            let sample = &text[..text.floor_char_boundary(SAMPLE)];
            let rows = reader(sample.as_bytes(), delimiter).into_records().flatten();
            let rows = Vec::from_iter(rows.map(|row| row.iter().map(str::to_owned).collect()));
            header_of(&rows).map(|header| {
                let width = rows[header].len();
                rows.iter().filter(|row| row.len() == width).count().min(2) * (width - 1)
            })
        };
        let delimiter = DELIMITERS.into_iter().max_by_key(width).unwrap_or(b',');
        let (rows, has_crlf) = (split(&text, delimiter)?, text.contains("\r\n"));
        Ok(Self { delimiter, encoding, has_bom: bom.is_some(), has_crlf, ..Self::standard(rows) })
    }

    /// Returns a sheet in the form that importers take by default: UTF-8, with commas.
    pub(super) fn standard(rows: Vec<Vec<String>>) -> Self {
        let (has_bom, has_crlf, is_workbook) = (false, false, false);
        Self { rows, delimiter: b',', encoding: UTF_8, has_bom, has_crlf, is_workbook }
    }

    /// Excel takes CSV for UTF-8 only after a BOM.
    fn of_workbook(rows: Vec<Vec<String>>) -> Self {
        Self { has_bom: true, is_workbook: true, ..Self::standard(rows) }
    }

    /// Keeps what was text in a workbook from becoming a formula when the CSV is opened.
    pub(super) fn with_texts_escaped(mut self) -> Self {
        let is_text = |cell: &&mut String| *cell != "-" && !numbers::is_numeric(cell);
        for cell in self.rows.iter_mut().flatten().filter(|_| self.is_workbook).filter(is_text) {
            *cell = mend_formulas(cell, |part| format!("'{part}"));
        }
        self
    }

    /// Returns a sheet that is saved as this one is.
    pub(super) fn with_rows(&self, rows: Vec<Vec<String>>) -> Self {
        Self { rows, ..*self }
    }

    pub(super) fn header(&self) -> Option<usize> {
        header_of(&self.rows)
    }

    /// Returns the cell without the spaces around it. A cell past the end of its row is empty.
    pub(super) fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].get(column).map_or("", |cell| cell.trim())
    }

    /// Returns the row's first cell that has a letter in it.
    pub(super) fn label(&self, row: usize) -> &str {
        self.filled_cells(row, usize::MAX)
            .find(|cell| cell.contains(char::is_alphabetic))
            .unwrap_or("")
    }

    /// Names a student by two cells before the column `end`. Canvas and Moodle both begin a row
    /// with the name and the id, in one order or the other.
    pub(super) fn describe(&self, row: usize, end: usize) -> String {
        let end = if self.filled_cells(row, end).next().is_some() { end } else { usize::MAX };
        Vec::from_iter(self.filled_cells(row, end).take(2)).join(" / ")
    }

    fn filled_cells(&self, row: usize, end: usize) -> impl Iterator<Item = &str> {
        self.rows[row].iter().take(end).map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub(super) fn has_semicolons(&self) -> bool {
        self.delimiter == b';'
    }

    pub(super) fn set(&mut self, row: usize, column: usize, text: String) {
        let row = &mut self.rows[row];
        row.resize(row.len().max(column + 1), String::new());
        row[column] = text;
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        let end = if self.has_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let start = Vec::from(if self.has_bom { "\u{feff}" } else { "" });
        let mut writer = csv::WriterBuilder::new();
        let mut writer =
            writer.delimiter(self.delimiter).terminator(end).flexible(true).from_writer(start);
        self.rows.iter().try_for_each(|row| writer.write_record(row))?;
        let text = String::from_utf8(writer.into_inner()?)?;
        Ok(if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(&text).0.into_owned()
        })
    }
}

fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

fn split(text: &str, delimiter: u8) -> Result<Vec<Vec<String>>> {
    // The reader takes 25 bytes for each cell of a row, before it can be asked how many there are.
    let is_short = |line: &str| line.len() as u64 <= LONGEST_LINE;
    ensure!(
        text.split('\n').all(|part| is_short(part) || part.split('\r').all(is_short)),
        "it has a line of over {}; give one course's sheet",
        show_size(LONGEST_LINE)
    );
    // The reader takes all that follows an open quote for one cell, and so would drop its rows.
    let mut reader = reader(text.as_bytes().chain(&b"\n\0"[..]), delimiter);
    let (mut rows, mut row) = (Rows::default(), csv::StringRecord::new());
    while reader.read_record(&mut row)? && row != ["\0"][..] {
        if let Some(open) = row.iter().next_back().filter(|cell| cell.ends_with('\0')) {
            let start = excerpt::shorten(open.lines().next().unwrap_or_default().as_bytes());
            bail!("the quote before {start:?} is never closed; close it, or remove it");
        }
        rows.push(row.iter())?;
    }
    Ok(rows.kept)
}

/// Returns the first row that is over half as full as the fullest, so a title above is skipped.
fn header_of(rows: &[Vec<String>]) -> Option<usize> {
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let fullest = rows.iter().map(filled).max()?;
    rows.iter().position(|row| filled(row) * 2 > fullest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn every_way_of_saving_reads_and_writes_back_the_same(
            body in prop::collection::vec(prop::collection::vec("[a가1,;\"\n ]{0,5}", 5), 1..5),
            delimiter in prop::sample::select(&b",;\t"[..]),
            (encoding, has_bom) in prop::sample::select(vec![
                (UTF_8, false), (UTF_8, true), (UTF_16LE, true), (UTF_16BE, true), (encoding_rs::EUC_KR, false),
            ]),
            has_crlf: bool,
        ) {
            let header = ["이름", "ID", "Login", "Section", "Lab, part 1 (7)"].map(str::to_owned);
            let rows = [vec![header.to_vec()], body].concat();
            let bytes = Sheet { rows: rows.clone(), delimiter, encoding, has_bom, has_crlf, is_workbook: false }.to_bytes().unwrap();
            let read = Sheet::parse(&bytes, &|_| true).unwrap();
            prop_assert_eq!(&read.rows, &rows);
            prop_assert_eq!(read.to_bytes().unwrap(), bytes);
        }
    }
}
