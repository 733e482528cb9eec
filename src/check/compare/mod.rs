//! Comparing an output with its answer.
//!
//! In the modes that read both from start to end, `scan` finds the first difference in constant
//! memory and keeps no records on the way, so a right output is judged at nearly the speed of
//! reading it. Only a wrong one is read again, to explain it. The other modes search, so they hold
//! both texts in memory.

mod boundary;
mod collapse_spaces;
mod contains;
mod cursor;
mod decimal;
mod diff;
mod difference;
mod hints;
mod lookalike;
mod message;
mod number;
mod other_judges;
mod regex;
mod scan;
#[cfg(test)]
mod tests;
mod texts;
mod tolerance;
mod typed_input;
mod unordered;

use std::io;

use self::difference::Difference;
use self::texts::Texts;
pub(crate) use self::texts::spaces_matter;
pub(crate) use self::typed_input::holds_typed_input;
use crate::files::Content;
use crate::model::{Comparison, Diagnostic, Diff, Mode};

#[derive(Debug, PartialEq)]
pub(crate) struct Mismatch {
    /// The first line says where and what. Each further line is a hint at the cause.
    pub message: Diagnostic,
    pub diff: Diff,
}

/// Compares a program's output with the answer. `None` means that it is right.
///
/// An error is the judge's, such as an answer that is no valid regular expression.
pub(crate) fn compare(
    answer: &Content,
    output: &Content,
    how: &Comparison,
) -> io::Result<Option<Mismatch>> {
    mismatch(&Texts::new(answer, output), how)
}

/// Like [`compare`], for an output that was saved as a file and so is cleaned as the answer is.
pub(crate) fn compare_files(
    expected: &Content,
    actual: &Content,
    how: &Comparison,
) -> io::Result<Option<Mismatch>> {
    mismatch(&Texts::of_files(expected, actual), how)
}

/// Like [`compare_files`] in a mode that scans, but without the work of explaining a difference.
pub(crate) fn files_match(
    expected: &Content,
    actual: &Content,
    how: &Comparison,
) -> io::Result<bool> {
    let texts = Texts::of_files(expected, actual);
    Ok(scan::first_difference(&texts, how)?.is_none()
        && (!expected.is_binary() || scan::same_bytes(&texts)?))
}

fn mismatch(texts: &Texts, how: &Comparison) -> io::Result<Option<Mismatch>> {
    let mut how = *how;
    if how.abs_tolerance.or(how.rel_tolerance).is_some() {
        if how.mode == Mode::TrimmedLines {
            // A tolerance implies `tokens`, as it does over `lines`.
            how.mode = Mode::Tokens;
        } else if matches!(how.mode, Mode::Regex | Mode::Classroom(..) | Mode::Vpl) {
            return Err(io::Error::other(
                "a tolerance does not apply to a regular expression or to another grader's \
                 comparison; leave it out, or use --compare tokens or --compare contains",
            ));
        }
    }
    if !how.mode.answers_are_patterns() && scan::same_bytes(texts)? {
        return Ok(None);
    }
    // This comes first, since reading a large answer also shows that it is text.
    let mut difference = find_difference(texts, &how);
    let is_binary = is_compared_as_binary(texts.answer.content, &how);
    if is_binary {
        difference =
            find_difference(texts, &Comparison { mode: Mode::Exact, ..Comparison::default() });
    }
    let Some(difference) = difference? else { return Ok(None) };
    let headline = message::headline(&difference).into();
    // No flag would help.
    let hints = if is_binary {
        vec!["the answer is a binary file, so every byte counts".into()]
    } else {
        hints::hints(texts, &difference)?
    };
    let message = hints.into_iter().fold(headline, Diagnostic::hint);
    Ok(Some(Mismatch { message, diff: diff::around(&difference) }))
}

/// A pattern is never an output itself, whatever bytes it holds.
pub(crate) fn is_compared_as_binary(answer: &Content, how: &Comparison) -> bool {
    !how.mode.answers_are_patterns() && answer.is_binary()
}

fn find_difference(texts: &Texts, how: &Comparison) -> io::Result<Option<Difference>> {
    let in_memory = |read_as, find: fn(&[u8], &[u8], &Comparison) -> _| {
        find(&texts.answer.load(read_as)?, &texts.output.load(read_as)?, how)
    };
    match how.mode {
        Mode::Lines | Mode::Tokens | Mode::Exact | Mode::TokensAndSpaces => {
            Difference::scan(texts, how)
        }
        Mode::TokensByLine | Mode::TokensByFilledLine => {
            other_judges::tokens_by_line::difference(texts, how)
        }
        Mode::Contains => in_memory(Mode::Lines, contains::difference),
        Mode::Regex => in_memory(Mode::Lines, regex::difference),
        Mode::Unordered => in_memory(Mode::Lines, unordered::difference),
        Mode::TrimmedLines => in_memory(Mode::Exact, other_judges::cph::difference),
        Mode::Vpl => in_memory(Mode::Exact, other_judges::vpl::difference),
        Mode::Classroom(grader, method) => {
            let [answer, output] =
                [&texts.answer, &texts.output].map(|text| text.load(Mode::Exact));
            other_judges::classroom::difference(&answer?, &output?, how, grader, method)
        }
    }
}

/// White space as C's `isspace` has it. Rust's `is_ascii_whitespace` leaves out the vertical tab.
fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t')
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| is_space(byte))
}

/// Returns the index of the first byte from `start` on that is not white space, or the length.
fn skip_spaces(text: &[u8], start: usize) -> usize {
    start + text[start..].iter().take_while(|&&byte| is_space(byte)).count()
}

fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_space(byte)).filter(|token| !token.is_empty())
}

fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)]
}
