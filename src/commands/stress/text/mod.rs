//! Shrinking an input of unknown format. Its structure is guessed, and the validator
//! rejects the candidates of a wrong guess.

pub(in crate::commands) mod guess;
pub(in crate::commands) mod list;
#[cfg(test)]
mod tests;
pub(in crate::commands) mod token_lines;
mod values;

use anyhow::Result;

use self::token_lines::TokenLines;
use super::shrinker::Shrinker;

/// After this many invalid candidates in a row, the guess behind them is taken to be wrong.
const MOST_INVALID: usize = 8;

pub(super) fn shrink(shrinker: &mut Shrinker<'_>) -> Result<()> {
    loop {
        let before = best_text(shrinker);
        let lists = guess::lists(&TokenLines::parse(&before));
        let longest = lists.iter().map(|list| list.len).fold(1, usize::max);
        for power in (0..=longest.ilog2()).rev() {
            remove_chunks(shrinker, 1 << power)?;
        }
        values::simplify(shrinker)?;
        if shrinker.best.input == before.as_bytes() {
            return Ok(());
        }
    }
}

fn best_text(shrinker: &Shrinker<'_>) -> String {
    String::from_utf8_lossy(&shrinker.best.input).into_owned()
}

/// Removes chunks of `size` items from each list, working from its end to its start.
fn remove_chunks(shrinker: &mut Shrinker<'_>, size: usize) -> Result<()> {
    let (mut lists_done, mut end) = (0, usize::MAX);
    'changed: loop {
        let text = best_text(shrinker);
        let input = TokenLines::parse(&text);
        for list in guess::lists(&input).iter().skip(lists_done) {
            let last = if list.len < size { 0 } else { end.min(list.len) };
            let chunks = || (1..=last).rev().step_by(size).map(|end| end.saturating_sub(size)..end);
            let candidates = chunks().map(|chunk| list.without(&input, chunk));
            if let Some(position) = adopt_simpler(shrinker, candidates, MOST_INVALID)? {
                end = chunks().nth(position).map_or(0, |chunk| chunk.start);
                continue 'changed;
            }
            (lists_done, end) = (lists_done + 1, usize::MAX);
        }
        return Ok(());
    }
}

/// Adopts the first candidate that still fails, and returns its position. It tries only those that
/// are shorter, or else earlier in a fixed order, so that shrinking ends.
fn adopt_simpler(
    shrinker: &mut Shrinker<'_>,
    candidates: impl Iterator<Item = String>,
    most_invalid: usize,
) -> Result<Option<usize>> {
    let best = best_text(shrinker);
    let rank = |byte: u8| (byte != b'.', byte);
    let is_simpler = |text: &str| {
        let by_content = || text.bytes().map(rank).cmp(best.bytes().map(rank));
        text.len().cmp(&best.len()).then_with(by_content).is_lt()
    };
    shrinker.adopt_first(candidates.enumerate().filter(|(_, text)| is_simpler(text)), most_invalid)
}
