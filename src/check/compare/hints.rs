//! Why an output that looks right is not, and which flags would accept it.
//!
//! A flag is named only after the whole output has passed with it.

use std::io;

use super::decimal::Decimal;
use super::difference::{Difference, Snippet};
use super::number::Number;
use super::texts::{Texts, spaces_matter};
use super::tolerance::Tolerance;
use super::{is_blank, is_space, lookalike};
use crate::model::{Comparison, Diagnostic, Mode};

/// The tolerances that a hint may suggest, smallest first. A larger error is not rounding.
const TOLERANCES: [f64; 8] = [0.0, 1e-12, 1e-9, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2];
/// How many looser comparisons are tried. Each may read both sides whole.
const MOST_ATTEMPTS: usize = 8;

/// A reason for a difference, and the comparison that would overlook it.
struct Cause {
    cause: String,
    /// The cause is a fact about this difference, worth telling even if more is wrong.
    certain: bool,
    looser: Option<Comparison>,
}

pub(super) fn hints(texts: &Texts, difference: &Difference) -> io::Result<Vec<Diagnostic>> {
    let mut hints = Vec::from_iter(lookalike::cause(texts, difference)?.map(Diagnostic::from));
    let Some(Cause { cause, certain, looser }) = cause_of(difference) else { return Ok(hints) };
    if let Some(accepting) = accepting(texts, looser)? {
        let more = if Some(accepting) == looser { "" } else { ", among other small things" };
        let advice = format!("; {} would accept this output", flags(&difference.how, &accepting));
        hints.push(Diagnostic::from(cause + more).advice(advice));
    } else if certain {
        hints.push(cause.into());
    }
    Ok(hints)
}

/// Loosens the comparison for one difference after another, until the output passes.
fn accepting(texts: &Texts, mut looser: Option<Comparison>) -> io::Result<Option<Comparison>> {
    for _ in 0..MOST_ATTEMPTS {
        let Some(how) = looser else { break };
        match Difference::find(texts, &how)? {
            None => return Ok(Some(how)),
            Some(next) => looser = cause_of(&next).and_then(|cause| cause.looser),
        }
    }
    Ok(None)
}

fn flags(given: &Comparison, looser: &Comparison) -> String {
    let mut flags = Vec::new();
    let tolerances = |how: &Comparison| (how.abs_tolerance, how.rel_tolerance);
    let tolerance = looser.abs_tolerance.filter(|_| tolerances(looser) != tolerances(given));
    // A tolerance implies `tokens`, unless the mode is one that takes a tolerance itself.
    if looser.mode != given.mode && (tolerance.is_none() || spaces_matter(given.mode)) {
        let name = if looser.mode == Mode::Lines { "lines" } else { "tokens" };
        flags.push(format!("--compare {name}"));
    }
    flags.extend(
        tolerance.map(|tolerance| format!("--tolerance {}", significant_digits(tolerance, 1))),
    );
    flags.extend((looser.ignore_case != given.ignore_case).then(|| "--ignore-case".to_owned()));
    flags.join(" ")
}

fn cause_of(difference: &Difference) -> Option<Cause> {
    letter_case(difference).or_else(|| rounding(difference)).or_else(|| white_space(difference))
}

fn letter_case(Difference { how, expected, actual }: &Difference) -> Option<Cause> {
    let (wanted, got) = (expected.token(), actual.token());
    let applies = !how.ignore_case && !expected.ended && !actual.ended;
    (applies && wanted != got && wanted.eq_ignore_ascii_case(got)).then(|| Cause {
        cause: "the letter case differs".to_owned(),
        certain: true,
        looser: Some(Comparison { ignore_case: true, ..*how }),
    })
}

