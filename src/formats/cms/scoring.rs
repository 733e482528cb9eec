//! CMS's score types.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use serde_json::Value;

use super::Task;
use super::gen_file::CmsSubtask;
use crate::formats::contest::{Draft, text_of, unsupported};
use crate::formats::settings_file::unquoted;
use crate::model::{Group, Scoring};

pub(super) fn add(task: &Task, mut subtasks: Vec<CmsSubtask>, draft: &mut Draft) -> Result<()> {
    let count = draft.suite.cases.len();
    let mut case_points = task.total_value.unwrap_or(100.0) / count as f64;
    let scoring = match task.score_type.as_deref() {
        None | Some("GroupMin" | "min") => Scoring::Min,
        Some("Sum" | "sum") => Scoring::Each,
        Some(other) => bail!(unsupported(format!("the score type {other}"))),
    };
    // CMS takes the parameters only together with the type.
    match task.score_type_parameters.as_ref().filter(|_| task.score_type.is_some()) {
        None => {}
        Some(Value::Array(items)) => {
            let stated = stated_subtasks(items, count).context("`score_type_parameters`")?;
            let mut names = subtasks.iter().map(|subtask| subtask.name.clone());
            let named =
                |own: CmsSubtask| CmsSubtask { name: names.next().unwrap_or(own.name), ..own };
            subtasks = stated.into_iter().map(named).collect();
        }
        Some(points) => {
            let points = unquoted(points).as_f64().filter(|_| scoring == Scoring::Each);
            case_points = points.context("`score_type_parameters`: give a list of subtasks")?;
            subtasks.clear();
        }
    }
    if subtasks.is_empty() {
        draft.suite.cases.iter_mut().for_each(|case| case.points = Some(case_points));
    }
    for CmsSubtask { name, points, cases, .. } in subtasks {
        draft.add_group(Group { name, points, scoring, ..Group::default() }, &cases)?;
    }
    Ok(())
}

/// Each item has points, and then a number of cases, a pattern for their numbers, or a list of them.
fn stated_subtasks(items: &[Value], count: usize) -> Result<Vec<CmsSubtask>> {
    let (mut next, code) = (0_usize, |case: &usize| format!("{case:03}"));
    let subtask = |(number, item): (usize, &Value)| {
        let part = |index: usize, key| item.get(index).or(item.get(key));
        let points = part(0, "max_score").and_then(|points| unquoted(points).as_f64());
        let points = points.with_context(|| format!("subtask {number} lacks its points"))?;
        let cases = match part(1, "testcases") {
            Some(Value::String(pattern)) => {
                let pattern = PikeVM::new(&format!("^(?:{pattern})"))?;
                let mut cache = pattern.create_cache();
                (0..count).filter(|case| pattern.is_match(&mut cache, &code(case))).collect()
            }
            Some(Value::Array(codes)) => {
                let numbers = codes.iter().filter_map(|code| text_of(code).parse().ok());
                BTreeSet::from_iter(numbers).range(..count).copied().collect()
            }
            size => {
                let end = size
                    .and_then(Value::as_u64)
                    .and_then(|number| next.checked_add(number as usize));
                let end = end.filter(|&end| end <= count);
                let end = end
                    .with_context(|| format!("subtask {number} does not fit the {count} cases"))?;
                (std::mem::replace(&mut next, end)..end).collect()
            }
        };
        Ok(CmsSubtask { name: format!("subtask {number}"), points, cases, own: 0 })
    };
    (1..).zip(items).map(subtask).collect()
}
