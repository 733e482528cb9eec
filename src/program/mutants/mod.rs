//! Mutants: a source with one small mistake, of a kind that people make.

mod code;
pub(super) mod rows;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use self::code::{Code, is_among};
pub(crate) use self::rows::Slips;
use self::rows::{OPERATORS, Swap};

pub(crate) struct Mutant {
    /// From 1.
    pub line: usize,
    pub old_line: String,
    /// The line as it is now, or words for what is wrong in it.
    pub change: String,
    pub source: String,
}

/// Returns the edits that start at one token.
type Kind = fn(&Code<'_>, &Slips, usize) -> Vec<Edit>;

struct Edit {
    span: Range<usize>,
    text: String,
    imitates: Option<&'static str>,
}

/// Returns at most `most`. The kinds of mistake take turns, so that any first few are a fair sample.
pub(crate) fn of_source(
    source: &str,
    slips: &Slips,
    most: usize,
    random: &mut fastrand::Rng,
) -> Vec<Mutant> {
    let code = &Code::new(source, slips);
    let kinds: [Kind; 7] =
        [tie_breaks, operators, conditions, words, numbers, imitations, statements];
    let mut turns = Vec::new();
    for kind in kinds {
        let mut edits = Vec::from_iter((0..code.tokens.len()).flat_map(|at| kind(code, slips, at)));
        random.shuffle(&mut edits);
        turns.extend(edits.into_iter().enumerate());
    }
    turns.sort_by_key(|&(turn, _)| turn);
    let throughout = slips.throughout.iter().filter_map(|swaps| swap_throughout(source, swaps));
    let single = turns.into_iter().map(|(_, edit)| edit.apply(source, slips));
    let mut seen = HashSet::from([blake3::hash(source.as_bytes())]);
    let all = throughout.chain(single);
    all.filter(|mutant| seen.insert(blake3::hash(mutant.source.as_bytes()))).take(most).collect()
}

impl Edit {
    fn new(span: Range<usize>, text: impl ToString) -> Self {
        Self { span, text: text.to_string(), imitates: None }
    }

    fn apply(self, source: &str, slips: &Slips) -> Mutant {
        let (before, after) = (&source[..self.span.start], &source[self.span.end..]);
        let changed = [before, &self.text, after].concat();
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let line_of =
            |text: &str| text[start..].lines().next().unwrap_or_default().trim().to_owned();
        Mutant {
            line: before.matches('\n').count() + 1,
            old_line: line_of(source),
            change: self
                .imitates
                .map_or_else(|| line_of(&changed), |words| format!("with {words}")),
            source: if self.imitates.is_some() {
                [slips.helpers, &changed].concat()
            } else {
                changed
            },
        }
    }
}

fn swap_throughout(source: &str, swaps: &[(&str, &str)]) -> Option<Mutant> {
    let changed = swaps.iter().fold(source.to_owned(), |text, (old, new)| text.replace(old, new));
    let (at, (old, new)) =
        source.lines().zip(changed.lines()).enumerate().find(|(_, (old, new))| old != new)?;
    let change = format!("{}  (and so throughout)", new.trim());
    Some(Mutant { line: at + 1, old_line: old.trim().to_owned(), change, source: changed })
}

fn swaps<'a>(code: &Code<'_>, at: usize, swaps: impl Iterator<Item = &'a Swap>) -> Vec<Edit> {
    let fits = |(old, _): &&Swap| old.split(' ').zip(at..).all(|(word, at)| code.text(at) == word);
    let edits = |(old, new): &Swap| {
        let span = code.span(at..at + old.split(' ').count());
        new.split(" | ").map(move |new| Edit::new(span.clone(), new))
    };
    swaps.filter(fits).flat_map(edits).collect()
}

fn operators(code: &Code<'_>, slips: &Slips, at: usize) -> Vec<Edit> {
    swaps(
        code,
        at,
        OPERATORS
            .iter()
            .chain(slips.operators)
            .filter(|swap| swap.0 == code.text(at) && code.is_binary(at)),
    )
}

fn words(code: &Code<'_>, slips: &Slips, at: usize) -> Vec<Edit> {
    let is_half_a_type = code.text(at) == "long" && code.text(at.wrapping_sub(1)) == "long";
    let is_whole =
        |swap: &&Swap| !is_half_a_type && (swap.0, code.text(at + 1)) != ("long", "long");
    swaps(code, at, slips.words.iter().copied().flatten().filter(is_whole))
}

fn imitations(code: &Code<'_>, slips: &Slips, at: usize) -> Vec<Edit> {
    let is_in_place = |old: &str| match old.starts_with(char::is_alphabetic) {
        true => code.text(at.wrapping_sub(1)) != ".",
        false => code.is_binary(at),
    };
    let fitting =
        slips.imitations.iter().filter(|((old, _), _)| *old == code.text(at) && is_in_place(old));
    fitting
        .map(|((_, new), words)| Edit {
            imitates: Some(words),
            ..Edit::new(code.span(at..at + 1), new)
        })
        .collect()
}

