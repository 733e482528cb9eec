//! Rounds of new inputs, each tried on the suspects that no input has exposed yet.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeFrom;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};

use super::inputs::traits::Traits;
use super::inputs::{Knowledge, Proposer};
use super::suspects::Suspect;
use super::trials::{Solved, Trials};
use crate::commands::stress::Tools;
use crate::judge::{SeededGenerators, Worker};
use crate::model::{CaseResult, Verdict};

/// The share of the time by which the search ends.
pub(super) const END: f64 = 0.75;
/// Each round tries twice as many inputs as the last, within these.
const INPUTS_A_ROUND: std::ops::RangeInclusive<usize> = 20..=160;
/// Inputs are made in generations of this many, each from the most novel of those before. Making
/// one is far cheaper than trying it on every suspect.
const GENERATION: usize = 160;
const FIRST_GENERATIONS: usize = 6;
const MOST_IN_POOL: usize = 3000;
/// So many inputs may take the reference too long before the search turns to small ones.
const MOST_SLOW: usize = 3;
/// For each second of the time, this many inputs may expose nobody before the search gives up.
const PATIENCE_A_SECOND: f64 = 60.0;
/// A suspect's round ends with this many failures, in case some are on inputs in doubt.
const MOST_FAILURES: usize = 3;
/// So many programs of the class vote on an input.
const MOST_VOTERS: usize = 9;
/// Fewer programs than this may well share a mistake.
const FEWEST_DISSENTERS: usize = 3;

/// An input and how a suspect failed on it.
#[derive(Clone)]
pub(super) struct Exposure {
    pub solved: Arc<Solved>,
    pub result: CaseResult,
}

/// An input on which the reference or the validator may be wrong.
pub(super) struct Doubt {
    pub reason: String,
    pub input: Vec<u8>,
    pub result: Option<CaseResult>,
}

pub(super) struct Search<'a> {
    pub trials: &'a Trials<'a>,
    pub tools: &'a Tools<'a>,
    /// All of these pass the suite.
    pub suspects: &'a [Suspect],
    /// By the suspects' positions.
    pub exposed: BTreeMap<usize, Exposure>,
    /// The valid inputs so far.
    pub tried: Vec<Arc<Solved>>,
    pub doubts: Vec<Doubt>,
    /// Valid inputs that nothing has been run on.
    pool: Vec<(Vec<u8>, Traits)>,
    /// The magnitudes of the inputs that took the reference too long.
    slow: Vec<(usize, usize)>,
}

