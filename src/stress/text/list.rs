//! A sequence of items in an input, and how to take some out while all that describes it stays true.

use std::ops::Range;

use super::page::{Place, TokenLines};

#[derive(Clone, Default, PartialEq)]
pub(super) struct List {
    pub len: usize,
    /// The number that says how many items there are.
    pub count: Option<Place>,
    /// An item may lie in several sequences: in parallel arrays, or as a column in a grid's rows.
    pub sequences: Vec<Sequence>,
    /// The lines of each item, as the first line of each and the end of the last.
    pub blocks: Vec<usize>,
    pub renumber: Renumber,
}

/// A sequence or the blocks may be one item short, as a tree's edges are. The first item is then not in them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sequence {
    /// The tokens from here to the line's end.
    Tokens(Place),
    Characters(Place),
}

/// What else must change when items go.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Renumber {
    #[default]
    Nothing,
    /// The items hold labels that must stay without gaps: a permutation, or a tree's vertices.
    Labels,
    /// Later numbers are positions in the list: queries, or a graph's edges.
    Positions,
}

impl List {
    pub(super) fn without<'a>(&self, page: &TokenLines<'a>, run: Range<usize>) -> TokenLines<'a> {
        let within = |len: usize| {
            let lack = self.len - len;
            let start = run.start.saturating_sub(lack);
            start..len.min(start + run.len())
        };
        let mut cut = page.clone();
        if let Some(count) = self.count {
            cut.set(count, self.len - run.len());
        }
        let lines = match self.blocks.len().checked_sub(1).map(within) {
            Some(blocks) => self.blocks[blocks.start]..self.blocks[blocks.end],
            None => 0..0,
        };
        match self.renumber {
            Renumber::Nothing => {}
            Renumber::Positions => {
                for (place, old) in self.positions(page) {
                    let new =
                        if old > run.end { old - run.len() } else { old.min(run.start.max(1)) };
                    cut.set(place, new);
                }
            }
            Renumber::Labels => {
                let is_gone = |(line, position): Place| match self.sequences[..] {
                    [Sequence::Tokens((_, first)), ..] => run.contains(&(position - first)),
                    _ => lines.contains(&line),
                };
                let labels = self.labels(page);
                let first = labels.iter().map(|&(_, label)| label).min().unwrap_or(0);
                let kept = || labels.iter().filter(|&&(place, _)| !is_gone(place));
                let mut order = Vec::from_iter(kept().map(|&(_, label)| label));
                order.sort_unstable();
                order.dedup();
                for &(place, label) in kept() {
                    cut.set(place, first + order.partition_point(|&other| other < label));
                }
            }
        }
        for sequence in &self.sequences {
            match *sequence {
                Sequence::Tokens((line, first)) => {
                    let gone = within(page.width(line) - first);
                    cut.lines[line].tokens.drain(first + gone.start..first + gone.end);
                }
                Sequence::Characters(place) => {
                    let mut characters = Vec::from_iter(page.token(place).chars());
                    characters.drain(within(characters.len()));
                    cut.set(place, String::from_iter(characters));
                }
            }
        }
        cut.lines.drain(lines);
        cut
    }

    /// Whether the page has numbers that `renumber` would be right for.
    pub(super) fn could_need(&self, renumber: Renumber, page: &TokenLines<'_>) -> bool {
        match renumber {
            Renumber::Nothing => !self.sequences.is_empty() || !self.blocks.is_empty(),
            Renumber::Positions => self.blocks.is_empty() && self.positions(page).next().is_some(),
            Renumber::Labels => {
                let mut labels = Vec::from_iter(self.labels(page).iter().map(|&(_, label)| label));
                labels.sort_unstable();
                labels.dedup();
                labels.len() == self.len
                    && labels[0] <= 1
                    && labels[self.len - 1] < labels[0] + self.len
            }
        }
    }

    /// The numbers in the sequences of tokens, or else in the first two columns of the blocks.
    fn labels(&self, page: &TokenLines<'_>) -> Vec<(Place, usize)> {
        let mut places = Vec::new();
        match (&self.sequences[..], &self.blocks[..]) {
            ([], [first, .., end]) => {
                places.extend((*first..*end).flat_map(|line| page.places_in(line).take(2)));
            }
            (&[Sequence::Tokens((line, first))], []) => {
                places.extend(page.places_in(line).skip(first))
            }
            _ => {}
        }
        places.into_iter().filter_map(|place| Some((place, page.count(place)?))).collect()
    }

    /// The numbers that fit the list's length, in lines of several tokens after all its own.
    fn positions(&self, page: &TokenLines<'_>) -> impl Iterator<Item = (Place, usize)> {
        let own =
            self.sequences.iter().map(|&(Sequence::Tokens(at) | Sequence::Characters(at))| at);
        let first = own.chain(self.count).map(|(line, _)| line + 1).max().unwrap_or(0);
        let lines = (first..page.lines.len()).filter(|&line| (2..=4).contains(&page.width(line)));
        let numbers = lines.flat_map(|line| page.places_in(line));
        let numbers = numbers.filter_map(|place| Some((place, page.count(place)?)));
        numbers.filter(|&(_, number)| number <= self.len)
    }
}
