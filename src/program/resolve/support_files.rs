//! Sources that are no part of the program: a build's products and tools, documents and unit tests.

use super::MOST_FILES;
use super::file::{Entry, file_name, has_word};
use crate::program::Languages;
use crate::program::references::any_names;

/// What lies in these is the program only if there is nothing else.
const SUPPORT_FOLDERS: [&str; 17] = [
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

/// Returns the program's files and the support files. If all are support files, they are the program.
pub(super) fn split(entries: Vec<&Entry>) -> (Vec<&Entry>, Vec<&Entry>) {
    let (support, kept): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| is_support_file(entry));
    if kept.is_empty() { (support, kept) } else { (kept, support) }
}

/// Moves to `kept` whatever a kept file imports, unless it is a build's copy of a kept file.
pub(super) fn take_back_needed<'a>(
    kept: &mut Vec<&'a Entry>,
    support: &mut Vec<&'a Entry>,
    languages: &Languages,
) {
    let mut next = 0;
    while next < kept.len() && kept.len() <= MOST_FILES && !support.is_empty() {
        let references = kept[next].references(languages);
        let is_needed = |entry: &mut &Entry| {
            // A library's many modules have every common name.
            !entry.name.contains("/site-packages/")
                && any_names(&references, &entry.name)
                && kept.iter().all(|other| file_name(&other.name) != file_name(&entry.name))
        };
        let needed = Vec::from_iter(support.extract_if(.., is_needed));
        kept.extend(needed);
        next += 1;
    }
}

pub(super) fn is_support_file(entry: &Entry) -> bool {
    let (folders, file) = entry.name.rsplit_once('/').unwrap_or(("", &entry.name));
    let is_support =
        |name: &str| SUPPORT_FOLDERS.contains(&name) || name.starts_with("cmake-build");
    folders.to_lowercase().split('/').any(is_support)
        || ["setup.py", "gradlew", "mvnw"].contains(&file)
        || is_unit_test(entry)
        || is_chore(entry)
}

/// Whether it is a script that ships the program. An exercise may have such a name too, but
/// starts no other programs.
fn is_chore(entry: &Entry) -> bool {
    const WORDS: [&str; 5] = ["deploy", "publish", "release", "submit", "upload"];
    const SIGNS: [&str; 5] = ["subprocess", "os.system", "shutil", "zipfile", "child_process"];
    let has_sign = |text: String| SIGNS.iter().any(|sign| text.contains(sign));
    has_word(&entry.name, &WORDS) && has_sign(entry.text())
}

/// The name alone does not tell: textbooks start programs from `AccountTest.java`.
pub(super) fn is_unit_test(entry: &Entry) -> bool {
    const WORDS: [&str; 5] = ["test", "tests", "unittest", "unittests", "conftest"];
    const SIGNS: [&str; 6] = ["junit", "unittest", "pytest", "def test", "testing.T", "gtest"];
    let has_sign = |text: String| SIGNS.iter().any(|sign| text.contains(sign));
    has_word(&entry.name, &WORDS) && has_sign(entry.text())
}
