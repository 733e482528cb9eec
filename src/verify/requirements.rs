//! What is demanded of one example program: by its folder, and by `submissions.yaml`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Map, Value};

use super::expectation::{self, ANY, CRASHES};
use crate::model::summary::show_points;
use crate::model::{CaseResult, Run, Verdict};
use crate::suite::{Submission, Suite, read_yaml};

const FILE: &str = "submissions/submissions.yaml";
/// Keys that demand nothing of verdicts.
const OTHER_KEYS: [&str; 5] =
    ["language", "entrypoint", "authors", "model_solution", "use_for_time_limit"];

#[derive(Clone, Default)]
pub(super) struct Requirement {
    /// The cases that it is about; all, if none.
    cases: Option<GlobMatcher>,
    permitted: Option<Vec<Verdict>>,
    required: Option<Vec<Verdict>>,
    /// Bounds included.
    score: Option<[f64; 2]>,
    is_partial: bool,
    has_message: bool,
}

/// How a run falls short of a requirement.
pub(super) enum Shortfall {
    Broken(String),
    /// Other cases could make up for it.
    Unmet(String),
    Unknown(String),
}

/// For each glob over submissions: what it demands on all cases, and then on parts of them.
pub(super) struct Requirements {
    entries: Vec<(GlobMatcher, Vec<Requirement>)>,
    is_strict: bool,
}

impl Requirements {
    pub(super) fn read(suite: &Suite) -> Result<Self> {
        let file = suite.root.join(FILE);
        let top = if file.is_file() { read_yaml(&file, FILE)? } else { Value::Null };
        let is_strict = suite.package.as_ref().is_some_and(|package| !package.is_legacy);
        Ok(Self { entries: parse(&top).context(FILE)?, is_strict })
    }

    /// Empty if nothing is known of the submission's folder.
    pub(super) fn of(&self, submission: &Submission) -> Vec<Requirement> {
        let mut of_folder = expectation::of_folder(&submission.folder).map(|expectation| {
            let tolerated = if self.is_strict { &[] } else { expectation.tolerated };
            Requirement {
                permitted: Some([&[Verdict::Ac], expectation.required, tolerated].concat()),
                required: Some(expectation.required.to_vec()),
                is_partial: expectation.is_partial,
                ..Requirement::default()
            }
        });
        let mut all = Vec::new();
        for (glob, own) in self.entries.iter().filter(|(glob, _)| covers(glob, &submission.name)) {
            // Under the folder's very name, keys replace the folder's instead of adding to them.
            if let Some(usual) =
                of_folder.as_mut().filter(|_| glob.glob().glob() == submission.folder)
            {
                usual.permitted.take_if(|_| own[0].permitted.is_some());
                usual.required.take_if(|_| own[0].required.is_some());
            }
            all.extend(own.iter().filter(|requirement| requirement.demands_anything()).cloned());
        }
        of_folder.into_iter().chain(all).collect()
    }
}

impl Requirement {
    fn demands_anything(&self) -> bool {
        self.permitted.is_some()
            || self.required.is_some()
            || self.score.is_some()
            || self.has_message
    }

    pub(super) fn admits_compile_error(&self) -> bool {
        self.required.as_deref() == Some(&[Verdict::Ce])
    }

    pub(super) fn shortfall(&self, run: &Run) -> Option<Shortfall> {
        let is_about = |case: &&CaseResult| {
            let name = case.name.strip_prefix("data/").unwrap_or(&case.name);
            self.cases.as_ref().is_none_or(|glob| covers(glob, name))
        };
        let cases = || run.cases.iter().filter(is_about);
        let part = self.cases.as_ref().map(|glob| glob.glob().glob());
        let place = part.map(|part| format!(" in {part}")).unwrap_or_default();
        let permitted = self.permitted.as_deref().unwrap_or(ANY);
        if let Some(case) = cases().find(|case| !permitted.contains(&case.verdict)) {
            let (verdict, name, why) = (case.verdict, &case.name, case.headline());
            return Some(Shortfall::Broken(format!(
                "must not get {verdict}{place}; {name}: {why}"
            )));
        }
        let required = self.required.as_deref().unwrap_or(ANY);
        if !cases().any(|case| required.contains(&case.verdict)) {
            let codes = Vec::from_iter(required.iter().map(|verdict| verdict.code())).join(" or ");
            return Some(Shortfall::Unmet(match cases().next() {
                Some(_) => format!("no case{place} gives it {codes}"),
                None => format!("there is no case{place}"),
            }));
        }
        if self.is_partial && !run.score.is_some_and(|own| 0.0 < own && own < run.max_score) {
            let points = show_points(run.score, run.max_score);
            return Some(Shortfall::Unmet(format!(
                "must earn some points but not all, not {points}"
            )));
        }
        if let Some([least, most]) = self.score {
            let group = |name| run.groups.iter().find(|group| group.name == name)?.score;
            let Some(score) = part.filter(|&part| part != "secret").map_or(run.score, group) else {
                return Some(Shortfall::Unknown(format!(
                    "`score`{place}: that is no scored group"
                )));
            };
            if !(least - 1e-6..=most + 1e-6).contains(&score) {
                let text = format!("must score from {least} to {most}{place}, not {score}");
                return Some(Shortfall::Unmet(text));
            }
        }
        self.has_message.then(|| Shortfall::Unknown(format!("`message` in {FILE} is not checked")))
    }
}

/// Whether the glob matches `name` or a folder that it lies in.
fn covers(glob: &GlobMatcher, name: &str) -> bool {
    Path::new(name).ancestors().any(|path| path != Path::new("") && glob.is_match(path))
}

fn parse(top: &Value) -> Result<Vec<(GlobMatcher, Vec<Requirement>)>> {
    let entry = |(key, value): (&String, &Value)| {
        Ok((glob(key)?, requirements(None, value).with_context(|| format!("`{key}`"))?))
    };
    map(top)?.iter().map(entry).collect()
}

fn requirements(cases: Option<GlobMatcher>, value: &Value) -> Result<Vec<Requirement>> {
    let (mut own, mut parts) = (Requirement { cases, ..Requirement::default() }, Vec::new());
    for (key, value) in &map(value)? {
        let place = || format!("`{key}`");
        match key.as_str() {
            "permitted" => own.permitted = Some(verdicts(value).with_context(place)?),
            "required" => own.required = Some(verdicts(value).with_context(place)?),
            "score" => own.score = Some(range(value).context("`score`: give a number, or two")?),
            "message" => own.has_message = value != "",
            key if OTHER_KEYS.contains(&key) => {}
            _ => {
                ensure!(own.cases.is_none() && value.is_object(), "unknown key `{key}`");
                parts.extend(requirements(Some(glob(key)?), value).with_context(place)?);
            }
        }
    }
    parts.insert(0, own);
    Ok(parts)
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
