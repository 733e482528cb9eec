//! A sequence of items in an input, and how to remove some while counts and indices stay right.

use std::collections::BTreeSet;
use std::ops::Range;

use super::token_lines::{TokenLines, TokenPlace};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct List {
    pub len: usize,
    /// The number that says how many items there are.
    pub count: Option<TokenPlace>,
    /// An item may lie in several sequences: in parallel arrays, or as a column in a grid's rows.
    pub sequences: Vec<Sequence>,
    /// If items are blocks of lines: the first line of each, and then the end of the last.
    pub blocks: Vec<usize>,
    pub renumber: Renumber,
}

/// A sequence or the blocks may be one item short, as a tree's edges are. They then lack the first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sequence {
    /// The tokens from here to the line's end.
    Tokens(TokenPlace),
    /// The characters of this token.
    Characters(TokenPlace),
}

/// Which other numbers must change when items are removed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Renumber {
    #[default]
    Nothing,
    /// The items hold labels that must stay without gaps: a permutation, or a tree's vertices.
    Labels,
    /// Later numbers are positions in the list: queries, or a graph's edges.
    Positions,
}

impl List {
    /// Whether the input lists the items. It may only count them, as it does a graph's vertices.
    pub(crate) fn is_written_out(&self) -> bool {
        !self.sequences.is_empty() || !self.blocks.is_empty()
    }

    pub(crate) fn sequence_lines(&self) -> impl Iterator<Item = usize> {
        self.sequences.iter().map(|&(Sequence::Tokens(at) | Sequence::Characters(at))| at.0)
    }

    /// Returns the text of `input` without these items of the list.
    pub(crate) fn without(&self, input: &TokenLines<'_>, chunk: Range<usize>) -> String {
        let chunk_in = |len: usize| {
            let missing = self.len - len;
            let start = chunk.start.saturating_sub(missing);
            start..len.min(start + chunk.len())
        };
        let mut smaller = input.clone();
        if let Some(count) = self.count {
            smaller.set(count, self.len - chunk.len());
        }
        let lines = match self.blocks.len().checked_sub(1).map(chunk_in) {
            Some(blocks) => self.blocks[blocks.start]..self.blocks[blocks.end],
            None => 0..0,
        };
        match self.renumber {
            Renumber::Nothing => {}
            Renumber::Positions => {
                // A position inside the chunk moves to the item before it, or else to the first.
                let before = chunk.start.max(1);
                for (place, old) in self.positions(input) {
                    let new = if old > chunk.end { old - chunk.len() } else { old.min(before) };
                    smaller.set(place, new);
                }
            }
            Renumber::Labels => {
                let is_removed = |(line, position): TokenPlace| match self.sequences[..] {
                    [Sequence::Tokens((_, first)), ..] => chunk.contains(&(position - first)),
                    _ => lines.contains(&line),
                };
                let labels = self.labels(input);
                let first = labels.iter().map(|&(_, label)| label).min().unwrap_or(0);
                let kept = || labels.iter().filter(|&&(place, _)| !is_removed(place));
                let order = distinct_labels(kept());
                for &(place, label) in kept() {
                    smaller.set(place, first + order.partition_point(|&other| other < label));
                }
            }
        }
        for sequence in &self.sequences {
            match *sequence {
                Sequence::Tokens((line, first)) => {
                    let removed = chunk_in(input.width(line) - first);
                    smaller.lines[line].tokens.drain(first + removed.start..first + removed.end);
                }
                Sequence::Characters(place) => {
                    let mut characters = Vec::from_iter(input.token(place).chars());
                    characters.drain(chunk_in(characters.len()));
                    smaller.set(place, String::from_iter(characters));
                }
            }
        }
        smaller.lines.drain(lines);
        smaller.text()
    }

    /// Returns how many items fit if the input may grow `times` as large. A square grows both ways.
    pub(crate) fn most_items(&self, times: usize) -> usize {
        let is_square = !self.blocks.is_empty() && !self.sequences.is_empty();
        self.len.saturating_mul(if is_square { times.isqrt() } else { times }.max(1))
    }

    /// Returns the text of `input` with `len` items in the list. New ones repeat the old.
    pub(crate) fn resized(&self, input: &TokenLines<'_>, len: usize) -> String {
        let Some(more) = len.checked_sub(self.len).filter(|_| self.len > 0) else {
            return self.without(input, len.min(self.len)..self.len);
        };
        let mut larger = input.clone();
        self.count.into_iter().for_each(|count| larger.set(count, len));
        for sequence in &self.sequences {
            match *sequence {
                Sequence::Tokens((line, first)) => {
                    let old = input.lines[line].tokens[first..].iter().cycle().take(more);
                    larger.lines[line].tokens.extend(old.cloned());
                }
                Sequence::Characters(place) => {
                    let old = input.token(place).chars();
                    larger.set(place, String::from_iter(old.clone().chain(old.cycle().take(more))));
                }
            }
        }
        if let Some(&end) = self.blocks.last() {
            let blocks = self.blocks.windows(2).cycle().take(more);
            let lines =
                Vec::from_iter(blocks.flat_map(|block| larger.lines[block[0]..block[1]].to_vec()));
            larger.lines.splice(end..end, lines);
        }
        larger.text()
    }

    /// Whether the input has numbers that `renumber` would be right for.
    pub(crate) fn could_need(&self, renumber: Renumber, input: &TokenLines<'_>) -> bool {
        match renumber {
            Renumber::Nothing => self.is_written_out(),
            Renumber::Positions => self.blocks.is_empty() && self.positions(input).next().is_some(),
            Renumber::Labels => {
                let labels = distinct_labels(self.labels(input).iter());
                labels.len() == self.len
                    && labels[0] <= 1
                    && labels[self.len - 1] < labels[0] + self.len
            }
        }
    }

    /// The numbers in the sequences of tokens, or else in the first two columns of the blocks.
    fn labels(&self, input: &TokenLines<'_>) -> Vec<(TokenPlace, usize)> {
        let places = match (&self.sequences[..], &self.blocks[..]) {
            ([], &[first, .., end]) => {
                (first..end).flat_map(|line| input.places_in(line).take(2)).collect()
            }
            (&[Sequence::Tokens((line, first))], []) => input.places_in(line).skip(first).collect(),
            _ => Vec::new(),
        };
        places.into_iter().filter_map(|place| Some((place, input.count(place)?))).collect()
    }

    /// The numbers that fit the list's length, in the lines of 2 to 4 tokens that follow the list.
    fn positions(&self, input: &TokenLines<'_>) -> impl Iterator<Item = (TokenPlace, usize)> {
        let own_lines = self.sequence_lines().chain(self.count.map(|(line, _)| line));
        let first = own_lines.max().map_or(0, |line| line + 1);
        let lines = (first..input.lines.len()).filter(|&line| (2..=4).contains(&input.width(line)));
        let numbers = lines.flat_map(|line| input.places_in(line));
        let numbers = numbers.filter_map(|place| Some((place, input.count(place)?)));
        numbers.filter(|&(_, number)| number <= self.len)
    }
}

fn distinct_labels<'a>(labels: impl Iterator<Item = &'a (TokenPlace, usize)>) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(labels.map(|&(_, label)| label)))
}
