//! What `submissions.yaml` demands of example programs.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Map, Value};

use super::folders::CRASHES;
use crate::formats::settings_file::unquoted;
use crate::model::Verdict;
use crate::suite::{Requirement, Subset};

pub(super) const FILE: &str = "submissions/submissions.yaml";
/// Keys that demand nothing of verdicts.
const OTHER_KEYS: [&str; 4] = ["language", "entrypoint", "authors", "model_solution"];

/// Whether the glob matches `name` or a folder that it lies in.
pub(super) fn covers(glob: &GlobMatcher, name: &str) -> bool {
    Path::new(name).ancestors().any(|path| path != Path::new("") && glob.is_match(path))
}

/// Returns each glob over submissions with what it demands: on all cases, and then on parts.
pub(super) fn parse(top: &Value) -> Result<Vec<(GlobMatcher, Vec<Requirement>)>> {
    let entry = |(key, value): (&String, &Value)| {
        Ok((glob(key)?, requirements(None, value).with_context(|| format!("`{key}`"))?))
    };
    map(top)?.iter().map(entry).collect()
}

/// Returns the `entrypoint` that is given for a submission.
pub(super) fn entry_point<'a>(top: &'a Value, name: &str) -> Option<&'a str> {
    let mut own = top
        .as_object()?
        .iter()
        .filter(|entry| glob(entry.0).is_ok_and(|matcher| covers(&matcher, name)));
    own.find_map(|(_, value)| value["entrypoint"].as_str())
}

fn requirements(part: Option<Subset>, value: &Value) -> Result<Vec<Requirement>> {
    let (mut own, mut parts) = (Requirement { part, ..Requirement::default() }, Vec::new());
    for (key, value) in &map(value)? {
        let place = || format!("`{key}`");
        match key.as_str() {
            "permitted" => own.permitted = Some(verdicts(value).with_context(place)?),
            "required" => own.required = Some(verdicts(value).with_context(place)?),
            "score" => {
                own.score = Some(range(&unquoted(value)).context("`score`: give a number, or two")?)
            }
            "message" => {
                own.unchecked = (value != "").then(|| format!("`message` in {FILE} is not checked"))
            }
            "use_for_time_limit" => own.is_untimed = unquoted(value) == false,
            key if OTHER_KEYS.contains(&key) => {}
            _ => {
                ensure!(own.part.is_none() && value.is_object(), "unknown key `{key}`");
                parts.extend(requirements(Some(part_named(key)?), value).with_context(place)?);
            }
        }
    }
    let bound = Requirement { part: own.part.clone(), ..Requirement::default() };
    match &unquoted(&value["use_for_time_limit"]) {
        Value::Null | Value::Bool(_) => {}
        word if word == "lower" => {
            let permitted = Some([&[Verdict::Ac, Verdict::Wa], CRASHES].concat());
            parts.push(Requirement { permitted, ..bound });
        }
        word if word == "upper" => {
            parts.push(Requirement { required: Some(vec![Verdict::Tle]), ..bound })
        }
        _ => bail!("`use_for_time_limit`: give true, false, lower or upper"),
    }
    parts.insert(0, own);
    Ok(parts)
}

fn part_named(name: &str) -> Result<Subset> {
    let (glob, name) = (glob(name)?, name.trim_end_matches('/').to_owned());
    let holds = move |case: &str| covers(&glob, case.strip_prefix("data/").unwrap_or(case));
    Ok(Subset { has_whole_score: name == "secret", name, holds: Arc::new(holds) })
}

fn map(value: &Value) -> Result<Map<String, Value>> {
    match value {
        Value::Null => Ok(Map::new()),
        Value::Object(map) => Ok(map.clone()),
        _ => bail!("give lines of the form `key: value`"),
    }
}

fn glob(text: &str) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(text.trim_end_matches('/')).literal_separator(true).build()?;
    Ok(glob.compile_matcher())
}

fn verdicts(value: &Value) -> Result<Vec<Verdict>> {
    let meaning = |word: &Value| match word.as_str()? {
        "AC" => Some(&[Verdict::Ac][..]),
        "WA" => Some(&[Verdict::Wa][..]),
        "TLE" => Some(&[Verdict::Tle][..]),
        "RTE" => Some(CRASHES),
        _ => None,
    };
    let list = value.as_array().filter(|list| !list.is_empty());
    let lists: Option<Vec<_>> = list.and_then(|list| list.iter().map(meaning).collect());
    Ok(lists.context("give a list of AC, WA, TLE and RTE")?.concat())
}

fn range(value: &Value) -> Option<[f64; 2]> {
    match value.as_array().map(Vec::as_slice) {
        Some([least, most]) => Some([least.as_f64()?, most.as_f64()?]),
        _ => Some([value.as_f64()?; 2]),
    }
}
