//! Asking the validator how large and how small an input's numbers and lists may be.

use std::collections::BTreeMap;

use anyhow::Result;

use super::numbers::{Guess, Layout, Number, ONE, by_field, guess_behind, with_values};
use crate::commands::stress::text::list::List;
use crate::commands::stress::text::token_lines::TokenLines;

pub(in crate::commands::strengthen) type IsValid<'a> = &'a dyn Fn(&str) -> Result<bool>;

/// A validator that takes this has no limit.
const HUGE: i128 = 10_i128.pow(19) * ONE;
const MOST_ITEMS: usize = 200_000;
const MOST_BYTES: usize = 1_500_000;
/// The length of a list whose limit the validator does not tell.
const USUAL_MOST_ITEMS: usize = 300;

#[derive(Clone, Copy)]
pub(in crate::commands::strengthen) struct Bounds {
    pub least: i128,
    pub most: i128,
    /// The validator sets no limit on one side, so nothing would stop a value that means nothing.
    pub is_open: bool,
}

/// Finds the values that `number` can take while the rest of `input` stays. `named` are the
/// validator's constants, and `modest` stands in for a limit that it lacks.
pub(super) fn of_number(
    input: &TokenLines<'_>,
    number: &Number,
    (named, modest): (&[i128], i128),
    is_valid: IsValid<'_>,
) -> Result<Bounds> {
    let step = number.step();
    let furthest = |sign: i128| {
        let takes = |steps: i128| {
            is_valid(&with_values(input, [(number, sign * steps * step)].into_iter()))
        };
        let likely = named.iter().flat_map(|&value| [value, -value]).chain([0, ONE, -ONE]);
        let found = last_valid(
            sign * number.value / step,
            HUGE / step,
            likely.map(|value| value / step),
            takes,
        )?;
        anyhow::Ok(Some(sign * found * step).filter(|found| found.abs() < HUGE))
    };
    let (least, most) = (furthest(-1)?, furthest(1)?);
    let is_open = least.is_none() || most.is_none();
    Ok(Bounds { least: least.unwrap_or(-modest), most: most.unwrap_or(modest), is_open })
}

/// Returns the guesses at counted lists by which no input can grow or shrink. In a square, for
/// one, either count may be that of the rows.
pub(super) fn refuted(
    texts: &[String],
    layout: &Layout,
    is_valid: IsValid<'_>,
) -> Result<Vec<Guess>> {
    let mut tried = BTreeMap::new();
    for input in texts.iter().rev().take(2).map(|text| TokenLines::parse(text)) {
        let lists = layout.lists(&input);
        for list in lists.iter().filter(|list| {
            list.len > 1 && list.count.is_some_and(|count| layout.counts.contains(&count))
        }) {
            let holds = tried.entry(guess_behind(list)).or_insert(false);
            *holds = *holds
                || is_valid(&list.resized(&input, list.len - 1))?
                || is_valid(&list.resized(&input, list.len + 1))?;
        }
    }
    Ok(tried.into_iter().filter(|(_, holds)| !holds).map(|(guess, _)| guess).collect())
}

/// Returns `text` with its lists as long as they may be.
pub(super) fn largest(
    text: &str,
    layout: &Layout,
    named: &[i128],
    is_valid: IsValid<'_>,
) -> Result<String> {
    let mut text = text.to_owned();
    let counts = layout.counts.iter().map(|&count| Some(count)).take(3);
    for count in counts.chain(layout.counts.is_empty().then_some(None)) {
        let input = TokenLines::parse(&text);
        let lists = layout.lists(&input);
        let ways = lists.iter().filter(|list| list.count == count).take(10);
        let mut longest = text.clone();
        for (list, is_rising) in ways.flat_map(|list| [(list, false), (list, true)]) {
            let grown = |len: i128| grown(&input, list, len as usize, is_rising.then_some(layout));
            let takes = |len| is_valid(&grown(len));
            if !takes(list.len as i128 + 1)? {
                continue;
            }
            let most =
                MOST_ITEMS.min(list.most_items(MOST_BYTES / text.len())).max(list.len + 1) as i128;
            let found = last_valid(
                list.len as i128 + 1,
                most,
                named.iter().map(|value| value / ONE),
                takes,
            )?;
            let is_open = found == most
                && !named.iter().any(|value| (most..=100 * most).contains(&(value / ONE)));
            longest = grown(if is_open { USUAL_MOST_ITEMS.max(list.len) as i128 } else { found });
            break;
        }
        text = longest;
    }
    Ok(text)
}

/// With `rising`, the list's numbers count up, as sorted or distinct ones must.
fn grown(input: &TokenLines<'_>, list: &List, len: usize, rising: Option<&Layout>) -> String {
    let text = list.resized(input, len);
    let Some(layout) = rising else { return text };
    let input = TokenLines::parse(&text);
    let numbers = layout.numbers(&input);
    let commonest = by_field(&numbers).into_values().max_by_key(Vec::len).unwrap_or_default();
    with_values(&input, commonest.into_iter().zip((1..).map(|value| value * ONE)))
}

/// Returns the last value from `valid` up to `end` that `takes`. It is usually one of `likely`.
fn last_valid(
    mut valid: i128,
    end: i128,
    likely: impl Iterator<Item = i128>,
    takes: impl Fn(i128) -> Result<bool>,
) -> Result<i128> {
    if takes(end)? {
        return Ok(end);
    }
    let (mut invalid, mut likely) = (end, Vec::from_iter(likely));
    likely.sort_unstable();
    likely.dedup();
    let mut has_tried_next = false;
    while invalid - valid > 1 {
        likely.retain(|value| (valid + 1..invalid).contains(value));
        let tried = match likely.get(likely.len() / 2) {
            Some(&value) => value,
            None if !std::mem::replace(&mut has_tried_next, true) => valid + 1,
            // The end is so far off that halving the number of digits comes first.
            None if valid >= 0 && invalid / (valid + 1) > 4 => {
                (valid + 1).isqrt().max(2) * invalid.isqrt()
            }
            None => valid.midpoint(invalid),
        };
        let tried = tried.clamp(valid + 1, invalid - 1);
        *(if takes(tried)? { &mut valid } else { &mut invalid }) = tried;
    }
    Ok(valid)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn the_limit_is_found_whatever_is_likely(start in -50_i128..50, room in 0_i128..1 << 40, likely: Vec<i16>) {
            let likely = likely.into_iter().map(i128::from);
            let found = super::last_valid(start, 1 << 60, likely, |value| Ok(value <= start + room));
            prop_assert_eq!(found.unwrap(), start + room);
        }
    }
}
