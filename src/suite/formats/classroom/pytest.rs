//! The tests that pytest would find. They are read from the teacher's files, so that each has its
//! share of the points whatever a student's code does.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::steps::Test;
use crate::suite::formats::course::quoted;
use crate::suite::origin::{Origin, file_name, read_text};

pub(super) fn is_test_file(file: &Path) -> bool {
    let name = file_name(file);
    name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
}

/// Returns a test for each of `names`, with its share of the points. Its name ends the `command`.
pub(super) fn each_alone(
    whole: &Test,
    command: &str,
    names: &[String],
) -> impl Iterator<Item = Test> {
    names.iter().map(move |name| Test {
        name: name.split_once("::").unwrap_or_default().1.to_owned(),
        command: format!("{command}{}", quoted(name)),
        points: whole.points / names.len() as f64,
        is_unit_test: true,
        ..whole.clone()
    })
}

/// Returns the names that pytest takes, such as `test_a.py::TestList::test_empty`.
pub(super) fn tests<'a>(
    origin: &Origin,
    folder: &Path,
    files: impl Iterator<Item = &'a PathBuf>,
    warnings: &mut Vec<String>,
) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for file in files {
        let shown = origin.show(&folder.join(file));
        let text = read_text(&folder.join(file), &shown)?;
        if text.contains("parametrize") || text.contains("subTest") {
            warnings.push(format!(
                "{shown}: a test with several sets of values counts once here, and must pass them \
                 all; Classroom gives each set a share of the points"
            ));
        }
        let mut class = None;
        // Every other part lies within a long string.
        let code = text.split("\"\"\"").step_by(2).flat_map(|it| it.split("'''").step_by(2));
        for line in code.flat_map(str::lines) {
            if line.starts_with(char::is_alphabetic) {
                class = line.strip_prefix("class ");
            }
            let Some(function) =
                line.trim_start().trim_start_matches("async ").strip_prefix("def ")
            else {
                continue;
            };
            let is_nested = class.is_none() && line.starts_with([' ', '\t']);
            if !function.starts_with("test") || is_nested {
                continue;
            }
            ensure!(
                class.is_none_or(|it| it.starts_with("Test") || it.contains("TestCase")),
                "{shown}: casejudge cannot tell whether pytest runs the class {}; \
                 start its name with Test, or run pytest with the command grader",
                identifier(class.unwrap_or_default())
            );
            let path = file.to_string_lossy();
            let parts = [Some(&*path), class.map(identifier), Some(identifier(function))];
            let test = Vec::from_iter(parts.into_iter().flatten()).join("::");
            if !found.contains(&test) {
                found.push(test);
            }
        }
    }
    Ok(found)
}

fn identifier(text: &str) -> &str {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
}
