//! `--html`: one page that needs nothing else.

mod class;
mod decisions;
mod evidence;
mod gates;
mod grid;
mod plot;
mod students;

use std::io::{self, Write};

use askama::Template;

use self::class::ClassPage;
use self::evidence::Evidence;
use self::gates::Gates;
use self::grid::CaseGrid;
use self::plot::Plot;
pub(crate) use self::students::{Course, SheetRow, Student};
use super::draw::layout::safe_line;
use super::results::GateFinding;
use super::{json, phrases};
use crate::model::summary::show_points;
use crate::model::units::count;
use crate::model::{CaseResult, Results, Run, Verdict};

/// Up to this many programs get a breakdown each.
const FEW_PROGRAMS: usize = 8;
const MOST_FOLDERS: usize = 24;
const MOST_FAILURES_WITHOUT_SCRIPT: usize = 200;

/// The template escapes markup; `text` deals with control characters.
#[derive(Template)]
#[template(path = "page.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    title: String,
    headline: String,
    caveat: Option<String>,
    warnings: Vec<String>,
    gates: Gates,
    runs: Vec<Overview<'a>>,
    class: Option<ClassPage>,
    suites: Vec<SuiteSection>,
    /// JSON, from which the script draws each suite's grid.
    grids: String,
    /// JSON, from which the script builds a failure's view when it is asked for.
    evidence: String,
    nonce: String,
}

struct Overview<'a> {
    run: &'a Run,
    counts: String,
    /// Total, median and worst time, and peak memory.
    usage: [String; 4],
    /// Folders' pass rates and groups' scores.
    breakdown: Vec<(String, String)>,
    /// The place of the run's message in the evidence.
    evidence: Option<usize>,
}

struct SuiteSection {
    name: String,
    conditions: String,
    /// What is shown in the place of the grid where no script may run.
    failures: Vec<String>,
    plot: Option<Plot>,
}

/// With a `course`, the results have a run for each of its students and exercises, in that order.
pub(crate) fn write(
    results: &Results,
    findings: &[GateFinding],
    course: Option<Course<'_>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut evidence = Evidence::default();
    let gates = Gates::new(results, findings, &mut evidence);
    let class = course.map(|course| ClassPage::new(results, course, &mut evidence)).transpose()?;
    let is_brief = results.runs.len() > FEW_PROGRAMS;
    let runs = results.runs.iter().filter(|_| class.is_none());
    let runs = runs.map(|run| overview(run, is_brief, &mut evidence)).collect();
    let mut by_suite = results.by_suite();
    let title = match &by_suite[..] {
        [(name, _)] => text(name),
        several => count(several.len(), if class.is_some() { "exercise" } else { "suite" }),
    };
    by_suite.retain(|(_, runs)| !runs[0].manual);
    let suites = Vec::from_iter(by_suite.iter().map(|(name, runs)| suite(name, runs)));
    let grids =
        by_suite.iter().map(|(_, runs)| CaseGrid::new(runs, &gates.new_failures, &mut evidence));
    let grids = embedded(&Vec::from_iter(grids))?;
    let evidence = embedded(&evidence)?;
    // No text in the results can hold their own digest, so none could pass for our script.
    let mut digest = blake3::Hasher::new();
    json::write(results, &mut digest)?;
    digest.update(evidence.as_bytes());
    class.iter().for_each(|class| _ = digest.update(class.decisions.as_bytes()));
    let is_new =
        |warning: &String| class.as_ref().is_none_or(|page| page.partial.as_ref() != Some(warning));
    let page = Page {
        title,
        headline: class.as_ref().map_or_else(|| headline(results), |class| class.headline.clone()),
        caveat: phrases::caveat(results),
        warnings: phrases::warnings(results).map(|warning| text(&warning)).filter(is_new).collect(),
        gates,
        runs,
        class,
        suites,
        grids,
        evidence,
        nonce: digest.finalize().to_hex()[..32].to_owned(),
    };
    page.write_into(out)
}

fn embedded(value: &impl serde::Serialize) -> io::Result<String> {
    let mut bytes = Vec::new();
    json::write(value, &mut bytes)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

fn suite(name: &str, runs: &[&Run]) -> SuiteSection {
    let failures = runs.iter().flat_map(|run| {
        let line = |case: &CaseResult| {
            text(&format!("{} {}, {}: {}", case.verdict, case.name, run.program, case.headline()))
        };
        run.faults().map(line)
    });
    SuiteSection {
        name: text(name),
        conditions: text(&phrases::shared_conditions(runs)),
        failures: failures.take(MOST_FAILURES_WITHOUT_SCRIPT).collect(),
        plot: Plot::new(runs),
    }
}

fn headline(results: &Results) -> String {
    let clean = results.runs.iter().filter(|run| run.verdict == Verdict::Ac).count();
    match &results.runs[..] {
        [run] => format!("{} of {} passed", run.passed, count(run.total, "case")),
        runs => format!("{clean} of {} passed every case", count(runs.len(), "run")),
    }
}

fn overview<'a>(run: &'a Run, is_brief: bool, evidence: &mut Evidence) -> Overview<'a> {
    let mut breakdown = Vec::new();
    if !is_brief && run.verdict != Verdict::Ce {
        let folders = Some(run.folders()).filter(|all| (2..=MOST_FOLDERS).contains(&all.len()));
        let folders = folders.into_iter().flatten();
        breakdown.extend(folders.map(|(name, tally)| (text(name) + "/", tally.to_string())));
        breakdown.extend(run.groups.iter().map(|group| {
            let points = show_points(group.score, group.points);
            (format!("group {}", text(&group.name)), format!("{points} points"))
        }));
    }
    let usage = run.usage().map(|usage| {
        let [total, median, worst] = usage.show_times();
        [total, median, worst, usage.peak_kib.map(phrases::memory).unwrap_or_default()]
    });
    Overview {
        run,
        counts: if run.total == 0 { text(run.why_blank()) } else { run.verdict_counts() },
        usage: usage.unwrap_or_default(),
        breakdown,
        evidence: evidence.add_run(run),
    }
}

fn text(untrusted: &str) -> String {
    safe_line(untrusted).into_owned()
}

/// The style sheet's class for a verdict.
fn tone(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "good",
        Verdict::Skip => "idle",
        Verdict::Na | Verdict::Je => "odd",
        Verdict::Tle | Verdict::Mle | Verdict::Ole => "over",
        Verdict::Wa | Verdict::Re | Verdict::Ce => "bad",
    }
}
