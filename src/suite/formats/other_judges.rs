//! The settings of other judges, which are recognised but not read. Judging their cases with the
//! default limits and comparison would give other verdicts than the author meant.

use std::path::{Path, PathBuf};

use super::kattis::lacks_generated_cases;
use super::settings_text::SettingsText;
use super::tps;

/// One kind of file. Its row goes when the format gets a loader.
struct Row {
    judge: &'static str,
    /// How its path ends. A `*` stands for the start of the file's name.
    path: &'static str,
    /// Tells it from an unrelated file of the same name.
    has_content: fn(&SettingsText) -> bool,
}

#[rustfmt::skip]
const TABLE: &[Row] = &[
    Row { judge: "TPS, but without its subtasks.json", path: "problem.json", has_content: is_part_of_tps },
    Row { judge: "UOJ", path: "problem.conf", has_content: |it| it.has_key("n_tests use_builtin_judger use_builtin_checker input_pre time_limit") },
    Row { judge: "sinol", path: "config.yml", has_content: is_sinol },
    Row { judge: "Luogu", path: "config.yml", has_content: |it| it.mentions(".in: .out: .ans:") && it.mentions("timeLimit memoryLimit subtaskId score:") },
    Row { judge: "Library Checker", path: "info.toml", has_content: |it| it.has_key("timelimit") },
    Row { judge: "SYZOJ", path: "data.yml", has_content: |it| it.has_key("specialJudge interactor") || (it.has_key("inputFile subtasks") && it.mentions("cases:")) },
    Row { judge: "cargo-compete", path: "testcases/*.yml", has_content: |it| ["Batch", "Interactive"].contains(&it.value("type")) && it.has_key("timelimit match cases") },
    Row { judge: "BAPCtools", path: "generators/generators.yaml", has_content: |it| lacks_generated_cases(&it.path, &it.text) },
    Row { judge: "Turnt", path: "turnt.toml", has_content: |it| it.has_key("command return_code") || it.mentions("[envs. output.") },
    Row { judge: "trycmd", path: "*.trycmd", has_content: |it| it.has_key("$") },
    Row { judge: "trycmd", path: "*.toml", has_content: |it| it.has_key("bin.name bin.path") },
    Row { judge: "check50", path: ".cs50.yml", has_content: |it| it.has_key("check50") },
    Row { judge: "check50", path: ".cs50.yaml", has_content: |it| it.has_key("check50") },
];

/// A file that holds another judge's settings.
pub(in crate::suite) struct ForeignFile {
    pub path: PathBuf,
    pub judge: &'static str,
}

pub(in crate::suite) fn recognise(path: &Path) -> Option<ForeignFile> {
    let mut rows = TABLE.iter().filter(|row| row.is_named(path)).peekable();
    rows.peek()?;
    let text = SettingsText::read(path)?;
    let row = rows.find(|row| (row.has_content)(&text))?;
    Some(ForeignFile { path: path.to_owned(), judge: row.judge })
}

/// Looks beside a package's folder of cases, for when that folder was given as the suite.
pub(in crate::suite) fn recognise_beside(folder: &Path) -> Option<ForeignFile> {
    folder.ends_with("tests").then(|| recognise(&folder.with_file_name("problem.json")))?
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

/// What TPS exports for CMS has another layout than the task that it was made from.
fn is_part_of_tps(file: &SettingsText) -> bool {
    file.mentions(tps::KEYS) && !file.path.parent().is_some_and(tps::FORMAT.detect)
}

fn is_sinol(file: &SettingsText) -> bool {
    file.has_key("sinol_task_id sinol_contest_type sinol_expected_scores")
        || (file.has_key("time_limit time_limits")
            && file.has_key("memory_limit memory_limits scores title"))
}
