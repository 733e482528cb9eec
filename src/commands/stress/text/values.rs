//! Making an input's numbers lower and its strings plainer.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::token_lines::{TokenLines, TokenPlace};
use super::{MOST_INVALID, adopt_simpler, best_text, guess};
use crate::commands::stress::shrinker::Shrinker;

/// With more characters than this, equal ones are only changed together, never one by one.
const MOST_SINGLE_CHARACTERS: usize = 100;

/// No token is added or removed here, so each place stays valid throughout.
pub(super) fn simplify(shrinker: &mut Shrinker<'_>) -> Result<()> {
    let text = best_text(shrinker);
    let input = TokenLines::parse(&text);
    let lists = guess::lists(&input);
    let counted = lists.iter().filter(|list| list.is_written_out());
    let counts: HashSet<TokenPlace> = counted.filter_map(|list| list.count).collect();
    let numbers = Vec::from_iter(input.places().filter(|&place| input.number(place).is_some()));
    let data = Vec::from_iter(numbers.iter().copied().filter(|place| !counts.contains(place)));

    lower_at_once(shrinker, &data)?;
    let in_one_line = numbers.chunk_by(|a, b| a.0 == b.0);
    for places in [&data[..], &numbers].into_iter().chain(in_one_line) {
        lower_equal_ones(shrinker, places)?;
    }
    for place in numbers {
        lower(shrinker, &[place])?;
    }
    simplify_strings(shrinker)
}

/// Sets all the numbers to 0, or all to 1, or each to its rank, which keeps their order.
fn lower_at_once(shrinker: &mut Shrinker<'_>, places: &[TokenPlace]) -> Result<()> {
    let text = best_text(shrinker);
    let input = TokenLines::parse(&text);
    let values: BTreeSet<_> = places.iter().map(|&place| input.number(place)).collect();
    let values = Vec::from_iter(values);
    let rank = |place| 1 + values.partition_point(|&value| value < input.number(place));
    let changes: [&dyn Fn(TokenPlace) -> usize; 3] = [&|_| 0, &|_| 1, &rank];
    let changed = changes.iter().map(|new| input.text_with(places.iter().map(|&at| (at, new(at)))));
    adopt_simpler(shrinker, changed, MOST_INVALID).map(drop)
}

fn lower_equal_ones(shrinker: &mut Shrinker<'_>, places: &[TokenPlace]) -> Result<()> {
    if places.len() < 2 {
        return Ok(());
    }
    let text = best_text(shrinker);
    let (input, mut equal) = (TokenLines::parse(&text), BTreeMap::<_, Vec<_>>::new());
    places.iter().for_each(|&place| equal.entry(input.number(place)).or_default().push(place));
    shrinker.check_time()?;
    equal.values().filter(|places| places.len() > 1).try_for_each(|places| lower(shrinker, places))
}

/// Moves numbers that are equal towards zero: to a small value if that will do, or else by bisection.
fn lower(shrinker: &mut Shrinker<'_>, places: &[TokenPlace]) -> Result<()> {
    shrinker.check_time()?;
    let text = best_text(shrinker);
    let input = TokenLines::parse(&text);
    let Some(number) = input.number(places[0]) else { return Ok(()) };
    let mut adopt = |values: &[i128]| {
        let changed =
            values.iter().map(|value| input.text_with(places.iter().map(|&at| (at, value))));
        adopt_simpler(shrinker, changed, usize::MAX)
    };
    let (mut sign, mut high, mut low) = (number.signum(), number.abs(), 3);
    let small = Vec::from_iter(
        [0, 1, 2, 3, -1, -2, -3].into_iter().filter(|step| step * sign >= 0 || *step > 0),
    );
    if adopt(&small)?.is_some() {
        return Ok(());
    }
    if sign < 0 && adopt(&[high])?.is_some() {
        sign = 1;
    }
    while high - low > 1 {
        // Every value that bisection would try if none of them failed.
        let gaps = (1..).map(|halvings| (high - low) >> halvings).take_while(|&gap| gap > 0);
        let values = Vec::from_iter(gaps.map(|gap| sign * (high - gap)));
        let Some(position) = adopt(&values)? else { break };
        high = values[position].abs();
        low = position.checked_sub(1).map_or(low, |before| values[before].abs());
    }
    Ok(())
}

fn simplify_strings(shrinker: &mut Shrinker<'_>) -> Result<()> {
    loop {
        let text = best_text(shrinker);
        let input = &TokenLines::parse(&text);
        let strings = Vec::from_iter(input.places().filter(|&place| input.number(place).is_none()));
        let characters = || {
            let of =
                |&at: &TokenPlace| input.token(at).char_indices().map(move |(i, old)| (at, i, old));
            strings.iter().flat_map(of)
        };
        let replaced = |old: char, new: char| {
            let change = |&at: &TokenPlace| (at, input.token(at).replace(old, &new.to_string()));
            input.text_with(strings.iter().map(change))
        };
        let distinct = BTreeSet::from_iter(characters().map(|(.., old)| old));
        let alike =
            distinct.iter().flat_map(|&old| plainer(old).map(move |new| replaced(old, new)));
        let is_short = characters().count() <= MOST_SINGLE_CHARACTERS;
        let single = characters().filter(|_| is_short).flat_map(|(place, index, old)| {
            plainer(old).take(1).map(move |new| {
                let mut token = input.token(place).to_owned();
                token.replace_range(index..index + old.len_utf8(), &new.to_string());
                input.text_with([(place, token)].into_iter())
            })
        });
        if adopt_simpler(shrinker, alike.chain(single), 4 * MOST_INVALID)?.is_none() {
            return Ok(());
        }
    }
}

/// Returns the first two letters or digits of the same kind, or a grid's empty cell for a symbol.
fn plainer(character: char) -> impl Iterator<Item = char> {
    let choices = match character {
        'a'..='z' => "ab",
        'A'..='Z' => "AB",
        '0'..='9' => "01",
        '#' | '*' | '@' => ".",
        _ => "",
    };
    choices.chars().take_while(move |&choice| choice != character)
}
