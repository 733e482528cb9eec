//! The layout of Brightspace's export of grades.
//!
//! The columns are `OrgDefinedId` or `Username`, further details, items with headers such as
//! `Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>`, totals, and `End-of-Line Indicator`.

use unicode_normalization::UnicodeNormalization;

use crate::commands::grade::intake::Student;
use crate::commands::grade::sheet::columns::Columns;
use crate::commands::grade::sheet::normal_id;

pub(super) const KEYS: [&str; 3] = ["orgdefinedid", "org defined id", "username"];
pub(super) const END_OF_LINE: &str = "end-of-line indicator";

pub(super) fn detect(columns: Columns<'_>) -> bool {
    columns.titled(END_OF_LINE).is_some() && key_column(columns).is_some()
}

pub(super) fn key_column(columns: Columns<'_>) -> Option<usize> {
    KEYS.into_iter()
        .filter_map(|key| columns.titled(key))
        .find(|&column| columns.cells(column).count() > 0)
}

pub(super) fn maximum(header: &str) -> Option<&str> {
    header.split_once("MaxPoints:")?.1.split([' ', '>']).next()
}

/// Returns the submissions that may be this row's. A download has Brightspace's inner ids, which no
/// export shows, so only the name is left. Some sites put the username before it.
pub(super) fn namesakes<'a>(
    columns: Columns<'_>,
    row: usize,
    students: &'a [(Vec<String>, &'a Student)],
) -> Vec<&'a Student> {
    let cell = |title| columns.cell_under(title, row);
    let name = format!("{} {}", cell("first name"), cell("last name"));
    let keys = Vec::from_iter(KEYS.map(cell).into_iter().filter(|key| !key.is_empty()));
    let mut forms = Vec::from_iter(keys.iter().map(|key| words(&format!("{key} {name}"))));
    forms.push(words(&name));
    let starts_with_key = |student: &Student| {
        let first = student.name.split(' ').next().map(normal_id);
        name.trim().is_empty() && keys.iter().any(|key| Some(normal_id(key)) == first)
    };
    let fitting = students
        .iter()
        .filter(|(words, student)| forms.contains(words) || starts_with_key(student));
    fitting.map(|(_, student)| *student).collect()
}

/// Returns a name's words, whatever their order, letter case and punctuation.
pub(super) fn words(name: &str) -> Vec<String> {
    let plain = |word: &str| {
        word.to_lowercase().nfc().filter(|character| character.is_alphanumeric()).collect()
    };
    let mut words: Vec<String> = name.split([' ', ',']).map(plain).collect();
    words.retain(|word| !word.is_empty());
    words.sort();
    words
}
