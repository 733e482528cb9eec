//! Shrinking an input of unknown format. Its structure is guessed, and the validator has the last word.

mod guess;
mod list;
mod page;
#[cfg(test)]
mod tests;
mod values;

use anyhow::Result;

use self::page::TokenLines;
use super::shrinker::Shrinker;

/// After so many invalid cuts in a row, the guess behind them is taken to be wrong.
const PATIENCE: usize = 8;

pub(super) fn shrink(shrinker: &mut Shrinker<'_>) -> Result<()> {
    loop {
        let before = current(shrinker);
        for size in
            sizes(guess::lists(&TokenLines::parse(&before)).iter().map(|list| list.len).max())
        {
            cut(shrinker, size)?;
        }
        values::simplify(shrinker)?;
        if shrinker.best.input == before.as_bytes() {
            return Ok(());
        }
    }
}

fn current(shrinker: &Shrinker<'_>) -> String {
    String::from_utf8_lossy(&shrinker.best.input).into_owned()
}

/// The powers of two up to `most`, largest first.
fn sizes(most: Option<usize>) -> impl Iterator<Item = usize> {
    (0..=most.unwrap_or(1).max(1).ilog2()).rev().map(|power| 1 << power)
}

/// Takes runs of `size` items out of each list, from its end to its start.
fn cut(shrinker: &mut Shrinker<'_>, size: usize) -> Result<()> {
    let (mut lists_done, mut end) = (0, usize::MAX);
    'changed: loop {
        let text = current(shrinker);
        let page = TokenLines::parse(&text);
        for list in guess::lists(&page).iter().skip(lists_done) {
            let last = if list.len < size { 0 } else { end.min(list.len) };
            let runs = || (1..=last).rev().step_by(size).map(|end| end.saturating_sub(size)..end);
            let candidates = runs().map(|run| list.without(&page, run).text());
            if let Some(position) = adopt_first(shrinker, candidates, PATIENCE)? {
                end = runs().nth(position).map_or(0, |run| run.start);
                continue 'changed;
            }
            (lists_done, end) = (lists_done + 1, usize::MAX);
        }
        return Ok(());
    }
}

/// Tries only candidates that are shorter, or else earlier in a fixed order, so shrinking ends.
fn adopt_first(
    shrinker: &mut Shrinker<'_>,
    candidates: impl Iterator<Item = String>,
    patience: usize,
) -> Result<Option<usize>> {
    let best = current(shrinker);
    let rank = |byte: u8| (byte != b'.', byte);
    let is_simpler = |text: &str| {
        let by_content = || text.bytes().map(rank).cmp(best.bytes().map(rank));
        text.len().cmp(&best.len()).then_with(by_content).is_lt()
    };
    let mut positions = Vec::new();
    let simpler = candidates.enumerate().filter(|(_, text)| is_simpler(text));
    let simpler = simpler.map(|(position, text)| {
        positions.push(position);
        text
    });
    Ok(shrinker.adopt_first(simpler, patience)?.map(|index| positions[index]))
}
