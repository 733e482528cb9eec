//! Sources that are no part of the program: a build's products and tools, documents and unit tests.

use super::Entry;
use super::files::{has_word, read_if_small};
use super::program::MOST_SOURCES;
use super::versions::needs;
use crate::text::clean;

/// What lies in these is the program only if there is nothing else.
const SIDE_FOLDERS: [&str; 17] = [
    "bin",
    "build",
    "cmakefiles",
    "debug",
    "dist",
    "doc",
    "docs",
    "gradle",
    "javadoc",
    "obj",
    "out",
    "release",
    "site-packages",
    "target",
    "test",
    "tests",
    "venv",
];

/// The program's files and the side files. If all are side files, they are the program.
pub(super) fn split(entries: Vec<&Entry>) -> (Vec<&Entry>, Vec<&Entry>) {
    let (aside, kept): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| is_side_file(it));
    if kept.is_empty() { (aside, kept) } else { (kept, aside) }
}

/// Moves to `kept` whatever a kept file imports, unless it is a build's copy of a kept file.
pub(super) fn take_back_needed<'a>(kept: &mut Vec<&'a Entry>, aside: &mut Vec<&'a Entry>) {
    let mut next = 0;
    while next < kept.len() && kept.len() <= MOST_SOURCES && !aside.is_empty() {
        let text = text_of(kept[next]);
        let is_needed = |entry: &mut &Entry| {
            // A library's many modules have every common name.
            !entry.name.contains("/site-packages/")
                && needs(&text, &entry.name)
                && kept.iter().all(|other| file_of(other) != file_of(entry))
        };
        let needed = Vec::from_iter(aside.extract_if(.., is_needed));
        kept.extend(needed);
        next += 1;
    }
}

pub(super) fn is_side_file(entry: &Entry) -> bool {
    let (folders, file) = entry.name.rsplit_once('/').unwrap_or(("", &entry.name));
    let is_side = |name: &str| SIDE_FOLDERS.contains(&name) || name.starts_with("cmake-build");
    folders.to_lowercase().split('/').any(is_side)
        || ["setup.py", "gradlew", "mvnw"].contains(&file)
        || is_unit_test(entry)
}

/// The name alone does not tell: textbooks start programs from `AccountTest.java`.
fn is_unit_test(entry: &Entry) -> bool {
    const WORDS: [&str; 5] = ["test", "tests", "unittest", "unittests", "conftest"];
    const SIGNS: [&str; 6] = ["junit", "unittest", "pytest", "def test", "testing.T", "gtest"];
    let has_sign = |text: String| SIGNS.iter().any(|sign| text.contains(sign));
    has_word(&entry.name, &WORDS) && has_sign(text_of(entry))
}

fn file_of(entry: &Entry) -> &str {
    entry.name.rsplit('/').next().unwrap_or_default()
}

fn text_of(entry: &Entry) -> String {
    String::from_utf8_lossy(&clean(&read_if_small(entry).unwrap_or_default())).into_owned()
}
