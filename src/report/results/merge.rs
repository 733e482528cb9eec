//! Several results files as one: the parts of a split run, or whole runs side by side.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::load::{CutShort, load, recompute};
use crate::files::show_path;
use crate::model::summary::{by_key, frequencies};
use crate::model::{Baseline, Group, Results, Run, Shard, Verdict};

const MOST_NAMED: usize = 20;

struct SavedResults {
    name: String,
    results: Results,
}

/// `warn` hears the files' own warnings, and of each file that was set aside.
pub(crate) fn load_together(
    paths: &[PathBuf],
    baseline: Option<&Baseline>,
    warn: impl Fn(&str),
) -> anyhow::Result<Results> {
    let (mut files, mut cut) = (Vec::new(), Vec::new());
    for path in paths {
        match load(path) {
            Ok(results) => files.push(SavedResults { name: show_path(path), results }),
            Err(error) if error.is::<CutShort>() => cut.push((show_path(path), error)),
            Err(error) => return Err(error),
        }
    }
    // Merging keeps only some of the evidence, so it must know which failures are new.
    for run in files.iter_mut().flat_map(|file| &mut file.results.runs) {
        for case in &mut run.cases {
            case.is_excused =
                baseline.is_some_and(|baseline| baseline.excuses(&run.suite, &run.program, case));
        }
    }
    files.iter().flat_map(|file| &file.results.warnings).for_each(|warning| warn(warning));
    let count = files.iter().find_map(|file| file.results.shard).map(|shard| shard.count);
    let mut unfinished = Vec::new();
    for (name, error) in cut {
        let may_be_a_part = |cut: &CutShort| {
            count.is_some() && (cut.is_empty || cut.shard.map(|shard| shard.count) == count)
        };
        if !error.downcast_ref().is_some_and(may_be_a_part) {
            return Err(error);
        }
        unfinished.push(format!("{name} is cut short"));
    }
    let Some(count) = count else { return Ok(side_by_side(files)) };
    check_same_run(&files)?;
    choose_parts(files, count, unfinished, warn).map(interleave)
}

fn side_by_side(mut files: Vec<SavedResults>) -> Results {
    // A file that is given twice counts once. Only files with the same first run can be equal.
    let mut earlier: HashMap<String, Vec<&Results>> = HashMap::new();
    let is_new = files.iter().map(|SavedResults { results, .. }| {
        let alike = earlier.entry(results.runs[0].title()).or_default();
        let is_new = !alike.contains(&results);
        alike.push(results);
        is_new
    });
    let mut is_new = Vec::from_iter(is_new).into_iter();
    files.retain(|_| is_new.next() == Some(true));
    let uses = frequencies(files.iter().flat_map(|file| &file.results.runs).map(Run::title));
    let is_alone = files.len() == 1;
    let mut together = Results::new(Vec::new());
    for SavedResults { name, results } in files {
        together.interrupted |= results.interrupted;
        together.students.extend(results.students);
        together.mistakes.extend(results.mistakes);
        for mut run in results.runs {
            if !is_alone && uses[&run.title()] > 1 {
                run.program += &format!(" ({name})");
            }
            together.runs.push(run);
        }
    }
    together
}

fn check_same_run(files: &[SavedResults]) -> anyhow::Result<()> {
    for SavedResults { name, results } in files {
        ensure!(
            results.shard.is_some(),
            "{name} holds whole results, not a part; merge the parts without it"
        );
        let is_known = results.runs.iter().all(|run| run.identity.is_some());
        ensure!(
            is_known,
            "{name} does not record what was judged; run that part again with --shard"
        );
    }
    let first = &files[0];
    let mismatch = |file: &SavedResults| {
        let how = difference(&first.results, &file.results)?;
        Some(format!("{} was made {how} than {}", file.name, first.name))
    };
    let mismatches: Vec<String> = files.iter().filter_map(mismatch).collect();
    if !mismatches.is_empty() {
        bail!("these are not parts of one run; judge every part alike\n{}", mismatches.join("\n"));
    }
    Ok(())
}

fn difference(one: &Results, other: &Results) -> Option<&'static str> {
    if one.shard?.count != other.shard?.count {
        return Some("with another number of shards");
    }
    if one.runs.len() != other.runs.len() {
        return Some("from other suites or programs");
    }
    one.runs.iter().zip(&other.runs).find_map(|(one, other)| {
        let (this, that) = (one.identity.as_ref()?, other.identity.as_ref()?);
        let limits = |run: &Run| (run.time_limit_ms, run.memory_limit_kib);
        if (&this.suite, this.cases) != (&that.suite, that.cases) {
            Some("from another suite or choice of cases")
        } else if this.program != that.program {
            Some("from another program")
        } else if this.settings != that.settings || limits(one) != limits(other) {
            Some("with other limits or settings")
        } else {
            (one.groups != other.groups).then_some("with other groups")
        }
    })
}

