//! Lining up the two sides of a diff, for whichever format draws it.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::files::visible;
use crate::model::{Diff, Excerpt};

// A results file may hold excerpts of any size, and a diff takes quadratic time.
const MOST_LINES: usize = 40;
const MOST_TOKENS: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Both,
    Expected,
    Actual,
}

pub(super) struct Row {
    pub side: Side,
    /// This is `None` if this side has no line to set against the other's.
    pub number: Option<u64>,
    pub glyphs: Vec<Glyph>,
    /// Stands in for a line that is absent or empty.
    pub remark: &'static str,
}

/// One character, spelled so that it can be seen.
pub(super) struct Glyph {
    pub shown: String,
    pub differs: bool,
}

#[derive(Clone, Copy)]
struct AlignedLine<'a> {
    number: u64,
    text: &'a str,
}

impl Side {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Both => "",
            Self::Expected => "expected",
            Self::Actual => "got",
        }
    }
}

pub(super) fn rows(diff: &Diff) -> Vec<Row> {
    let exact = diff.spaces_matter;
    let (expected, actual) = (lines(&diff.expected, exact), lines(&diff.actual, exact));
    let (mut expected_left, mut actual_left) = (expected.len(), actual.len());
    let mut rows: Vec<Row> = Vec::new();
    for (expected, actual) in pair_up(&expected, &actual) {
        // Past the end of an excerpt that was cut, nothing is known of that side.
        let unknown =
            (expected_left == 0 && diff.expected.cut) || (actual_left == 0 && diff.actual.cut);
        if unknown && rows.iter().any(|row| row.side != Side::Both) {
            break;
        }
        expected_left -= usize::from(expected.is_some());
        actual_left -= usize::from(actual.is_some());
        match (expected, actual) {
            (Some(expected), Some(actual)) if expected.text == actual.text => {
                rows.push(row(Side::Both, actual, &[], exact));
            }
            (Some(expected), Some(actual)) => {
                let (missing, extra) = differences(expected.text, actual.text);
                let show_spaces =
                    exact || expected.text.split_whitespace().eq(actual.text.split_whitespace());
                rows.push(row(Side::Expected, expected, &missing, show_spaces));
                rows.push(row(Side::Actual, actual, &extra, show_spaces));
            }
            // "No line" is said once below a stretch of missing lines, and once above extra ones.
            (Some(expected), None) => {
                rows.pop_if(|last| last.number.is_none());
                rows.extend([row(Side::Expected, expected, &[], exact), absent(Side::Actual)]);
            }
            (None, Some(actual)) => {
                let last_expected = rows.iter().rfind(|row| row.side != Side::Actual);
                if last_expected.is_none_or(|row| row.number.is_some()) {
                    rows.push(absent(Side::Expected));
                }
                rows.push(row(Side::Actual, actual, &[], exact));
            }
            (None, None) => {}
        }
    }
    rows
}

fn lines(excerpt: &Excerpt, exact: bool) -> Vec<AlignedLine<'_>> {
    let texts = excerpt.text.split_inclusive('\n').take(MOST_LINES);
    let texts = texts.map(|text| if exact { text } else { text.trim_ascii_end() });
    let number = |index: usize| excerpt.first_line.saturating_add(index as u64);
    texts.enumerate().map(|(index, text)| AlignedLine { number: number(index), text }).collect()
}

type LinePair<'a> = (Option<AlignedLine<'a>>, Option<AlignedLine<'a>>);

/// Pairs lines by their position, unless a missing or extra line explains more of the difference.
fn pair_up<'a>(expected: &[AlignedLine<'a>], actual: &[AlignedLine<'a>]) -> Vec<LinePair<'a>> {
    let by_position = |left: &[AlignedLine<'a>], right: &[AlignedLine<'a>]| -> Vec<LinePair<'a>> {
        let pair = |index| (left.get(index).copied(), right.get(index).copied());
        (0..left.len().max(right.len())).map(pair).collect()
    };
    let texts = |lines: &[AlignedLine<'a>]| lines.iter().map(|line| line.text).collect::<Vec<_>>();
    let shifted: Vec<LinePair> =
        capture_diff_slices(Algorithm::Myers, &texts(expected), &texts(actual))
            .iter()
            .flat_map(|step| by_position(&expected[step.old_range()], &actual[step.new_range()]))
            .collect();
    let straight = by_position(expected, actual);
    let mismatches = |pairs: &[LinePair<'a>]| {
        let text = |line: Option<AlignedLine<'a>>| line.map(|line| line.text);
        pairs.iter().filter(|&&(left, right)| text(left) != text(right)).count()
    };
    if mismatches(&shifted) < mismatches(&straight) { shifted } else { straight }
}

/// Returns the byte ranges of each line that the other lacks.
fn differences(expected: &str, actual: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (left, right) = (tokens(expected), tokens(actual));
    let steps: Vec<_> = if left.len() == right.len() {
        let unlike = (0..left.len()).filter(|&index| left[index] != right[index]);
        unlike.map(|index| (index..index + 1, index..index + 1)).collect()
    } else {
        let steps = capture_diff_slices(Algorithm::Myers, &left, &right).into_iter();
        let unlike = steps.filter(|step| step.tag() != DiffTag::Equal);
        unlike.map(|step| (step.old_range(), step.new_range())).collect()
    };
    let bytes = |tokens: &[&str], range: Range<usize>| {
        let offset = |end| tokens[..end].iter().map(|token: &&str| token.len()).sum::<usize>();
        offset(range.start)..offset(range.end)
    };
    let narrowed = |(old, new)| {
        let (old, new) = (bytes(&left, old), bytes(&right, new));
        let (prefix, suffix) = common_ends(&expected[old.clone()], &actual[new.clone()]);
        (old.start + prefix..old.end - suffix, new.start + prefix..new.end - suffix)
    };
    steps.into_iter().map(narrowed).unzip()
}

/// How many bytes two long tokens share at each end. A short token reads best marked whole.
fn common_ends(left: &str, right: &str) -> (usize, usize) {
    fn shared(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
        left.zip(right).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    if left.len().max(right.len()) <= 4 {
        return (0, 0);
    }
    let prefix = shared(left.chars(), right.chars());
    (prefix, shared(left[prefix..].chars().rev(), right[prefix..].chars().rev()))
}

/// Splits a line into tokens and single white space characters.
fn tokens(line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let end = match rest.find(char::is_whitespace) {
            _ if tokens.len() == MOST_TOKENS => rest.len(),
            Some(0) => first.len_utf8(),
            Some(end) => end,
            None => rest.len(),
        };
        tokens.push(&rest[..end]);
        rest = &rest[end..];
    }
    tokens
}

fn row(side: Side, line: AlignedLine, marks: &[Range<usize>], show_spaces: bool) -> Row {
    let glyph = |(offset, character): (usize, char)| Glyph {
        shown: match character {
            ' ' if show_spaces => "·".to_owned(),
            '\n' => "↵".to_owned(),
            _ => visible(&line.text[offset..offset + character.len_utf8()]).into_owned(),
        },
        differs: marks.iter().any(|mark| mark.contains(&offset)),
    };
    let remark = if line.text.is_empty() && side != Side::Both { "(empty line)" } else { "" };
    let glyphs = line.text.char_indices().map(glyph).collect();
    Row { side, number: Some(line.number), glyphs, remark }
}

fn absent(side: Side) -> Row {
    Row { side, number: None, glyphs: Vec::new(), remark: "(no line here)" }
}
