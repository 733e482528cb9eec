//! The numbers in an input, and which of them play the same part in every input of a suite.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::commands::stress::text::guess;
use crate::commands::stress::text::list::List;
use crate::commands::stress::text::token_lines::{TokenLines, TokenPlace};

/// Values are kept in millionths, so that whole numbers and decimals compare.
pub(super) const ONE: i128 = 1_000_000;
const MOST_DECIMALS: usize = 6;
/// More digits than this are a string.
const MOST_DIGITS: usize = 20;
/// In a wider line, and below this many, the numbers are taken to be of one kind.
const MOST_KINDS: usize = 6;

/// A kind of line, a position in it, and a position within the token, as in `12:30`.
pub(super) type Field = (usize, usize, usize);

#[derive(Clone)]
pub(super) struct Number {
    pub place: TokenPlace,
    pub field: Field,
    pub value: i128,
    bytes: Range<usize>,
    decimals: usize,
    /// It is filled with zeros to this many digits.
    width: usize,
}

/// What the suite's inputs have in common.
#[derive(Default)]
pub(super) struct Layout {
    /// The places that count a list in every input.
    pub counts: Vec<TokenPlace>,
    has_fixed_lines: bool,
    /// The kinds of line that differ in their number of tokens.
    uneven: BTreeSet<usize>,
    /// The guesses at a list that the validator has refuted.
    pub refuted: Vec<Guess>,
}

/// A list's count, whether it runs along lines and down them, and what else changes with it.
pub(super) type Guess = (Option<TokenPlace>, bool, bool, u8);

pub(super) fn guess_behind(list: &List) -> Guess {
    (list.count, list.sequences.is_empty(), list.blocks.is_empty(), list.renumber as u8)
}

impl Number {
    /// The least change that it can show.
    pub(super) fn step(&self) -> i128 {
        ONE / 10_i128.pow(self.decimals as u32)
    }

    fn show(&self, value: i128) -> String {
        let (steps, Self { width, decimals, .. }) = (value.abs() / self.step(), self);
        let (scale, sign) = (ONE / self.step(), if value < 0 && steps > 0 { "-" } else { "" });
        match decimals {
            0 => format!("{sign}{steps:0width$}"),
            _ => format!("{sign}{:0width$}.{:0decimals$}", steps / scale, steps % scale),
        }
    }
}

/// Returns the text with these numbers, which are in their order, set to new values.
pub(super) fn with_values<'a>(
    input: &TokenLines<'_>,
    changes: impl Iterator<Item = (&'a Number, i128)>,
) -> String {
    let mut changed = input.clone();
    // From the end, as a token may hold several.
    for (number, value) in Vec::from_iter(changes).into_iter().rev() {
        let token = changed.lines[number.place.0].tokens[number.place.1].to_mut();
        token.replace_range(number.bytes.clone(), &number.show(value));
    }
    changed.text()
}

fn numbers_in(token: &str, place: TokenPlace) -> Vec<Number> {
    let digits_from = |at: usize| at + token[at..].bytes().take_while(u8::is_ascii_digit).count();
    let (mut numbers, mut at) = (Vec::new(), 0);
    while let Some(start) = token[at..].find(|next: char| next.is_ascii_digit()).map(|gap| at + gap)
    {
        let point = digits_from(start);
        let end = if token[point..].starts_with('.') { digits_from(point + 1) } else { point };
        let decimals = (end - point).saturating_sub(1);
        at = if decimals == 0 { point } else { end };
        // The dash in `2-3` is no sign.
        let is_negative = token[..start]
            .strip_suffix('-')
            .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        let digits = token[start..at].replace('.', "").parse::<i128>().ok();
        if let Some(digits) =
            digits.filter(|_| point - start <= MOST_DIGITS && decimals <= MOST_DECIMALS)
        {
            let size = digits * (ONE / 10_i128.pow(decimals as u32));
            let is_padded = token[start..].starts_with('0')
                || (point - start == 2 && token.contains([':', '/']));
            numbers.push(Number {
                place,
                field: (0, 0, numbers.len().min(MOST_KINDS)),
                value: if is_negative { -size } else { size },
                bytes: start - usize::from(is_negative)..at,
                decimals,
                width: if is_padded { point - start } else { 0 },
            });
        }
    }
    numbers
}

