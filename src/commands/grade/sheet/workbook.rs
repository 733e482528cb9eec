//! An .xlsx workbook, each of whose tabs is read as the CSV that a spreadsheet would save.

use std::collections::HashSet;
use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail, ensure};
use calamine::{DataRef, ExcelDateTime, ExcelDateTimeType, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::Sheet;
use super::rows::{MOST_COLUMNS, Rows};
use crate::files::read_start;
use crate::model::units::{MIB, abridged_list, show_size};

const LARGEST_XML: u64 = 64 * MIB;
/// The library holds each style in many times the room of its XML.
const LARGEST_STYLES: u64 = 12 * MIB;
const HALF_A_SECOND: f64 = 0.5 / 86_400.0;

type WorkbookZip<'a> = ZipArchive<Cursor<&'a [u8]>>;
type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Returns the one visible tab that `fits`. If none does, the first is the one to complain of.
pub(super) fn read(bytes: &[u8], fits: &dyn Fn(&Sheet) -> bool) -> Result<Sheet> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    check_size(&archive)?;
    let awaits_calculation = awaits_calculation(&mut archive);
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut tabs = workbook.sheets_metadata().to_vec();
    tabs.retain(|tab| tab.typ == SheetType::WorkSheet && tab.visible == SheetVisible::Visible);
    let (mut chosen, mut fitting) = (None, Vec::new());
    for tab in &tabs {
        let sheet = read_tab(&mut workbook, &tab.name, awaits_calculation);
        let sheet = sheet.with_context(|| format!("the tab {:?}", tab.name))?;
        if fits(&sheet) {
            fitting.push(format!("{:?}", tab.name));
            chosen = Some(sheet);
        } else if chosen.is_none() && !sheet.rows.is_empty() {
            chosen = Some(sheet);
        }
    }
    ensure!(
        fitting.len() < 2,
        "its tabs {} could each be meant; hide all but one",
        abridged_list(fitting.iter(), 5)
    );
    Ok(chosen.unwrap_or_else(|| Sheet::of_workbook(Vec::new())))
}

fn unreadable(cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("it is no .xlsx workbook, or it is damaged ({cause}); save it as .xlsx or as CSV")
}

/// Scripts write 0 for the value of every formula, and ask the spreadsheet to work them out.
fn awaits_calculation(archive: &mut WorkbookZip<'_>) -> bool {
    let part = archive.by_name("xl/workbook.xml").ok();
    let xml = part.and_then(|part| read_start(part, LARGEST_XML).ok()).unwrap_or_default();
    memchr::memmem::find(&xml, br#"fullCalcOnLoad="1""#).is_some()
}

fn check_size(archive: &WorkbookZip<'_>) -> Result<()> {
    let mut total = 0_u64;
    for (index, name) in archive.file_names_raw().enumerate() {
        let size = archive.by_index_data(index).map_err(unreadable)?.size();
        total = total.saturating_add(if name.starts_with(b"xl/media/") { 0 } else { size });
        let most = if name.ends_with(b"styles.xml") { LARGEST_STYLES } else { LARGEST_XML };
        if size > most || total > LARGEST_XML {
            bail!("it unpacks to over {}; save the one tab as CSV", show_size(most));
        }
    }
    Ok(())
}

fn read_tab(workbook: &mut Workbook<'_>, name: &str, awaits_calculation: bool) -> Result<Sheet> {
    let is_1904 = workbook.has_1904_epoch();
    let formulas = unsolved_formulas(workbook, name, awaits_calculation)?;
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut rows, mut row, mut number) = (Rows::default(), Vec::<String>::new(), 0);
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let format = format.map_or("", |format| &format.format_code);
        let is_unsolved = formulas.contains(&cell.get_position());
        let text =
            if is_unsolved { "=…".into() } else { show(cell.get_value(), format, is_1904) };
        if text.is_empty() {
            continue;
        }
        let (own_number, column) = cell.get_position();
        if std::mem::replace(&mut number, own_number) != own_number && !row.is_empty() {
            rows.push(row.iter().map(String::as_str))?;
            row.clear();
        }
        let column = (column as usize).min(MOST_COLUMNS);
        row.resize(row.len().max(column + 1).max(rows.width), String::new());
        row[column] = text;
    }
    if !row.is_empty() {
        rows.push(row.iter().map(String::as_str))?;
    }
    Ok(Sheet::of_workbook(rows.kept))
}

/// Returns where formulas have no value, as in a workbook that a script wrote. They must not
/// pass for empty cells, or for 0.
fn unsolved_formulas(
    workbook: &mut Workbook<'_>,
    tab: &str,
    awaits_calculation: bool,
) -> Result<HashSet<(u32, u32)>> {
    let mut cells = workbook.worksheet_cells_reader(tab).map_err(unreadable)?;
    let mut formulas = HashSet::new();
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        let is_stand_in = awaits_calculation && cell.value == DataRef::Float(0.0);
        if cell.formula.is_some() && (cell.value == DataRef::Empty || is_stand_in) {
            formulas.insert(cell.pos);
        }
    }
    Ok(formulas)
}

/// Keeps what a number's format means: a percentage, an id's leading zeros, a day without a time.
fn show(value: &DataRef<'_>, format: &str, is_1904: bool) -> String {
    // Spreadsheets show 15 digits, and so none of the noise in 0.1 + 0.2.
    let tidy = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
    // What stands in quotes or brackets, or after a backslash, is no part of the number.
    let marks = || {
        let parts = format.split(['"', '[', ']']).step_by(2);
        String::from_iter(parts).replace("\\%", "").to_lowercase()
    };
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Int(number) => show(&DataRef::Float(*number as f64), format, is_1904),
        DataRef::Float(number) if marks().contains('%') => format!("{}%", tidy(number * 100.0)),
        DataRef::Float(number) => {
            let is_padded = number.fract() == 0.0 && format.bytes().all(|mark| mark == b'0');
            format!("{:01$}", tidy(*number), if is_padded { format.len().min(40) } else { 0 })
        }
        DataRef::DateTime(time) => {
            let days = time.as_f64() + HALF_A_SECOND;
            let rounded = ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904);
            let (year, month, day, hour, minute, second, _) = rounded.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            if time.is_duration() || days < 1.0 {
                clock
            } else if clock == "00:00:00" && !marks().contains('h') {
                date
            } else {
                format!("{date} {clock}")
            }
        }
    }
}
