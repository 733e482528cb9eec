//! `@EXPECTED_RESULTS@`, by which a source names its own verdicts, as DOMjudge has it.

use std::path::Path;

use super::folders;
use crate::files::start_of_file;
use crate::model::Verdict;
use crate::model::units::MIB;
use crate::suite::Requirement;

const TAG: &str = "@expected_results@:";
/// Only this much of each file is searched.
const MOST_BYTES: u64 = MIB;

/// Returns what the first tag in the program's files demands.
pub(super) fn requirement(program: &Path) -> Option<Requirement> {
    let files = walkdir::WalkDir::new(program).sort_by_file_name().into_iter().flatten();
    let words = files.filter(|entry| entry.path().is_file()).find_map(|file| {
        let bytes = start_of_file(file.path(), MOST_BYTES).ok()?;
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        Some(text.split_once(TAG)?.1.lines().next().unwrap_or_default().to_owned())
    })?;
    let mut verdicts = Vec::new();
    // The end of a comment may follow the last word.
    for word in
        words.split(',').map(|word| word.trim_matches(|character: char| !character.is_alphabetic()))
    {
        match (word, folders::of_folder(word)) {
            ("no-output", _) => verdicts.push(Verdict::Wa),
            ("output-limit", _) => verdicts.push(Verdict::Ole),
            (_, Some(row)) => verdicts.extend(row.required),
            (_, None) => {
                let unchecked = Some(format!("@EXPECTED_RESULTS@ names no verdict by {word:?}"));
                return Some(Requirement { unchecked, ..Requirement::default() });
            }
        }
    }
    Some(Requirement { overall: Some(verdicts), ..Requirement::default() })
}
