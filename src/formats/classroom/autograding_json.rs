//! GitHub Classroom's older file, `autograding.json`.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::steps::{ClassroomTest, amount, field, minutes};
use crate::model::{ClassroomGrader, ClassroomMethod, Mode};
use crate::suite::Source;

pub(super) fn read(text: &str) -> Result<Vec<ClassroomTest>> {
    let file: Value = serde_json::from_str(text).context("it is not valid JSON")?;
    let tests = file["tests"].as_array().context("it has no list of `tests`")?;
    let numbered = (1..).zip(tests);
    numbered.map(|(number, test)| read_test(test).context(format!("test {number}"))).collect()
}

fn read_test(test: &Value) -> Result<ClassroomTest> {
    let text = |key| field(test, key);
    let method = match &*text("comparison")? {
        "exact" => ClassroomMethod::Exact,
        "regex" => ClassroomMethod::Regex,
        _ => ClassroomMethod::Contains,
    };
    let (command, input, output) = (text("run")?, text("input")?, text("output")?);
    ensure!(!command.trim().is_empty(), "it has nothing to `run`");
    let is_compared = !(input.is_empty() && output.is_empty());
    let answer = (Source::Text(output.into()), Mode::Classroom(ClassroomGrader::Json, method));
    Ok(ClassroomTest {
        name: text("name")?,
        setup: text("setup")?,
        command,
        input: Source::Text(input.into()),
        answer: is_compared.then_some(answer),
        timeout: minutes("timeout", &text("timeout")?, 1.0)?,
        points: amount("points", &text("points")?)?,
        ..ClassroomTest::default()
    })
}
