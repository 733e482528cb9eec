//! Programs by cases, as data. The script draws the part that is asked for, since a browser takes
//! seconds to lay out a few thousand rows.

use serde::Serialize;

use super::evidence::Evidence;
use super::gates::NewFailures;
use super::{text, tone};
use crate::model::summary::across;
use crate::model::units::show_millis;
use crate::model::{CaseResult, Run, Verdict};
use crate::report::draw::layout::clip;

const WIDEST_HEADLINE: usize = 120;

#[derive(Serialize)]
pub(super) struct CaseGrid {
    programs: Vec<String>,
    /// Each case's name, and its cell for each program that has it.
    cases: Vec<(String, Vec<Option<GridCell>>)>,
}

/// Most cells are passes, so a pass is only its remark.
#[derive(Serialize)]
#[serde(untagged)]
enum GridCell {
    Passed(String),
    Other { verdict: Verdict, tone: &'static str, remark: String, view: Option<usize>, new: bool },
}

impl CaseGrid {
    pub(super) fn new(runs: &[&Run], new_failures: &NewFailures, evidence: &mut Evidence) -> Self {
        let mut cell = |run: &Run, case: &CaseResult| {
            let (verdict, remark) = (case.verdict, remark(case, runs.len() == 1));
            if verdict == Verdict::Ac {
                return GridCell::Passed(remark);
            }
            let view = case.went_wrong().then(|| evidence.add_case(run, case));
            let new = view.is_some_and(|view| new_failures.contains(&view));
            GridCell::Other { verdict, tone: tone(&verdict), remark, view, new }
        };
        let cases = across(runs).into_iter().map(|case| {
            let cells = runs.iter().zip(case.results).map(|(run, result)| Some(cell(run, result?)));
            (text(case.name), cells.collect())
        });
        let programs = runs.iter().map(|run| text(&run.program)).collect();
        Self { programs, cases: cases.collect() }
    }
}

fn remark(case: &CaseResult, has_room: bool) -> String {
    // A time must not be broken between its figure and its unit.
    let time = case.ran().then(|| show_millis(case.cpu_ms).replace(' ', "\u{a0}"));
    let close = case.close.then(|| "close".to_owned());
    let reused = case.reused.then(|| "reused".to_owned());
    let headline = (has_room && case.went_wrong()).then(|| clip(case.headline(), WIDEST_HEADLINE));
    Vec::from_iter([time, close, reused, headline].into_iter().flatten()).join(" · ")
}
