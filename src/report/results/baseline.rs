//! What changed since earlier results.

use std::collections::{HashMap, HashSet};

use super::GateFinding;
use crate::model::units::{count, show_millis, tidy};
use crate::model::{Baseline, CaseResult, Results, Verdict};

// Less than this is the noise of a shared machine.
const SLOWER_FACTOR: f64 = 2.0;
const SLOWER_MS: f64 = 20.0;

pub(super) fn compare(baseline: &Baseline, new: &Results) -> Vec<GateFinding> {
    let mut findings = Vec::new();
    let runs = new.runs.iter().enumerate();
    for (index, run) in runs.filter(|(_, run)| run.total > 0 && run.verdict != Verdict::Ce) {
        let before = baseline.before(run).map(|run| &run.cases[..]);
        if before.is_none() {
            let text = format!("{} is not in the baseline, so every failure is new", run.title());
            findings.push(GateFinding { text, ..GateFinding::default() });
        }
        findings.extend(compare_cases(baseline, before.unwrap_or_default(), new, index));
    }
    let new_suites: HashSet<&str> = new.runs.iter().map(|run| &*run.suite).collect();
    for (suite, _) in baseline.results.by_suite() {
        if !new_suites.contains(suite) {
            let text = format!("the baseline has the suite {suite}, which these results lack");
            findings.push(GateFinding::gate(false, text));
        }
    }
    findings
}

fn compare_cases(
    baseline: &Baseline,
    before: &[CaseResult],
    new: &Results,
    run_index: usize,
) -> Vec<GateFinding> {
    let run = &new.runs[run_index];
    let old: HashMap<&str, &CaseResult> = before.iter().map(|case| (&*case.name, case)).collect();
    let [mut failing, mut skipped, mut missing, mut passing, mut slower] =
        [const { Vec::new() }; 5];
    let mut failures = Vec::new();
    for (index, case) in run.cases.iter().enumerate() {
        let (name, old) = (&case.name, old.get(&*case.name));
        match (old, case.verdict) {
            (Some(old), now) if now == old.verdict && case.earns_less_than(old) => {
                let earned = |case: &CaseResult| tidy(case.checker_points.unwrap_or(case.credit()));
                failing.push(format!("{name}: earns {}, was {}", earned(case), earned(old)));
            }
            (Some(old), Verdict::Ac) if old.went_wrong() => {
                passing.push(format!("{name}: was {}", old.verdict));
            }
            (Some(old), Verdict::Ac) if is_slower(old, case) => {
                let (was, is) = (show_millis(old.cpu_ms), show_millis(case.cpu_ms));
                slower.push(format!("{name}: {is}, was {was}"));
            }
            (_, Verdict::Ac) => {}
            _ if baseline.excuses(&run.suite, &run.program, case) => {}
            (_, Verdict::Skip) => skipped.push(name.to_string()),
            (Some(old), now) => failing.push(format!("{name}: {now}, was {}", old.verdict)),
            (None, now) => failing.push(format!("{name}: {now}, a new case")),
        }
        failures.resize(failing.len(), (run_index, index));
    }
    // A shard lacks the other shards' cases by design; merging checks for them.
    if new.shard.is_none() {
        let present: HashSet<&str> = run.cases.iter().map(|case| &*case.name).collect();
        let gone = before.iter().filter(|case| !present.contains(&*case.name));
        missing.extend(gone.map(|case| case.name.to_string()));
    }
    let finding = |holds, what: &str, items: Vec<String>| {
        let text = format!("{}: {} {what}", run.title(), count(items.len(), "case"));
        GateFinding { holds, text, items, failures: Vec::new() }
    };
    let mut findings = vec![
        GateFinding { failures, ..finding(Some(false), "newly failing", failing) },
        finding(Some(false), "not run", skipped),
        finding(Some(false), "of the baseline missing", missing),
        finding(None, "newly passing", passing),
        finding(None, "clearly slower", slower),
    ];
    findings.retain(|finding| !finding.items.is_empty());
    if findings.iter().all(|finding| finding.holds.is_none()) {
        findings.push(GateFinding::gate(true, format!("{}: no new failures", run.title())));
    }
    findings
}

fn is_slower(old: &CaseResult, new: &CaseResult) -> bool {
    old.ran() && new.cpu_ms >= old.cpu_ms * SLOWER_FACTOR && new.cpu_ms >= old.cpu_ms + SLOWER_MS
}
