//! Tests saved by the editor extension Competitive Programming Helper.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::contest::limit;
use super::{FileFormat, suite_of};
use crate::model::Mode;
use crate::model::units::{parse_duration, parse_size};
use crate::settings::Layer;
use crate::suite::origin::{file_name, read_text};
use crate::suite::{Case, Source, Suite};
use crate::text::visible;

pub(super) const FORMAT: FileFormat =
    FileFormat { name: "cph", detect: |name| name.ends_with(".prob"), folder: ".cph", load };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Problem {
    tests: Vec<Test>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    #[serde(default)]
    interactive: bool,
    custom_checker_path: Option<String>,
}

#[derive(Deserialize)]
struct Test {
    input: String,
    #[serde(default)]
    output: String,
}

fn load(file: &Path, shown: &str, warnings: &mut Vec<String>) -> Result<Suite> {
    let problem: Problem = serde_json::from_str(&read_text(file, shown)?)
        .with_context(|| format!("{shown} is not a CPH problem"))?;
    // Zero stands for no limit given.
    let given = |limit: Option<f64>| limit.filter(|&limit| limit != 0.0);
    let time = given(problem.time_limit).map(|ms| format!("{ms}ms"));
    let settings = Layer {
        time_limit: limit("timeLimit", time, parse_duration).context(shown.to_owned())?,
        memory_limit: limit("memoryLimit", given(problem.memory_limit), parse_size)
            .context(shown.to_owned())?,
        compare: Some(Mode::TrimmedLines),
        ..Layer::default()
    };
    if let Some(checker) = problem.custom_checker_path.filter(|path| !path.trim().is_empty()) {
        warnings.push(format!(
            "{shown}: its checker {} is not used, as CPH calls checkers in a way of its own; \
             outputs are compared with the answers unless you give --checker",
            visible(checker.trim())
        ));
    }

    let case = |(number, test): (usize, Test)| {
        // An empty box was never filled in, and one side of a dialogue is no answer.
        let has_answer = !test.output.is_empty() && !problem.interactive;
        let answer = has_answer.then(|| Source::Text(test.output.into()));
        Case::new(number.to_string(), Source::Text(test.input.into()), answer)
    };
    let name = source_name(&file_name(file)).to_owned();
    Ok(Suite { name, ..suite_of((1..).zip(problem.tests).map(case).collect(), settings) })
}

/// `.A.cpp_DIGEST.prob` holds the tests of `A.cpp`.
fn source_name(file: &str) -> &str {
    let stem = file.trim_end_matches(".prob").trim_start_matches('.');
    let is_digest =
        |text: &str| text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    stem.rsplit_once('_').filter(|(_, digest)| is_digest(digest)).map_or(stem, |(name, _)| name)
}
