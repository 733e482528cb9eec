//! `contains`: each line of the answer appears in the output, in order.
//!
//! Each line takes its earliest match, which leaves the most room for those after it.

use std::collections::VecDeque;
use std::ops::Range;
use std::{io, iter};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem;

use super::boundary::is_boundary;
use super::difference::{Difference, Snippet};
use super::message::{of_answer_line, quote_line};
use super::number::Number;
use super::scan::common_prefix;
use super::texts::{fold_case, lines};
use super::tolerance::LimitedTolerance;
use super::{is_blank, skip_spaces};
use crate::model::Comparison;

/// Up to this length, it costs little to compare a line afresh at each place that it occurs.
const SHORT_LINE: usize = 64;
/// Fewer equal bytes than this are chance, not an attempt at the line.
const SHORTEST_LIKENESS: usize = 3;

pub(super) fn difference(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
) -> io::Result<Option<Difference>> {
    if is_blank(answer) && !is_blank(output) {
        let actual = Snippet::of(output, skip_spaces(output, 0));
        return Ok(Some(Difference::new(how, Snippet::of(answer, answer.len()), actual)));
    }
    let (wanted, text) = (fold_case(answer, how), fold_case(output, how));
    let mut tolerance = LimitedTolerance::of(how, answer, output);
    let mut from = 0;
    for (start, line) in lines(&wanted).filter(|(_, line)| !line.is_empty()) {
        let close = tolerance.as_mut().map(|tolerance| find_close(line, &text, from, tolerance));
        let close = close.transpose()?.flatten();
        if let Some(end) = find_equal(line, &text, from..close.unwrap_or(text.len()))?.or(close) {
            from = end;
            continue;
        }
        let earlier = find_equal(line, &text, 0..text.len())?;
        let difference = not_found(answer, start..start + line.len(), output, from, how);
        let finding = "is in the output, but not after the lines before it";
        let headline = earlier.map(|_| of_answer_line(&difference.expected, finding));
        return Ok(Some(Difference { headline: headline.or(difference.headline), ..difference }));
    }
    Ok(None)
}

/// Returns the end of the first occurrence of `line` in `text[within]` that splits no word or number.
fn find_equal(line: &[u8], text: &[u8], within: Range<usize>) -> io::Result<Option<usize>> {
    let stands_alone =
        |start: &usize| is_boundary(text, *start) && is_boundary(text, start + line.len());
    // Most lines follow the last match directly, and building a finder costs more than a look.
    let first = skip_spaces(text, within.start).min(within.end);
    if text[first..within.end].starts_with(line) && stands_alone(&first) {
        return Ok(Some(first + line.len()));
    }
    let finder = memmem::Finder::new(line);
    let next = |from: usize| finder.find(&text[from..within.end]).map(|index| from + index);
    let start = match next(within.start) {
        Some(first) if line.len() > SHORT_LINE && !stands_alone(&first) => {
            // An automaton finds overlapping occurrences in linear time, but is slow to build.
            let kind = Some(AhoCorasickKind::NoncontiguousNFA);
            let automaton = AhoCorasick::builder().kind(kind).prefilter(false).build([line]);
            let automaton = automaton.map_err(io::Error::other)?;
            let all = automaton.find_overlapping_iter(&text[first..within.end]);
            all.map(|found| first + found.start()).find(stands_alone)
        }
        first => iter::successors(first, |start| next(start + 1)).find(stands_alone),
    };
    Ok(start.map(|start| start + line.len()))
}

