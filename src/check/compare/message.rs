//! The one line that says where the output differs, and how.

use std::ops::Range;

use super::side::spaces_matter;
use super::spot::{Difference, Spot};
use super::{is_blank, is_space};
use crate::model::Mode;
use crate::text::{character_lengths, decode, visible};

/// The most bytes of a line or token that are quoted whole.
const LONGEST_QUOTE: usize = 40;
/// How many characters of a longer one are quoted on either side of the difference.
const QUOTED_AROUND: usize = 12;

/// The stretch of text that is quoted from each side.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Line,
    Token,
    Characters,
}

pub(super) fn headline(difference: &Difference) -> String {
    let Difference { how, expected, actual } = difference;
    let line = actual.place.line;
    if actual.ended {
        let wanted = alone(expected, how.mode);
        let line = if how.mode == Mode::Tokens { line } else { expected.place.line };
        return match (actual.window.is_empty(), !actual.more_before && is_blank(&actual.window)) {
            (true, _) => format!("line {line}: expected {wanted}, got no output"),
            (_, true) => format!("line {line}: expected {wanted}, got only white space"),
            _ => format!("line {}: expected {wanted}, but the output ended", expected.place.line),
        };
    }
    if expected.ended {
        return format!("line {line}: expected no more output, got {}", alone(actual, how.mode));
    }

    let unit = unit(&[expected, actual], how.mode);
    let mut place = format!("line {line}");
    match unit {
        Unit::Token if actual.token() != actual.line().trim_ascii() => {
            place += &format!(", token {}", actual.place.token);
        }
        Unit::Characters => place += &format!(", {}", column(actual)),
        _ => {}
    }
    if expected.place.line != line {
        place += &format!(" (line {} of the answer)", expected.place.line);
    }
    let mut texts = [expected, actual].map(|spot| text(spot, unit, how.mode));
    if texts[0] == texts[1] {
        // Only a line end can differ, then.
        for (text, spot) in texts.iter_mut().zip([expected, actual]) {
            text.extend((spot.byte() == Some(b'\n')).then_some('\n'));
        }
    }
    let quoted = texts.iter().any(|text| needs_quotes(text));
    let [wanted, got] = texts.map(|text| show(&text, quoted));
    format!("{place}: expected {wanted}, got {got}")
}

/// `window[range]` with at most `before` characters before the difference and `after` from it on.
pub(super) fn shortened(spot: &Spot, range: Range<usize>, before: usize, after: usize) -> String {
    let middle = spot.character_start().clamp(range.start, range.end);
    let (head, tail) = (&spot.window[range.start..middle], &spot.window[middle..range.end]);
    let head_lengths: Vec<usize> = character_lengths(head).collect();
    let start = head.len() - head_lengths.iter().rev().take(before).sum::<usize>();
    let end = character_lengths(tail).take(after).sum();
    let mark = |cut: bool| if cut { "…" } else { "" };
    let (opening, closing) = (mark(start > 0), mark(end < tail.len()));
    format!("{opening}{}{}{closing}", decode(&head[start..]), decode(&tail[..end]))
}

pub(super) fn show(text: &str, quoted: bool) -> String {
    match text {
        "" => "an empty line".to_owned(),
        _ if quoted => format!("\"{}\"", visible(text)),
        _ => visible(text).into_owned(),
    }
}

fn column(spot: &Spot) -> String {
    let start = spot.character_start();
    let before = &spot.window[spot.line_range().start..start];
    // The window's edge may split one character. More faults than that, and it is not UTF-8.
    let faults = before.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>();
    if faults > if spot.more_before { 3 } else { 0 } {
        format!("byte {}", spot.place.byte)
    } else {
        format!("column {}", spot.place.column - u64::from(start < spot.at))
    }
}

/// What one side holds where the other has ended.
fn alone(spot: &Spot, mode: Mode) -> String {
    let text = text(spot, unit(&[spot], mode), mode);
    show(&text, needs_quotes(&text))
}

/// The largest unit that is short enough to read and shows the difference.
fn unit(spots: &[&Spot], mode: Mode) -> Unit {
    let all = |test: fn(&Spot) -> bool| spots.iter().all(|spot| test(spot));
    let tokens_differ = match spots {
        [expected, actual] => expected.token() != actual.token(),
        _ => true,
    };
    let in_token = spots.iter().any(|spot| spot.byte().is_some_and(|byte| !is_space(byte)));
    if mode != Mode::Tokens && all(|spot| spot.line().len() <= LONGEST_QUOTE) {
        Unit::Line
    } else if in_token
        && tokens_differ
        && all(|spot| (1..=LONGEST_QUOTE).contains(&spot.token().len()))
    {
        Unit::Token
    } else {
        Unit::Characters
    }
}

fn text(spot: &Spot, unit: Unit, mode: Mode) -> String {
    match unit {
        Unit::Line if spaces_matter(mode) => decode(spot.line()),
        Unit::Line => decode(spot.line().trim_ascii_end()),
        Unit::Token => decode(spot.token()),
        Unit::Characters => {
            let range = if mode == Mode::Tokens { spot.token_range() } else { spot.line_range() };
            shortened(spot, range, QUOTED_AROUND, QUOTED_AROUND)
        }
    }
}

/// Whether the text would blur into the sentence around it.
fn needs_quotes(text: &str) -> bool {
    text.contains(|character: char| character.is_whitespace() || character == ',')
}
