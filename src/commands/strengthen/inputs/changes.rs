//! The ways to make a new input from an old one.

use fastrand::Rng;

use super::Knowledge;
use super::numbers::{Field, Number, ONE, by_field, with_values};
use crate::commands::stress::text::token_lines::{TokenLines, TokenPlace};

/// What a change works from.
pub(super) struct Parents<'a> {
    pub known: &'a Knowledge,
    pub input: &'a TokenLines<'a>,
    /// Another valid input, whose parts may fit here too.
    pub other: &'a TokenLines<'a>,
}

/// It returns nothing where the input has nothing for it to change.
pub(super) type Change = fn(&Parents<'_>, &mut Rng) -> Option<String>;

pub(super) const CHANGES: [Change; 13] = [
    |own, random| one_number(own.known, own.input, random),
    |own, random| near_another(own.known, own.input, random),
    |own, random| every_number(own.known, own.input, random),
    |own, random| fill(own.known, own.input, *random.choice(&FILLS)?, random),
    |own, random| resize(own.known, own.input, random),
    resize_and_fill,
    |own, random| one_character(own.known, own.input, random),
    whole_word,
    |own, random| rearrange(own.known, own.input, random),
    one_line,
    mix_lines,
    take_number,
    nearly_copy,
];

/// How all the numbers of a field are chosen.
#[derive(Clone, Copy)]
pub(super) enum Fill {
    Most,
    Least,
    Anywhere,
    Rising,
    Falling,
    Negative,
    Same,
    FewValues,
    Small,
}

const FILLS: [Fill; 10] = {
    use Fill::*;
    [Most, Least, Anywhere, Rising, Falling, Negative, Same, FewValues, FewValues, Small]
};

/// Returns a value that a program may well treat specially.
fn telling_value(known: &Knowledge, number: &Number, random: &mut Rng) -> i128 {
    let (bounds, step) = (known.bounds_of(number.field), number.step());
    let mut value = number.value;
    // A bound may hold only beside the other numbers that it was found with, so now and then it is passed.
    for _ in 0..6 {
        let (nudge, sign) = (
            step * *random.choice(&[0, 0, 1, -1]).unwrap_or(&0),
            random.choice([1, 1, 1, -1]).unwrap_or(1),
        );
        let constant = *random.choice(&known.constants).unwrap_or(&0);
        let size = 10_f64
            .powf(random.f64() * ((bounds.most.max(-bounds.least) / step) as f64).max(10.0).log10())
            as i128;
        value = match random.u8(..12) {
            0..=2 => constant + nudge,
            3 => random
                .i128(bounds.least..=bounds.most.max(bounds.least))
                .checked_div(constant)
                .map_or(0, |times| times * constant),
            4 => random.choice([bounds.least, bounds.most]).unwrap_or(0) + nudge,
            5 | 6 => random.i128(-3..=10) * ONE,
            7 => sign * size * step,
            8 => sign * size.isqrt().pow(2) * step,
            9 => {
                sign * random
                    .choice([2_i128, 10])
                    .map_or(1, |base| base.pow(size.max(1).ilog(base)))
                    * step
                    + nudge
            }
            10 => random.i128(bounds.least..=bounds.most.max(bounds.least)),
            _ => sign * number.value + nudge,
        };
        if (bounds.least..=bounds.most).contains(&value) {
            break;
        }
    }
    bounds.keep_sensible(value)
}

fn one_number(known: &Knowledge, input: &TokenLines<'_>, random: &mut Rng) -> Option<String> {
    let numbers = known.layout.numbers(input);
    let number = any_number(&numbers, random)?;
    Some(with_values(input, [(number, telling_value(known, number, random))].into_iter()))
}

/// A field of one number is as likely as a long list.
fn any_number<'a>(numbers: &'a [Number], random: &mut Rng) -> Option<&'a Number> {
    let field = random.choice(by_field(numbers).into_values())?;
    let anywhere = *random.choice(&field)?;
    random.choice([field[0], field[field.len() - 1], anywhere, anywhere])
}

/// Ties and near ties are where `<` and `<=` differ.
fn near_another(known: &Knowledge, input: &TokenLines<'_>, random: &mut Rng) -> Option<String> {
    let numbers = known.layout.numbers(input);
    let number = any_number(&numbers, random)?;
    // Minutes are compared with minutes.
    let alike = Vec::from_iter(numbers.iter().filter(|own| own.field.2 == number.field.2));
    let (one, other) = (random.choice(&alike)?.value, random.choice(&numbers)?.value);
    let constant = *random.choice(known.named()).unwrap_or(&0);
    let near = [
        one,
        one,
        one,
        -one,
        one + other,
        one - other,
        2 * one,
        one + constant,
        one + constant,
        one - constant,
    ];
    let value = random.choice(near)?;
    let value = value + number.step() * random.choice([0, 0, 0, 1, -1])?;
    Some(with_values(
        input,
        [(number, known.bounds_of(number.field).keep_sensible(value))].into_iter(),
    ))
}

