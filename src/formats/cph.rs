//! Tests saved by the editor extension Competitive Programming Helper.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::contest::limit;
use super::defaults::suite_of;
use super::discovery::origin::read_text;
use super::loader::FileFormat;
use super::settings_file::{LARGEST_WITH_CASES, MOST_CASES, check_size, loosely};
use crate::check::protocol::{INPUT, OUTPUT};
use crate::files::{folder_of, visible};
use crate::model::Mode;
use crate::model::units::{parse_duration, parse_size};
use crate::settings::{Layer, ProgramSpec, Protocol};
use crate::suite::names::file_name;
use crate::suite::{Case, CaseRules, Source, Suite};

pub(super) const FORMAT: FileFormat =
    FileFormat { name: "cph", detect: |name| name.ends_with(".prob"), folder: ".cph", load };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CphProblem {
    tests: Vec<CphTest>,
    #[serde(default, deserialize_with = "loosely")]
    time_limit: Option<f64>,
    #[serde(default, deserialize_with = "loosely")]
    memory_limit: Option<f64>,
    #[serde(default, deserialize_with = "loosely")]
    interactive: bool,
    custom_checker_path: Option<String>,
}

#[derive(Deserialize)]
struct CphTest {
    input: String,
    #[serde(default)]
    output: String,
}

fn load(file: &Path, shown: &str, stated: &Layer) -> Result<Suite> {
    check_size(file, shown, LARGEST_WITH_CASES)?;
    let problem: CphProblem = serde_json::from_str(&read_text(file, shown)?)
        .with_context(|| format!("{shown} is not a CPH problem"))?;
    ensure!(
        problem.tests.len() <= MOST_CASES,
        "{shown} has more than the limit of {MOST_CASES} cases"
    );
    // Zero stands for no limit given.
    let given = |limit: Option<f64>| limit.filter(|&limit| limit != 0.0);
    let time = given(problem.time_limit).map(|ms| format!("{ms}ms"));
    let mut settings = Layer {
        time_limit: limit("timeLimit", time, parse_duration).context(shown.to_owned())?,
        memory_limit: limit("memoryLimit", given(problem.memory_limit), parse_size)
            .context(shown.to_owned())?,
        compare: Some(Mode::TrimmedLines),
        ..Layer::default()
    };
    let mut rules = CaseRules::default();
    let named = problem.custom_checker_path.as_deref().map(str::trim);
    let is_replaced = stated.checker.is_some() || stated.states_comparison();
    if let Some(named) = named.filter(|path| !path.is_empty() && !is_replaced) {
        let checker = find_checker(file, named).with_context(|| {
            format!(
                "{shown}: its checker {} is missing; put it beside the source, or give another \
                 with --checker",
                visible(named)
            )
        })?;
        settings.checker = Some(ProgramSpec::Path(checker));
        settings.protocol = Some(Protocol::Simple);
        rules.only_checker_arguments = true;
        rules.checker_arguments = vec![INPUT.to_owned(), OUTPUT.to_owned()];
    }

    let case = |(number, test): (usize, CphTest)| {
        // An empty box was never filled in, and one side of a dialogue is no answer.
        let has_answer =
            (!test.output.is_empty() || settings.checker.is_some()) && !problem.interactive;
        let answer = has_answer.then(|| Source::Text(test.output.into()));
        Case { rules: 1, ..Case::new(number.to_string(), Source::Text(test.input.into()), answer) }
    };
    let name = source_name(&file_name(file)).to_owned();
    let cases = (1..).zip(problem.tests).map(case).collect();
    Ok(Suite { name, rules: vec![CaseRules::default(), rules], ..suite_of(cases, settings) })
}

/// The path is usually a whole one, and may be of another machine. The source lies beside `.cph`.
fn find_checker(file: &Path, named: &str) -> Option<PathBuf> {
    let folder = folder_of(folder_of(file));
    let name = named.rsplit(['/', '\\']).next()?;
    [folder.join(named), folder.join(name)].into_iter().find(|path| path.is_file())
}

/// `.A.cpp_DIGEST.prob` holds the tests of `A.cpp`.
fn source_name(file: &str) -> &str {
    let stem = file.trim_end_matches(".prob").trim_start_matches('.');
    let is_digest =
        |text: &str| text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    stem.rsplit_once('_').filter(|(_, digest)| is_digest(digest)).map_or(stem, |(name, _)| name)
}
