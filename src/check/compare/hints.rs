//! Why an output that looks right is not, and which flags would accept it.
//!
//! A flag is named only after the whole output has passed with it.

use std::io;

use super::decimal::Decimal;
use super::difference::{Difference, Snippet};
use super::number::Number;
use super::texts::{Texts, spaces_matter};
use super::tolerance::Tolerance;
use super::{find_difference, is_blank, is_compared_as_binary, is_space, lookalike};
use crate::model::{Choice, Comparison, Diagnostic, Mode};

/// The tolerances that a hint may suggest, smallest first. A larger error is not rounding.
const TOLERANCES: [f64; 8] = [0.0, 1e-12, 1e-9, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2];
/// How many looser comparisons are tried. Each may read both sides whole.
const MOST_ATTEMPTS: usize = 8;
/// Larger texts are not loaded into memory for the sake of a hint.
const LARGEST_SEARCHED: u64 = 4 * 1024 * 1024;

/// A reason for a difference, and the comparison that would overlook it.
struct Cause {
    cause: String,
    /// The cause is a fact about this difference, worth telling even if more is wrong.
    certain: bool,
    looser: Option<Comparison>,
}

pub(super) fn hints(texts: &Texts, difference: &Difference) -> io::Result<Vec<Diagnostic>> {
    let Difference { how, expected, actual, .. } = difference;
    let mut hints = Vec::from_iter(lookalike::cause(texts, difference)?.map(Diagnostic::from));
    let prompt = lookalike::prompt(expected, actual)
        .filter(|_| hints.is_empty() && !how.mode.answers_are_patterns());
    let small = cause_of(difference);
    let advice = |Cause { cause, looser, .. }: &Cause| {
        let accepting = accepting(texts, *looser)?;
        let more = if Some(accepting) == *looser { "" } else { ", among other small things" };
        let advice = format!("; {} would accept this output", flags(how, &accepting));
        Some(Diagnostic::from(format!("{cause}{more}")).advice(advice))
    };
    let in_another_mode =
        || other_modes(texts, difference, prompt.as_deref()).iter().find_map(advice);
    if let Some(hint) = small.as_ref().and_then(advice).or_else(in_another_mode) {
        hints.push(hint);
    } else {
        let mend = "prompts and debug text belong on standard error";
        hints.extend(prompt.map(|prompt| format!("{prompt}; {mend}").into()));
        hints.extend(small.filter(|small| small.certain).map(|small| small.cause.into()));
    }
    Ok(hints)
}

/// Returns the other modes that are worth a try, the strictest first.
fn other_modes(texts: &Texts, difference: &Difference, prompt: Option<&str>) -> Vec<Cause> {
    let (how, answer) = (difference.how, &difference.expected.window);
    let size = texts.answer.content.len().max(texts.output.content.len());
    if size > LARGEST_SEARCHED || matches!(how.mode, Mode::Classroom(..) | Mode::Vpl) {
        return Vec::new();
    }
    let surrounded = prompt.unwrap_or("the output has other text around the lines of the answer");
    let mut modes =
        vec![(Mode::Unordered, "the lines are in another order"), (Mode::Contains, surrounded)];
    if how.mode == Mode::Regex {
        modes.insert(0, (Mode::Lines, "the output is the answer read as plain text"));
    } else if Tolerance::of(&how).is_none() && answer.iter().any(|byte| b"\\[(*+?|".contains(byte))
    {
        // A dot alone does not make a pattern, or `125` would be said to match `1.5`.
        modes.push((Mode::Regex, "the answer reads as a pattern that the output matches"));
    }
    modes.retain(|(mode, _)| *mode != how.mode);
    let mut causes = Vec::from_iter(modes.into_iter().map(|(mode, cause)| Cause {
        cause: cause.to_owned(),
        certain: false,
        looser: Some(Comparison { mode, ..how }),
    }));
    if how.mode.answers_are_patterns() && !how.ignore_case {
        causes.insert(0, ignoring_case(&how));
    }
    causes
}

