//! Guessing which numbers of an input are counts, and what they count.

use super::list::{List, Renumber, Sequence};
use super::token_lines::{TokenLines, TokenPlace};

/// A line of more tokens is data, though its first may count the rest.
const WIDEST_HEADER: usize = 4;
/// In an input this short, any line may be a header.
const FEW_LINES: usize = 10;
/// Further guesses are reached once the input is shorter.
const MOST_GUESSES: usize = 12;

/// Returns the lists that the input may hold, the likeliest first.
pub(crate) fn lists(input: &TokenLines<'_>) -> Vec<List> {
    let counted = possible_counts(input).map(|(place, len)| lists_counted_by(input, place, len));
    let counted = counted.filter(|lists| !lists.is_empty()).take(MOST_GUESSES);
    let mut lists = Vec::from_iter(counted.flatten());
    lists.extend(uncounted_lists(input, &lists));
    lists
}

fn possible_counts(input: &TokenLines<'_>) -> impl Iterator<Item = (TokenPlace, usize)> {
    let may_be_header = move |&line: &usize| {
        line < 2 || input.lines.len() <= FEW_LINES || input.shape(line) != input.shape(line - 1)
    };
    let places = (0..input.lines.len()).filter(may_be_header).flat_map(|line| {
        let most = if input.width(line) > WIDEST_HEADER { 2 } else { WIDEST_HEADER };
        input.places_in(line).take(most)
    });
    let counts = places.filter_map(|place| Some((place, input.count(place)?)));
    counts.filter(|&(_, len)| len > 0).take(8 * MOST_GUESSES)
}

fn lists_counted_by(input: &TokenLines<'_>, count: TokenPlace, len: usize) -> Vec<List> {
    let mut lists = Vec::new();
    let all_blocks = block_choices(input, count.0, len);
    for sequences in sequence_choices(input, count, len) {
        for blocks in [&Vec::new()].into_iter().chain(&all_blocks) {
            let (sequences, blocks) = (sequences.clone(), blocks.clone());
            let list =
                List { len, count: Some(count), sequences, blocks, renumber: Renumber::Nothing };
            // Only in the first lines is a number likely to count what the input does not list.
            let is_likely = count.0 < 2 || list.is_written_out();
            for renumber in [Renumber::Labels, Renumber::Nothing, Renumber::Positions] {
                if is_likely && list.could_need(renumber, input) {
                    lists.push(List { renumber, ..list.clone() });
                }
            }
        }
    }
    lists
}

/// The sets of sequences whose length fits the count. The last set is empty.
fn sequence_choices(input: &TokenLines<'_>, count: TokenPlace, len: usize) -> Vec<Vec<Sequence>> {
    let is_string = |place: &TokenPlace| len > 1 && input.token(*place).chars().count() == len;
    let fitting = |line: usize, first: usize| {
        let rest = input.width(line) - first;
        // Only a line of its own may be one item short, such as the parents in a tree.
        if rest == len || (first == 0 && rest > WIDEST_HEADER && rest + 1 == len) {
            return Some(Sequence::Tokens((line, first)));
        }
        Some((line, first)).filter(|place| rest == 1 && is_string(place)).map(Sequence::Characters)
    };
    let later = (count.0 + 1..input.lines.len()).filter_map(|line| Some((line, fitting(line, 0)?)));
    let later = Vec::from_iter(later);
    let adjoining = later.iter().enumerate().take_while(|&(index, it)| it.0 == later[0].0 + index);
    let first =
        |most: usize| Vec::from_iter(later.iter().take(most).map(|&(_, sequence)| sequence));
    let beside = fitting(count.0, count.1 + 1).map(|sequence| vec![sequence]);
    let mut choices = Vec::from_iter(beside);
    choices.extend([adjoining.count(), later.len(), 1, 0].map(first));
    choices.dedup();
    choices
}

/// The ways to find `len` blocks of lines after the line `header`.
fn block_choices(input: &TokenLines<'_>, header: usize, len: usize) -> Vec<Vec<usize>> {
    let end = input.lines.len();
    let mut choices = Vec::from_iter(split_into_tests(input, header + 1, len).take(2));
    for rows in [len, len - 1].into_iter().filter(|&rows| rows > 0 && header + rows < end) {
        for start in [header + 1, header + 2, header + 3, end - rows] {
            let stop = start + rows;
            let is_uniform = || (start..stop).all(|line| input.shape(line) == input.shape(start));
            let is_whole = stop == end || input.shape(stop) != input.shape(stop - 1);
            let is_plain = rows == len && (start == header + 1 || stop == end);
            if stop <= end && (is_plain || (is_whole && is_uniform())) {
                let choice = Vec::from_iter(start..=stop);
                if !choices.contains(&choice) {
                    choices.push(choice);
                }
            }
        }
    }
    choices
}

/// The ways to split the lines from `start` into `len` tests. A test takes a `fixed` number of lines,
/// plus those numbers of its first line that the bit mask `added` selects.
fn split_into_tests(
    input: &TokenLines<'_>,
    start: usize,
    len: usize,
) -> impl Iterator<Item = Vec<usize>> {
    let end = input.lines.len();
    let split = move |(added, fixed): (usize, usize)| {
        let mut blocks = vec![start];
        let mut line = start;
        while line < end && blocks.len() <= len {
            let mut lines = fixed;
            for position in (0..3).filter(|position| added >> position & 1 == 1) {
                lines += input.count(input.places_in(line).nth(position)?)?;
            }
            line += lines.max(1);
            blocks.push(line);
        }
        (line == end && blocks.len() == len + 1).then_some(blocks)
    };
    let even = (0, end.saturating_sub(start) / len);
    let rules = (1..8).flat_map(|added| (0..=4).map(move |fixed| (added, fixed)));
    // A single test is all that follows, whatever the rule.
    [even].into_iter().chain(rules.filter(move |_| len > 1)).filter_map(split)
}

/// The list of all lines, and a list for each line or string that no number seems to count.
fn uncounted_lists(input: &TokenLines<'_>, counted: &[List]) -> Vec<List> {
    let len = input.lines.len();
    let lines = List { len, blocks: Vec::from_iter(0..=len), ..List::default() };
    let mut is_counted = vec![false; len];
    let long_lists = counted.iter().filter(|list| list.len > WIDEST_HEADER);
    long_lists.flat_map(List::sequence_lines).for_each(|line| is_counted[line] = true);
    let list_of = |sequence, len| List { len, sequences: vec![sequence], ..List::default() };
    let free = || (0..len).filter(|&line| !is_counted[line]);
    let tokens = free()
        .filter(|&line| input.width(line) > if len <= FEW_LINES { 1 } else { WIDEST_HEADER })
        .map(|line| list_of(Sequence::Tokens((line, 0)), input.width(line)));
    // A number of more than 10 digits may well be a string of digits.
    let is_string = |&at: &TokenPlace| input.token(at).len() > input.number(at).map_or(1, |_| 10);
    let strings = (free().flat_map(|line| input.places_in(line)).filter(is_string))
        .map(|place| list_of(Sequence::Characters(place), input.token(place).chars().count()));
    [lines].into_iter().chain(tokens.take(MOST_GUESSES)).chain(strings.take(MOST_GUESSES)).collect()
}
