//! New inputs from a suite's own. Their format is guessed, and the validator rejects a wrong guess.

mod bounds;
mod changes;
pub(super) mod corners;
mod numbers;
pub(super) mod traits;

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use anyhow::Result;
use fastrand::Rng;

use self::bounds::{Bounds, IsValid};
use self::changes::{CHANGES, Fill, Parents, fill, whole_word};
use self::numbers::{Field, Layout, ONE, by_field, with_values};
use crate::commands::stress::text::token_lines::TokenLines;
use crate::program::mutants::Constants;

/// Only inputs up to this size are changed at random, which keeps runs and shrinking quick.
const LONGEST_PARENT: usize = 2000;
const MOST_FIELDS: usize = 12;
/// So many changes in a row that give nothing new end the search.
const MOST_REPEATS: usize = 300;
/// A validator is not likely to have been written with more in mind.
const OTHER_CHARACTERS: &str = "azAZeyY09.,!-'";

/// What the suite, the reference and the validator tell of the inputs.
pub(super) struct Knowledge {
    /// The suite's inputs, the shortest first.
    texts: Vec<String>,
    layout: Layout,
    /// The reference's, and then the validator's.
    constants: Vec<i128>,
    of_validator: Vec<i128>,
    words: Vec<String>,
    characters: Vec<char>,
    marks: Vec<char>,
    is_prose: bool,
    bounds: BTreeMap<Field, Bounds>,
    /// No value goes beyond this, unless the validator has a limit for it.
    modest: i128,
    largest: Option<String>,
    /// The size of the longest valid input that is known.
    longest: usize,
}

pub(super) enum Question {
    Bounds(Field),
    Guesses,
    Largest,
}

pub(super) enum Reply {
    Bounds(Field, Bounds),
    Refuted(Vec<numbers::Guess>),
    Largest(String),
    Nothing,
}

impl Bounds {
    fn keep_sensible(self, value: i128) -> i128 {
        const VAST: i128 = 10_i128.pow(20) * ONE;
        if self.is_open { value.min(self.most).max(self.least) } else { value.clamp(-VAST, VAST) }
    }
}

impl Knowledge {
    pub(super) fn new(
        mut texts: Vec<String>,
        reference: &Constants,
        validator: &Constants,
    ) -> Self {
        texts.sort_by_key(String::len);
        let longest = texts.last().map_or(0, String::len);
        texts.truncate(texts.partition_point(|text| text.len() <= LONGEST_PARENT).clamp(1, 100));
        let values = |constants: &Constants| {
            let small = constants.numbers.iter().filter(|number| number.abs() < 1e20);
            let exact = small.map(|number| {
                number.trunc() as i128 * ONE + (number.fract() * ONE as f64).round() as i128
            });
            Vec::from_iter(BTreeSet::from_iter(exact))
        };
        let (layout, own) = (Layout::of(&texts), values(reference));
        let in_suite = texts.iter().flat_map(|text| layout.numbers(&TokenLines::parse(text)));
        let sizes = in_suite.map(|number| number.value.abs());
        let greatest =
            sizes.chain(own.iter().copied().filter(|&value| value <= 10_000 * ONE)).max();
        let tokens = texts.iter().flat_map(|text| text.split_whitespace());
        let named = reference.texts.iter().chain(&validator.texts).map(String::as_str);
        let words =
            BTreeSet::from_iter(tokens.filter(|token| token.parse::<f64>().is_err()).chain(named));
        let is_prose = |line: &str| {
            line.split(' ').count() > 2
                && !line.contains(char::is_numeric)
                && line.contains(char::is_alphabetic)
        };
        Self {
            constants: [own, values(validator)].concat(),
            of_validator: values(validator),
            marks: Vec::from_iter(BTreeSet::from_iter(
                [&*reference.marks, &validator.marks].concat(),
            )),
            characters: texts
                .iter()
                .flat_map(|text| text.chars())
                .filter(|own| !own.is_whitespace())
                .collect(),
            words: words.into_iter().map(str::to_owned).collect(),
            is_prose: texts.iter().any(|text| text.lines().any(is_prose)),
            bounds: BTreeMap::new(),
            modest: 2 * greatest.unwrap_or(0).max(50 * ONE),
            largest: None,
            longest,
            layout,
            texts,
        }
    }

