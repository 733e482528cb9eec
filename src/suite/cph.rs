//! Tests saved by the editor extension Competitive Programming Helper.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;

use super::origin::{Origin, file_name, read_text, scratch_folder};
use super::{Case, Suite};
use crate::model::Settings;
use crate::model::units::{parse_duration, parse_size};

pub(super) const FOLDER: &str = ".cph";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Problem {
    tests: Vec<Test>,
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    #[serde(default)]
    interactive: bool,
}

#[derive(Deserialize)]
struct Test {
    input: String,
    #[serde(default)]
    output: String,
}

pub(super) fn is_problem(name: &str) -> bool {
    name.ends_with(".prob")
}

/// One file is one suite. `settings` are those of the suite around it, and win.
pub(super) fn load(origin: &Origin, file: &Path, settings: &Settings) -> Result<Suite> {
    let shown = origin.show(file);
    let problem: Problem = serde_json::from_str(&read_text(file, &shown)?)
        .with_context(|| format!("{shown} is not a CPH problem"))?;
    // Zero stands for no limit given.
    let given = |limit: Option<f64>| limit.filter(|&limit| limit != 0.0);
    let time = given(problem.time_limit).map(|ms| parse_duration(&format!("{ms}ms")));
    let memory = given(problem.memory_limit).map(|megabytes| parse_size(&megabytes.to_string()));
    let own = Settings {
        time_limit: time.transpose().map_err(|cause| anyhow!("{shown}: timeLimit: {cause}"))?,
        memory_limit: memory
            .transpose()
            .map_err(|cause| anyhow!("{shown}: memoryLimit: {cause}"))?,
        ..Settings::default()
    };

    let unpacked = origin.unpacked.clone().map_or_else(scratch_folder, Ok)?;
    let cases = write_cases(&problem, unpacked.path())
        .with_context(|| format!("cannot unpack the tests of {shown}"))?;
    let root = file.parent().unwrap_or(file).to_owned();
    let real_file = file.canonicalize()?;
    let mut secret = vec![root.canonicalize()?, unpacked.path().canonicalize()?];
    secret.extend(real_file.parent().map(Path::to_owned).into_iter().chain(origin.archive.clone()));
    secret.sort();
    secret.dedup();
    Ok(Suite {
        name: source_name(&file_name(file)).to_owned(),
        root,
        settings: settings.clone().over(own),
        groups: Vec::new(),
        cases,
        secret,
        package: None,
        unpaired: Vec::new(),
        _unpacked: Some(unpacked),
    })
}

fn write_cases(problem: &Problem, within: &Path) -> Result<Vec<Case>> {
    let folder = tempfile::tempdir_in(within)?.keep();
    let write = |name: String, text: &str| {
        let path = folder.join(name);
        fs::write(&path, text).map(|()| path)
    };
    let mut cases = Vec::new();
    for (number, test) in (1..).zip(&problem.tests) {
        let input = write(format!("{number}.in"), &test.input)?;
        // An empty box was never filled in, and one side of a dialogue is no answer.
        let has_answer = !test.output.is_empty() && !problem.interactive;
        let answer =
            has_answer.then(|| write(format!("{number}.out"), &test.output)).transpose()?;
        cases.push(Case::new(number.to_string(), input, answer));
    }
    Ok(cases)
}

/// `.A.cpp_DIGEST.prob` holds the tests of `A.cpp`.
fn source_name(file: &str) -> &str {
    let stem = file.trim_end_matches(".prob").trim_start_matches('.');
    let is_digest =
        |text: &str| text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    stem.rsplit_once('_').filter(|(_, digest)| is_digest(digest)).map_or(stem, |(name, _)| name)
}
