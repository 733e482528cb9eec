//! Moodle VPL. The form of the answer chooses one of four comparisons.
//!
//! VPL also tries just the output that it read after writing the last input. Where that starts
//! depends on timing, so only the whole output is tried here.

use std::io;
use std::ops::Range;

use super::{posix_regex, unequal};
use crate::check::compare::difference::{Difference, Snippet};
use crate::check::compare::message::{headline, show};
use crate::check::compare::{is_space, regex, skip_spaces, trim_end};
use crate::files::text::excerpt::shorten;
use crate::model::units::count;
use crate::model::{Comparison, Mode};

const LARGEST_OUTPUT: usize = 256 * 1024;
const RELATIVE_ERROR: f64 = 1e-4;

enum Form<'a> {
    /// `"text"`, or `*"text"` if anything may come before it.
    Exact { text: &'a [u8], at_end: bool },
    /// `/pattern/flags`
    Regex { pattern: &'a [u8], flags: posix_regex::Flags },
    /// Only numbers, after a `*` if other numbers may come before them.
    Numbers { at_end: bool },
    /// Anything else. The output must end with its words, in any letter case.
    Words,
}

pub(in crate::check::compare) fn difference(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
) -> io::Result<Option<Difference>> {
    if output.len() > LARGEST_OUTPUT {
        let headline = "the output is over 256 KiB, which VPL does not accept".to_owned();
        let difference = Difference::new(how, Snippet::of(answer, 0), Snippet::of(output, 0));
        return Ok(Some(difference.with_headline(headline)));
    }
    let output: Vec<u8> = if output.contains(&b'\n') {
        output.iter().copied().filter(|&byte| byte != b'\r').collect()
    } else {
        output.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
    };
    let alternatives =
        Vec::from_iter(answer.split(|byte| [*byte] == Mode::VPL_SEPARATOR.as_bytes()));
    let forms: Vec<Form> =
        alternatives.iter().map(|bytes| Form::of(bytes, how)).collect::<io::Result<_>>()?;
    let mut first = None;
    for (answer, form) in alternatives.iter().zip(forms) {
        let Some(difference) = form.difference(answer, &output, how)? else {
            return Ok(None);
        };
        first = first.or(Some(difference));
    }
    Ok(first.map(|first| match alternatives.len() {
        1 => first,
        count => {
            let headline = headline(&first);
            first.with_headline(format!("{headline} (the first of {count} possible answers)"))
        }
    }))
}

impl<'a> Form<'a> {
    fn of(answer: &'a [u8], how: &Comparison) -> io::Result<Self> {
        let answer = trim_end(&answer[skip_spaces(answer, 0)..]);
        if let [b'/', rest @ ..] = answer
            && let Some(end) = memchr::memrchr(b'/', rest).filter(|_| rest.len() > 1)
        {
            let letters = &rest[end + 1..];
            if !letters.iter().all(|letter| b"im ".contains(letter)) {
                return Err(regex::invalid("the flags after its last / can only be i and m"));
            }
            let ignore_case = how.ignore_case || letters.contains(&b'i');
            let flags = posix_regex::Flags { ignore_case, by_line: letters.contains(&b'm') };
            return Ok(Self::Regex { pattern: &rest[..end], flags });
        }
        let mut tokens = answer.split(|&byte| is_space(byte) || byte == b'*');
        Ok(match answer {
            [b'"', text @ .., b'"'] => Self::Exact { text, at_end: false },
            [b'*', b'"', text @ .., b'"'] if !text.is_empty() => Self::Exact { text, at_end: true },
            _ if tokens.all(|token| token.is_empty() || VplNumber::parse(token).is_some()) => {
                Self::Numbers { at_end: answer.starts_with(b"*") }
            }
            _ => Self::Words,
        })
    }

    fn difference(
        self,
        answer: &[u8],
        output: &[u8],
        how: &Comparison,
    ) -> io::Result<Option<Difference>> {
        Ok(match self {
            Self::Exact { text, at_end } => {
                let overlooks_line_end = text.last().is_some_and(|&last| last != b'\n');
                let output =
                    output.strip_suffix(b"\n").filter(|_| overlooks_line_end).unwrap_or(output);
                let start = if at_end { output.len().saturating_sub(text.len()) } else { 0 };
                unequal([(text, 0), (output, start)], how)
            }
            Self::Regex { pattern, flags } => {
                let is_match = posix_regex::is_match(pattern, output, flags)?;
                (!is_match).then(|| regex::no_match(answer, output, how))
            }
            Self::Numbers { at_end } => {
                let sides = [(answer, numbers(answer)), (output, numbers(output))];
                let admits = |wanted: &[u8], got: &[u8]| {
                    VplNumber::parse(wanted)
                        .zip(VplNumber::parse(got))
                        .is_some_and(|(number, got)| number.admits(got))
                };
                unequal_items("number", sides, at_end, admits, how)
            }
            Self::Words => {
                let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
                let words = |text| runs(text, is_in_word, is_in_word);
                let sides = [(answer, words(answer)), (output, words(output))];
                unequal_items("word", sides, true, <[u8]>::eq_ignore_ascii_case, how)
            }
        })
    }
}

/// Compares the words or numbers of the answer with all those of the output, or with its last.
fn unequal_items(
    noun: &str,
    [(answer, wanted), (output, got)]: [(&[u8], Vec<Range<usize>>); 2],
    at_end: bool,
    admits: impl Fn(&[u8], &[u8]) -> bool,
    how: &Comparison,
) -> Option<Difference> {
    if got.len() < wanted.len() || got.len() > wanted.len() && !at_end {
        let headline =
            format!("expected {} in the output, got {}", count(wanted.len(), noun), got.len());
        let start = got.first().map_or(0, |first| first.start);
        let difference = Difference::new(how, Snippet::of(answer, 0), Snippet::of(output, start));
        return Some(difference.with_headline(headline));
    }
    let pairs = wanted.iter().cloned().zip(got[got.len() - wanted.len()..].iter().cloned());
    let mut wrong =
        pairs.filter(|(one, other)| !admits(&answer[one.clone()], &output[other.clone()]));
    let (one, other) = if at_end { wrong.next_back() } else { wrong.next() }?;
    let (expected, actual) = (Snippet::of(answer, one.start), Snippet::of(output, other.start));
    let [wanted, got] = [&answer[one], &output[other]].map(|item| show(&shorten(item), false));
    let counting = if at_end { ", counting back from the end of the output" } else { "" };
    let line = actual.position.line;
    let headline = format!("line {line}: expected the {noun} {wanted}, got {got}{counting}");
    Some(Difference::new(how, expected, actual).with_headline(headline))
}

/// Returns the stretches of `text` that begin and go on with the given kinds of byte.
fn runs(text: &[u8], begins: fn(u8) -> bool, goes_on: fn(u8) -> bool) -> Vec<Range<usize>> {
    let (mut runs, mut from) = (Vec::new(), 0);
    while let Some(start) = (from..text.len()).find(|&index| begins(text[index])) {
        from = (start..text.len()).find(|&index| !goes_on(text[index])).unwrap_or(text.len());
        runs.push(start..from);
    }
    runs
}

fn numbers(text: &[u8]) -> Vec<Range<usize>> {
    let begins = |byte| b"0123456789+-.".contains(&byte);
    let mut runs = runs(text, begins, |byte| b"0123456789+-.eE".contains(&byte));
    runs.retain(|run| VplNumber::parse(&text[run.clone()]).is_some());
    runs
}

#[derive(Clone, Copy)]
enum VplNumber {
    Integer(i64),
    Real(f64),
}

impl VplNumber {
    /// VPL takes whatever a C++ stream reads to its end, even if it then fails. So a number that
    /// is too large is the largest there is, and a beginning such as `-` or `1e` is zero.
    fn parse(token: &[u8]) -> Option<Self> {
        fn unsigned(text: &str) -> &str {
            text.strip_prefix(['+', '-']).unwrap_or(text)
        }
        let token = str::from_utf8(token).ok().filter(|&token| token != ".")?;
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        if is_digits(unsigned(token)) {
            let limit = if token.starts_with('-') { i64::MIN } else { i64::MAX };
            let otherwise = if unsigned(token).is_empty() { 0 } else { limit };
            return Some(Self::Integer(token.parse().unwrap_or(otherwise)));
        }
        let scientific = unsigned(token).split_once(['e', 'E']);
        let (significand, exponent) = scientific.unwrap_or((unsigned(token), ""));
        let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
        let is_read = [whole, fraction, unsigned(exponent)].into_iter().all(is_digits)
            && (scientific.is_none() || !whole.is_empty() || !fraction.is_empty());
        is_read.then(|| Self::Real(token.parse().unwrap_or(0.0_f64).clamp(f64::MIN, f64::MAX)))
    }

    /// An integer in the answer needs that integer, so `5.0` is not `5`.
    fn admits(self, got: Self) -> bool {
        let (wanted, got) = match (self, got) {
            (Self::Integer(wanted), Self::Integer(got)) => return wanted == got,
            (Self::Integer(_), Self::Real(_)) => return false,
            (Self::Real(wanted), Self::Integer(got)) => (wanted, got as f64),
            (Self::Real(wanted), Self::Real(got)) => (wanted, got),
        };
        (if wanted == 0.0 { got } else { (wanted - got) / wanted }).abs() < RELATIVE_ERROR
    }
}
