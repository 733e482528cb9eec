//! Reading a results file, and trusting only its cases.

use std::fs::File;
use std::path::Path;

use anyhow::{bail, ensure};
use serde::Deserialize;

use crate::files::{Cannot, clean, read_whole};
use crate::model::units::MIB;
use crate::model::{FORMAT, Group, Results, Run, Shard, Verdict};

/// Room for about two million cases.
const LARGEST_FILE: u64 = 256 * MIB;

/// The file ends in the middle of its JSON.
#[derive(Debug, thiserror::Error)]
#[error("the file is cut short; run the judge again to write it anew")]
pub(super) struct CutShort {
    /// What there is of the file, if that is enough to tell.
    pub shard: Option<Shard>,
    pub is_empty: bool,
}

/// `-` is standard input.
pub(crate) fn load(path: &Path) -> anyhow::Result<Results> {
    let read = || {
        let mend = "give a file that --json wrote, of fewer programs at a time";
        let bytes = if path == Path::new("-") {
            read_whole(std::io::stdin(), LARGEST_FILE, mend)?
        } else {
            read_whole(File::open(path)?, LARGEST_FILE, mend)?
        };
        parse(&clean(&bytes))
    };
    read().cannot("read results from", path)
}

fn parse(bytes: &[u8]) -> anyhow::Result<Results> {
    let parsed = serde_json::from_slice::<Results>(bytes);
    // A newer format may differ in anything else, so its number is read apart.
    let format =
        parsed.as_ref().map(|results| results.format).ok().or_else(|| first(bytes, "format"));
    if let Some(format) = format.filter(|&format| format != FORMAT) {
        ensure!(format > FORMAT, "there is no format {format}; give a file that --json wrote");
        bail!(
            "it has format {format}, newer than this version's {FORMAT}; upgrade casejudge to read it"
        );
    }
    let mut results = match parsed {
        Ok(results) => results,
        Err(error) if error.is_eof() => {
            let is_empty = bytes.trim_ascii().is_empty();
            bail!(CutShort { shard: first(bytes, "shard"), is_empty })
        }
        Err(error) => bail!("{error}; give a file that --json wrote"),
    };
    ensure!(!results.runs.is_empty(), "it holds no runs");
    if let Some(shard) = results.shard {
        ensure!((1..=shard.count).contains(&shard.index), "there is no part {shard}");
    }
    for run in &mut results.runs {
        check_figures(run)?;
        run.cases.iter_mut().for_each(super::upgrade::upgrade_case);
        recompute(run, results.shard.is_some());
    }
    Ok(results)
}

/// The value after the first `key`, in JSON that may not parse as a whole.
fn first<T: for<'a> Deserialize<'a>>(bytes: &[u8], key: &str) -> Option<T> {
    let key = format!("\"{key}\"");
    let start = memchr::memmem::find(bytes, key.as_bytes())? + key.len();
    let value = bytes[start..].trim_ascii_start().strip_prefix(b":")?;
    T::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()
}

fn check_figures(run: &Run) -> anyhow::Result<()> {
    let is_amount = |figure: f64| (0.0..1e15).contains(&figure);
    for case in &run.cases {
        let is_share = case.score.is_none_or(|score| (0.0..=1.0).contains(&score));
        ensure!(is_share, "the score of case {:?} is not between 0 and 1", case.name);
        let has_points =
            case.points.iter().chain(&case.checker_points).all(|&points| is_amount(points));
        ensure!(has_points, "the points of case {:?} are out of range", case.name);
        let is_timed = is_amount(case.cpu_ms) && is_amount(case.wall_ms);
        ensure!(is_timed, "a time of case {:?} is out of range", case.name);
    }
    for group in Group::all(&run.groups) {
        let of_formula = group.formula.iter().flat_map(|formula| {
            [
                formula.case_points,
                formula.failed_case_points,
                formula.graded.map_or(0.0, |outcome| outcome.points),
            ]
        });
        let has_points = of_formula.chain([group.points]).all(is_amount);
        ensure!(has_points, "the points of group {:?} are out of range", group.name);
    }
    ensure!(run.time_limit_ms.is_none_or(is_amount), "a time limit is out of range");
    Ok(())
}

/// Derives the verdict and the scores from the cases, in the place of the stored ones.
pub(super) fn recompute(run: &mut Run, is_shard: bool) {
    let claimed = run.verdict;
    run.summarize();
    // A run without cases keeps its stored verdict, unless that claims a pass.
    if run.cases.is_empty() && claimed != Verdict::Ac {
        run.verdict = claimed;
    }
    if is_shard || run.cases.is_empty() {
        run.withhold_score();
    }
}
