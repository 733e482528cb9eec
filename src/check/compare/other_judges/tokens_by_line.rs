//! CMS and DMOJ compare tokens, and also want the same ones on each line.

use std::io;

use crate::check::compare::difference::{Difference, Snippet};
use crate::check::compare::texts::{Texts, lines};
use crate::check::compare::{tokens, trim_end};
use crate::model::units::count;
use crate::model::{Comparison, Mode};

pub(in crate::check::compare) fn difference(
    texts: &Texts,
    how: &Comparison,
) -> io::Result<Option<Difference>> {
    if let Some(found) = Difference::scan(texts, &Comparison { mode: Mode::Tokens, ..*how })? {
        return Ok(Some(found));
    }
    let (answer, output) = (texts.answer.load(Mode::Lines)?, texts.output.load(Mode::Lines)?);
    let mut pairs = token_counts(&answer, how.mode).zip(token_counts(&output, how.mode));
    Ok(pairs.find(|(wanted, got)| wanted.1 != got.1).map(|(wanted, got)| {
        let (expected, actual) = (Snippet::of(&answer, wanted.0), Snippet::of(&output, got.0));
        let (line, tokens) = (actual.position.line, count(wanted.1, "token"));
        let headline = format!("line {line}: expected {tokens} on this line, got {}", got.1);
        Difference::new(how, expected, actual).with_headline(headline)
    }))
}

/// Returns the offset of each line that counts, and how many tokens it has.
fn token_counts(text: &[u8], mode: Mode) -> impl Iterator<Item = (usize, usize)> {
    let counts = lines(trim_end(text)).map(move |(offset, line)| (offset, tokens(line).count()));
    counts.filter(move |&(_, tokens)| tokens > 0 || mode == Mode::TokensByLine)
}
