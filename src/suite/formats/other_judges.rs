//! The settings of other judges, which are recognised but not read. Judging their cases with the
//! default limits and comparison would give other verdicts than the author meant.

use std::path::{Path, PathBuf};

use super::kattis::lacks_generated_cases;
use crate::model::units::MIB;
use crate::suite::origin::read_text;

/// One kind of file. Its row goes when the format gets a loader.
struct Row {
    judge: &'static str,
    /// How its path ends. A `*` stands for the start of the file's name.
    path: &'static str,
    /// Tells it from an unrelated file of the same name.
    has_content: fn(&Text<'_>) -> bool,
}

#[rustfmt::skip]
const TABLE: &[Row] = &[
    Row { judge: "CMS", path: "task.yaml", has_content: |it| it.has_key("time_limit memory_limit memlimit n_input infile outfile token_mode") },
    Row { judge: "TPS", path: "problem.json", has_content: |it| it.mentions("\"time_limit\" \"memory_limit\" \"has_grader\"") },
    Row { judge: "DMOJ", path: "init.yml", has_content: |it| it.has_key("test_cases pretest_test_cases") || it.value("archive").ends_with(".zip") },
    Row { judge: "Hydro", path: "config.yaml", has_content: is_hydro },
    Row { judge: "UOJ", path: "problem.conf", has_content: |it| it.has_key("n_tests use_builtin_judger use_builtin_checker input_pre time_limit") },
    Row { judge: "sinol", path: "config.yml", has_content: is_sinol },
    Row { judge: "Luogu", path: "config.yml", has_content: |it| it.mentions(".in: .out: .ans:") && it.mentions("timeLimit memoryLimit subtaskId score:") },
    Row { judge: "Library Checker", path: "info.toml", has_content: |it| it.has_key("timelimit") },
    Row { judge: "SYZOJ", path: "data.yml", has_content: |it| it.has_key("specialJudge interactor") || (it.has_key("inputFile subtasks") && it.mentions("cases:")) },
    Row { judge: "cargo-compete", path: "testcases/*.yml", has_content: |it| ["Batch", "Interactive"].contains(&it.value("type")) && it.has_key("timelimit match cases") },
    Row { judge: "BAPCtools", path: "generators/generators.yaml", has_content: |it| lacks_generated_cases(it.path, it.text) },
    Row { judge: "Turnt", path: "turnt.toml", has_content: |it| it.has_key("command return_code") || it.mentions("[envs. output.") },
    Row { judge: "trycmd", path: "*.trycmd", has_content: |it| it.has_key("$") },
    Row { judge: "trycmd", path: "*.toml", has_content: |it| it.has_key("bin.name bin.path") },
    Row { judge: "check50", path: ".cs50.yml", has_content: |it| it.has_key("check50") },
    Row { judge: "check50", path: ".cs50.yaml", has_content: |it| it.has_key("check50") },
];

/// No judge's settings are larger, so such a file is data.
const LARGEST_FILE: u64 = 16 * MIB;

/// A file that holds another judge's settings.
pub(in crate::suite) struct ForeignFile {
    pub path: PathBuf,
    pub judge: &'static str,
}

pub(in crate::suite) fn recognise(path: &Path) -> Option<ForeignFile> {
    let mut rows = TABLE.iter().filter(|row| row.is_named(path)).peekable();
    rows.peek()?;
    path.metadata().ok().filter(|metadata| metadata.len() <= LARGEST_FILE)?;
    let text = Text { path, text: &read_text(path, "").ok()? };
    let row = rows.find(|row| (row.has_content)(&text))?;
    Some(ForeignFile { path: path.to_owned(), judge: row.judge })
}

/// Looks beside a package's folder of cases, for when that folder was given as the suite.
pub(in crate::suite) fn recognise_beside(folder: &Path) -> impl Iterator<Item = ForeignFile> {
    let names = ["problem.json"].into_iter().filter(|_| folder.ends_with("tests"));
    names.filter_map(|name| recognise(&folder.with_file_name(name)))
}

impl Row {
    fn is_named(&self, path: &Path) -> bool {
        // Every file of a suite is asked, so the cheap test comes first.
        let (bytes, pattern) = (path.as_os_str().as_encoded_bytes(), self.path.as_bytes());
        if !bytes.ends_with(&pattern[pattern.len() - ".yml".len()..]) {
            return false;
        }
        let Some((folder, ending)) = self.path.split_once('*') else {
            return path.ends_with(self.path);
        };
        bytes.ends_with(ending.as_bytes()) && path.parent().is_some_and(|it| it.ends_with(folder))
    }
}

/// A file's text. It is not parsed, since a file with a syntax error still states limits.
struct Text<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Text<'_> {
    /// Whether it holds any of `words`, which spaces separate.
    fn mentions(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.text.contains(word))
    }

    /// Whether a line that is not indented starts with any of `keys`, which spaces separate.
    fn has_key(&self, keys: &str) -> bool {
        keys.split(' ').any(|key| self.after(key).is_some())
    }

    /// Returns the value on the line of `key`, without quotes or a comment.
    fn value(&self, key: &str) -> &str {
        let value = self.after(key).and_then(|rest| rest.split('#').next());
        value.unwrap_or_default().trim_matches([' ', '\t', ':', '=', '"', '\''])
    }

    fn after(&self, key: &str) -> Option<&str> {
        let mut rests = self.text.lines().filter_map(|line| line.strip_prefix(key));
        rests.find(|rest| rest.starts_with([':', '=', ' ', '\t']))
    }
}

fn is_hydro(file: &Text<'_>) -> bool {
    // `time` and `memory` are common keys, so their values must be a number with Hydro's units.
    let has_unit = |key, units: &[&str]| {
        let value = file.value(key);
        let unit = value.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
        unit.len() < value.len() && units.contains(&&*unit.to_lowercase())
    };
    file.has_key("checker_type interactor user_extra_files judge_extra_files")
        || [".cc", ".cpp"].iter().any(|ending| file.value("checker").ends_with(ending))
        || has_unit("time", &["s", "ms"])
        || (has_unit("time", &[""]) && file.has_key("memory"))
        || (has_unit("memory", &["k", "kb", "m", "mb", "g", "gb"])
            && ["default", "interactive"].contains(&file.value("type")))
        || (file.has_key("subtasks cases") && file.mentions("input:") && file.mentions(".in"))
}

fn is_sinol(file: &Text<'_>) -> bool {
    file.has_key("sinol_task_id sinol_contest_type sinol_expected_scores")
        || (file.has_key("time_limit time_limits")
            && file.has_key("memory_limit memory_limits scores title"))
}
