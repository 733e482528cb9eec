//! What sets an input apart from others, so that a few inputs can be chosen that differ in many ways.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Knowledge;
use super::numbers::{Number, ONE, by_field};
use crate::commands::stress::text::token_lines::TokenLines;

/// The start of a large input shows its kind well enough.
const MOST_BYTES: usize = 3000;
/// With more numbers than this that stand alone, their pairs are too many to tell apart.
const MOST_SINGLES: usize = 6;

/// A corner counts as this many traits, so that a crowded input does not push it out.
const CORNER_WEIGHT: usize = 12;

#[derive(Clone, Default)]
pub(in crate::commands::strengthen) struct Traits(HashSet<u64>);

fn digest(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

/// Returns for each item the position of the first that equals it, as 0 1 0 for `aba`.
fn repeats<T: PartialEq>(items: &[T]) -> Vec<Option<usize>> {
    items.iter().map(|item| items.iter().position(|other| other == item)).collect()
}

/// Returns for each value how many are below it.
fn ranks(values: &[i128]) -> Vec<usize> {
    values.iter().map(|value| values.iter().filter(|other| *other < value).count()).collect()
}

fn kind_of(character: char) -> char {
    match character {
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        '1'..='9' => '1',
        other => other,
    }
}

fn size_class(size: usize) -> u32 {
    (size * size + 1).ilog2().min(5) + size.checked_ilog10().unwrap_or(0)
}

impl Knowledge {
    /// Without an `answer`, only the input's own traits are found.
    pub(in crate::commands::strengthen) fn traits(
        &self,
        input: &[u8],
        answer: Option<&str>,
    ) -> Traits {
        let text = String::from_utf8_lossy(&input[..input.len().min(MOST_BYTES)]);
        let parsed = TokenLines::parse(&text);
        let mut all = HashSet::new();
        let corners = self.corners(input, answer.unwrap_or("?"));
        all.extend(
            corners
                .iter()
                .flat_map(|corner| (0..CORNER_WEIGHT).map(move |copy| digest((copy, corner)))),
        );
        let main = self.number_traits(&parsed, &mut all);
        word_traits(&parsed, &mut all);
        let counts =
            self.layout.counts.iter().filter(|&&place| parsed.places().any(|own| own == place));
        let counts = Vec::from_iter(counts.filter_map(|&place| parsed.number(place)));
        let size = (
            size_class(input.len() / 4),
            ranks(&counts),
            Vec::from_iter(counts.iter().map(|&count| count.min(3))),
        );
        all.insert(digest(&size));
        all.extend(corners.iter().map(|corner| digest((corner, input.len() > 30))));
        for line in answer.iter().flat_map(|answer| answer.lines()).take(50) {
            // A word that the reference names is a branch of it. Other text counts only by its shape.
            let shape = |word: &str| match self.words.iter().any(|known| known == word) {
                true => word.to_owned(),
                false => word.chars().take(4).map(kind_of).collect(),
            };
            let shape = Vec::from_iter(line.split([' ', ':']).take(4).map(shape));
            all.insert(digest((&shape, size.0)));
            // The reference often compares its constants with what it has worked out.
            for (at, value) in line
                .split([' ', ':'])
                .take(4)
                .enumerate()
                .filter_map(|(at, word)| Some((at, word.parse::<f64>().ok()?)))
            {
                let is_near = |constant: &i128| (value - (*constant / ONE) as f64).abs() <= 1.0;
                let is_telling = value.abs() <= 12.0 || self.named().iter().any(is_near);
                all.extend(
                    (0..3).filter(|_| is_telling).map(|copy| digest((copy, at, value as i64))),
                );
            }
            all.extend(main.iter().map(|own| digest((&shape, own))));
        }
        Traits(all)
    }

    /// The reference's own constants.
    pub(super) fn named(&self) -> &[i128] {
        &self.constants[..self.constants.len() - self.of_validator.len()]
    }

    /// Returns the ways in which a program may single a number out.
    fn classes(&self, number: &Number) -> Vec<u64> {
        let (Number { field, value, .. }, bounds) = (number.clone(), self.bounds_of(number.field));
        let quarter = (value - bounds.least) / ((bounds.most - bounds.least) / 4).max(1);
        let digits = (value.abs() / ONE).checked_ilog10();
        let mut classes =
            vec![digest((field, value.signum(), digits)), digest((field, quarter.clamp(0, 4)))];
        for &constant in self.named().iter().chain([&bounds.least, &bounds.most]) {
            let distance = (value - constant) / number.step();
            classes.extend((distance.abs() <= 1).then(|| digest((field, constant, distance))));
            classes.extend(
                (constant > ONE && value > constant && value % constant == 0)
                    .then(|| digest((field, constant))),
            );
        }
        classes
    }

    /// Returns those few that are worth telling apart for each kind of answer.
    fn number_traits(&self, input: &TokenLines<'_>, all: &mut HashSet<u64>) -> Vec<u64> {
        let numbers = self.layout.numbers(input);
        let (singles, lists): (Vec<_>, Vec<_>) =
            by_field(&numbers).into_values().partition(|own| own.len() == 1);
        all.extend(numbers.iter().flat_map(|number| self.classes(number)));
        let singles = Vec::from_iter(singles.into_iter().flatten().take(MOST_SINGLES));
        let classes = Vec::from_iter(singles.iter().map(|number| self.classes(number)));
        for (at, own) in classes.iter().enumerate() {
            all.extend(
                classes[..at]
                    .iter()
                    .flatten()
                    .flat_map(|other| own.iter().map(move |own| digest((own, other)))),
            );
        }
        // Two times, dates or points are often compared by their difference.
        for (at, one) in singles.iter().enumerate() {
            for other in singles[..at].iter().filter(|other| other.field.2 == one.field.2) {
                let equal = singles
                    .iter()
                    .filter(|own| singles.iter().filter(|also| also.value == own.value).count() > 1)
                    .count();
                let near = self
                    .named()
                    .iter()
                    .map(|constant| (constant, (one.value - other.value - constant) / one.step()));
                all.extend(
                    near.filter(|(_, gap)| gap.abs() <= 1)
                        .map(|near| digest((one.field, other.field, near, equal))),
                );
            }
        }
        let rows = Vec::from_iter(numbers.chunk_by(|one, other| one.place.0 == other.place.0));
        for pair in rows.windows(2).filter(|pair| pair[0].len() == 2 && pair[1].len() == 2) {
            let values = Vec::from_iter(pair.concat().iter().map(|number| number.value));
            let is_misread =
                values[0].cmp(&values[2]) != values[0].to_string().cmp(&values[2].to_string());
            all.extend([
                digest((ranks(&values), rows.len() <= 4)),
                digest((is_misread, rows.len().min(5))),
            ]);
        }
        let mut main =
            vec![digest(ranks(&Vec::from_iter(singles.iter().map(|number| number.value))))];
        for list in lists {
            let (field, values) =
                (list[0].field, Vec::from_iter(list.iter().map(|number| number.value)));
            let is_short = values.len() <= 4;
            all.extend(values.windows(3).map(|three| digest((field, ranks(three), is_short))));
            all.extend(
                values
                    .windows(2)
                    .map(|two| digest((field, two[0].signum(), two[1].signum(), is_short))),
            );
            // Compared as text, 9 comes after 10.
            let [least, most] = [values.iter().min(), values.iter().max()];
            let ends = [values.first(), values.last()].map(|end| (end == least, end == most));
            all.insert(digest((
                field,
                ends,
                most == values.iter().max_by_key(|value| value.to_string()),
            )));
            main.push(digest((field, size_class(values.len()), values.len() % 2)));
        }
        main.extend(classes.into_iter().flatten());
        all.extend(&main);
        main
    }
}

fn word_traits(input: &TokenLines<'_>, all: &mut HashSet<u64>) {
    let is_word = |token: &str| token.parse::<f64>().is_err();
    let rows = Vec::from_iter(input.lines.iter().map(|line| &line.tokens));
    for word in rows.iter().copied().flatten().filter(|token| is_word(token)) {
        let characters = Vec::from_iter(['^'].into_iter().chain(word.chars()).chain(['$']));
        let (kinds, size) =
            (Vec::from_iter(characters.iter().copied().map(kind_of)), size_class(word.len()));
        all.insert(digest((size, (word.len() <= 4).then_some(&kinds))));
        all.extend(kinds.windows(2).map(|two| digest((two, word.len() <= 6))));
        all.extend(
            characters
                .windows(3)
                .zip(kinds.windows(3))
                .map(|(own, kinds)| digest((repeats(own), kinds))),
        );
        let amounts =
            ['a', 'A', '1'].map(|kind| kinds.iter().filter(|&&own| own == kind).count().min(3));
        all.insert(digest((
            amounts,
            word.contains(|own: char| own.is_ascii_punctuation()),
            word.len() > 7,
        )));
        let longest_run = characters.chunk_by(PartialEq::eq).map(<[char]>::len).max();
        all.insert(digest(longest_run.map(size_class)));
    }
    for row in rows.iter().filter(|row| row.len() > 1 && row.iter().all(|token| is_word(token))) {
        let lengths = Vec::from_iter(row.iter().map(|word| word.len() as i128));
        let longest = lengths.iter().max();
        let holders =
            row.iter().enumerate().filter(|(_, word)| Some(&(word.len() as i128)) == longest);
        all.extend(holders.enumerate().map(|(tie, (at, word))| {
            digest((
                tie.min(2),
                at == 0,
                at + 1 == row.len(),
                word.chars().next_back().map(kind_of),
            ))
        }));
        all.extend(row.windows(3).map(|three| digest(repeats(three))));
    }
    // On a small board each row and each column may have code of its own.
    if rows.len() <= MOST_SINGLES
        && rows.iter().all(|row| {
            row.len() == 1 && row[0].len() == rows[0][0].len() && row[0].len() <= MOST_SINGLES
        })
    {
        let board = Vec::from_iter(rows.iter().map(|row| row[0].as_bytes().to_vec()));
        let columns = (0..board.first().map_or(0, Vec::len))
            .map(|at| Vec::from_iter(board.iter().map(|row| row[at])));
        all.extend(
            board
                .iter()
                .cloned()
                .chain(columns)
                .enumerate()
                .filter(|(_, line)| line.iter().all(|&own| own == line[0]))
                .map(digest),
        );
    }
    // Lines that start with a word are commands, whose order matters.
    let commands = Vec::from_iter(
        rows.iter().map(|row| row.first().filter(|first| is_word(first) && first.len() > 2)),
    );
    if commands.iter().flatten().collect::<HashSet<_>>().len() <= 6
        && commands.iter().flatten().all(|first| first.chars().all(char::is_alphabetic))
    {
        all.extend([2, 3, 4].into_iter().flat_map(|length| commands.windows(length)).map(digest));
    }
    for pair in rows
        .windows(2)
        .filter(|pair| pair[0].len() == pair[1].len() && pair[0].len() <= MOST_SINGLES)
    {
        let order = |(one, other): (&str, &str)| match one
            .parse::<f64>()
            .ok()
            .zip(other.parse::<f64>().ok())
        {
            Some((one, other)) => one.total_cmp(&other),
            None => one.cmp(other),
        };
        all.insert(digest((
            Vec::from_iter(pair[0].iter().zip(pair[1]).map(|(one, other)| order((one, other)))),
            rows.len() <= 4,
        )));
    }
}

impl Traits {
    pub(in crate::commands::strengthen) fn add(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    /// As [`Self::take_most_new`], and then the first of the others, until there are `most`.
    pub(in crate::commands::strengthen) fn take(
        &mut self,
        candidates: &[&Self],
        most: usize,
    ) -> Vec<usize> {
        let mut chosen = self.take_most_new(candidates, most);
        let others = (0..candidates.len()).filter(|at| !chosen.contains(at));
        chosen.extend(Vec::from_iter(others.take(most - chosen.len())));
        chosen
    }

    /// Returns the positions of up to `most` candidates, each the one that adds the most to these traits.
    pub(in crate::commands::strengthen) fn take_most_new(
        &mut self,
        candidates: &[&Self],
        most: usize,
    ) -> Vec<usize> {
        // A candidate's gain only falls, so most need not be counted again.
        let mut queue = BinaryHeap::from_iter(
            candidates.iter().enumerate().map(|(at, own)| (own.0.len(), Reverse(at))),
        );
        let mut chosen = Vec::new();
        while let Some((before, Reverse(at))) =
            queue.pop().filter(|&(gain, _)| gain > 0 && chosen.len() < most)
        {
            let gain = candidates[at].0.difference(&self.0).count();
            if gain == before {
                self.add(candidates[at]);
                chosen.push(at);
            } else {
                queue.push((gain, Reverse(at)));
            }
        }
        chosen
    }
}
