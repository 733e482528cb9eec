//! Files that no report may replace: `run cases --html sol.cpp` lacks the name of the report, and
//! must not destroy the solution.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::suite::is_case_file;
use crate::text::program_kind;

/// Users can add languages, so any other extension may be a source's.
const REPORT_EXTENSIONS: [&str; 9] =
    ["json", "xml", "md", "markdown", "html", "htm", "txt", "log", "tmp"];

/// How each format starts, and what soon follows.
const REPORT_SIGNATURES: [(&str, &str); 6] = [
    ("{\"format\":", "\"runs\":"),
    ("{\"score\":", "\"execution_time\":"),
    ("{\"execution_time\":", "\"output\":"),
    ("<?xml", "name=\"casejudge\""),
    ("## casejudge results", ""),
    ("<!doctype html>", "<title>casejudge: "),
];

/// Whether the regular file at `path` looks like a program or a case, and not like a report.
pub(super) fn must_not_overwrite(path: &Path) -> bool {
    let mut start = Vec::new();
    // What cannot be read goes by its name alone.
    let read = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    if REPORT_SIGNATURES
        .iter()
        .any(|(first, later)| start.starts_with(first) && start.contains(later))
    {
        return false;
    }
    let is_foreign = path
        .extension()
        .is_some_and(|own| !REPORT_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)));
    // `mktemp` makes an empty file with any extension, but an empty answer is an answer.
    (is_foreign && !matches!(read, Ok(0))) || is_case_file(path) || program_kind(path).is_some()
}
