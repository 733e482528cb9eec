//! Finding the first difference. An output is right if there is none.

use std::io;

use super::cursor::Cursor;
use super::is_space;
use super::number::{LONGEST_NUMBER, Number};
use super::texts::Texts;
use super::tolerance::Tolerance;
use crate::files::Content;
use crate::model::{Comparison, Mode};

/// Where one side differs from the other, in the text of `Text::compared`.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub offset: u64,
    /// This side has run out, and the other has not.
    pub ended: bool,
}

/// The stop in the answer and the stop in the output, or `None` if they do not differ.
type Stops = Option<[Stop; 2]>;

pub(super) fn same_bytes(texts: &Texts) -> io::Result<bool> {
    match (texts.answer.content, texts.output.content) {
        (answer, output) if answer.len() != output.len() => Ok(false),
        (Content::Memory(answer), Content::Memory(output)) => Ok(answer == output),
        _ => Ok(by_bytes(&mut texts.answer.raw(), &mut texts.output.raw())?.is_none()),
    }
}

pub(super) fn first_difference(texts: &Texts, how: &Comparison) -> io::Result<Stops> {
    let (answer, output) = (&mut texts.answer.compared(how)?, &mut texts.output.compared(how)?);
    match (how.mode, Tolerance::of(how)) {
        (Mode::Lines, _) => by_lines(answer, output),
        (_, Some(tolerance)) => by_numbers(answer, output, &tolerance),
        (_, None) => by_bytes(answer, output),
    }
}

fn by_bytes(answer: &mut Cursor, output: &mut Cursor) -> io::Result<Stops> {
    loop {
        let (expected, actual) = (answer.buffered()?, output.buffered()?);
        let length = expected.len().min(actual.len());
        // `memcmp` is faster than `common_prefix`, but does not say where the difference is.
        if length == 0 || expected[..length] != actual[..length] {
            skip_common(answer, output)?;
            return stops(answer, output);
        }
        answer.consume(length);
        output.consume(length);
    }
}

fn by_lines(answer: &mut Cursor, output: &mut Cursor) -> io::Result<Stops> {
    let within_line = |byte| byte != b'\n' && is_space(byte);
    loop {
        skip_common(answer, output)?;
        let offsets = [answer.offset(), output.offset()];
        match (answer.skip_while(within_line)?, output.skip_while(within_line)?) {
            (Some(b'\n'), Some(b'\n')) => {}
            (Some(b'\n') | None, Some(b'\n') | None) => {
                // One side has ended, so the other may hold only blank lines.
                answer.skip_while(is_space)?;
                output.skip_while(is_space)?;
                return stops(answer, output);
            }
            _ => return Ok(Some(offsets.map(|offset| Stop { offset, ended: false }))),
        }
    }
}

/// Tokens must be equal or close, and the white space between them equal.
fn by_numbers(
    answer: &mut Cursor,
    output: &mut Cursor,
    tolerance: &Tolerance,
) -> io::Result<Stops> {
    loop {
        // Two short cuts through what is buffered. Each stops between tokens.
        skip_close_numbers(answer, output, tolerance)?;
        let (expected, actual) = (answer.buffered()?, output.buffered()?);
        let common = &expected[..common_prefix(expected, actual)];
        if let Some(last_space) = common.iter().rposition(|&byte| is_space(byte)) {
            answer.consume(last_space + 1);
            output.consume(last_space + 1);
            continue;
        }
        if !skip_token(answer, output, tolerance)? {
            skip_common(answer, output)?;
            return stops(answer, output);
        }
        match (answer.peek()?, output.peek()?) {
            (Some(expected), Some(actual)) if expected == actual => {
                answer.consume(1);
                output.consume(1);
            }
            _ => return stops(answer, output),
        }
    }
}

fn skip_close_numbers(
    answer: &mut Cursor,
    output: &mut Cursor,
    tolerance: &Tolerance,
) -> io::Result<()> {
    let (all_expected, all_actual) = (answer.buffered()?, output.buffered()?);
    let (mut expected, mut actual) = (all_expected, all_actual);
    while let Some(wanted) = Number::read(expected)
        && let Some(got) = Number::read(actual)
        && let [space, after_wanted @ ..] = &expected[wanted.text.len()..]
        && let [other_space, after_got @ ..] = &actual[got.text.len()..]
        && space == other_space
        && is_space(*space)
        && tolerance.admits_number(wanted, got)
    {
        (expected, actual) = (after_wanted, after_got);
    }
    let skipped = (all_expected.len() - expected.len(), all_actual.len() - actual.len());
    answer.consume(skipped.0);
    output.consume(skipped.1);
    Ok(())
}

/// Passes one token of any length on each side, or returns false if they differ.
fn skip_token(answer: &mut Cursor, output: &mut Cursor, tolerance: &Tolerance) -> io::Result<bool> {
    // A token too long to be a number comes in pieces, and its last piece is no number either.
    let (piece, mut whole) = (LONGEST_NUMBER + 1, true);
    loop {
        let (expected, actual) = (answer.token(piece)?, output.token(piece)?);
        if expected != actual && !(whole && tolerance.admits(expected, actual)) {
            return Ok(false);
        }
        let lengths = (expected.len(), actual.len());
        answer.consume(lengths.0);
        output.consume(lengths.1);
        if lengths.0 < piece {
            return Ok(true);
        }
        whole = false;
    }
}

/// Returns where the cursors stand, or `None` if both have reached the end.
fn stops(answer: &mut Cursor, output: &mut Cursor) -> io::Result<Stops> {
    let stop = |side: &mut Cursor| {
        io::Result::Ok(Stop { ended: side.peek()?.is_none(), offset: side.offset() })
    };
    let stops = [stop(answer)?, stop(output)?];
    Ok(stops.iter().any(|stop| !stop.ended).then_some(stops))
}

#[inline]
fn skip_common(answer: &mut Cursor, output: &mut Cursor) -> io::Result<()> {
    loop {
        let (expected, actual) = (answer.buffered()?, output.buffered()?);
        let (common, both) = (common_prefix(expected, actual), expected.len().min(actual.len()));
        answer.consume(common);
        output.consume(common);
        if common < both || both == 0 {
            return Ok(());
        }
    }
}

#[inline]
pub(super) fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let mut length = 0;
    for (left, right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        let differing = u128::from_le_bytes(*left) ^ u128::from_le_bytes(*right);
        if differing != 0 {
            return length + differing.trailing_zeros() as usize / 8;
        }
        length += left.len();
    }
    length + left[length..].iter().zip(&right[length..]).take_while(|(a, b)| a == b).count()
}
