//! What changed since earlier results.

use std::collections::{HashMap, HashSet};

use super::GateFinding;
use crate::model::units::{count, show_millis};
use crate::model::{CaseResult, Results, Run, Verdict};

// Less than this is the noise of a shared machine.
const SLOWER_FACTOR: f64 = 2.0;
const SLOWER_MS: f64 = 20.0;

pub(super) fn compare(old: &Results, new: &Results) -> Vec<GateFinding> {
    let (mut findings, old_suites) = (Vec::new(), old.by_suite());
    // A run is compared with the same program's, or else with the suite's only run.
    let alone = old_suites.iter().filter(|(_, runs)| runs.len() == 1);
    let alone: HashMap<&str, &Run> = alone.map(|(suite, runs)| (*suite, runs[0])).collect();
    let by_name: HashMap<_, &Run> =
        old.runs.iter().rev().map(|run| ((&run.suite, &run.program), run)).collect();
    let runs = new.runs.iter().enumerate();
    for (index, run) in runs.filter(|(_, run)| run.total > 0 && run.verdict != Verdict::Ce) {
        let before = by_name.get(&(&run.suite, &run.program)).or(alone.get(&*run.suite));
        if before.is_none() {
            let text = format!("{} is not in the baseline, so every failure is new", run.title());
            findings.push(GateFinding { text, ..GateFinding::default() });
        }
        let cases = before.map_or(&[][..], |before| &before.cases);
        findings.extend(compare_cases(cases, (index, run), new.shard.is_none()));
    }
    let new_suites: HashSet<&str> = new.runs.iter().map(|run| &*run.suite).collect();
    for (suite, _) in old_suites {
        if !new_suites.contains(suite) {
            let text = format!("the baseline has the suite {suite}, which these results lack");
            findings.push(GateFinding::gate(false, text));
        }
    }
    findings
}

fn compare_cases(before: &[CaseResult], (run_index, run): (usize, &Run), is_whole: bool) -> Vec<GateFinding> {
    let old: HashMap<&str, &CaseResult> = before.iter().map(|case| (&*case.name, case)).collect();
    let [mut failing, mut skipped, mut missing, mut passing, mut slower] =
        [const { Vec::new() }; 5];
    let mut failures = Vec::new();
    for (index, case) in run.cases.iter().enumerate() {
        let (name, old) = (&case.name, old.get(&*case.name));
        match (old, case.verdict) {
            (Some(old), Verdict::Ac) if old.went_wrong() => {
                passing.push(format!("{name}: was {}", old.verdict));
            }
            (Some(old), Verdict::Ac) if is_slower(old, case) => {
                let (was, is) = (show_millis(old.cpu_ms), show_millis(case.cpu_ms));
                slower.push(format!("{name}: {is}, was {was}"));
            }
            (_, Verdict::Ac) => {}
            (Some(old), now) if is_known_failure(old) && !now.is_undecided() => {}
            (_, Verdict::Skip) => skipped.push(name.clone()),
            (Some(old), now) => failing.push(format!("{name}: {now}, was {}", old.verdict)),
            (None, now) => failing.push(format!("{name}: {now}, a new case")),
        }
        failures.resize(failing.len(), (run_index, index));
    }
    // A shard lacks the other shards' cases by design; merging checks for them.
    if is_whole {
        let present: HashSet<&str> = run.cases.iter().map(|case| &*case.name).collect();
        let gone = before.iter().filter(|case| !present.contains(&*case.name));
        missing.extend(gone.map(|case| case.name.clone()));
    }
    let lists = [
        (Some(false), "newly failing", failing),
        (Some(false), "not run", skipped),
        (Some(false), "of the baseline missing", missing),
        (None, "newly passing", passing),
        (None, "clearly slower", slower),
    ];
    let lists = lists.into_iter().filter(|(_, _, items)| !items.is_empty());
    let mut findings: Vec<GateFinding> = lists
        .map(|(holds, what, items)| {
            let text = format!("{}: {} {what}", run.title(), count(items.len(), "case"));
            // Any list of new failures is the first.
            GateFinding { holds, text, items, failures: std::mem::take(&mut failures) }
        })
        .collect();
    if findings.iter().all(|finding| finding.holds.is_none()) {
        findings.push(GateFinding::gate(true, format!("{}: no new failures", run.title())));
    }
    findings
}

/// A compile error does not count, or such a baseline would excuse every failure.
fn is_known_failure(old: &CaseResult) -> bool {
    old.verdict.is_failure() && old.verdict != Verdict::Ce
}

fn is_slower(old: &CaseResult, new: &CaseResult) -> bool {
    old.ran() && new.cpu_ms >= old.cpu_ms * SLOWER_FACTOR && new.cpu_ms >= old.cpu_ms + SLOWER_MS
}
