//! `unordered`: the same lines, as often, in any order.

mod matching;

use std::collections::HashMap;
use std::io;

use super::difference::{Difference, Snippet};
use super::message::{of_answer_line, quote_line};
use super::scan::common_prefix;
use super::texts::{fold_case, lines};
use super::tolerance::LimitedTolerance;
use super::{is_blank, skip_spaces, trim_end};
use crate::model::Comparison;

/// A line's offset and text.
type HashedLine<'a> = (usize, &'a [u8]);

/// The lines that found no partner.
struct Unpaired<'a> {
    missing: Vec<HashedLine<'a>>,
    first_extra: Option<HashedLine<'a>>,
}

pub(super) fn difference(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
) -> io::Result<Option<Difference>> {
    let (wanted, got) = (fold_case(answer, how), fold_case(output, how));
    // Blank lines at the end count only as partners for blank lines elsewhere in the other text.
    let [inner, its_inner] = [&wanted, &got]
        .map(|text| lines(trim_end(text)).filter(|(_, line)| line.is_empty()).count());
    let counted = |text, spare: usize| lines(text).take(lines(trim_end(text)).count() + spare);
    let wanted_lines = Vec::from_iter(counted(&wanted, its_inner.saturating_sub(inner)));
    let got_lines = counted(&got, inner.saturating_sub(its_inner));
    let Unpaired { missing, first_extra } = match LimitedTolerance::of(how, answer, output) {
        Some(tolerance) => matching::pair_close_lines(wanted_lines, got_lines, tolerance)?,
        None => pair_equal_lines(wanted_lines, got_lines),
    };

    let only_line = |text, offset| Snippet::of(text, offset).without_later_lines();
    let beginning = |text| Snippet::of(text, skip_spaces(text, 0));
    let is_in = |text, line| lines(text).any(|(_, other)| other == line);
    // The missing line that starts most like the extra one is probably what it was meant to be.
    let likeness = |line: &[u8]| first_extra.map_or(0, |(_, extra)| common_prefix(line, extra));
    let missing = missing.into_iter().rev().max_by_key(|(_, line)| likeness(line));
    Ok(Some(match (missing, first_extra) {
        (None, None) => return Ok(None),
        (Some((start, line)), Some((its_start, _))) => {
            let [mut expected, mut actual] = [(answer, start), (output, its_start)]
                .map(|(text, start)| only_line(text, start + likeness(line)));
            (expected.ended, actual.ended) = (false, false);
            Difference::new(how, expected, actual)
        }
        _ if is_blank(answer) || is_blank(output) => {
            Difference::new(how, beginning(answer), beginning(output))
        }
        (Some((start, line)), None) => {
            let expected = only_line(answer, start);
            let finding = if is_in(&got, line) {
                "is in the output too few times"
            } else {
                "is not in the output"
            };
            let headline = of_answer_line(&expected, finding);
            Difference::new(how, expected, Snippet::of(output, output.len()))
                .with_headline(headline)
        }
        (None, Some((start, line))) => {
            let actual = only_line(output, start);
            let finding = if is_in(&wanted, line) {
                "is in the output too many times"
            } else {
                "is not in the answer"
            };
            let headline =
                format!("line {}: {} {finding}", actual.position.line, quote_line(&actual));
            Difference::new(how, Snippet::of(answer, answer.len()), actual).with_headline(headline)
        }
    }))
}

/// Keeps a record for the answer's lines only, so a flood of output costs no more memory.
fn pair_equal_lines<'a>(
    mut wanted: Vec<HashedLine<'a>>,
    got: impl Iterator<Item = HashedLine<'a>>,
) -> Unpaired<'a> {
    let mut owed: HashMap<&[u8], usize> = HashMap::new();
    wanted.iter().for_each(|(_, line)| *owed.entry(line).or_default() += 1);
    let mut first_extra = None;
    for line in got {
        match owed.get_mut(line.1) {
            Some(count @ 1..) => *count -= 1,
            _ => first_extra = first_extra.or(Some(line)),
        }
    }
    wanted.retain(|(_, line)| owed[line] > 0);
    Unpaired { missing: wanted, first_extra }
}
