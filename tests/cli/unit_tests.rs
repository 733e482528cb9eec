//! Unit tests as cases, through the real frameworks.

mod classroom;
mod commands;
mod cpp;
mod hiding;
mod java;
mod python;
mod report;

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, Said, has, skip};

const ADD: &str = "def add(a, b):\n    return a + b\n";
const PYTEST: &str = "from add import add\n\
    def test_small():\n    assert add(1, 2) == 3\n\
    def test_zero():\n    assert add(0, 0) == 0\n";
const JUNIT_4: &str = "/usr/share/java/junit4.jar";

fn has_pytest() -> bool {
    let imports = |python| Command::new(python).args(["-c", "import pytest"]).output();
    let found = ["python3", "/usr/bin/python3"].map(imports);
    found.iter().flatten().any(|output| output.status.success()) || skip("pytest is not installed")
}

fn has_file(path: &str) -> bool {
    Path::new(path).exists() || skip(&format!("{path} is not installed"))
}

fn has_junit() -> bool {
    has("javac") && has_file(JUNIT_4) && has_file("/usr/share/java/junit-jupiter-api.jar")
}

/// Returns each case as `NAME=VERDICT`.
fn verdicts(said: &Said) -> String {
    let cases = said.of_cases("name").into_iter().zip(said.of_cases("verdict"));
    Vec::from_iter(cases.map(|(name, verdict)| format!("{name}={verdict}"))).join(" ")
}

/// Grades `class` on `tests` into `graded`, and returns the scores.
#[track_caller]
fn scores(folder: &Folder) -> String {
    let said = folder.casejudge(&["grade", "tests", "class", "--out", "graded"]);
    let table = std::fs::read_to_string(folder.path("graded/grades.csv"));
    let table = table.unwrap_or_else(|_| panic!("{said:?}"));
    let mut rows = csv::Reader::from_reader(table.as_bytes());
    let column = rows.headers().unwrap().iter().position(|name| name == "score").unwrap();
    let score = |row: csv::Result<csv::StringRecord>| row.unwrap()[column].to_owned();
    let scores =
        rows.records().map(score).map(|it| if it.is_empty() { "blank".into() } else { it });
    Vec::from_iter(scores).join(" ")
}

/// Returns all that the files below a folder hold, and their names.
fn everything_in(folder: &Folder, name: &str) -> String {
    let files = walkdir::WalkDir::new(folder.path(name)).into_iter().flatten();
    let text = |path: &Path| {
        String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
    };
    files.map(|file| format!("{}\n{}", file.file_name().display(), text(file.path()))).collect()
}