enum Origin<'a> {
    Changed(&'a str),
    Generated(&'a SeededGenerators, u64),
}

enum Outcome {
    Solved(Solved),
    TooSlow,
    Unsolved(Doubt),
}

impl<'a> Search<'a> {
    pub(super) fn new(
        trials: &'a Trials<'a>,
        tools: &'a Tools<'a>,
        suspects: &'a [Suspect],
    ) -> Self {
        let (exposed, tried, doubts, pool, slow) = Default::default();
        Self { trials, tools, suspects, exposed, tried, doubts, pool, slow }
    }

    pub(super) fn run(&mut self, known: &Knowledge, seed: u64) -> Result<()> {
        let (mut proposer, mut seeds) = (Proposer::new(known, seed), seed..);
        let patience = (self.trials.budget.as_secs_f64() * PATIENCE_A_SECOND) as usize;
        let (mut fruitless, mut size) = (0, *INPUTS_A_ROUND.start());
        let (mut bred, mut seen, mut generations) =
            (Traits::default(), Traits::default(), FIRST_GENERATIONS);
        while Instant::now() < self.trials.after(END) && fruitless < patience {
            let share = (2.0 * self.trials.share_gone() + END) / 3.0;
            for generation in 0..std::mem::replace(&mut generations, 1 + size / 80) {
                let share = if generation == 0 { END } else { share };
                let valid = self.valid_inputs(&mut proposer, &mut seeds, share)?;
                let traits = Vec::from_iter(valid.iter().map(|input| known.traits(input, None)));
                let novel = bred.take_most_new(&Vec::from_iter(&traits), GENERATION / 4);
                novel.into_iter().for_each(|at| proposer.adopt(&valid[at], false));
                self.pool.splice(..0, valid.into_iter().zip(traits));
            }
            self.pool.truncate(MOST_IN_POOL);
            if self.pool.is_empty() {
                break;
            }
            let (inputs, before) = (
                self.solve_some(&mut seen, size, END)?,
                BTreeSet::from_iter(self.exposed.keys().copied()),
            );
            self.try_out(inputs)?;
            let new = self.exposed.iter().filter(|(at, _)| !before.contains(at));
            new.for_each(|(_, exposure)| proposer.adopt(&exposure.solved.input, true));
            fruitless = if self.exposed.len() > before.len() { 0 } else { fruitless + size };
            if self.open().next().is_none()
                && size == *INPUTS_A_ROUND.end()
                && proposer.has_tried_extremes()
            {
                break;
            }
            size = (2 * size).min(*INPUTS_A_ROUND.end());
        }
        Ok(())
    }

    /// Takes `count` inputs from the pool, first those that add the most to what has been `seen`.
    pub(super) fn solve_some(
        &mut self,
        seen: &mut Traits,
        count: usize,
        share: f64,
    ) -> Result<Vec<Arc<Solved>>> {
        let least_slow = self.slow.iter().copied().min().filter(|_| self.slow.len() >= MOST_SLOW);
        self.pool.retain(|(input, _)| least_slow.is_none_or(|least| magnitude(input) < least));
        let mut chosen =
            seen.take(&Vec::from_iter(self.pool.iter().map(|(_, traits)| traits)), count);
        let outcomes = self.trials.each((share, &self.status()), &chosen, |worker, &at| {
            self.solve(worker, &self.pool[at].0)
        })?;
        chosen.truncate(outcomes.len());
        let mut inputs = Vec::new();
        for (outcome, &at) in outcomes.into_iter().zip(&chosen) {
            match outcome {
                Outcome::Solved(solved) => inputs.push(Arc::new(solved)),
                Outcome::Unsolved(doubt) => self.doubts.push(doubt),
                Outcome::TooSlow => self.slow.push(magnitude(&self.pool[at].0)),
            }
        }
        let mut positions = 0..;
        self.pool.retain(|_| positions.next().is_some_and(|at| !chosen.contains(&at)));
        inputs.sort_by_key(|solved| solved.input.len());
        Ok(inputs)
    }

    /// Makes one generation, and returns the valid ones among it.
    fn valid_inputs(
        &self,
        proposer: &mut Proposer<'_>,
        seeds: &mut RangeFrom<u64>,
        share: f64,
    ) -> Result<Vec<Vec<u8>>> {
        let generators = Vec::from_iter(self.tools.generators.iter().cycle().take(GENERATION / 3));
        let proposals = Vec::from_iter(
            std::iter::from_fn(|| proposer.propose()).take(GENERATION - generators.len()),
        );
        let proposed = proposals.iter().map(|proposal| Origin::Changed(&proposal.text));
        let generated = generators
            .into_iter()
            .zip(seeds)
            .map(|(generators, seed)| Origin::Generated(generators, seed));
        let inputs = self.trials.each(
            (share, &self.status()),
            proposed.chain(generated),
            |worker, origin| {
                let input = match origin {
                    Origin::Changed(text) => text.as_bytes().to_vec(),
                    Origin::Generated(generators, seed) => {
                        generators.input(&worker.runner, seed)?
                    }
                };
                Ok(is_valid(self.trials, self.tools, worker, &input).then_some(input))
            },
        )?;
        proposals
            .iter()
            .zip(&inputs)
            .for_each(|(proposal, input)| proposer.note(proposal, input.is_some()));
        Ok(inputs.into_iter().flatten().collect())
    }

    fn status(&self) -> String {
        format!("{} inputs, {} exposed", self.tried.len(), self.exposed.len())
    }

    /// Returns the suspects that are still searched for.
    fn open(&self) -> impl Iterator<Item = usize> {
        let is_exposed = |suspect: &Suspect| {
            let is_same = |at: &usize| self.suspects[*at].origin == suspect.origin;
            self.exposed.keys().any(is_same)
        };
        (0..self.suspects.len())
            .filter(move |&at| !self.suspects[at].is_trusted() && !is_exposed(&self.suspects[at]))
    }

    fn solve(&self, worker: &Worker<'_>, input: &[u8]) -> Result<Outcome> {
        let (input, reference) =
            (input.to_vec(), self.tools.reference.as_ref().context("there is no reference")?);
        let (case, start) = (self.trials.case_of(&input)?, Instant::now());
        let (answer, time) = (reference.solve(worker, &case), start.elapsed());
        worker.runner.cancel.check()?;
        Ok(match answer {
            Ok(answer) => Outcome::Solved(Solved { input, answer: Arc::new(answer), time }),
            Err(_) if time >= reference.recipe().limits.time => Outcome::TooSlow,
            Err(error) => {
                Outcome::Unsolved(Doubt { reason: format!("{error:#}"), input, result: None })
            }
        })
    }

    fn try_out(&mut self, inputs: Vec<Arc<Solved>>) -> Result<()> {
        let open = Vec::from_iter(self.open());
        let work = |worker: &Worker<'_>, &at: &usize| {
            self.trials.failures(worker, &self.suspects[at], &inputs, (MOST_FAILURES, false))
        };
        let failures = self.trials.each((END, &self.status()), &open, work)?;
        let telling = BTreeSet::from_iter(failures.iter().flatten().map(|(at, _)| *at));
        let sound =
            self.sound(telling.iter().map(|&at| inputs[at].clone()).collect(), END + 0.1)?;
        for (suspect, failures) in open.into_iter().zip(failures) {
            let exposures = failures
                .into_iter()
                .map(|(at, result)| Exposure { solved: inputs[at].clone(), result });
            let exposures =
                exposures.filter(|one| sound.iter().any(|own| Arc::ptr_eq(own, &one.solved)));
            self.exposed.extend(
                exposures
                    .min_by_key(|one| one.result.verdict == Verdict::Tle)
                    .map(|one| (suspect, one)),
            );
        }
        self.tried.extend(inputs);
        Ok(())
    }

    /// Returns those of `inputs` on which the trusted programs and most of the class agree with the
    /// reference, and notes a doubt for each of the others.
    pub(super) fn sound(
        &mut self,
        inputs: Vec<Arc<Solved>>,
        share: f64,
    ) -> Result<Vec<Arc<Solved>>> {
        let class = self
            .suspects
            .iter()
            .filter(|own| !own.is_mutant() && !own.is_trusted() && !own.recipe.has_checks);
        let mut class = Vec::from_iter(class);
        class.sort_by_key(|voter| std::cmp::Reverse(voter.weight()));
        class.truncate(MOST_VOTERS);
        let votes: usize = class.iter().map(|voter| voter.weight()).sum();
        class.retain(|_| votes >= FEWEST_DISSENTERS);
        let voters =
            Vec::from_iter(self.suspects.iter().filter(|own| own.is_trusted()).chain(class));
        if inputs.is_empty() || voters.is_empty() {
            return Ok(inputs);
        }
        let work = |worker: &Worker<'_>, voter: &&Suspect| {
            self.trials.failures(worker, voter, &inputs, (usize::MAX, true))
        };
        let failures = self.trials.each((share, &self.status()), &voters, work)?;
        let mut sound = Vec::new();
        for (at, solved) in
            inputs.into_iter().enumerate().filter(|_| failures.len() == voters.len())
        {
            let against = voters.iter().zip(&failures).filter_map(|(voter, own)| {
                // A program is not run past an input on which it was too slow.
                let is_cut = |one: &&(usize, CaseResult)| {
                    voter.is_trusted() && one.0 < at && one.1.verdict == Verdict::Tle
                };
                Some((*voter, &own.iter().find(|one| one.0 == at || is_cut(one))?.1))
            });
            let against = Vec::from_iter(against);
            let dissent: usize = against.iter().map(|(voter, _)| voter.weight()).sum();
            let doubt = |reason, result: &CaseResult| Doubt {
                reason,
                input: solved.input.clone(),
                result: Some(result.clone()),
            };
            match against.first() {
                Some((Suspect { origin: super::suspects::Origin::Trusted(name), .. }, result)) => {
                    self.doubts.push(doubt(format!("{name} fails"), result));
                }
                Some((_, result)) if dissent >= FEWEST_DISSENTERS && 2 * dissent > votes => {
                    let reason = format!(
                        "{dissent} of {votes} programs that pass the suite disagree with the reference"
                    );
                    self.doubts.push(doubt(reason, result));
                }
                _ => sound.push(solved),
            }
        }
        Ok(sound)
    }
}

/// What makes a reference slow is a large input, or else a large number.
fn magnitude(input: &[u8]) -> (usize, usize) {
    let numerals = input.split(|byte| !byte.is_ascii_digit());
    (
        input.len().checked_ilog10().unwrap_or(0).saturating_sub(3) as usize,
        numerals.map(<[u8]>::len).max().unwrap_or(0),
    )
}

/// A validator that breaks down on an input has not accepted it.
pub(super) fn is_valid(
    trials: &Trials<'_>,
    tools: &Tools<'_>,
    worker: &Worker<'_>,
    input: &[u8],
) -> bool {
    let rejection =
        trials.case_of(input).and_then(|case| tools.validators.rejection(&worker.runner, &case));
    matches!(rejection, Ok(None))
}
