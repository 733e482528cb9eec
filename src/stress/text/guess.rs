//! Guessing which numbers of an input are counts, and what they count.

use super::list::{List, Renumber, Sequence};
use super::page::{Place, TokenLines};

/// A line of more tokens is data, though its first may count the rest.
const WIDEST_HEADER: usize = 4;
/// In a page this short, any line may be a header.
const FEW_LINES: usize = 10;
/// Further ones are reached once the page is shorter.
const MOST_GUESSES: usize = 12;

/// The likeliest first.
pub(super) fn lists(page: &TokenLines<'_>) -> Vec<List> {
    let counted = counts(page).map(|(place, len)| counted_by(page, place, len));
    let counted = counted.filter(|lists| !lists.is_empty()).take(MOST_GUESSES);
    let mut lists = Vec::from_iter(counted.flatten());
    lists.extend(uncounted(page, &lists));
    lists
}

/// Tells apart kinds of line: how many tokens, and whether the first is a number.
fn shape(page: &TokenLines<'_>, line: usize) -> Option<(usize, bool)> {
    let width = page.lines.get(line)?.tokens.len();
    Some((width, width > 0 && page.count((line, 0)).is_some()))
}

fn counts(page: &TokenLines<'_>) -> impl Iterator<Item = (Place, usize)> {
    let may_be_header = move |line: usize| {
        line < 2 || page.lines.len() <= FEW_LINES || shape(page, line) != shape(page, line - 1)
    };
    let places = (0..page.lines.len()).filter(move |&line| may_be_header(line)).flat_map(|line| {
        page.places_in(line).take(if page.width(line) > WIDEST_HEADER { 2 } else { WIDEST_HEADER })
    });
    let counts = places.filter_map(|place| Some((place, page.count(place)?)));
    counts.filter(|&(_, len)| len > 0).take(8 * MOST_GUESSES)
}

fn counted_by(page: &TokenLines<'_>, count: Place, len: usize) -> Vec<List> {
    let mut lists = Vec::new();
    let all_blocks = blocks(page, count.0, len);
    for sequences in sequences(page, count, len) {
        for blocks in [&Vec::new()].into_iter().chain(&all_blocks) {
            let (sequences, blocks) = (sequences.clone(), blocks.clone());
            let list =
                List { len, count: Some(count), sequences, blocks, renumber: Renumber::Nothing };
            // Only in the first lines is a number likely to count what the input does not list.
            let is_likely = count.0 < 2 || list.could_need(Renumber::Nothing, page);
            for renumber in [Renumber::Labels, Renumber::Nothing, Renumber::Positions] {
                if is_likely && list.could_need(renumber, page) {
                    lists.push(List { renumber, ..list.clone() });
                }
            }
        }
    }
    lists
}

/// Choices of sequences that fit the count. The last choice is none.
fn sequences(page: &TokenLines<'_>, count: Place, len: usize) -> Vec<Vec<Sequence>> {
    let is_string = |place: &Place| len > 1 && page.token(*place).chars().count() == len;
    let fitting = |line: usize, first: usize, may_lack: bool| {
        let rest = page.width(line) - first;
        if rest == len || (may_lack && rest > WIDEST_HEADER && rest + 1 == len) {
            return Some(Sequence::Tokens((line, first)));
        }
        Some((line, first)).filter(|place| rest == 1 && is_string(place)).map(Sequence::Characters)
    };
    let later =
        (count.0 + 1..page.lines.len()).filter_map(|line| Some((line, fitting(line, 0, true)?)));
    let later = Vec::from_iter(later);
    let adjoining = later.iter().enumerate().take_while(|&(index, it)| it.0 == later[0].0 + index);
    let first =
        |most: usize| Vec::from_iter(later.iter().take(most).map(|&(_, sequence)| sequence));
    let beside = fitting(count.0, count.1 + 1, false).map(|sequence| vec![sequence]);
    let mut choices = Vec::from_iter(beside);
    choices.extend([adjoining.count(), later.len(), 1, 0].map(first));
    choices.dedup();
    choices
}

/// Choices of `len` blocks of lines after `header`.
fn blocks(page: &TokenLines<'_>, header: usize, len: usize) -> Vec<Vec<usize>> {
    let end = page.lines.len();
    let mut choices = Vec::from_iter(tests(page, header + 1, len).take(2));
    for rows in [len, len - 1].into_iter().filter(|&rows| rows > 0 && header + rows < end) {
        for start in [header + 1, header + 2, header + 3, end - rows] {
            let stop = start + rows;
            let is_uniform = || (start..stop).all(|line| shape(page, line) == shape(page, start));
            let is_whole = stop == end || shape(page, stop) != shape(page, stop - 1);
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

/// Ways to part the lines from `start` into `len` tests. A test takes a fixed number of lines,
/// plus some of the numbers in its first line.
fn tests(page: &TokenLines<'_>, start: usize, len: usize) -> impl Iterator<Item = Vec<usize>> {
    let end = page.lines.len();
    let part = move |(added, fixed): (usize, usize)| {
        let mut blocks = vec![start];
        let mut line = start;
        while line < end && blocks.len() <= len {
            let mut lines = fixed;
            for position in (0..3).filter(|position| added >> position & 1 == 1) {
                lines += (position < page.width(line)).then(|| page.count((line, position)))??;
            }
            line += lines.max(1);
            blocks.push(line);
        }
        (line == end && blocks.len() == len + 1).then_some(blocks)
    };
    let even = (0, end.saturating_sub(start) / len);
    let rules = (1..8).flat_map(|added| (0..=4).map(move |fixed| (added, fixed)));
    // A single test is all that follows, whatever the rule.
    [even].into_iter().chain(rules.filter(move |_| len > 1)).filter_map(part)
}

/// All the lines, and the lines and strings that no number seems to count.
fn uncounted(page: &TokenLines<'_>, counted: &[List]) -> Vec<List> {
    let len = page.lines.len();
    let lines = List { len, blocks: Vec::from_iter(0..=len), ..List::default() };
    let mut is_counted = vec![false; len];
    for list in counted.iter().filter(|list| list.len > WIDEST_HEADER) {
        for &(Sequence::Tokens((line, _)) | Sequence::Characters((line, _))) in &list.sequences {
            is_counted[line] = true;
        }
    }
    let own = |sequence, len| List { len, sequences: vec![sequence], ..List::default() };
    let free = || (0..len).filter(|&line| !is_counted[line]);
    let tokens = free()
        .filter(|&line| page.width(line) > if len <= FEW_LINES { 1 } else { WIDEST_HEADER })
        .map(|line| own(Sequence::Tokens((line, 0)), page.width(line)));
    let strings = free()
        .flat_map(|line| page.places_in(line))
        .filter(|&place| {
            page.token(place).len() > if page.number(place).is_some() { 10 } else { 1 }
        })
        .map(|place| own(Sequence::Characters(place), page.token(place).chars().count()));
    [lines].into_iter().chain(tokens.take(MOST_GUESSES)).chain(strings.take(MOST_GUESSES)).collect()
}
