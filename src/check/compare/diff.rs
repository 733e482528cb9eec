//! The few lines of each side that a report draws as a diff.

use super::is_blank;
use super::message::shortened;
use super::side::spaces_matter;
use super::spot::{Difference, Spot};
use crate::model::{Diff, Excerpt};
use crate::text::excerpt;

const LINES_BEFORE: usize = 3;
const LINES_FROM_DIFFERENCE: usize = 8;
/// If the differing line has more bytes, only the characters around the difference are kept.
const LONGEST_LINE: usize = 200;
const CHARACTERS_BEFORE: usize = 24;
const CHARACTERS_AFTER: usize = 36;

pub(super) fn around(difference: &Difference) -> Diff {
    let Difference { how, expected, actual } = difference;
    let sides = [(expected, actual), (actual, expected)];
    let [expected, actual] = if sides.iter().any(|(spot, _)| spot.line().len() > LONGEST_LINE) {
        // Stopping after as many tokens on each side keeps the cuts from looking like a difference.
        let spaces = sides.map(|(spot, _)| spaces_after(spot).count());
        sides.map(|(spot, _)| part_of_line(spot, spaces[0].min(spaces[1])))
    } else {
        let ends = sides.map(|(spot, other)| context_end(spot, other));
        // Earlier lines may differ in ways that do not count. A diff would mark them, so they are left out.
        let pairs = lines_before(expected, ends[0]).zip(lines_before(actual, ends[1]));
        let alike =
            pairs.take_while(|(wanted, got)| wanted.trim_ascii_end() == got.trim_ascii_end());
        let context = alike.take(LINES_BEFORE).count();
        [whole_lines(expected, ends[0], context), whole_lines(actual, ends[1], context)]
    };
    Diff { expected, actual, spaces_matter: spaces_matter(how.mode) }
}

/// Where the lines end that both sides have in common.
fn context_end(spot: &Spot, other: &Spot) -> usize {
    let other_starts_a_line = is_blank(&other.window[other.line_range().start..other.at]);
    if spot.ended && other_starts_a_line && !is_blank(spot.line()) {
        (spot.line_range().end + 1).min(spot.window.len())
    } else {
        spot.line_range().start
    }
}

/// The whole lines before `end`, nearest first.
fn lines_before(spot: &Spot, end: usize) -> impl Iterator<Item = &[u8]> {
    let mut lines = spot.window[..end].split_inclusive(|&byte| byte == b'\n');
    if spot.more_before {
        lines.next();
    }
    lines.rev()
}

fn whole_lines(spot: &Spot, context_end: usize, context: usize) -> Excerpt {
    let line_start = spot.line_range().start;
    let context_size: usize = lines_before(spot, context_end).take(context).map(<[u8]>::len).sum();
    let start = line_start.min(context_end - context_size);
    let before = memchr::memchr_iter(b'\n', &spot.window[start..line_start]).count();
    // Shortened one by one, so that long lines of context cannot crowd out the difference.
    let mut lines = spot.window[start..].split_inclusive(|&byte| byte == b'\n');
    let shown = lines.by_ref().take(before + LINES_FROM_DIFFERENCE);
    Excerpt {
        first_line: spot.place.line - before as u64,
        text: shown.map(excerpt::shorten).collect(),
        cut: spot.more_after || lines.next().is_some(),
    }
}

/// How far from the difference each space lies, in the part of a long line that could be shown.
fn spaces_after(spot: &Spot) -> impl Iterator<Item = usize> {
    let after = &spot.window[spot.character_start()..spot.line_range().end];
    let characters = after.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    let shown = characters.take(CHARACTERS_AFTER).enumerate();
    shown.filter(|&(_, character)| character == ' ').map(|(index, _)| index)
}

fn part_of_line(spot: &Spot, spaces: usize) -> Excerpt {
    let line = spot.line_range();
    let last_space = spaces_after(spot).take(spaces).last();
    let goes_on = line.end - spot.at > CHARACTERS_AFTER;
    let after = last_space.filter(|&space| goes_on && space > CHARACTERS_AFTER / 2);
    let after = after.map_or(CHARACTERS_AFTER, |space| space + 1);
    let mut text = shortened(spot, line.clone(), CHARACTERS_BEFORE, after);
    text.extend((spot.more_after || line.end < spot.window.len()).then_some('\n'));
    let cut = spot.more_after || line.end + 1 < spot.window.len();
    Excerpt { first_line: spot.place.line, text, cut }
}
