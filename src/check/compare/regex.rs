//! `regex`, and the matching that other judges' regular expressions are translated for.
//!
//! Nothing backtracks, so time grows in step with the output.

use std::fmt::Display;
use std::io;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, NFA};
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, Look};

use super::difference::{Difference, Snippet};
use super::message::{column, quote_line};
use super::texts::lines;
use super::{is_blank, skip_spaces};
use crate::model::Comparison;

const LONGEST_PATTERN: usize = 1024 * 1024;
const LARGEST_AUTOMATON: usize = 64 * 1024 * 1024;
/// States are made as the text needs them. Filling their cache this often bounds the time.
const CACHE_BYTES: usize = 16 * 1024 * 1024;
const MOST_CACHE_CLEARS: usize = 16;
/// The most states times bytes for the slower engine.
const MOST_SLOW_STEPS: usize = 1 << 31;

pub(super) fn difference(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
) -> io::Result<Option<Difference>> {
    let pattern = str::from_utf8(answer).map_err(|_| invalid("it is not UTF-8"))?;
    let pattern = pattern.strip_suffix('\n').unwrap_or(pattern);
    let mut parser = ParserBuilder::new();
    parser.multi_line(true).case_insensitive(how.ignore_case);
    let pattern = parse(pattern, &mut parser, true)?;
    let line_end = Hir::alternation(vec![Hir::literal(*b"\n"), Hir::empty()]);
    let whole = Hir::concat(vec![pattern, line_end, Hir::look(Look::End)]);
    // A byte that is not UTF-8 becomes one character, so that `.` matches it.
    let output = String::from_utf8_lossy(output);
    let output = output.as_bytes();
    let Some(stop) = stop(&whole, output)? else { return Ok(None) };

    let actual = Snippet::of(output, stop).without_later_lines();
    let line = actual.position.line;
    let headline = if output.is_empty() {
        "line 1: expected a match of the pattern, got no output".to_owned()
    } else if actual.ended {
        format!("line {line}: the output ended before the pattern did")
    } else {
        format!(
            "line {line}, {}: {} does not match the pattern",
            column(&actual),
            quote_line(&actual)
        )
    };
    // Most patterns have a line for each line of the output.
    let start = lines(answer).take(line as usize).last().map_or(0, |(start, _)| start);
    let expected = Snippet::of(answer, start).without_later_lines();
    Ok(Some(Difference::new(how, expected, actual).with_headline(headline)))
}

/// Parses a pattern. Positions are named only if it is `as_written`, and not a translation.
pub(super) fn parse(
    pattern: &str,
    parser: &mut ParserBuilder,
    as_written: bool,
) -> io::Result<Hir> {
    if pattern.len() > LONGEST_PATTERN {
        return Err(too_complex());
    }
    parser.utf8(false).build().parse(pattern).map_err(|error| {
        let (cause, at) = match &error {
            regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span().start),
            regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span().start),
            _ => return invalid(error),
        };
        let place = format!("line {}, column {}: ", at.line, at.column);
        invalid(format!("{}{cause}", if as_written { &place } else { "" }))
    })
}

/// Matches from the start of `text`. Returns `None` on a match, or else where the last hope of one ended.
pub(super) fn stop(pattern: &Hir, text: &[u8]) -> io::Result<Option<usize>> {
    let config = thompson::Config::new().utf8(false).nfa_size_limit(Some(LARGEST_AUTOMATON));
    let nfa =
        NFA::compiler().configure(config).build_from_hir(pattern).map_err(|_| too_complex())?;
    let config = DFA::config()
        .match_kind(MatchKind::All)
        .unicode_word_boundary(true)
        .cache_capacity(CACHE_BYTES)
        .skip_cache_capacity_check(true)
        .minimum_cache_clear_count(Some(MOST_CACHE_CLEARS));
    let dfa =
        DFA::builder().configure(config).build_from_nfa(nfa.clone()).map_err(io::Error::other)?;
    let (cache, input) = (&mut dfa.create_cache(), Input::new(text).anchored(Anchored::Yes));
    let mut state = dfa.start_state_forward(cache, &input).map_err(|_| too_complex())?;
    for (index, &byte) in text.iter().enumerate() {
        state = dfa.next_state(cache, state, byte).map_err(|_| too_complex())?;
        if state.is_match() {
            return Ok(None);
        } else if state.is_dead() {
            return Ok(Some(index));
        } else if state.is_quit() {
            // A DFA cannot tell `\b` beside a letter that is not ASCII.
            if nfa.states().len().saturating_mul(text.len()) > MOST_SLOW_STEPS {
                return Err(too_complex());
            }
            let slow = PikeVM::new_from_nfa(nfa).map_err(io::Error::other)?;
            return Ok((!slow.is_match(&mut slow.create_cache(), input)).then_some(index));
        }
    }
    let state = dfa.next_eoi_state(cache, state).map_err(|_| too_complex())?;
    Ok((!state.is_match()).then_some(text.len()))
}

/// Says that a pattern which may match anywhere matches nowhere.
pub(super) fn no_match(answer: &[u8], output: &[u8], how: &Comparison) -> Difference {
    let [expected, actual] = [answer, output].map(|text| Snippet::of(text, skip_spaces(text, 0)));
    let got = if is_blank(output) { "no output" } else { "none" };
    let headline = format!("expected a match of the pattern {}, got {got}", quote_line(&expected));
    Difference::new(how, expected, actual).with_headline(headline)
}

pub(super) fn invalid(cause: impl Display) -> io::Error {
    io::Error::other(format!("the answer is not a valid regular expression: {cause}"))
}

pub(super) fn unsupported(feature: &str) -> io::Error {
    io::Error::other(format!(
        "the answer's regular expression uses {feature}, which casejudge cannot match; \
         rewrite it, or use a checker"
    ))
}

fn too_complex() -> io::Error {
    io::Error::other(
        "the answer's regular expression is too large or complex for this output; simplify it, or use a checker",
    )
}
