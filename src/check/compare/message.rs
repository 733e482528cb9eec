//! The one line that says where the output differs, and how.

use std::ops::Range;

use super::difference::{Difference, Snippet};
use super::texts::spaces_matter;
use super::{is_blank, is_space};
use crate::files::{character_lengths, decode, visible};
use crate::model::Mode;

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
    let Difference { how, expected, actual, headline } = difference;
    if let Some(headline) = headline {
        return headline.clone();
    }
    let line = actual.position.line;
    if actual.ended {
        let wanted = leftover(expected, how.mode);
        let blank = !actual.more_before && is_blank(&actual.window);
        let line = if blank && how.mode == Mode::Tokens { line } else { expected.position.line };
        let got = match (blank, actual.window.is_empty()) {
            (_, true) => "got no output",
            (true, _) => "got only white space",
            _ => "but the output ended",
        };
        return format!("line {line}: expected {wanted}, {got}");
    }
    if expected.ended {
        return format!("line {line}: expected no more output, got {}", leftover(actual, how.mode));
    }

    let unit = unit(&[expected, actual], how.mode);
    let mut place = format!("line {line}");
    match unit {
        Unit::Token if actual.token() != actual.line().trim_ascii() => {
            place += &format!(", token {}", actual.position.token);
        }
        Unit::Characters => place += &format!(", {}", column(actual)),
        _ => {}
    }
    if expected.position.line != line {
        place += &format!(" (line {} of the answer)", expected.position.line);
    }
    let mut texts = [expected, actual].map(|side| text(side, unit, how.mode));
    if texts[0] == texts[1] {
        // The quotes are equal, so the difference is a line end. Show it.
        for (text, side) in texts.iter_mut().zip([expected, actual]) {
            text.extend((side.byte() == Some(b'\n')).then_some('\n'));
        }
    }
    let quoted = texts.iter().any(|text| needs_quotes(text));
    let [wanted, got] = texts.map(|text| show(&text, quoted));
    format!("{place}: expected {wanted}, got {got}")
}

/// `window[range]` with at most `before` characters before the difference and `after` from it on.
pub(super) fn shortened(
    side: &Snippet,
    range: Range<usize>,
    before: usize,
    after: usize,
) -> String {
    let middle = side.character_start().clamp(range.start, range.end);
    let (head, tail) = (&side.window[range.start..middle], &side.window[middle..range.end]);
    let head_lengths: Vec<usize> = character_lengths(head).collect();
    let start = head.len() - head_lengths.iter().rev().take(before).sum::<usize>();
    let end = character_lengths(tail).take(after).sum();
    let mark = |cut: bool| if cut { "…" } else { "" };
    let (opening, closing) = (mark(start > 0), mark(end < tail.len()));
    format!("{opening}{}{}{closing}", decode(&head[start..]), decode(&tail[..end]))
}

/// Quotes the line of the difference, or as much of it as is easy to read.
pub(super) fn quote_line(side: &Snippet) -> String {
    let after = LONGEST_QUOTE.saturating_sub(side.at - side.line_range().start).max(QUOTED_AROUND);
    show(&shortened(side, side.line_range(), LONGEST_QUOTE, after), true)
}

pub(super) fn show(text: &str, quoted: bool) -> String {
    match text {
        "" => "an empty line".to_owned(),
        _ if quoted => format!("\"{}\"", visible(text)),
        _ => visible(text).into_owned(),
    }
}

pub(super) fn column(side: &Snippet) -> String {
    let start = side.character_start();
    let before = &side.window[side.line_range().start..start];
    // The window's edge may split one character. More faults than that, and it is not UTF-8.
    let faults = before.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>();
    if faults > if side.more_before { 3 } else { 0 } {
        format!("byte {}", side.position.byte)
    } else {
        format!("column {}", side.position.column - u64::from(start < side.at))
    }
}

/// Quotes what one side holds where the other has ended.
fn leftover(side: &Snippet, mode: Mode) -> String {
    let text = text(side, unit(&[side], mode), mode);
    show(&text, needs_quotes(&text))
}

/// The largest unit that is short enough to read and shows the difference.
fn unit(sides: &[&Snippet], mode: Mode) -> Unit {
    let all = |test: fn(&Snippet) -> bool| sides.iter().all(|side| test(side));
    let tokens_differ = match sides {
        [expected, actual] => expected.token() != actual.token(),
        _ => true,
    };
    let in_token = sides.iter().any(|side| side.byte().is_some_and(|byte| !is_space(byte)));
    if mode != Mode::Tokens && all(|side| side.line().len() <= LONGEST_QUOTE) {
        Unit::Line
    } else if in_token
        && tokens_differ
        && all(|side| (1..=LONGEST_QUOTE).contains(&side.token().len()))
    {
        Unit::Token
    } else {
        Unit::Characters
    }
}

fn text(side: &Snippet, unit: Unit, mode: Mode) -> String {
    match unit {
        Unit::Line if spaces_matter(mode) => decode(side.line()),
        Unit::Line => decode(side.line().trim_ascii_end()),
        Unit::Token => decode(side.token()),
        Unit::Characters => {
            let range = if mode == Mode::Tokens { side.token_range() } else { side.line_range() };
            shortened(side, range, QUOTED_AROUND, QUOTED_AROUND)
        }
    }
}

/// Whether the text would blur into the sentence around it.
fn needs_quotes(text: &str) -> bool {
    text.contains(|character: char| character.is_whitespace() || character == ',')
}

/// Returns a headline that quotes a line of the answer, and then says what became of it.
pub(super) fn of_answer_line(expected: &Snippet, finding: &str) -> String {
    format!("line {} of the answer: {} {finding}", expected.position.line, quote_line(expected))
}
