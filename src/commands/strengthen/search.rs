//! Rounds of new inputs, each tried on the suspects that no input has exposed yet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::inputs::{Knowledge, Proposer};
use super::suspects::Suspect;
use super::trials::{Solved, Trials};
use crate::commands::stress::Tools;
use crate::judge::Worker;
use crate::model::{CaseResult, Verdict};

/// The share of the time by which the search ends.
pub(super) const END: f64 = 0.75;
const INPUTS_A_ROUND: usize = 32;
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
}

enum Outcome {
    Solved(Solved),
    Invalid,
    TooSlow,
    Unsolved(Doubt),
}

impl<'a> Search<'a> {
    pub(super) fn new(
        trials: &'a Trials<'a>,
        tools: &'a Tools<'a>,
        suspects: &'a [Suspect],
    ) -> Self {
        let (exposed, tried, doubts) = Default::default();
        Self { trials, tools, suspects, exposed, tried, doubts }
    }

    pub(super) fn run(&mut self, known: &Knowledge, seed: u64) -> Result<()> {
        let (mut proposer, mut seeds) = (Proposer::new(known, seed), seed..);
        let patience = (self.trials.budget.as_secs_f64() * PATIENCE_A_SECOND) as usize;
        let mut fruitless = 0;
        while Instant::now() < self.trials.after(END) && fruitless < patience {
            let of_generator = if self.tools.generators.is_some() { INPUTS_A_ROUND / 2 } else { 0 };
            let proposals = Vec::from_iter(
                std::iter::from_fn(|| proposer.propose()).take(INPUTS_A_ROUND - of_generator),
            );
            let texts = proposals.iter().map(|proposal| Ok(proposal.text.as_bytes().to_vec()));
            let tasks = texts.chain(seeds.by_ref().take(of_generator).map(Err));
            let outcomes = self
                .trials
                .each((END, &self.status()), tasks, |worker, task| self.solve(worker, task))?;
            for (proposal, outcome) in proposals.iter().zip(&outcomes) {
                let cost = if matches!(outcome, Outcome::TooSlow) { 50 } else { 1 };
                proposer.note(proposal, matches!(outcome, Outcome::Solved(_)), cost);
            }
            let (mut inputs, before) = (Vec::new(), self.exposed.len());
            fruitless += if outcomes.is_empty() { patience } else { outcomes.len() };
            for outcome in outcomes {
                match outcome {
                    Outcome::Solved(solved) => inputs.push(Arc::new(solved)),
                    Outcome::Unsolved(doubt) => self.doubts.push(doubt),
                    Outcome::Invalid | Outcome::TooSlow => {}
                }
            }
            inputs.sort_by_key(|solved| solved.input.len());
            self.try_out(inputs)?;
            fruitless = if self.exposed.len() > before { 0 } else { fruitless };
            if self.open().next().is_none() && proposer.has_tried_extremes() {
                break;
            }
        }
        Ok(())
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

    /// `task` is an input, or else a seed for the generator.
    fn solve(&self, worker: &Worker<'_>, task: Result<Vec<u8>, u64>) -> Result<Outcome> {
        let input = match (task, &self.tools.generators) {
            (Ok(input), _) => input,
            (Err(seed), Some(generators)) => generators.input(&worker.runner, seed)?,
            (Err(_), None) => return Ok(Outcome::Invalid),
        };
        let Some(reference) = self
            .tools
            .reference
            .as_ref()
            .filter(|_| is_valid(self.trials, self.tools, worker, &input))
        else {
            return Ok(Outcome::Invalid);
        };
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
