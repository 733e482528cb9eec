//! Generating into the cache whatever a suite's cases lack, so that the suite stays as it is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::maker::{InputStep, Maker, input_steps, move_files, place_in, question, save};
use crate::files::{Content, Digest};
use crate::judge::{Options, OrderedMap, Problem, Worker};
use crate::model::Channel;
use crate::program::{Builder, CacheEntry};
use crate::report::progress::Progress;
use crate::suite::{Case, Source};

/// Makes the files that the recipe names and the suite lacks, and points the cases to them.
pub(crate) fn fill_from_cache(
    problem: &mut Problem,
    builder: &mut Builder,
    options: &Options,
) -> Result<()> {
    if problem.suite.generation.is_empty() {
        return Ok(());
    }
    let (maker, mut moved) = (Maker::new(problem, builder), HashMap::new());
    let mut steps = input_steps(problem);
    steps.retain(|step| step.outputs.iter().any(|(_, path)| !path.exists()));
    let work = |worker: &Worker<'_>, step: &InputStep<'_>| {
        let paths = Vec::from_iter(step.outputs.iter().map(|&(_, path)| path));
        store(&maker, builder, &paths, maker.input_key(step), || maker.inputs(&worker.runner, step))
    };
    let mut held = all("generating", &steps, builder, options, work)?;
    for (step, stored) in steps.iter().zip(&held) {
        let lacking = step.outputs.iter().enumerate().filter(|(_, (_, path))| !path.exists());
        for (index, &(_, path)) in lacking {
            moved.insert(path.to_owned(), place_in(&stored.path, index, path));
        }
    }

    let is_to_answer = |(index, case): (usize, &Case)| {
        let path = maker.answer_path(case)?;
        let is_made = problem.lacks_answer(case) || maker.recipe_names_answer(case, &path);
        (is_made && !path.exists()).then(|| (index, question(case, &moved), path))
    };
    let unanswered =
        Vec::from_iter(problem.suite.cases.iter().enumerate().filter_map(is_to_answer));
    let work = |worker: &Worker<'_>, (_, case, path): &(usize, Case, PathBuf)| {
        let answer = || Ok(vec![maker.answer(worker, case)?]);
        store(&maker, builder, &[path], maker.answer_key(case), answer)
    };
    let answers = all("answering", &unanswered, builder, options, work)?;
    drop(maker);

    let cases = &mut problem.suite.cases;
    for ((index, _, path), stored) in unanswered.into_iter().zip(answers) {
        if cases[index].answer().is_none() {
            cases[index].expectation.outputs.push((Channel::Stdout, Source::File(path.clone())));
        }
        moved.insert(path.clone(), place_in(&stored.path, 0, &path));
        held.push(stored);
    }
    cases.iter_mut().for_each(|case| move_files(case, &moved));
    if !held.is_empty() {
        builder.policy.hide(builder.cache.folder()?);
    }
    problem.generated = held;
    Ok(())
}

/// Returns the folder that holds the files of `paths`, which `make` gives if the cache lacks them.
pub(super) fn store(
    maker: &Maker<'_>,
    builder: &Builder,
    paths: &[&Path],
    key: Result<String>,
    make: impl FnOnce() -> Result<Vec<Content>>,
) -> Result<CacheEntry> {
    let stored = key.and_then(|key| {
        let mut digest = Digest::default();
        digest.add(key);
        for path in paths {
            digest.add(path.file_name().unwrap_or_default().as_encoded_bytes());
        }
        builder.cache.find_or_store(&digest.finish(), make, |contents, folder| {
            let mut files = contents.iter().zip(paths).enumerate();
            files.try_for_each(|(index, (it, path))| save(it, &place_in(folder, index, path)))
        })
    });
    let suite = &maker.problem.suite.name;
    stored
        .with_context(|| format!("cannot generate {} of suite {suite}", maker.suite.show(paths[0])))
}

/// Does the work for every task in parallel, and stops at the first that fails.
pub(super) fn all<T: Sync, R: Send>(
    label: &str,
    tasks: &[T],
    builder: &Builder,
    options: &Options,
    work: impl Fn(&Worker<'_>, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    let progress = Progress::new(label, tasks.len() as u64);
    OrderedMap::scope(options, builder, work, |workers| {
        workers.map(tasks.iter()).inspect(|result| progress.count(result.is_ok())).collect()
    })
}
