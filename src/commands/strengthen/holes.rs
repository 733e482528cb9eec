//! From what was exposed to a few small cases.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::inputs::Knowledge;
use super::inputs::corners::Corner;
use super::inputs::traits::Traits;
use super::search::{Exposure, Search};
use super::suspects::Suspect;
use super::trials::{Solved, counts_against};
use crate::commands::stress::{self, Failure, Tester};
use crate::exec::Runner;
use crate::files::text::excerpt;
use crate::judge::Worker;
use crate::model::{CaseResult, Verdict};
use crate::program::Recipe;

pub(super) const MOST_CASES: usize = 25;
/// So many of the inputs that no suspect has got may be among the cases too.
const MOST_SOLVED: usize = 300;
const MOST_CANDIDATES: usize = 3000;
/// The shares of the time by which shrinking, solving further inputs, and then all the rest ends.
const SHRUNK: f64 = 0.88;
const SOLVED: f64 = 0.94;
const END: f64 = 0.99;

/// A case that the suite lacks.
pub(super) struct Hole {
    pub solved: Arc<Solved>,
    /// Those that it exposes, and no hole before it does.
    pub suspects: Vec<(Suspect, CaseResult)>,
}

impl Solved {
    pub(super) fn corners(&self, known: &Knowledge) -> BTreeSet<Corner> {
        known.corners(&self.input, &self.start_of_answer())
    }

    fn start_of_answer(&self) -> String {
        excerpt::head(self.answer.reader(), 100).text
    }
}

impl Search<'_> {
    /// Returns a hole for the first exposed suspect, then one for the first that is left, and so on.
    pub(super) fn holes(&mut self) -> Result<Vec<Hole>> {
        let exposed = std::mem::take(&mut self.exposed).into_iter();
        let mut left =
            Vec::from_iter(exposed.map(|(at, exposure)| (self.suspects[at].clone(), exposure)));
        left.sort_by_key(|(suspect, one)| {
            (suspect.recipe.has_checks, one.result.verdict == Verdict::Tle, suspect.is_mutant())
        });
        let mut origins = std::collections::HashSet::new();
        left.retain(|(suspect, _)| origins.insert(suspect.origin.clone()));
        let mut holes = Vec::<Hole>::new();
        while !left.is_empty() {
            let (suspect, found) = left.remove(0);
            let Exposure { solved, result } = self.shrunk(&suspect, found, left.len())?;
            let inputs = [solved.clone()];
            let work = |worker: &Worker<'_>, (other, _): &(Suspect, _)| {
                self.trials.failures(worker, other, &inputs, (1, false))
            };
            let mut failures =
                self.trials.each((SHRUNK, "choosing cases"), &left, work)?.into_iter();
            let mut suspects = vec![(suspect, result)];
            left.retain(|(other, own)| {
                let failure = failures
                    .next()
                    .and_then(|mut failures| failures.pop())
                    .map(|(_, result)| result);
                let failure = failure
                    .or_else(|| (own.solved.input == solved.input).then(|| own.result.clone()));
                // A hang is slow to confirm, so it does not stand in for a wrong answer.
                let failure = failure.filter(|new| {
                    new.verdict != Verdict::Tle || own.result.verdict == Verdict::Tle
                });
                let is_left = failure.is_none();
                suspects.extend(failure.map(|result| (other.clone(), result)));
                is_left
            });
            match holes.iter_mut().find(|hole| hole.solved.input == solved.input) {
                Some(hole) => hole.suspects.extend(suspects),
                None => holes.push(Hole { solved, suspects }),
            }
        }
        Ok(holes)
    }

    fn shrunk(&mut self, suspect: &Suspect, found: Exposure, others: usize) -> Result<Exposure> {
        let trials = self.trials;
        let time = trials.after(SHRUNK).saturating_duration_since(Instant::now())
            / (2 + others as u32 / 3).min(8);
        if time.is_zero() {
            return Ok(found);
        }
        let limits = suspect.recipe.limits;
        let limits = limits.with_time(limits.time.min(trials.patience(suspect, found.solved.time)));
        let mut recipe = Recipe::clone(&suspect.recipe);
        recipe.limits = limits;
        let program = trials.builder.build(&recipe, &Runner::new(trials.options.cancel.clone()));
        let (program, problem) =
            (&program.map_err(crate::program::BuildError::into_error)?, trials.problem);
        let tester =
            Tester { problem, program, tools: self.tools, rules: problem.suite.usual_rules() };
        let (input, answer) = (found.solved.input.clone(), found.solved.answer.clone());
        let failure = Failure {
            input,
            answer,
            result: found.result.clone(),
            seed: None,
            is_borderline: false,
        };
        let Failure { input, answer, result, .. } =
            stress::shrink(&tester, failure, time, trials.builder, &trials.options)?;
        if input == found.solved.input || !counts_against(suspect, &result) {
            return Ok(found);
        }
        let smaller = Arc::new(Solved { input, answer, time: found.solved.time });
        Ok(self
            .sound(vec![smaller], END)?
            .pop()
            .map_or(found, |solved| Exposure { solved, result }))
    }

    /// A mutant was given little time, so one that seemed to hang counts only once it has used all.
    pub(super) fn confirm_hangs(&self, holes: &mut Vec<Hole>) -> Result<()> {
        let mut hangs = Vec::new();
        for (at, hole) in holes.iter_mut().enumerate() {
            let hanging = hole.suspects.extract_if(.., |(suspect, result)| {
                suspect.is_mutant() && result.verdict == Verdict::Tle
            });
            hangs.extend(hanging.map(|(suspect, _)| (at, suspect)));
        }
        let work = |worker: &Worker<'_>, (at, suspect): &(usize, Suspect)| {
            self.trials.failures(worker, suspect, &[holes[*at].solved.clone()], (1, true))
        };
        let failures = self.trials.each((END, "confirming"), &hangs, work)?;
        for ((at, suspect), mut failures) in hangs.into_iter().zip(failures) {
            holes[at].suspects.extend(failures.pop().map(|(_, result)| (suspect, result)));
        }
        holes.retain(|hole| !hole.suspects.is_empty());
        Ok(())
    }

    /// Fills the set up with the inputs that are least like the suite's and the holes'. People make
    /// mistakes that no small change to the reference does, such as too short an array.
    pub(super) fn further_cases(
        &mut self,
        holes: &[Hole],
        known: &Knowledge,
        mut seen: Traits,
    ) -> Result<Vec<Arc<Solved>>> {
        let traits = |solved: &Solved| known.traits(&solved.input, Some(&solved.start_of_answer()));
        holes.iter().for_each(|hole| seen.add(&traits(&hole.solved)));
        let untried = self.solve_some(&mut seen.clone(), MOST_SOLVED, SOLVED)?;
        let is_sound =
            |solved: &&Arc<Solved>| self.doubts.iter().all(|doubt| doubt.input != solved.input);
        let mut candidates = Vec::from_iter(
            untried.iter().chain(&self.tried).filter(is_sound).take(MOST_CANDIDATES),
        );
        candidates.retain(|solved| holes.iter().all(|hole| hole.solved.input != solved.input));
        let all = Vec::from_iter(candidates.iter().map(|solved| traits(solved)));
        let chosen = seen.take(&Vec::from_iter(&all), MOST_CASES.saturating_sub(holes.len()));
        self.sound(chosen.into_iter().map(|at| candidates[at].clone()).collect(), END)
    }
}
