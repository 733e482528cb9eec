//! What the gates found, which leads the page since it decides the exit code.

use std::collections::HashSet;

use super::evidence::Evidence;
use super::text;
use crate::model::Results;
use crate::report::results::GateFinding;

const MOST_ITEMS: usize = 1000;

/// The places in the evidence of the failures that the baseline does not have.
pub(super) type NewFailures = HashSet<usize>;

#[derive(Default)]
pub(super) struct Gates {
    /// Those that fail come first.
    pub findings: Vec<GateSection>,
    pub new_failures: NewFailures,
}

pub(super) struct GateSection {
    pub holds: Option<bool>,
    pub text: String,
    /// Each with its place in the evidence, if it is a failure.
    pub items: Vec<(String, Option<usize>)>,
    pub left_out: usize,
}

impl Gates {
    pub(super) fn new(results: &Results, found: &[GateFinding], evidence: &mut Evidence) -> Self {
        let mut gates = Self::default();
        for GateFinding { holds, text: said, items, failures } in found {
            let views = Vec::from_iter(failures.iter().map(|&(run, case)| {
                evidence.add_case(&results.runs[run], &results.runs[run].cases[case])
            }));
            let item = |(index, item): (usize, &String)| (text(item), views.get(index).copied());
            gates.findings.push(GateSection {
                holds: *holds,
                text: text(said),
                items: items.iter().enumerate().take(MOST_ITEMS).map(item).collect(),
                left_out: items.len().saturating_sub(MOST_ITEMS),
            });
            gates.new_failures.extend(views);
        }
        gates.findings.sort_by_key(|finding| finding.holds != Some(false));
        gates
    }

    /// Whether all hold, if there are any.
    pub(super) fn hold(&self) -> Option<bool> {
        self.findings.iter().filter_map(|finding| finding.holds).min()
    }
}