fn every_number(known: &Knowledge, input: &TokenLines<'_>, random: &mut Rng) -> Option<String> {
    let numbers = known.layout.numbers(input);
    let values = numbers.iter().map(|number| (number, telling_value(known, number, random)));
    (!numbers.is_empty()).then(|| with_values(input, values))
}

/// Fills the fields that have the most numbers, and now and then all.
pub(super) fn fill(
    known: &Knowledge,
    input: &TokenLines<'_>,
    way: Fill,
    random: &mut Rng,
) -> Option<String> {
    let numbers = known.layout.numbers(input);
    let fields = by_field(&numbers);
    let longest = fields.values().map(Vec::len).max()?;
    let takes_all = random.u8(..3) == 0;
    let mut changes = Vec::new();
    for (&field, own) in fields.iter().filter(|(_, own)| takes_all || own.len() == longest) {
        changes.extend(own.iter().copied().zip(values(known, field, own, way, random)));
    }
    changes.sort_by_key(|(number, _)| (number.place, number.field));
    Some(with_values(input, changes.into_iter()))
}

fn values(
    known: &Knowledge,
    field: Field,
    own: &[&Number],
    way: Fill,
    random: &mut Rng,
) -> Vec<i128> {
    let bounds = known.bounds_of(field);
    let few = [(); 3].map(|()| telling_value(known, own[0], random));
    let reach = random.choice([3 * ONE, 10 * ONE, 100 * ONE, i128::MAX]).unwrap_or(ONE);
    let mut one = || {
        let (least, most) = match way {
            Fill::Most => return bounds.most,
            Fill::Least => return bounds.least,
            Fill::Same => return few[0],
            Fill::FewValues => return few[random.usize(..few.len())],
            Fill::Anywhere | Fill::Rising | Fill::Falling => (bounds.least, bounds.most),
            Fill::Negative => (bounds.least.max(-reach), -own[0].step()),
            Fill::Small => {
                (bounds.least.max(-reach.min(5 * ONE)), bounds.most.min(reach.min(5 * ONE)))
            }
        };
        random.i128(least..=most.max(least))
    };
    let mut values = Vec::from_iter(own.iter().map(|_| one()));
    match way {
        Fill::Rising => values.sort_unstable(),
        Fill::Falling => values.sort_unstable_by_key(|&value| -value),
        _ => {}
    }
    values
}

fn resize(known: &Knowledge, input: &TokenLines<'_>, random: &mut Rng) -> Option<String> {
    let lists = known.layout.lists(input);
    let list = lists
        .get(random.usize(..=lists.len().min(2)).min(random.usize(..=lists.len())))
        .or(random.choice(&lists))?;
    if random.u8(..4) == 0 {
        let item = random.usize(..list.len);
        return Some(list.without(input, item..item + 1));
    }
    let named = (random.choice(&known.constants).unwrap_or(&0) / ONE).clamp(0, 120) as usize;
    let len = [
        random.usize(..=3),
        random.usize(2..=8),
        random.usize(2..=12),
        random.usize(..=40),
        named + random.usize(..2),
    ];
    Some(list.resized(input, random.choice(len)?.min(list.most_items(400))))
}

fn resize_and_fill(own: &Parents<'_>, random: &mut Rng) -> Option<String> {
    let mut text = resize(own.known, own.input, random)?;
    let fills: [Change; 3] = [mix_lines, whole_word, CHANGES[3]];
    for fill in fills {
        let input = &TokenLines::parse(&text);
        text = random
            .bool()
            .then(|| fill(&Parents { input, ..*own }, random))
            .flatten()
            .unwrap_or(text);
    }
    Some(text)
}

/// Returns the lines that hold no count.
fn data_lines(known: &Knowledge, input: &TokenLines<'_>) -> Vec<usize> {
    (0..input.lines.len())
        .filter(|&line| known.layout.counts.iter().all(|count| count.0 != line))
        .collect()
}

/// Makes one line a word that the programs know, as a command is, with or without what followed.
fn one_line(own: &Parents<'_>, random: &mut Rng) -> Option<String> {
    let (mut changed, line) = (own.input.clone(), random.choice(data_lines(own.known, own.input))?);
    let tokens = &mut changed.lines[line].tokens;
    tokens.truncate(if random.bool() { 1 } else { tokens.len() });
    *tokens.first_mut()? = random.choice(&own.known.words)?.clone().into();
    Some(changed.text())
}

/// Draws every line anew from those of the two inputs.
fn mix_lines(own: &Parents<'_>, random: &mut Rng) -> Option<String> {
    let (mut changed, lines) = (own.input.clone(), data_lines(own.known, own.input));
    let others = data_lines(own.known, own.other);
    for &line in lines.iter().filter(|_| lines.len() > 1) {
        let (from, among) = if random.bool() { (own.input, &lines) } else { (own.other, &others) };
        changed.lines[line] = from.lines[*random.choice(among)?].clone();
    }
    Some(changed.text())
}