/// Returns the end of the first stretch from `from` on that is `line` but for close numbers.
fn find_close(
    line: &[u8],
    text: &[u8],
    from: usize,
    tolerance: &mut LimitedTolerance,
) -> io::Result<Option<usize>> {
    let wanted = Vec::from_iter(numbers(line, 0));
    let (Some(first), Some(last)) = (wanted.first(), wanted.last()) else { return Ok(None) };
    let (opening, closing) = (&line[..first.start], &line[last.end..]);
    // The latest numbers of one line of the output, as many as `line` has.
    let mut got = VecDeque::new();
    let mut scanned = from;
    'candidates: for number in numbers(text, from) {
        if text[scanned..number.start].contains(&b'\n') {
            got.clear();
        } else if got.len() == wanted.len() {
            got.pop_front();
        }
        scanned = number.end;
        got.push_back(number);
        if got.len() < wanted.len() {
            continue;
        }
        tolerance.spend(opening.len() + closing.len())?;
        let (before, end) = (&text[from..got[0].start], scanned + closing.len());
        if !before.ends_with(opening)
            || !text[scanned..].starts_with(closing)
            || !is_boundary(text, got[0].start - opening.len())
            || !is_boundary(text, end)
        {
            continue;
        }
        for index in 0..wanted.len() {
            let gaps = wanted.get(index + 1).zip(got.get(index + 1)).map(|(next, its_next)| {
                (&line[wanted[index].end..next.start], &text[got[index].end..its_next.start])
            });
            tolerance.spend(gaps.map_or(0, |(gap, _)| gap.len()))?;
            if gaps.is_some_and(|(gap, its_gap)| gap != its_gap)
                || !tolerance.admits(&line[wanted[index].clone()], &text[got[index].clone()])?
            {
                continue 'candidates;
            }
        }
        return Ok(Some(end));
    }
    tolerance.spend(text.len() - from)?;
    Ok(None)
}

/// Returns the numbers that start outside a word. A unit may follow, as in `2.5cm`.
fn numbers(text: &[u8], mut next: usize) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let number = (next..text.len()).find_map(|start| {
            let may_start = matches!(text[start], b'0'..=b'9' | b'+' | b'-' | b'.');
            let number =
                (may_start && is_boundary(text, start)).then(|| Number::read(&text[start..]))??;
            // A point after the last digit ends the sentence.
            Some(start..start + number.text.strip_suffix(b".").unwrap_or(number.text).len())
        })?;
        next = number.end;
        Some(number)
    })
}

/// Says that `answer[missing]` is not in `output[from..]`, and points at what comes nearest.
pub(super) fn not_found(
    answer: &[u8],
    missing: Range<usize>,
    output: &[u8],
    from: usize,
    how: &Comparison,
) -> Difference {
    let wanted = &answer[missing.clone()];
    let nearest = nearest(wanted, &output[from..]).map(|start| from + start);
    let equal = nearest.map_or(0, |start| {
        common_prefix(&fold_case(wanted, how), &fold_case(&output[start..], how))
    });
    let is_whole = equal == wanted.len();
    let equal = equal - usize::from(is_whole);
    let expected = Snippet::of(answer, missing.start + equal).without_later_lines();
    let actual =
        Snippet::of(output, nearest.map_or(skip_spaces(output, from), |start| start + equal));
    if is_blank(output) {
        return Difference::new(how, expected, actual);
    }
    let line = format!("line {}, {}", actual.position.line, quote_line(&actual));
    let finding = match nearest {
        Some(_) if is_whole => format!("is only part of a longer word or number in {line}"),
        Some(_) => format!("is not in the output; the nearest is {line}"),
        None => "is not in the output".to_owned(),
    };
    let headline = of_answer_line(&expected, &finding);
    let actual = if nearest.is_some() { actual.without_later_lines() } else { actual };
    Difference::new(how, expected, actual).with_headline(headline)
}

/// Returns where the longest beginning of `wanted` occurs in `text`, whatever its letter case.
fn nearest(wanted: &[u8], text: &[u8]) -> Option<usize> {
    let (wanted, text) = (wanted.to_ascii_lowercase(), text.to_ascii_lowercase());
    let (mut length, mut too_long) = (SHORTEST_LIKENESS.min(wanted.len()), wanted.len() + 1);
    let mut start = memmem::find(&text, &wanted[..length])?;
    while length + 1 < too_long {
        let middle = length.midpoint(too_long);
        match memmem::find(&text[start..], &wanted[..middle]) {
            Some(index) => (start, length) = (start + index, middle),
            None => too_long = middle,
        }
    }
    Some(start)
}