/// A branch that is never or always taken, or a condition that lacks one of its parts.
fn conditions(code: &Code<'_>, slips: &Slips, at: usize) -> Vec<Edit> {
    if is_among("if elif", code.text(at)) {
        let condition = code.expression_from(at + if slips.has_line_statements { 1 } else { 2 });
        let constant = |tokens: Range<usize>| {
            slips.truth.map(|truth| Edit::new(code.span(tokens.clone()), truth))
        };
        return condition.into_iter().flat_map(constant).collect();
    }
    let sides =
        (slips.and_or.contains(&code.text(at)) && code.is_binary(at)).then(|| code.sides(at));
    let Some([left, right]) = sides.flatten() else { return Vec::new() };
    let both = code.span(left.start..right.end);
    [left, right].map(|kept| Edit::new(both.clone(), code.source_of(kept))).into()
}

/// A sorting key whose last part is missing, or runs the other way.
fn tie_breaks(code: &Code<'_>, _: &Slips, at: usize) -> Vec<Edit> {
    let last = code
        .expression_from(at + 1)
        .filter(|last| code.text(at) == "," && code.text(last.end) == ")");
    let is_key = (0..at).rev().take(20).any(|before| code.text(before) == "lambda");
    let Some(last) = last.filter(|_| is_key) else { return Vec::new() };
    let reversed = format!(", -({})", code.source_of(last.clone()));
    ["", &reversed].map(|text| Edit::new(code.span(at..last.end), text)).into()
}

/// A number that is off by one, too small, or whole; or a start from 0 in the place of the first item.
fn numbers(code: &Code<'_>, _: &Slips, at: usize) -> Vec<Edit> {
    let text = code.text(at);
    if text == "=" && code.tokens.len() > at + 4 && code.source_of(at + 2..at + 5) == "[0]" {
        return vec![Edit::new(code.span(at + 1..at + 5), 0)];
    }
    let is_exit_code = code.text(at.wrapping_sub(1)) == "return" && at + 3 == code.tokens.len();
    let Some(value) = literal(text).filter(|_| !is_exit_code) else { return Vec::new() };
    let mut others = match text.contains('.') && value.abs() < 1e6 {
        true => vec![value.trunc()],
        false => vec![value - 1.0, value + 1.0],
    };
    others.extend([0.0, (value / 10.0).trunc()].into_iter().filter(|_| value >= 100.0));
    others.retain(|other| other.abs() < 1e15);
    others.into_iter().map(|other| Edit::new(code.span(at..at + 1), other)).collect()
}

fn statements(code: &Code<'_>, slips: &Slips, at: usize) -> Vec<Edit> {
    Vec::from_iter(code.statement(at).map(|tokens| Edit::new(code.span(tokens), slips.nothing)))
}

fn literal(token: &str) -> Option<f64> {
    let digits = token.trim_end_matches(['l', 'L', 'u', 'U', 'f']).replace(['_', '\''], "");
    digits.parse().ok().filter(|_| token.starts_with(|first: char| first.is_ascii_digit()))
}

/// The values that a source names. Inputs near them tend to take other branches.
#[derive(Default)]
pub(crate) struct Constants {
    pub numbers: Vec<f64>,
    pub texts: Vec<String>,
    /// The marks in all its strings, patterns among them.
    pub marks: Vec<char>,
}

impl Constants {
    pub(crate) fn add(&mut self, source: &str, slips: &Slips) {
        let code = Code::new(source, slips);
        for (at, token) in code.tokens.iter().enumerate() {
            let computed = literal(token.text).zip(literal(code.text(at + 2)));
            self.numbers.extend(literal(token.text));
            self.numbers.extend(computed.and_then(|(left, right)| match code.text(at + 1) {
                "**" => Some(left.powf(right)),
                "<<" => Some(left * right.exp2()),
                "*" => Some(left * right),
                _ => None,
            }));
            let text = token
                .text
                .strip_prefix(['"', '\''])
                .and_then(|rest| rest.strip_suffix(['"', '\'']));
            // A pattern such as `[a-z]{1,100}` holds limits too.
            let numerals =
                text.into_iter().flat_map(|text| text.split(|own: char| !own.is_ascii_digit()));
            self.numbers.extend(numerals.filter(|numeral| numeral.len() > 1).filter_map(literal));
            let is_mark = |own: &char| own.is_ascii_punctuation() && !"[](){}\\|".contains(*own);
            self.marks.extend(text.into_iter().flat_map(str::chars).filter(is_mark));
            let is_data = |text: &&str| text.len() < 40 && !text.contains(['%', '\\', '{', '_']);
            self.texts.extend(
                text.filter(is_data).into_iter().flat_map(str::split_whitespace).map(str::to_owned),
            );
        }
    }
}