impl Layout {
    pub(super) fn of(texts: &[String]) -> Self {
        let inputs = Vec::from_iter(texts.iter().map(|text| TokenLines::parse(text)));
        let counts_of = |input| {
            let lists = guess::lists(input).into_iter().filter(List::is_written_out);
            BTreeSet::from_iter(lists.filter_map(|list| list.count))
        };
        let own = Vec::from_iter(inputs.iter().map(counts_of));
        let mut counts = own.iter().flatten().copied().collect::<BTreeSet<_>>();
        counts.retain(|&place| {
            let is_zero = |input: &TokenLines<'_>| {
                input.places().any(|own| own == place) && input.count(place) == Some(0)
            };
            let holds =
                inputs.iter().zip(&own).all(|(input, own)| own.contains(&place) || is_zero(input));
            // A 1 that starts every matrix counts the rest only by chance.
            let varies = || inputs.iter().any(|input| input.count(place) != inputs[0].count(place));
            holds && (place.0 == 0 || inputs.len() == 1 || varies())
        });
        let has_fixed_lines = inputs.len() > 1
            && inputs.iter().all(|input| input.lines.len() == inputs[0].lines.len());
        let mut layout =
            Self { counts: Vec::from_iter(counts), has_fixed_lines, ..Self::default() };
        let mut widths = BTreeMap::new();
        for input in &inputs {
            for (line, kind) in layout.kinds_of_lines(input).into_iter().enumerate() {
                let width = input.width(line);
                let is_counted = layout.counts.iter().any(|count| count.0 + 1 == line)
                    && input.lines.len() == line + 1
                    && width > 3;
                if *widths.entry(kind).or_insert(width) != width || width > MOST_KINDS || is_counted
                {
                    layout.uneven.insert(kind);
                }
            }
        }
        layout
    }

    fn kinds_of_lines(&self, input: &TokenLines<'_>) -> Vec<usize> {
        let starts_a_kind = |line: usize| {
            let follows_count = self.counts.iter().any(|count| count.0 + 1 == line);
            line > 0
                && (self.has_fixed_lines
                    || follows_count
                    || input.width(line) != input.width(line - 1))
        };
        let kinds = (0..input.lines.len()).scan(0, |kind, line| {
            *kind = MOST_KINDS.min(*kind + usize::from(starts_a_kind(line)));
            Some(*kind)
        });
        kinds.collect()
    }

    /// Returns the numbers that are no counts, in their order.
    pub(super) fn numbers(&self, input: &TokenLines<'_>) -> Vec<Number> {
        let kinds = self.kinds_of_lines(input);
        let places = input.places().filter(|place| !self.counts.contains(place));
        let numbers = places.flat_map(|place| numbers_in(input.token(place), place));
        let placed = |number: Number| {
            let kind = kinds[number.place.0];
            let position =
                if self.uneven.contains(&kind) { 0 } else { number.place.1.min(MOST_KINDS) };
            Number { field: (kind, position, number.field.2), ..number }
        };
        numbers.map(placed).collect()
    }

    /// Returns the lists that can change their length, the likeliest first.
    pub(super) fn lists(&self, input: &TokenLines<'_>) -> Vec<List> {
        let mut lists = guess::lists(input);
        lists.retain(|list| {
            list.is_written_out() && list.len > 0 && !self.refuted.contains(&guess_behind(list))
        });
        lists.retain(|list| match list.count {
            // Below the first line, counts stand in other places in each input.
            Some(count) => self.counts.contains(&count) || (count.0 > 0 && !self.has_fixed_lines),
            None => list.blocks.is_empty() || (!self.has_fixed_lines && self.counts.is_empty()),
        });
        lists
    }
}

/// Returns the numbers of each field.
pub(super) fn by_field(numbers: &[Number]) -> BTreeMap<Field, Vec<&Number>> {
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    numbers.iter().for_each(|number| fields.entry(number.field).or_default().push(number));
    fields
}
