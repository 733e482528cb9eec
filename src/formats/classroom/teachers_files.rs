//! Which files of the teacher's repository are tests. It may hold the solution too, and to copy
//! that would pass everyone, so a file that could be either is left to the student.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::commands::commands;
use crate::files::is_compiled;
use crate::formats::discovery::origin::{Origin, read_text};
use crate::frameworks::steers_a_framework;

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "testcases", "autograder"];
const TEST_WORDS: &[&str] = &["test", "tests", "tester", "unittest", "spec", "autograder"];
const DATA_WORDS: &[&str] = &["expected", "input", "inputs"];
const SOLUTION_WORDS: &[&str] = &["solution", "solutions", "reference", "submissions"];
const TEST_SETTINGS: &[&str] = &["conftest.py", "pytest.ini", "jest.config.js"];
const DATA: &[&str] = &["txt", "in", "ans", "expected", "csv", "dat", "json"];
const BUILT: &[&str] = &["o", "a", "so", "class", "pyc", "exe", "gch"];
const SIGNS_OF_A_TEST: &[&str] =
    &["assert", "pytest", "unittest", "junit", "expect(", "expect_", "require(", "test_case"];

/// A tool, and the file that says what its tests are.
#[rustfmt::skip]
const BUILD_FILES: &[(&str, &[&str])] = &[
    ("make", &["Makefile", "makefile"]),
    ("npm", &["package.json"]),
    ("mvn", &["pom.xml"]),
    ("gradle", &["build.gradle", "build.gradle.kts"]),
];

pub(super) struct TeachersFiles {
    /// Paths within the repository, as are the others.
    pub tests: Vec<PathBuf>,
    /// They may be tests, but may as well be what students must write.
    pub unclear: Vec<PathBuf>,
}

/// Returns the files of a repository, by their paths within it.
pub(super) fn list(origin: &Origin, folder: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
        let names = ["node_modules", "__pycache__", "target", ".git", ".pytest_cache"];
        let is_left_by_a_tool = names.contains(&&*name) || path.join("pyvenv.cfg").exists();
        // A repository within it is a student's.
        !(is_left_by_a_tool || origin.skips(path) || super::file_in(path).is_some())
    };
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        let entry = entry.with_context(|| format!("cannot read {}", origin.show(folder)))?;
        if entry.path().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// `lines` are all the shell lines of the suite.
pub(super) fn choose(folder: &Path, files: &[PathBuf], lines: &[&str]) -> TeachersFiles {
    let commands = Vec::from_iter(lines.iter().flat_map(|line| commands(line)));
    let named = BTreeSet::from_iter(
        commands.iter().flatten().map(|word| Path::new(word.trim_start_matches("./"))),
    );
    let runs_tests = |tool: &str| {
        let calls = commands.iter().filter(|words| words[0].contains(tool));
        calls.flatten().any(|word| path_has_word(word, TEST_WORDS) || word == "check")
    };
    let (mut tests, mut unclear) = (Vec::new(), Vec::new());
    for file in files {
        let path = file.to_string_lossy();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let extension = &*file.extension().unwrap_or_default().to_string_lossy();
        let is_built = || BUILT.contains(&extension) || is_compiled(&folder.join(file));
        if path.starts_with(".github/workflows/") || is_solution(file) || is_built() {
            continue;
        }
        let mut folders = path.split('/').rev().skip(1).map(str::to_lowercase);
        let is_named = named.contains(file.as_path());
        let is_data = DATA.contains(&extension);
        let checks = || {
            let text = read_text(&folder.join(file), "").unwrap_or_default().to_lowercase();
            SIGNS_OF_A_TEST.iter().any(|sign| text.contains(sign))
        };
        let is_test = folders.any(|folder| TEST_FOLDERS.contains(&&*folder) || folder == ".github")
            || TEST_SETTINGS.contains(&&*name)
            || steers_a_framework(&path, || read_text(&folder.join(file), "").unwrap_or_default())
            || BUILD_FILES.iter().any(|(tool, names)| names.contains(&&*path) && runs_tests(tool))
            || (is_test_name(&name) && (is_data || extension == "sh" || checks()))
            || (is_data && is_named && path_has_word(&path, DATA_WORDS))
            || (is_named && ["in", "ans", "expected"].contains(&extension));
        if is_test {
            tests.push(file.clone());
        } else if is_test_name(&name)
            || (is_named && (is_data || ["sh", "out"].contains(&extension)))
        {
            unclear.push(file.clone());
        }
    }
    TeachersFiles { tests, unclear }
}

/// `test_solution.py` is a test, and `tests/solution.py` is not.
fn is_solution(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_its_test = |part: &str| part == name && is_test_name(part);
    let path = file.to_string_lossy();
    path.split('/').any(|part| path_has_word(part, SOLUTION_WORDS) && !is_its_test(part))
}

fn is_test_name(name: &str) -> bool {
    path_has_word(name, TEST_WORDS)
}

/// Whether any part of a path holds any of `wanted` as a word, as `run_tests.sh` and `ListTest.java` do.
fn path_has_word(name: &str, wanted: &[&str]) -> bool {
    let mut spaced = String::new();
    for (letter, next) in name.chars().zip(name.chars().skip(1).chain([' '])) {
        if letter.is_uppercase() && next.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split(|character: char| !character.is_alphabetic()).any(|word| wanted.contains(&word))
}
