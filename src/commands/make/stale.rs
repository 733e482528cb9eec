//! Refusing to judge by an answer that `make` wrote for another input or from another reference.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::cached::{all, store};
use super::made_files::{Made, MadeFiles};
use super::maker::{Maker, place_in, question};
use crate::files::ledger::FileState;
use crate::files::{Content, Transaction};
use crate::judge::{LoadedCase, Options, Problem, Worker, expectations, identity};
use crate::model::units::abridged_list;
use crate::program::Builder;
use crate::settings::ProgramSpec;
use crate::suite::Case;

const MOST_NAMES: usize = 10;

/// Fails unless the reference still gives each such answer. What a person wrote or edited stands.
/// The reference itself may be judged by them, which shows what has changed.
pub(crate) fn check_answers(
    problem: &Problem,
    judged: &[ProgramSpec],
    builder: &Builder,
    options: &Options,
) -> Result<()> {
    let (suite, maker) = (&problem.suite, Maker::new(problem, builder));
    ensure!(
        !Transaction::is_unfinished(&suite.root),
        "`casejudge make` was killed while it changed suite {}; run it again",
        suite.name
    );
    let made_files = MadeFiles::read(&suite.root)?;
    let mut doubted = Vec::new();
    for case in &suite.cases {
        let Some(path) = case.answer().and_then(|answer| answer.path()) else { continue };
        let Some(made) = made_files.answer_at(path) else { continue };
        if has_changed(made, &question(case, &HashMap::new()), &maker)?
            && made_files.ledger.state(path) == FileState::Untouched
        {
            doubted.push((case, path, made));
        }
    }
    let is_reference = |program| maker.is_reference(program);
    if doubted.is_empty() || (!judged.is_empty() && judged.iter().all(is_reference)) {
        return Ok(());
    }
    let still_stands = |worker: &Worker<'_>, &(case, path, made): &(&Case, &PathBuf, &Made)| {
        let asked = question(case, &HashMap::new());
        // The cache keeps today's answer, so that only the first run pays for it.
        let answer = || Ok(vec![maker.answer(worker, &asked)?]);
        let stored = store(&maker, builder, &[path], maker.answer_key(&asked), answer)?;
        let today = place_in(&stored.path, 0, path);
        let accepts = || {
            expectations::accepts(
                worker,
                problem,
                &LoadedCase::load(case, problem)?,
                &Content::open(&today)?,
            )
        };
        Ok(made.is_at(&today) || accepts()?)
    };
    let stands =
        all("checking answers", &doubted, builder, options, still_stands).with_context(|| {
            format!(
                "suite {} has changed since `casejudge make` wrote its answers; run that again",
                suite.name
            )
        })?;
    let stale = doubted.iter().zip(stands).filter(|(_, stands)| !stands);
    let stale = Vec::from_iter(stale.map(|((_, path, _), _)| suite.show(path)));
    ensure!(
        stale.is_empty(),
        "the reference of suite {} no longer gives {}; run `casejudge make` to write the answers anew",
        suite.name,
        abridged_list(stale.iter(), MOST_NAMES)
    );
    Ok(())
}

fn has_changed(made: &Made, question: &Case, maker: &Maker<'_>) -> Result<bool> {
    if maker.has_reference() {
        return Ok(maker.answer_key(question)? != made.from);
    }
    // Only `make` was told the reference, or this machine lacks its language.
    let now = identity::given_digest(maker.problem, question)?;
    Ok(made.given.as_ref().is_some_and(|given| *given != now))
}
