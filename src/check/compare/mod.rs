//! Comparing an output with its answer, in constant memory.
//!
//! `scan` finds the first difference and keeps no records on the way, so a right output is
//! judged at nearly the speed of reading it. Only a wrong one is read again, to explain it.

mod collapse_spaces;
mod cursor;
mod decimal;
mod diff;
mod difference;
mod hints;
mod lookalike;
mod message;
mod number;
mod scan;
#[cfg(test)]
mod tests;
mod texts;
mod tolerance;

use std::io;

use crate::model::{Comparison, Diagnostic, Diff};
use crate::text::Content;
use difference::Difference;
use texts::Texts;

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
    mismatch(&Texts::new(answer, output), how)
}

/// Like [`compare`], for an output that was saved as a file and so is cleaned as the answer is.
pub(crate) fn compare_files(
    expected: &Content,
    actual: &Content,
    how: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut texts = Texts::new(expected, actual);
    texts.output.decodes_utf16 = true;
    mismatch(&texts, how)
}

fn mismatch(texts: &Texts, how: &Comparison) -> io::Result<Option<Mismatch>> {
    if scan::same_bytes(texts)? {
        return Ok(None);
    }
    let Some(difference) = Difference::find(texts, how)? else { return Ok(None) };
    let headline = message::headline(&difference).into();
    let message = hints::hints(texts, &difference)?.into_iter().fold(headline, Diagnostic::hint);
    Ok(Some(Mismatch { message, diff: diff::around(&difference) }))
}

/// White space as C's `isspace` has it. Rust's `is_ascii_whitespace` leaves out the vertical tab.
fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t')
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| is_space(byte))
}
