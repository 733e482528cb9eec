//! Subtasks and their cases, as listed or as found by their names.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::HydroFiles;
use crate::formats::contest::{Draft, Package, limit, refuse_unknown_keys, text_of, unsupported};
use crate::formats::discovery::listing::Listing;
use crate::formats::loader::Loading;
use crate::formats::plain::{case_name, pair};
use crate::formats::settings_file::{Loose, loosely, or_default};
use crate::model::units::{is_number, parse_duration, parse_size};
use crate::model::{Formula, Group, Scoring, Total};
use crate::settings::{Layer, Protocol};
use crate::suite::names::name_in;
use crate::suite::{Case, CaseRules, Source};

const FULL_SCORE: f64 = 100.0;

#[derive(Default, Deserialize)]
pub(super) struct HydroLimits {
    pub time: Option<Value>,
    pub memory: Option<Value>,
    /// The keys beside them that nothing reads.
    #[serde(flatten)]
    pub other: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct HydroSubtask {
    #[serde(deserialize_with = "loosely")]
    id: Option<u64>,
    #[serde(rename = "type", deserialize_with = "or_default")]
    kind: SubtaskKind,
    #[serde(deserialize_with = "loosely")]
    score: f64,
    #[serde(rename = "if", deserialize_with = "or_default")]
    requires: Vec<Loose<u64>>,
    #[serde(deserialize_with = "or_default")]
    cases: Vec<TestCase>,
    #[serde(flatten)]
    limits: HydroLimits,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum SubtaskKind {
    #[default]
    Min,
    Max,
    Sum,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TestCase {
    input: Option<String>,
    output: Option<String>,
    #[serde(deserialize_with = "loosely")]
    score: f64,
    #[serde(flatten)]
    limits: HydroLimits,
}

/// Returns the subtasks with their cases. If none are listed, they are found by their files' names.
pub(super) fn complete(
    mut subtasks: Vec<HydroSubtask>,
    cases: Vec<TestCase>,
    files: &HydroFiles<'_>,
    loading: &mut Loading<'_>,
) -> Result<Vec<HydroSubtask>> {
    if !cases.is_empty() {
        return Ok(vec![HydroSubtask { kind: SubtaskKind::Sum, cases, ..HydroSubtask::default() }]);
    }
    if subtasks.iter().any(|subtask| !subtask.cases.is_empty()) {
        return Ok(subtasks);
    }
    let root = files.package.root.join(files.folder);
    let found = ["", "input", "output"].map(|folder| Package::at(&root).files_in(folder)).concat();
    let mut listing = Listing { root: root.clone(), files: found, ..Listing::default() };
    let ids = subtasks.iter().enumerate().rev().map(|(index, subtask)| (subtask.id, index));
    let mut places = BTreeMap::from_iter(ids);
    for case in pair(loading.origin, &mut listing, loading.warnings)? {
        let name = |path| name_in(&root, path).into_owned();
        let Some(output) = case.answer().and_then(Source::path).map(|path| name(path)) else {
            continue;
        };
        let number = subtask_number(&case.name);
        let id = Some(number.unwrap_or(1));
        let index = *places.entry(id).or_insert_with(|| {
            let kind = if number.is_some() { SubtaskKind::Min } else { SubtaskKind::Sum };
            subtasks.push(HydroSubtask { id, kind, ..HydroSubtask::default() });
            subtasks.len() - 1
        });
        let (input, output) = (Some(name(case.path())), Some(output));
        subtasks[index].cases.push(TestCase { input, output, ..TestCase::default() });
    }
    Ok(subtasks)
}

/// `a2-7` and `2_7` are in subtask 2.
fn subtask_number(case: &str) -> Option<u64> {
    let (start, _) = case.rsplit_once(['-', '_']).filter(|(_, last)| is_number(last))?;
    start[start.trim_end_matches(|character: char| character.is_ascii_digit()).len()..].parse().ok()
}

/// Gives those without a score what is left of `total`, in whole points. The last get any more.
fn share(total: f64, mut scores: Vec<&mut f64>) {
    let mut left = (total - scores.iter().map(|number| **number).sum::<f64>()).max(0.0);
    scores.retain(|score| **score == 0.0);
    for (open, score) in (1..=scores.len()).rev().zip(scores) {
        *score = if open == 1 { left } else { (left / open as f64).floor() };
        left -= *score;
    }
}

pub(super) fn add(
    mut subtasks: Vec<HydroSubtask>,
    usual: &HydroLimits,
    rules: &CaseRules,
    files: &HydroFiles<'_>,
    stated: &Layer,
    draft: &mut Draft,
) -> Result<()> {
    if subtasks.iter().all(|subtask| subtask.id.is_some()) {
        subtasks.sort_by_key(|subtask| subtask.id);
    }
    share(FULL_SCORE, subtasks.iter_mut().map(|subtask| &mut subtask.score).collect());
    for (number, mut subtask) in (1..).zip(subtasks) {
        if subtask.kind == SubtaskKind::Sum {
            share(subtask.score, subtask.cases.iter_mut().map(|case| &mut case.score).collect());
        }
        let of_cases = subtask.cases.iter().flat_map(|case| case.limits.other.keys());
        refuse_unknown_keys(subtask.limits.other.keys().chain(of_cases), "id")?;
        let (mut members, mut scores) = (Vec::new(), Vec::new());
        for case in &subtask.cases {
            let levels = [&case.limits, &subtask.limits, usual];
            let time_limit = set_limits(levels, stated, &mut draft.suite.settings)?;
            let source = |name: &Option<String>| match name.as_deref() {
                None | Some("" | "/dev/null") => Ok(Source::empty()),
                Some(name) => files.find(name).map(Source::File),
            };
            let input = source(&case.input)?;
            let name = input.path().map(|path| case_name(&name_in(&files.package.root, path)));
            let name = name.unwrap_or((draft.suite.cases.len() + 1).to_string());
            let is_own = case.score != 0.0 || subtask.kind == SubtaskKind::Sum;
            scores.push(if is_own { case.score } else { subtask.score });
            let points = scores.last().copied().filter(|_| subtask.kind != SubtaskKind::Min);
            let mut rules = CaseRules { time_limit, ..rules.clone() };
            if draft.suite.settings.protocol == Some(Protocol::Hydro) {
                rules.full_score = scores.last().copied().filter(|&score| score > 0.0);
            }
            let case = Case {
                points,
                hidden: true,
                ..Case::new(name, input, Some(source(&case.output)?))
            };
            members.push(draft.add_case(case, rules)?);
        }
        let name = |id: &u64| format!("subtask {id}");
        let mut group = Group {
            name: name(&subtask.id.unwrap_or(number)),
            requires: subtask.requires.iter().map(|id| name(&id.0)).collect(),
            ..Group::default()
        };
        let scores = scores.into_iter();
        (group.points, group.scoring) = match subtask.kind {
            SubtaskKind::Min => (scores.fold(subtask.score, f64::min), Scoring::Min),
            SubtaskKind::Sum => (scores.fold(0.0, |sum, score| sum + score), Scoring::Each),
            SubtaskKind::Max => {
                group.formula = Some(Formula { total: Total::Max, ..Formula::default() });
                (scores.fold(0.0, f64::max), Scoring::Each)
            }
        };
        draft.add_group(group, &members)?;
    }
    Ok(())
}

/// Makes the first case's limits the suite's. Returns this case's time limit if it is another.
fn set_limits(
    levels: [&HydroLimits; 3],
    stated: &Layer,
    settings: &mut Layer,
) -> Result<Option<Duration>> {
    let time =
        levels.iter().find_map(|limits| limits.time.as_ref()).map_or("1s".to_owned(), text_of);
    let time = if time.ends_with(|character: char| character.is_ascii_digit()) {
        time + "ms"
    } else {
        time
    };
    let time = limit("time", Some(time), parse_duration)?;
    let memory =
        levels.iter().find_map(|limits| limits.memory.as_ref()).map_or("256m".to_owned(), text_of);
    let memory = limit("memory", Some(memory), parse_size)?;
    (settings.time_limit, settings.memory_limit) =
        (settings.time_limit.or(time), settings.memory_limit.or(memory));
    if settings.memory_limit != memory && stated.memory_limit.is_none() {
        bail!(unsupported("a memory limit that differs between cases, unless -m sets one,"));
    }
    Ok(time.filter(|_| time != settings.time_limit))
}
