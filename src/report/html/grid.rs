//! Programs by cases.

use super::evidence::Evidence;
use super::{FEW_PROGRAMS, text};
use crate::model::summary::{Across, across};
use crate::model::units::show_millis;
use crate::model::{CaseResult, Run, Verdict};
use crate::report::draw::layout::clip;

// A browser takes seconds to lay out a larger table.
const MOST_ROWS: usize = 3000;
const MOST_COLUMNS: usize = 500;
const MOST_CELLS_AT_ONCE: usize = 1000;
const WIDEST_REMARK: usize = 120;

pub(super) struct Grid {
    /// Many programs, a row each. Otherwise each case has a row.
    pub is_dense: bool,
    pub columns: Vec<Heading>,
    pub rows: Vec<Row>,
    pub cases_left_out: usize,
}

pub(super) struct Heading {
    pub name: String,
    /// Nothing under it failed, so the filter may hide it.
    pub has_no_failure: bool,
}

pub(super) struct Row {
    pub heading: Heading,
    pub cells: Vec<Cell>,
}

#[derive(Default)]
pub(super) struct Cell {
    pub verdict: Option<Verdict>,
    pub remark: String,
    pub evidence: Option<usize>,
    pub column_has_no_failure: bool,
}

impl Grid {
    pub(super) fn new(runs: &[&Run], evidence: &mut Evidence) -> Self {
        let is_dense = runs.len() > FEW_PROGRAMS;
        let mut cases = across(runs);
        let cases_left_out = shorten(&mut cases, if is_dense { MOST_COLUMNS } else { MOST_ROWS });
        let of_case =
            |case: &Across| Heading { name: text(case.name), has_no_failure: has_no_failure(case) };
        let of_run = |run: &&Run| Heading {
            name: text(&run.program),
            has_no_failure: is_dense
                && run.total > 0
                && !run.cases.iter().any(CaseResult::went_wrong),
        };
        let of_cases = Vec::from_iter(cases.iter().map(of_case));
        let of_runs = Vec::from_iter(runs.iter().map(of_run));
        let (columns, headings) = if is_dense { (of_cases, of_runs) } else { (of_runs, of_cases) };
        let mut cell = |row: usize, column: usize| {
            let (run, case) = if is_dense { (row, column) } else { (column, row) };
            let blank =
                Cell { column_has_no_failure: columns[column].has_no_failure, ..Cell::default() };
            let Some(case) = cases[case].results[run] else { return blank };
            Cell {
                verdict: Some(case.verdict),
                remark: if is_dense { String::new() } else { remark(case, runs.len() == 1) },
                evidence: case.went_wrong().then(|| evidence.add_case(runs[run], case)),
                ..blank
            }
        };
        let rows = headings.into_iter().enumerate().map(|(row, heading)| Row {
            heading,
            cells: (0..columns.len()).map(|column| cell(row, column)).collect(),
        });
        let rows = rows.collect();
        Self { is_dense, columns, rows, cases_left_out }
    }

    /// Whether the browser should draw only the rows in view.
    pub(super) fn is_large(&self) -> bool {
        self.rows.len() * self.columns.len() > MOST_CELLS_AT_ONCE
    }
}

fn has_no_failure(case: &Across) -> bool {
    !case.results.iter().flatten().any(|case| case.went_wrong())
}

/// Keeps `most` cases in their order, failures before any that passed; says how many went.
fn shorten(cases: &mut Vec<Across>, most: usize) -> usize {
    let before = cases.len();
    let mut room = most.saturating_sub(cases.iter().filter(|case| !has_no_failure(case)).count());
    cases.retain(|case| {
        !has_no_failure(case) || room.checked_sub(1).inspect(|left| room = *left).is_some()
    });
    cases.truncate(most);
    before - cases.len()
}

fn remark(case: &CaseResult, has_room: bool) -> String {
    let parts = [
        case.ran().then(|| show_millis(case.cpu_ms)),
        case.close.then(|| "close".to_owned()),
        (has_room && case.went_wrong()).then(|| clip(case.headline(), WIDEST_REMARK)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
