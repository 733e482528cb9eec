//! Comparing an output with its answer, in constant memory.
//!
//! `search` finds the first difference and keeps no records on the way, so a right output is
//! judged at nearly the speed of reading it. Only a wrong one is read again, to explain it.

mod cursor;
mod decimal;
mod diff;
mod hints;
mod lookalike;
mod message;
mod number;
mod search;
mod side;
mod spot;
mod squeeze;
#[cfg(test)]
mod tests;
mod tolerance;

use std::io;

use crate::model::{Comparison, Diagnostic, Diff};
use crate::text::Content;
use side::Pair;
use spot::Difference;

#[derive(Debug, PartialEq)]
pub(crate) struct Mismatch {
    /// The first line says where and what. Each further line is a hint at the cause.
    pub message: Diagnostic,
    pub diff: Diff,
}

/// Compares a program's output with the answer. `None` means that it is right.
pub(crate) fn compare(
    answer: &Content,
    output: &Content,
    how: &Comparison,
) -> io::Result<Option<Mismatch>> {
    mismatch(&Pair::new(answer, output), how)
}

/// Like [`compare`], for an output that was saved as a file and so is cleaned as the answer is.
pub(crate) fn compare_files(
    expected: &Content,
    actual: &Content,
    how: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut pair = Pair::new(expected, actual);
    pair.output.decodes_utf16 = true;
    mismatch(&pair, how)
}

fn mismatch(pair: &Pair, how: &Comparison) -> io::Result<Option<Mismatch>> {
    if search::same_bytes(pair)? {
        return Ok(None);
    }
    let Some(difference) = Difference::find(pair, how)? else { return Ok(None) };
    let headline = message::headline(&difference).into();
    let message = hints::hints(pair, &difference)?.into_iter().fold(headline, Diagnostic::hint);
    Ok(Some(Mismatch { message, diff: diff::around(&difference) }))
}

/// White space as C's `isspace` has it. Rust's `is_ascii_whitespace` leaves out the vertical tab.
fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t')
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| is_space(byte))
}
