//! Phrases that every format words alike.

use crate::model::summary::show_points;
use crate::model::units::{KIB, abridged_list, count, show_millis, show_size};
use crate::model::{CaseResult, Detail, Excerpt, Results, Run, Verdict};

pub(super) const CLOSE: &str = "close to the time limit";

pub(super) fn memory(kib: u64) -> String {
    show_size(kib.saturating_mul(KIB))
}

/// `wrong answer, 1.2 ms, 3 MiB`
pub(super) fn measures(case: &CaseResult) -> String {
    let credit = |share| format!("credit {}", show_points(Some(share), 1.0));
    listed([
        Some(case.verdict.description().to_owned()),
        case.ran().then(|| show_millis(case.cpu_ms)),
        case.memory_kib.map(memory),
        case.score.filter(|_| case.verdict != Verdict::Ac).map(credit),
        case.close.then(|| CLOSE.to_owned()),
        case.reused.then(|| "reused".to_owned()),
    ])
}

/// Returns the limits and the sandbox of these runs, or an empty text if they differ.
pub(super) fn shared_conditions(runs: &[&Run]) -> String {
    let first = conditions(runs[0]);
    if runs.iter().all(|run| conditions(run) == first) { first } else { String::new() }
}

/// `time limit 2 s, memory limit 256 MiB, sandbox: full`
fn conditions(run: &Run) -> String {
    listed([
        run.time_limit_ms.map(|ms| format!("time limit {}", show_millis(ms))),
        run.memory_limit_kib.map(|kib| format!("memory limit {}", memory(kib))),
        run.sandbox.as_ref().map(|level| format!("sandbox: {level}")),
    ])
}

fn listed(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Returns a note if the results are interrupted, only one shard, not all fresh, or flaky.
pub(super) fn caveat(results: &Results) -> Option<String> {
    if results.interrupted {
        return Some("Interrupted: the cases that were not reached count as SKIP.".to_owned());
    }
    let part = results.shard.map(|shard| {
        format!("This is part {shard}; casejudge report merges the parts and scores them.")
    });
    let cases = || results.runs.iter().flat_map(|run| &run.cases);
    let (reused, all) =
        (cases().filter(|case| case.reused).count(), count(cases().count(), "result"));
    let reuse = (reused > 0).then(|| format!("Reused from earlier runs: {reused} of {all}."));
    let flaky =
        Vec::from_iter(cases().filter(|case| case.flaky && !case.hidden).map(|case| &case.name));
    let flaky = (!flaky.is_empty()).then(|| format!("Flaky: {}.", abridged_list(flaky.iter(), 10)));
    part.into_iter().chain(reuse).chain(flaky).reduce(|one, other| format!("{one} {other}"))
}

/// Returns each warning as one line.
pub(super) fn warnings(results: &Results) -> impl Iterator<Item = String> {
    results.warnings.iter().map(|warning| warning.replace('\n', "; "))
}

/// What the program did, by label, in the order in which it is shown after the input and the diff.
pub(super) fn traces(detail: &Detail) -> impl Iterator<Item = (&'static str, &Excerpt)> {
    let traces = [
        ("output", &detail.output),
        ("stderr", &detail.stderr),
        ("transcript (> program, < interactor)", &detail.transcript),
    ];
    traces.into_iter().filter_map(|(label, excerpt)| Some((label, excerpt.as_ref()?)))
}

/// Up to `most` faults of a run, in order: one of each verdict before a second of any,
/// and those with a diagnosis or a small input first, since those are the easiest to follow.
pub(super) fn representative_failures(run: &Run, most: usize) -> Vec<&CaseResult> {
    let mut seen = Vec::new();
    let mut ranked: Vec<_> = run.faults().enumerate().collect();
    ranked.sort_by_key(|(_, case)| {
        let input = case.detail.as_ref().and_then(|detail| detail.input.as_ref());
        (
            case.is_excused,
            case.detail.is_none(),
            !case.is_diagnosed(),
            input.map(|input| (input.cut, input.text.len())),
        )
    });
    ranked.sort_by_cached_key(|(_, case)| {
        let repeated = seen.contains(&case.verdict);
        seen.extend((!repeated).then_some(case.verdict));
        (case.is_excused, repeated, !repeated && case.verdict != run.verdict)
    });
    ranked.truncate(most);
    ranked.sort_unstable_by_key(|&(position, _)| position);
    ranked.into_iter().map(|(_, case)| case).collect()
}

/// Returns the compiler's output, or why no case could be judged.
pub(super) fn run_message(run: &Run) -> Option<&str> {
    let of_case = || run.cases.iter().find(|case| case.verdict == Verdict::Ce)?.message.as_deref();
    run.message.as_deref().or_else(of_case)
}
