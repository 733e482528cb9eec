//! `solutions.json`: the verdict that each solution should get.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::{ProblemJson, TaskType, read_data, read_json};
use crate::formats::contest::Package;
use crate::formats::contest::labels::{FAILURES, TAKES_OUTPUTS, only, some, with_exceptions};
use crate::model::Verdict::{Ac, Mle, Re, Tle, Wa};
use crate::suite::{Example, Requirement};

const FILE: &str = "solutions.json";
const MODEL: &str = "model_solution";

#[derive(Deserialize)]
struct Label {
    verdict: String,
    /// Other verdicts, by subtask.
    #[serde(default)]
    except: BTreeMap<String, String>,
}

fn labels(package: &Package) -> Result<BTreeMap<String, Label>> {
    if package.has(FILE) { read_json(package, FILE) } else { Ok(BTreeMap::new()) }
}

pub(super) fn model(package: &Package) -> Result<Option<PathBuf>> {
    let model = labels(package)?.into_iter().find(|(_, label)| label.verdict == MODEL);
    Ok(model.and_then(|(name, _)| package.file(&format!("solution/{name}")).ok()))
}

pub(super) fn read(root: &Path) -> Result<Vec<Example>> {
    let package = Package::at(root);
    let problem: ProblemJson = read_json(&package, super::FILE)?;
    let data = &read_data(&package, &problem)?;
    let cases = data.subtasks().flat_map(|subtask| {
        subtask.tests.iter().map(|&test| (&*subtask.name, &*data.tests[test].name))
    });
    let cases = Vec::from_iter(cases);
    let requirements = |label: &Label| {
        if problem.kind == TaskType::OutputOnly {
            return Err(TAKES_OUTPUTS);
        }
        let exceptions =
            label.except.iter().map(|(name, verdict)| Ok((&**name, of_verdict(verdict)?)));
        let exceptions = exceptions.collect::<Result<_, &str>>()?;
        Ok(with_exceptions(of_verdict(&label.verdict)?, exceptions, &cases))
    };
    let example = |(name, label): (String, Label)| {
        let (name, requirements) = (format!("solution/{name}"), requirements(&label));
        let is_accepted = [MODEL, "correct"].contains(&&*label.verdict)
            && label.except.is_empty()
            && requirements.is_ok();
        Ok(Example { path: package.path(&name)?, name, is_accepted, requirements })
    };
    labels(&package)?.into_iter().map(example).collect()
}

fn of_verdict(verdict: &str) -> Result<Requirement, &'static str> {
    Ok(match verdict {
        MODEL | "correct" => only(&[Ac]),
        "incorrect" => some(&[Wa]),
        "time_limit" => some(&[Tle]),
        // TPS has one verdict for both.
        "memory_limit" | "runtime_error" => some(&[Re, Mle]),
        "time_limit_and_runtime_error" => some(&[Tle, Re, Mle]),
        "failed" => some(FAILURES),
        "partially_correct" => Requirement { is_partial: true, ..some(&[Wa]) },
        _ => return Err("its verdict is unknown"),
    })
}