    pub(super) fn questions(&self) -> Vec<Question> {
        let numbers =
            self.texts.iter().flat_map(|text| self.layout.numbers(&TokenLines::parse(text)));
        let fields = BTreeSet::from_iter(numbers.map(|number| number.field));
        [Question::Guesses, Question::Largest]
            .into_iter()
            .chain(fields.into_iter().take(MOST_FIELDS).map(Question::Bounds))
            .collect()
    }

    pub(super) fn ask(&self, question: &Question, is_valid: IsValid<'_>) -> Result<Reply> {
        for text in &self.texts {
            let input = TokenLines::parse(text);
            match *question {
                Question::Largest if self.layout.lists(&input).iter().any(|list| list.len > 1) => {
                    return bounds::largest(text, &self.layout, &self.of_validator, is_valid)
                        .map(Reply::Largest);
                }
                Question::Largest => {}
                Question::Guesses => {
                    return bounds::refuted(&self.texts, &self.layout, is_valid)
                        .map(Reply::Refuted);
                }
                Question::Bounds(field) => {
                    let numbers = self.layout.numbers(&input);
                    let Some(own) = by_field(&numbers).remove(&field) else { continue };
                    let known = (&self.of_validator[..], self.modest);
                    return Ok(Reply::Bounds(
                        field,
                        bounds::of_number(&input, own[0], known, is_valid)?,
                    ));
                }
            }
        }
        Ok(Reply::Nothing)
    }

    pub(super) fn learn(&mut self, reply: Reply) {
        match reply {
            Reply::Bounds(field, bounds) => drop(self.bounds.insert(field, bounds)),
            Reply::Largest(text) => {
                (self.longest, self.largest) = (self.longest.max(text.len()), Some(text))
            }
            Reply::Refuted(guesses) => self.layout.refuted = guesses,
            Reply::Nothing => {}
        }
    }

    /// Returns how far numbers go, if the validator leaves some without a limit.
    pub(super) fn assumed_limit(&self) -> Option<i128> {
        self.bounds.values().any(|bounds| bounds.is_open).then_some(self.modest / ONE)
    }

    fn bounds_of(&self, field: Field) -> Bounds {
        // A field that the suite lacks is most like the one before it.
        let nearest = self.bounds.range(..=field).next_back().map(|(_, bounds)| *bounds);
        nearest.unwrap_or(Bounds { least: -self.modest, most: self.modest, is_open: true })
    }

    fn any_character(&self, random: &mut Rng) -> char {
        let chosen = match random.u8(..4) {
            0 => random.choice(OTHER_CHARACTERS.bytes()).map(char::from),
            1 => random
                .choice(&self.words)
                .and_then(|word| random.choice(Vec::from_iter(word.chars()))),
            2 => random.choice(&self.marks).or(random.choice(&self.characters)).copied(),
            _ => random.choice(&self.characters).copied(),
        };
        chosen.unwrap_or('a')
    }

    /// Returns the inputs that are tried whatever the seed: the extremes, and the reference's constants.
    fn plan(&self, random: &mut Rng) -> Vec<String> {
        let (mut extremes, mut near) = (Vec::new(), Vec::new());
        let inputs = Vec::from_iter(self.texts.iter().map(|text| TokenLines::parse(text)));
        let with_lists = inputs.iter().map(|input| (input, self.layout.lists(input)));
        let mut sizes = Vec::from_iter(self.texts.first().cloned());
        for (input, lists) in with_lists.filter(|(_, lists)| !lists.is_empty()).take(1) {
            sizes.extend(
                lists
                    .iter()
                    .take(2)
                    .flat_map(|list| [0, 1, 2, 5].map(|len| list.resized(input, len))),
            );
        }
        for text in sizes.iter().chain(&self.largest) {
            let (input, ways) = (
                TokenLines::parse(text),
                [Fill::Most, Fill::Least, Fill::Anywhere, Fill::Rising, Fill::Negative],
            );
            let changed = |way| {
                fill(self, &input, way, random).or_else(|| {
                    whole_word(&Parents { known: self, input: &input, other: &input }, random)
                })
            };
            extremes.extend([text.clone()].into_iter().chain(ways.into_iter().filter_map(changed)));
        }
        for (&field, bounds) in &self.bounds {
            let named =
                self.constants.iter().flat_map(|&value| [(value, 0), (value, 1), (value, -1)]);
            let usual = [bounds.least, bounds.most, 0, ONE, -ONE, 2 * ONE].map(|value| (value, 0));
            for (value, steps) in BTreeSet::from_iter(named.chain(usual)) {
                let Some(input) = random.choice(&inputs) else { continue };
                let numbers = self.layout.numbers(input);
                let number = by_field(&numbers).remove(&field).and_then(|own| random.choice(own));
                let change = number.map(|number| (number, value + steps * number.step()));
                let change =
                    change.filter(|(_, value)| (bounds.least..=bounds.most).contains(value));
                near.extend(change.map(|change| with_values(input, [change].into_iter())));
            }
        }
        random.shuffle(&mut near);
        near.truncate(300);
        [extremes, near].concat()
    }
}