fn rounding(Difference { how, expected, actual }: &Difference) -> Option<Cause> {
    let tokens = (expected.token(), actual.token());
    let tolerance = Tolerance::of(how);
    let admitted = |tolerance: &Tolerance| tolerance.admits(tokens.0, tokens.1);
    if expected.ended || actual.ended || tokens.0 == tokens.1 || tolerance.iter().any(admitted) {
        return None;
    }
    let (wanted, got) = (Number::parse(tokens.0)?, Number::parse(tokens.1)?);
    let distance = Decimal::distance(&wanted, &got);
    let error = distance.to_f64();
    let relative = error / Decimal::magnitude(&wanted).to_f64();
    let fractional = wanted.exponent != 0 || got.exponent != 0;
    let rounded = distance.is_zero() || fractional && (relative <= 0.02 || error <= 1e-6);
    // An error just past a tolerance must not be rounded to look like it.
    let digits = if tolerance.is_some() { 6 } else { 2 };
    let (shown, share) = (significant_digits(error, digits), significant_digits(relative, digits));
    let cause = if distance.is_zero() {
        "the number is the same but written differently".to_owned()
    } else if !error.is_normal() || !rounded && tolerance.is_none() {
        return None;
    } else if relative.is_normal() {
        format!("the number is off by {shown} (relative error {share})")
    } else {
        format!("the number is off by {shown}")
    };
    let mode = if how.mode == Mode::TokensAndSpaces { how.mode } else { Mode::Tokens };
    let within = |bound| Comparison { mode, abs_tolerance: bound, rel_tolerance: bound, ..*how };
    let mut candidates = TOLERANCES.into_iter().map(Some).map(within);
    let looser = candidates.find(|how| rounded && Tolerance::of(how).iter().any(admitted));
    Some(Cause { cause, certain: true, looser })
}

fn white_space(Difference { how, expected, actual }: &Difference) -> Option<Cause> {
    let one_has = |test: &dyn Fn(&Snippet) -> bool| match (test(expected), test(actual)) {
        (true, false) => Some(("answer", "output")),
        (false, true) => Some(("output", "answer")),
        _ => None,
    };
    let rest_is_blank = |side: &Snippet| !side.more_after && is_blank(&side.window[side.at..]);
    let line_is_over = |side: &Snippet| is_blank(&side.window[side.at..side.line_range().end]);
    let both = |test: &dyn Fn(&Snippet) -> bool| test(expected) && test(actual);
    let strict = spaces_matter(how.mode);

    let (cause, certain) = if how.mode == Mode::Tokens {
        return None;
    } else if strict && let Some((one, _)) = one_has(&starts_with_bom) {
        (format!("the {one} starts with a byte order mark"), true)
    } else if strict && both(&line_is_over) {
        let within_line = |side: &Snippet| side.byte().is_some_and(|byte| !b"\r\n".contains(&byte));
        let cause = if let Some((one, _)) = one_has(&within_line) {
            format!("the {one} has white space at the line's end")
        } else if let Some((one, other)) = one_has(&|side| side.byte() == Some(b'\r')) {
            format!("the {one} has a CR at the line's end and the {other} does not")
        } else if let Some((one, _)) = one_has(&|side| side.byte().is_none() && !side.ended) {
            format!("the {one} has no newline at its end")
        } else if both(&rest_is_blank) {
            "the white space at the end differs".to_owned()
        } else {
            "the white space at the line's end differs".to_owned()
        };
        (cause, true)
    } else if one_has(&line_is_over).is_some() {
        ("the line breaks differ".to_owned(), false)
    } else if [expected, actual].iter().any(|side| side.byte().is_some_and(is_space)) {
        ("the spacing differs".to_owned(), false)
    } else {
        return None;
    };
    let mode = if how.mode == Mode::Exact { Mode::Lines } else { Mode::Tokens };
    Some(Cause { cause, certain, looser: Some(Comparison { mode, ..*how }) })
}

fn starts_with_bom(side: &Snippet) -> bool {
    !side.more_before && side.at == 0 && encoding_rs::Encoding::for_bom(&side.window).is_some()
}

/// Formats `value` to `digits` significant digits, with an exponent where zeros would be hard to count.
fn significant_digits(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
