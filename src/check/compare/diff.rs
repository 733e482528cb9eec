//! The few lines of each side that a report draws as a diff.

use super::difference::{Difference, Snippet};
use super::is_blank;
use super::message::shortened;
use super::texts::spaces_matter;
use crate::files::text::excerpt;
use crate::model::{Diff, Excerpt, Mode};

const LINES_BEFORE: usize = 3;
const LINES_FROM_DIFFERENCE: usize = 8;
/// If the differing line has more bytes, only the characters around the difference are kept.
const LONGEST_LINE: usize = 200;
const CHARACTERS_BEFORE: usize = 24;
const CHARACTERS_AFTER: usize = 36;

pub(super) fn around(difference: &Difference) -> Diff {
    let Difference { how, expected, actual, .. } = difference;
    let sides = [(expected, actual), (actual, expected)];
    let [expected, actual] = if sides.iter().any(|(side, _)| side.line().len() > LONGEST_LINE) {
        // Stopping after as many tokens on each side keeps the cuts from looking like a difference.
        let spaces = sides.map(|(side, _)| spaces_after(side).count());
        sides.map(|(side, _)| part_of_line(side, spaces[0].min(spaces[1])))
    } else {
        let ends = sides.map(|(side, other)| context_end(side, other));
        // Earlier lines may differ in ways that do not count. A diff would mark them, so they are left out.
        let pairs = lines_before(expected, ends[0]).zip(lines_before(actual, ends[1]));
        let alike =
            pairs.take_while(|(wanted, got)| wanted.trim_ascii_end() == got.trim_ascii_end());
        let context = alike.take(LINES_BEFORE).count();
        [whole_lines(expected, ends[0], context), whole_lines(actual, ends[1], context)]
    };
    Diff { expected, actual, spaces_matter: spaces_matter(how.mode) || how.mode == Mode::Regex }
}

/// Where the lines end that both sides have in common.
fn context_end(side: &Snippet, other: &Snippet) -> usize {
    let other_starts_a_line = is_blank(&other.window[other.line_range().start..other.at]);
    if side.ended && other_starts_a_line && !is_blank(side.line()) {
        (side.line_range().end + 1).min(side.window.len())
    } else {
        side.line_range().start
    }
}

/// The whole lines before `end`, nearest first.
fn lines_before(side: &Snippet, end: usize) -> impl Iterator<Item = &[u8]> {
    let mut lines = side.window[..end].split_inclusive(|&byte| byte == b'\n');
    if side.more_before {
        lines.next();
    }
    lines.rev()
}

fn whole_lines(side: &Snippet, context_end: usize, context: usize) -> Excerpt {
    let line_start = side.line_range().start;
    let context_size: usize = lines_before(side, context_end).take(context).map(<[u8]>::len).sum();
    let start = line_start.min(context_end - context_size);
    let before = memchr::memchr_iter(b'\n', &side.window[start..line_start]).count();
    // Shortened one by one, so that long lines of context cannot crowd out the difference.
    let mut lines = side.window[start..].split_inclusive(|&byte| byte == b'\n');
    let shown = lines.by_ref().take(before + LINES_FROM_DIFFERENCE);
    Excerpt {
        first_line: side.position.line - before as u64,
        text: shown.map(excerpt::shorten).collect(),
        cut: side.more_after || lines.next().is_some(),
    }
}

/// How far from the difference each space lies, in the part of a long line that could be shown.
fn spaces_after(side: &Snippet) -> impl Iterator<Item = usize> {
    let after = &side.window[side.character_start()..side.line_range().end];
    let characters = after.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    let shown = characters.take(CHARACTERS_AFTER).enumerate();
    shown.filter(|&(_, character)| character == ' ').map(|(index, _)| index)
}

fn part_of_line(side: &Snippet, spaces: usize) -> Excerpt {
    let line = side.line_range();
    let last_space = spaces_after(side).take(spaces).last();
    let goes_on = line.end - side.at > CHARACTERS_AFTER;
    let after = last_space.filter(|&space| goes_on && space > CHARACTERS_AFTER / 2);
    let after = after.map_or(CHARACTERS_AFTER, |space| space + 1);
    let mut text = shortened(side, line.clone(), CHARACTERS_BEFORE, after);
    text.extend((side.more_after || line.end < side.window.len()).then_some('\n'));
    let cut = side.more_after || line.end + 1 < side.window.len();
    Excerpt { first_line: side.position.line, text, cut }
}
