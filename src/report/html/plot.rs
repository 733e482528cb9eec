//! CPU time against the limit: a band for each program, a mark for each case, on a log scale.

use std::collections::BTreeSet;

use super::text;
use crate::model::units::show_millis;
use crate::model::{Run, Verdict};

// In thousandths of a band's width, since the page stretches it to fit the screen.
const LEFT: f64 = 60.0;
const RIGHT: f64 = 940.0;
// What a clock can tell apart, and far beyond any limit.
const SHORTEST_MS: f64 = 0.001;
const LONGEST_MS: f64 = 1e9;

pub(super) struct Plot {
    /// Of each band.
    pub height: usize,
    /// A position and a label for each power of ten.
    pub ticks: Vec<(usize, String)>,
    pub bands: Vec<Band>,
}

pub(super) struct Band {
    pub label: String,
    pub limit: Option<usize>,
    /// SVG path data. One path for thousands of marks keeps the page quick.
    pub passes: String,
    pub failures: String,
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
        let bands = runs.iter().map(|(run, usage)| {
            let y =
                |position: usize| 5 + (height - 10) * (2 * position + 1) / (2 * run.cases.len());
            let marks = |passed: bool| -> String {
                let cases = run.cases.iter().enumerate();
                let cases =
                    cases.filter(|(_, case)| case.ran() && (case.verdict == Verdict::Ac) == passed);
                let spots = BTreeSet::from_iter(cases.map(|(at, case)| (x(case.cpu_ms), y(at))));
                spots.iter().map(|(x, y)| format!("M{x} {y}h.1")).collect()
            };
            let [_, median, worst] = usage.show_times();
            let limit = run.time_limit_ms.map_or("unknown".to_owned(), show_millis);
            Band {
                label: text(&run.program),
                limit: run.time_limit_ms.map(x),
                passes: marks(true),
                failures: marks(false),
                description: format!("median {median}, worst {worst}, limit {limit}"),
            }
        });
        let decades = (low as i32..=high.floor() as i32).map(|power| 10f64.powi(power));
        let ticks = decades.map(|ms| (x(ms), show_millis(ms))).collect();
        Some(Self { height, ticks, bands: bands.collect() })
    }
}
