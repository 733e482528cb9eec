//! What the formats of course systems share. Each is one file in a folder that may hold anything
//! else, so plain cases win over it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Loading, PLAIN, classroom, vpl};
use crate::model::Group;
use crate::suite::origin::read_cleaned;
use crate::suite::{DiscoveryOptions, Suite, discover, problem_toml};
use crate::text::{decode, join_words};

const LONGEST_TITLE: usize = 80;

/// Returns the file that would make a folder such a suite, and the name of its format.
pub(in crate::suite) fn file_in(folder: &Path) -> Option<(PathBuf, &'static str)> {
    let of_vpl = vpl::file_in(folder).map(|file| (file, vpl::FORMAT.name));
    of_vpl.or_else(|| Some((classroom::file_in(folder)?, classroom::FORMAT.name)))
}

pub(in crate::suite) fn is_course_format(name: &str) -> bool {
    [vpl::FORMAT.name, classroom::FORMAT.name].contains(&name)
}

/// Whether there are cases in files of their own. A lone `requirements.in` is not one.
pub(in crate::suite) fn holds_plain_cases(folder: &Path) -> bool {
    let options = DiscoveryOptions { format: Some(PLAIN.name), ..DiscoveryOptions::default() };
    let is_meant = |suite: &Suite| {
        suite.root.join(problem_toml::FILE).exists()
            || suite.cases.iter().any(|case| !case.expectation.is_empty())
    };
    folder.join(".cph").is_dir()
        || discover(folder, options).is_ok_and(|found| found.suites.iter().any(is_meant))
}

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
    let title = join_words(title, |it| it.is_whitespace() || it.is_control() || it == '/', " ");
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