/// Loosens the comparison for one difference after another, until the output passes.
fn accepting(texts: &Texts, mut looser: Option<Comparison>) -> Option<Comparison> {
    for _ in 0..MOST_ATTEMPTS {
        let how = looser.filter(|how| !is_compared_as_binary(texts.answer.content, how))?;
        // A comparison that cannot be made, as with an answer that is no pattern, accepts nothing.
        let Some(next) = find_difference(texts, &how).ok()? else { return Some(how) };
        looser = cause_of(&next)?.looser;
    }
    None
}

fn flags(given: &Comparison, looser: &Comparison) -> String {
    let mut flags = Vec::new();
    let tolerances = |how: &Comparison| (how.abs_tolerance, how.rel_tolerance);
    let tolerance = looser.abs_tolerance.filter(|_| tolerances(looser) != tolerances(given));
    // Over `lines`, a tolerance implies `tokens`.
    let implied = tolerance.is_some()
        && looser.mode == Mode::Tokens
        && matches!(given.mode, Mode::Lines | Mode::TrimmedLines);
    let mode = looser.mode.word().filter(|_| looser.mode != given.mode && !implied);
    flags.extend(mode.map(|mode| format!("--compare {mode}")));
    flags.extend(tolerance.map(|error| format!("--tolerance {}", significant_digits(error, 1))));
    flags.extend((looser.ignore_case != given.ignore_case).then(|| "--ignore-case".to_owned()));
    flags.join(" ")
}

fn cause_of(difference: &Difference) -> Option<Cause> {
    letter_case(difference).or_else(|| rounding(difference)).or_else(|| white_space(difference))
}

fn letter_case(Difference { how, expected, actual, .. }: &Difference) -> Option<Cause> {
    let (wanted, got) = (expected.token(), actual.token());
    let applies = !how.ignore_case && !expected.ended && !actual.ended;
    (applies && wanted != got && wanted.eq_ignore_ascii_case(got)).then(|| ignoring_case(how))
}

fn ignoring_case(how: &Comparison) -> Cause {
    let looser = Some(Comparison { ignore_case: true, ..*how });
    Cause { cause: "the letter case differs".to_owned(), certain: true, looser }
}

fn rounding(Difference { how, expected, actual, .. }: &Difference) -> Option<Cause> {
    if how.mode.answers_are_patterns() && !how.mode.takes_tolerance() {
        return None;
    }
    let token = if how.mode == Mode::Contains { number_here } else { Snippet::token };
    let tokens = (token(expected), token(actual));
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
    let mode = if how.mode.takes_tolerance() { how.mode } else { Mode::Tokens };
    let within = |bound| Comparison { mode, abs_tolerance: bound, rel_tolerance: bound, ..*how };
    let mut candidates = TOLERANCES.into_iter().map(Some).map(within);
    let looser = candidates.find(|how| rounded && Tolerance::of(how).iter().any(admitted));
    Some(Cause { cause, certain: true, looser })
}

/// Returns the number at the difference, even if it is only part of a token, as in `sum=6.0`.
fn number_here(side: &Snippet) -> &[u8] {
    let before = side.window[..side.at].iter().rev();
    let start = side.at - before.take_while(|byte| b"0123456789.-".contains(byte)).count();
    Number::read(&side.window[start..]).map_or(&[], |number| number.text)
}

fn white_space(Difference { how, expected, actual, .. }: &Difference) -> Option<Cause> {
    let one_has = |test: &dyn Fn(&Snippet) -> bool| match (test(expected), test(actual)) {
        (true, false) => Some(("answer", "output")),
        (false, true) => Some(("output", "answer")),
        _ => None,
    };
    let rest_is_blank = |side: &Snippet| !side.more_after && is_blank(&side.window[side.at..]);
    let line_is_over = |side: &Snippet| is_blank(&side.window[side.at..side.line_range().end]);
    let both = |test: &dyn Fn(&Snippet) -> bool| test(expected) && test(actual);
    let strict = spaces_matter(how.mode);

    let (cause, certain) = if !strict && !matches!(how.mode, Mode::Lines | Mode::TrimmedLines) {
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
