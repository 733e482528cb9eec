//! What the formats of course systems share. Each is one file in a folder that may hold anything
//! else, so plain cases win over it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::discovery::origin::read_cleaned;
use super::loader::Loading;
use crate::files::{decode, join_words};
use crate::model::Group;
use crate::suite::Suite;

const LONGEST_TITLE: usize = 80;

/// Returns the folder to load. The root lies above it if only a `problem.toml` is there.
pub(super) fn folder_of(Loading { origin, listing, .. }: &Loading<'_>) -> PathBuf {
    if listing.root.starts_with(&origin.folder) { &listing.root } else { &origin.folder }.clone()
}

/// Reads a file that holds answers, so no letter may be lost to its encoding.
pub(super) fn read_answers(file: &Path, shown: &str) -> Result<String> {
    Ok(decode(&read_cleaned(file, shown)?).to_string())
}

/// Returns a name that is unique, keeps the file's order, and stands for no folder.
pub(super) fn case_name(number: usize, title: &str) -> String {
    let title = join_words(
        title,
        |character| character.is_whitespace() || character.is_control() || character == '/',
        " ",
    );
    let title = String::from_iter(title.chars().take(LONGEST_TITLE));
    format!("{number} {title}").trim_end().to_owned()
}

/// Makes each case a group that is worth its `points`.
pub(super) fn give_points(suite: &mut Suite, points: impl IntoIterator<Item = f64>) {
    for (case, points) in suite.cases.iter_mut().zip(points) {
        case.group = Some(suite.groups.len());
        suite.groups.push(group(&case.name, points));
    }
}

pub(super) fn group(name: &str, points: f64) -> Group {
    Group { name: name.to_owned(), points, ..Group::default() }
}

/// Quotes a word for a shell.
pub(super) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