/// Makes two tokens, such as dates, equal but for one number.
fn nearly_copy(own: &Parents<'_>, random: &mut Rng) -> Option<String> {
    let all = words(own.input);
    let text = own
        .input
        .text_with([(*random.choice(&all)?, own.input.token(*random.choice(&all)?))].into_iter());
    near_another(own.known, &TokenLines::parse(&text), random)
}

fn take_number(own: &Parents<'_>, random: &mut Rng) -> Option<String> {
    let [numbers, others] = [own.input, own.other].map(|input| own.known.layout.numbers(input));
    let number = any_number(&numbers, random)?;
    let value = random.choice(by_field(&others).remove(&number.field)?)?.value;
    Some(with_values(own.input, [(number, value)].into_iter()))
}

/// Long runs of digits are as often strings as numbers.
fn words(input: &TokenLines<'_>) -> Vec<TokenPlace> {
    let is_word = |&place: &TokenPlace| {
        let token = input.token(place);
        !token.is_empty()
            && (token.parse::<f64>().is_err() || token.len() > 3 && !token.contains('.'))
    };
    input.places().filter(is_word).collect()
}

fn one_character(known: &Knowledge, input: &TokenLines<'_>, random: &mut Rng) -> Option<String> {
    let place = random.choice(words(input))?;
    let mut word = Vec::from_iter(input.token(place).chars());
    let (at, new) = (random.usize(..word.len()), known.any_character(random));
    match random.u8(..7) {
        0 => word.insert(at + random.usize(..2), new),
        1 => word.insert(at, word[at]),
        2 if word.len() > 1 => drop(word.remove(at)),
        3 if word[at].is_ascii_alphabetic() => word[at] = char::from(word[at] as u8 ^ 0x20),
        _ => word[at] = new,
    }
    Some(input.text_with([(place, String::from_iter(word))].into_iter()))
}

/// Most of these changes keep a word's length, which a count may state.
pub(super) fn whole_word(own: &Parents<'_>, random: &mut Rng) -> Option<String> {
    let (Parents { known, input, other }, all, way) = (own, words(own.input), random.u8(..14));
    let places = if random.bool() { all.clone() } else { vec![*random.choice(&all)?] };
    // The characters of valid inputs are likely to be valid anywhere in them.
    let used = [input, other]
        .into_iter()
        .flat_map(|text| words(text).into_iter().flat_map(|place| text.token(place).chars()));
    let alphabet = Vec::from_iter(std::collections::BTreeSet::from_iter(used));
    let few = [random.choice(&alphabet)?, random.choice(&alphabet)?, random.choice(&alphabet)?];
    let mut change = |place| {
        let old = input.token(place);
        let (mut word, len) = (Vec::from_iter(old.chars()), old.chars().count());
        match way {
            0 => return random.choice(&known.words).cloned().unwrap_or_default(),
            1 => return random.choice(&all).map_or(old, |&other| input.token(other)).to_owned(),
            2 => {
                return random.choice([old.to_uppercase(), old.to_lowercase()]).unwrap_or_default();
            }
            3 => word.reverse(),
            4 => random.shuffle(&mut word),
            5 => (0..len / 2).for_each(|at| word[len - 1 - at] = word[at]),
            6 => word.fill(*few[0]),
            7 | 8 => word.fill_with(|| *few[random.usize(..few.len())]),
            13 => return random.choice(&known.words).cloned().unwrap_or_default() + old,
            9 | 10 => word.fill_with(|| alphabet[random.usize(..alphabet.len())]),
            _ => {
                word = (0..random.usize(1..=6))
                    .map(|_| alphabet[random.usize(..alphabet.len())])
                    .collect()
            }
        }
        String::from_iter(word)
    };
    (!places.is_empty())
        .then(|| input.text_with(places.into_iter().map(|place| (place, change(place)))))
}

/// Swaps two lines, tokens or characters, which keeps the one of each that a grid may need.
fn rearrange(known: &Knowledge, input: &TokenLines<'_>, random: &mut Rng) -> Option<String> {
    let (mut changed, all) = (input.clone(), words(input));
    let line = random.choice(0..input.lines.len())?;
    match random.u8(..5) {
        0 => changed.lines.swap(line, random.usize(..input.lines.len())),
        1 => random.shuffle(&mut changed.lines[line].tokens),
        // Only prose has spaces that a program must cope with.
        2 if known.is_prose => {
            changed.lines[line].tokens.insert(random.usize(..=input.width(line)), "".into())
        }
        _ => {
            let mut spot = || {
                let place = *random.choice(&all)?;
                Some((place, random.choice(Vec::from_iter(input.token(place).char_indices()))?))
            };
            let (one, other) = (spot()?, spot()?);
            for ((place, (at, old)), (_, (_, new))) in [(one, other), (other, one)] {
                if old.is_ascii() && new.is_ascii() {
                    changed.lines[place.0].tokens[place.1]
                        .to_mut()
                        .replace_range(at..=at, &new.to_string());
                }
            }
        }
    }
    Some(changed.text())
}
