//! Lining up the two sides of a diff, for whichever format draws it.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::model::{Diff, Excerpt};
use crate::text::visible;

// A results file may hold excerpts of any size, and a diff takes quadratic time.
const MOST_LINES: usize = 40;
const MOST_WORDS: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Both,
    Expected,
    Actual,
}

pub(super) struct Row {
    pub side: Side,
    /// None where this side has no line to set against the other's.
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
struct Line<'a> {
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
    let (mut rows, mut differed) = (Vec::new(), false);
    let (mut expected_left, mut actual_left) = (expected.len(), actual.len());
    for (wanted, got) in pair_up(&expected, &actual) {
        // Past the end of an excerpt that was cut, nothing is known of that side.
        let unknown =
            (expected_left == 0 && diff.expected.cut) || (actual_left == 0 && diff.actual.cut);
        if unknown && differed {
            break;
        }
        expected_left -= usize::from(wanted.is_some());
        actual_left -= usize::from(got.is_some());
        match (wanted, got) {
            (Some(wanted), Some(got)) if wanted.text == got.text => {
                rows.push(row(Side::Both, got, &[], exact));
                continue;
            }
            (Some(wanted), Some(got)) => {
                let (missing, extra) = differences(wanted.text, got.text);
                let spaces =
                    exact || wanted.text.split_whitespace().eq(got.text.split_whitespace());
                rows.push(row(Side::Expected, wanted, &missing, spaces));
                rows.push(row(Side::Actual, got, &extra, spaces));
            }
            (Some(wanted), None) => {
                rows.push(row(Side::Expected, wanted, &[], exact));
                rows.push(absent(Side::Actual));
            }
            (None, Some(got)) => {
                rows.push(absent(Side::Expected));
                rows.push(row(Side::Actual, got, &[], exact));
            }
            (None, None) => {}
        }
        differed = true;
    }
    gather_unmatched(rows)
}

/// Says "no line" once for a stretch of lines that only one side has.
fn gather_unmatched(rows: Vec<Row>) -> Vec<Row> {
    let mut gathered: Vec<Row> = Vec::with_capacity(rows.len());
    let mut rows = rows.into_iter();
    let mut lacking = None;
    while let Some(first) = rows.next() {
        let second = if first.side == Side::Both { None } else { rows.next() };
        let pair = [Some(first), second];
        let lacks = pair.iter().flatten().find(|row| row.number.is_none()).map(|row| row.side);
        let repeated = lacks.is_some() && lacks == lacking;
        if repeated && lacks == Some(Side::Actual) {
            gathered.pop();
        }
        let skip = usize::from(repeated && lacks == Some(Side::Expected));
        gathered.extend(pair.into_iter().flatten().skip(skip));
        lacking = lacks;
    }
    gathered
}

fn lines(excerpt: &Excerpt, exact: bool) -> Vec<Line<'_>> {
    let texts = excerpt.text.split_inclusive('\n').take(MOST_LINES);
    let texts = texts.map(|text| if exact { text } else { text.trim_ascii_end() });
    let number = |index: usize| excerpt.first_line.saturating_add(index as u64);
    texts.enumerate().map(|(index, text)| Line { number: number(index), text }).collect()
}

type Pair<'a> = (Option<Line<'a>>, Option<Line<'a>>);

/// Sets line against line, unless a missing or extra line explains more of the difference.
fn pair_up<'a>(expected: &[Line<'a>], actual: &[Line<'a>]) -> Vec<Pair<'a>> {
    let in_step = |left: &[Line<'a>], right: &[Line<'a>]| -> Vec<Pair<'a>> {
        let pair = |index| (left.get(index).copied(), right.get(index).copied());
        (0..left.len().max(right.len())).map(pair).collect()
    };
    let texts = |lines: &[Line<'a>]| lines.iter().map(|line| line.text).collect::<Vec<_>>();
    let shifted: Vec<Pair> =
        capture_diff_slices(Algorithm::Myers, &texts(expected), &texts(actual))
            .iter()
            .flat_map(|step| in_step(&expected[step.old_range()], &actual[step.new_range()]))
            .collect();
    let straight = in_step(expected, actual);
    let faults = |pairs: &[Pair<'a>]| {
        let text = |line: Option<Line<'a>>| line.map(|line| line.text);
        pairs.iter().filter(|&&(wanted, got)| text(wanted) != text(got)).count()
    };
    if faults(&shifted) < faults(&straight) { shifted } else { straight }
}

/// The byte ranges of each line that the other lacks.
fn differences(wanted: &str, got: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (left, right) = (words(wanted), words(got));
    let steps: Vec<_> = if left.len() == right.len() {
        let unlike = (0..left.len()).filter(|&index| left[index] != right[index]);
        unlike.map(|index| (index..index + 1, index..index + 1)).collect()
    } else {
        let steps = capture_diff_slices(Algorithm::Myers, &left, &right).into_iter();
        let unlike = steps.filter(|step| step.tag() != DiffTag::Equal);
        unlike.map(|step| (step.old_range(), step.new_range())).collect()
    };
    let bytes = |words: &[&str], range: Range<usize>| {
        let offset = |end| words[..end].iter().map(|word: &&str| word.len()).sum::<usize>();
        offset(range.start)..offset(range.end)
    };
    let ranges = steps.into_iter().map(|(old, new)| (bytes(&left, old), bytes(&right, new)));
    ranges.map(|(old, new)| narrow(wanted, old, got, new)).unzip()
}

/// Leaves out what two long words share at either end. A short word reads best marked whole.
fn narrow(
    wanted: &str,
    old: Range<usize>,
    got: &str,
    new: Range<usize>,
) -> (Range<usize>, Range<usize>) {
    fn shared(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
        left.zip(right).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    if old.len().max(new.len()) <= 4 {
        return (old, new);
    }
    let (left, right) = (&wanted[old.clone()], &got[new.clone()]);
    let start = shared(left.chars(), right.chars());
    let end = shared(left[start..].chars().rev(), right[start..].chars().rev());
    (old.start + start..old.end - end, new.start + start..new.end - end)
}

/// Words, and each white space character by itself.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let end = match rest.find(char::is_whitespace) {
            _ if words.len() == MOST_WORDS => rest.len(),
            Some(0) => first.len_utf8(),
            Some(end) => end,
            None => rest.len(),
        };
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}

fn row(side: Side, line: Line, marks: &[Range<usize>], show_spaces: bool) -> Row {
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
