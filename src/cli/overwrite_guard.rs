//! Files that no report may replace: `run cases --html sol.cpp` lacks the name of the report, and
//! must not destroy the solution.

use std::path::Path;

use crate::files::{has_extension, program_kind, start_of_file};
use crate::formats::is_case_file;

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
    // What cannot be read goes by its name alone.
    let read = start_of_file(path, 1024).ok();
    let start = String::from_utf8_lossy(read.as_deref().unwrap_or_default());
    let is_report =
        |(first, later): &(&str, &str)| start.starts_with(first) && start.contains(later);
    if REPORT_SIGNATURES.iter().any(is_report) {
        return false;
    }
    let is_foreign = path.extension().is_some() && !has_extension(path, &REPORT_EXTENSIONS);
    // `mktemp` makes an empty file with any extension, but an empty answer is an answer.
    (is_foreign && read != Some(Vec::new())) || is_case_file(path) || program_kind(path).is_some()
}