/// A new input, and the changes that made it.
pub(super) struct Proposal {
    pub text: String,
    changes: Vec<usize>,
}

/// An endless supply, which depends only on the seed and on which inputs were valid.
pub(super) struct Proposer<'a> {
    known: &'a Knowledge,
    random: Rng,
    planned: VecDeque<String>,
    parents: Vec<String>,
    /// Inputs that exposed a suspect. Others that do are likely to be near them.
    telling: Vec<String>,
    seen: HashSet<blake3::Hash>,
    /// For each change, how many of its inputs were of use, and what all of them cost.
    records: [(usize, usize); CHANGES.len()],
}

impl<'a> Proposer<'a> {
    pub(super) fn new(known: &'a Knowledge, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let seen = known.texts.iter().map(|text| blake3::hash(text.as_bytes())).collect();
        let planned = known.plan(&mut random).into();
        Self {
            known,
            random,
            planned,
            parents: known.texts.clone(),
            telling: Vec::new(),
            seen,
            records: [(1, 1); CHANGES.len()],
        }
    }

    /// Whether every input that is tried whatever the seed has been proposed.
    pub(super) fn has_tried_extremes(&self) -> bool {
        self.planned.is_empty()
    }

    pub(super) fn propose(&mut self) -> Option<Proposal> {
        (0..MOST_REPEATS).find_map(|_| {
            let planned = (self.random.u8(..3) > 0).then(|| self.planned.pop_front()).flatten();
            let proposal = planned
                .map(|text| Proposal { text, changes: Vec::new() })
                .or_else(|| self.changed())?;
            self.seen.insert(blake3::hash(proposal.text.as_bytes())).then_some(proposal)
        })
    }

    fn changed(&mut self) -> Option<Proposal> {
        let mut any_parent = || {
            let among = self.random.choice([
                &self.known.texts,
                &self.telling,
                &self.telling,
                &self.parents,
                &self.parents,
                &self.parents,
            ])?;
            self.random.choice(among).or(self.random.choice(&self.parents))
        };
        let (text, other) = (any_parent()?.clone(), &TokenLines::parse(any_parent()?));
        let (mut proposal, wanted) =
            (Proposal { text, changes: Vec::new() }, self.random.choice([1, 1, 2, 3])?);
        for _ in 0..3 * CHANGES.len() {
            let change = self.random.usize(..CHANGES.len());
            let (valid, all) = self.records[change];
            // A change that seldom gives a valid input is seldom tried.
            let is_tried = self.random.f64() < valid as f64 / all as f64 + 0.05;
            if is_tried
                && proposal.changes.len() < wanted
                && (proposal.changes.is_empty() || proposal.text.len() <= LONGEST_PARENT)
            {
                let parents =
                    Parents { known: self.known, input: &TokenLines::parse(&proposal.text), other };
                if let Some(text) = CHANGES[change](&parents, &mut self.random)
                    .filter(|text| *text != proposal.text)
                {
                    proposal.text = text;
                    proposal.changes.push(change);
                }
            }
        }
        Some(proposal)
    }

    pub(super) fn note(&mut self, proposal: &Proposal, is_valid: bool) {
        for &change in &proposal.changes {
            let (valid, all) = &mut self.records[change];
            (*valid, *all) = (*valid + usize::from(is_valid), *all + 1);
        }
    }

    /// Has later inputs made from this one.
    pub(super) fn adopt(&mut self, input: &[u8], is_telling: bool) {
        let text = str::from_utf8(input).ok().filter(|text| text.len() <= LONGEST_PARENT);
        if is_telling { &mut self.telling } else { &mut self.parents }
            .extend(text.map(str::to_owned));
    }
}