/// Returns why a part does not hold exactly the results of its shard, if it does not.
fn why_incomplete(results: &Results, shard: Shard) -> Option<String> {
    if results.interrupted {
        return Some("was cut short by an interruption".to_owned());
    }
    results.runs.iter().find_map(|run| {
        let all = run.identity.as_ref()?.cases;
        let due = all.saturating_sub(shard.index - 1).div_ceil(shard.count);
        let how = if run.total < due { "is cut short" } else { "has too many cases" };
        (run.total != due).then(|| format!("{how}: it holds {} where {due} are due", run.total))
    })
}

/// Returns one complete copy of each part, in order.
fn choose_parts(
    files: Vec<SavedResults>,
    count: usize,
    mut unfinished: Vec<String>,
    warn: impl Fn(&str),
) -> anyhow::Result<Vec<Results>> {
    let mut copies: BTreeMap<usize, Vec<SavedResults>> = BTreeMap::new();
    for file in files {
        let Some(shard) = file.results.shard else { continue };
        match why_incomplete(&file.results, shard) {
            Some(why) => unfinished.push(format!("{} (part {shard}) {why}", file.name)),
            None => copies.entry(shard.index).or_default().push(file),
        }
    }
    if copies.len() < count {
        let missing = (1..=count).filter(|index| !copies.contains_key(index)).take(MOST_NAMED);
        let mut missing: Vec<_> = missing.map(|index| Shard { index, count }.to_string()).collect();
        missing.extend((count - copies.len() > MOST_NAMED).then(|| "and more".to_owned()));
        let noun = if missing.len() == 1 { "part" } else { "parts" };
        let reasons: String = unfinished.iter().map(|reason| format!("\n{reason}")).collect();
        bail!(
            "missing {noun} {}: run each with --shard and give its file too{reasons}",
            missing.join(", ")
        );
    }
    unfinished
        .iter()
        .for_each(|reason| warn(&format!("{reason}; a complete copy is used instead")));
    Ok(copies.into_values().map(|copies| choose_copy(copies, &warn)).collect())
}

/// Of copies that disagree, the most fully judged counts, and then the worst: a retry cannot hide a failure.
fn choose_copy(mut copies: Vec<SavedResults>, warn: impl Fn(&str)) -> Results {
    fn verdicts(file: &SavedResults) -> impl Iterator<Item = Verdict> {
        file.results.runs.iter().flat_map(|run| &run.cases).map(|case| case.verdict)
    }
    copies.sort_by_cached_key(|file| {
        let open =
            verdicts(file).filter(|verdict| verdict.is_undecided() || *verdict == Verdict::Skip);
        (open.count(), verdicts(file).filter(|&verdict| verdict == Verdict::Ac).count())
    });
    let chosen = copies.remove(0);
    for other in copies.iter().filter(|other| verdicts(other).ne(verdicts(&chosen))) {
        let (other, chosen) = (&other.name, &chosen.name);
        warn(&format!(
            "{other} and {chosen} are one part with different verdicts; {chosen} counts"
        ));
    }
    chosen.results
}

fn interleave(parts: Vec<Results>) -> Results {
    let runs = parts.into_iter().flat_map(|part| part.runs.into_iter().enumerate());
    Results::new(by_key(runs).into_iter().map(|(_, pieces)| join(pieces)).collect())
}

fn join(mut pieces: Vec<Run>) -> Run {
    let mut shards: Vec<_> =
        pieces.iter_mut().map(|run| std::mem::take(&mut run.cases).into_iter()).collect();
    let explained = pieces.iter().position(|run| run.message.is_some()).unwrap_or(0);
    // Machines may differ in what they can enforce, and the report must not claim the best for all.
    let levels = by_key(pieces.iter().filter_map(|run| Some((run.sandbox.clone()?, ()))));
    let sandbox = levels.into_iter().map(|level| level.0).reduce(|all, level| all + ", " + &level);
    let cases = (0..shards.len()).cycle().map_while(|shard| shards[shard].next()).collect();
    let rerun = pieces.iter().find_map(|run| run.rerun.clone());
    let mut run = Run { cases, sandbox, rerun, identity: None, ..pieces.swap_remove(explained) };
    recompute(&mut run, false);
    if run.score.is_none() && Group::all(&run.groups).any(Group::needs_grader) {
        let why = "the suite's grader must see all cases at once; judge it without --shard";
        run.message.get_or_insert(why.to_owned());
    }
    run
}
