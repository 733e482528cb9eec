//! CPU time against the limit: a band for each program, a mark for each case, on a log scale.

use std::collections::BTreeSet;

use crate::model::units::show_millis;
use crate::model::{Run, Verdict};
use crate::report::draw::layout::clip_name;

const LEFT: f64 = 190.0;
const RIGHT: f64 = 960.0;
const TOP: usize = 26;
const WIDEST_LABEL: usize = 24;
// What a clock can tell apart, and far beyond any limit.
const SHORTEST_MS: f64 = 0.001;
const LONGEST_MS: f64 = 1e9;

pub(super) struct Plot {
    pub height: usize,
    /// A position and a label for each power of ten.
    pub ticks: Vec<(usize, String)>,
    pub bands: Vec<Band>,
}

pub(super) struct Band {
    pub label: String,
    pub top: usize,
    pub height: usize,
    pub limit: Option<usize>,
    /// SVG path data. One path for thousands of marks keeps the page quick.
    pub dots: String,
    pub crosses: String,
    /// The band in words.
    pub description: String,
}

impl Plot {
    /// None if no case ran.
    pub(super) fn new(runs: &[&Run]) -> Option<Self> {
        let runs: Vec<_> = runs.iter().filter_map(|&run| Some((run, run.usage()?))).collect();
        let power = |ms: f64| ms.clamp(SHORTEST_MS, LONGEST_MS).log10();
        let times = runs.iter().flat_map(|(run, _)| {
            let ran = run.cases.iter().filter(|case| case.ran());
            ran.map(|case| case.cpu_ms).chain(run.time_limit_ms).map(power)
        });
        let low = times.clone().reduce(f64::min)?.floor();
        let high = (times.fold(low, f64::max) + 0.15).max(low + 1.0);
        let x =
            |ms: f64| (LEFT + (RIGHT - LEFT) * (power(ms) - low) / (high - low)).round() as usize;
        let height = (160 / runs.len()).clamp(18, 110);
        let bands = runs.iter().enumerate().map(|(index, (run, usage))| {
            let top = TOP + index * height;
            let y = |position: usize| {
                top + 5 + (height - 10) * (2 * position + 1) / (2 * run.cases.len())
            };
            let marks = |passed: bool| -> BTreeSet<(usize, usize)> {
                let cases = run.cases.iter().enumerate();
                let cases =
                    cases.filter(|(_, case)| case.ran() && (case.verdict == Verdict::Ac) == passed);
                cases.map(|(position, case)| (x(case.cpu_ms), y(position))).collect()
            };
            let [median, worst] = [usage.median_ms, usage.slowest[0].cpu_ms].map(show_millis);
            let limit = run.time_limit_ms.map_or("unknown".to_owned(), show_millis);
            Band {
                label: clip_name(&run.program, WIDEST_LABEL),
                top,
                height,
                limit: run.time_limit_ms.map(x),
                dots: marks(true).iter().map(|(x, y)| format!("M{x} {y}h0")).collect(),
                crosses: marks(false)
                    .iter()
                    .map(|(x, y)| format!("M{x} {y}m-3-3l6 6m0-6l-6 6"))
                    .collect(),
                description: format!("median {median}, worst {worst}, limit {limit}"),
            }
        });
        let decades = (low as i32..=high.floor() as i32).map(|power| 10f64.powi(power));
        Some(Self {
            height: TOP + runs.len() * height,
            ticks: decades.map(|ms| (x(ms), show_millis(ms))).collect(),
            bands: bands.collect(),
        })
    }
}
