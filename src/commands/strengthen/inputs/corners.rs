//! The corners that an input reaches, in words that can describe its case to students.

use std::collections::BTreeSet;

use super::Knowledge;
use super::numbers::{Field, ONE, by_field};
use crate::commands::stress::text::token_lines::TokenLines;

/// Where it is reached, and what it is.
pub(in crate::commands::strengthen) type Corner = (Field, &'static str);

const LARGE: &str = "a large input";
const WHOLE: Field = (usize::MAX, 0, 0);

impl Knowledge {
    pub(in crate::commands::strengthen) fn corners(
        &self,
        input: &[u8],
        answer: &str,
    ) -> BTreeSet<Corner> {
        let text = String::from_utf8_lossy(input);
        let input = TokenLines::parse(&text);
        let is_large = text.len() > 200 && text.len() * 4 > self.longest;
        let mut corners = BTreeSet::new();
        let mut add = |field, rows: &[(bool, &'static str)]| {
            corners.extend(rows.iter().filter(|row| row.0).map(|row| (field, row.1)));
        };
        for &place in
            self.layout.counts.iter().filter(|&&place| input.places().any(|own| own == place))
        {
            let is = |len| input.count(place) == Some(len);
            add(
                (usize::MAX, place.0, place.1),
                &[(is(0), "no items"), (is(1), "one item"), (is(2), "two items")],
            );
        }
        for (field, numbers) in by_field(&self.layout.numbers(&input)) {
            let (all, bounds) =
                (Vec::from_iter(numbers.iter().map(|number| number.value)), self.bounds_of(field));
            let distinct = BTreeSet::from_iter(all.iter().copied());
            let (Some(&least), Some(&most)) = (distinct.first(), distinct.last()) else { continue };
            let (is_list, varies) = (all.len() > 1, distinct.len() > 1);
            let repeats = |value| varies && all.iter().filter(|&&own| own == value).count() > 1;
            add(
                field,
                &[
                    (most >= bounds.most, "the greatest value"),
                    (least <= bounds.least, "the least value"),
                    (distinct.contains(&0), "zero"),
                    (distinct.contains(&ONE), "the number 1"),
                    (least < 0, "a negative number"),
                    (is_list && most < 0 && varies, "only negative numbers"),
                    (is_list && !varies, "equal numbers"),
                    (is_list && least == 0 && most == 0, "only zeros"),
                    (is_list && least >= bounds.most, "only the greatest value"),
                    (is_list && most <= bounds.least, "only the least value"),
                    (repeats(most), "a repeated maximum"),
                    (repeats(least), "a repeated minimum"),
                    (varies && all.len() > 2 && all.is_sorted(), "rising numbers"),
                    (varies && all.len() > 2 && all.iter().rev().is_sorted(), "falling numbers"),
                    (is_large && is_list && least >= bounds.most, "many great values"),
                    (
                        is_large && is_list && distinct.len() * 3 > all.len(),
                        "many different values",
                    ),
                ],
            );
        }
        let letters = BTreeSet::from_iter(text.chars().filter(|own| own.is_alphabetic()));
        let has = |is: fn(&char) -> bool| !letters.is_empty() && text.chars().any(|own| is(&own));
        let numbers = || answer.split_whitespace().filter_map(|word| word.parse::<f64>().ok());
        add(
            WHOLE,
            &[
                (is_large, LARGE),
                (text.trim().is_empty(), "an empty input"),
                (text.trim().chars().count() == 1, "a single character"),
                (
                    has(char::is_ascii_uppercase) && has(char::is_ascii_lowercase),
                    "both letter cases",
                ),
                (has(char::is_ascii_punctuation), "punctuation"),
                (has(char::is_ascii_digit), "digits among letters"),
                (letters.len() == 1, "only one letter"),
                (self.is_prose && text.contains("  "), "several spaces in a row"),
                (self.is_prose && text.starts_with(' '), "a space at the start"),
                (answer.trim().is_empty(), "an empty answer"),
                (numbers().any(|number| number == 0.0), "an answer of zero"),
                (numbers().any(|number| number < 0.0), "a negative answer"),
                (
                    numbers().any(|number| number.abs() >= 2_f64.powi(31)),
                    "an answer beyond 32 bits",
                ),
                (numbers().any(|number| number.abs() > 2_f64.powi(53)), "an answer beyond 53 bits"),
            ],
        );
        corners
    }
}

/// Returns what a case tests. `known` are the corners that the suite reaches already.
pub(in crate::commands::strengthen) fn describe(
    own: &BTreeSet<Corner>,
    known: &BTreeSet<Corner>,
) -> String {
    // Students read this of a hidden case too, so it says nothing of the answer.
    let new =
        own.difference(known).map(|corner| corner.1).filter(|words| !words.contains("answer"));
    let mut new = Vec::from_iter(BTreeSet::from_iter(new));
    new.sort_by_key(|&words| (words != LARGE, std::cmp::Reverse(words.len())));
    let all = new.clone();
    new.retain(|words| !all.iter().any(|other| other != words && other.contains(words)));
    new.truncate(3);
    match new.is_empty() {
        true => "An input of a kind that the first cases lacked".to_owned(),
        false => format!("An input with: {}", new.join(", ")),
    }
}
