//! Competitive Programming Helper: the whole text is trimmed, and then each of its lines.

use std::io;

use super::javascript::{is_space, trimmed};
use crate::check::compare::difference::{Difference, Snippet};
use crate::check::compare::scan::common_prefix;
use crate::check::compare::texts::fold_case;
use crate::model::Comparison;

pub(in crate::check::compare) fn difference(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
) -> io::Result<Option<Difference>> {
    let [answer, output] = [answer, output].map(String::from_utf8_lossy);
    let (mut wanted, mut got) = (trimmed_lines(&answer), trimmed_lines(&output));
    loop {
        let lines = [wanted.next(), got.next()];
        let [one, other] = lines.map(|line| line.map(|(_, line)| fold_case(line.as_bytes(), how)));
        if one.is_none() && other.is_none() {
            return Ok(None);
        } else if one == other {
            continue;
        }
        let equal = one.zip(other).map(|(one, other)| common_prefix(&one, &other));
        let side = |text: &str, line: Option<(usize, &str)>| {
            let offset = match (line, equal) {
                (Some((start, _)), Some(equal)) => start + equal,
                (Some((start, _)), None) => start + trimmed(&text[start..]).start,
                (None, _) => text.len(),
            };
            let mut side = Snippet::of(text.as_bytes(), offset);
            side.ended = line.is_none();
            side
        };
        return Ok(Some(Difference::new(how, side(&answer, lines[0]), side(&output, lines[1]))));
    }
}

/// Returns the offset and text of each line. Only LF ends one.
fn trimmed_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let whole = trimmed(text);
    text[whole.clone()].split_inclusive('\n').scan(whole.start, |next, line| {
        *next += line.len();
        Some((*next - line.len() + trimmed(line).start, line.trim_matches(is_space)))
    })
}
