//! As much of a source's structure as mutation needs: operators, operands and statements.

use std::ops::Range;

use super::rows::Slips;
use crate::files::text::tokens::{Token, tokens_with};

const LONG_OPERATORS: &str =
    "<= >= == != === !== && || ++ -- += -= *= /= %= << >> <<= >>= -> => :: ** // //= :=";
/// An operand never reaches past one of these.
const DELIMITERS: &str = ", ; ? : = += -= *= /= return if elif else for while lambda assert";
const KEYWORDS: &str = "return if elif else while in not and or is case print \
    int long short char double float unsigned void auto const bool";

pub(super) struct Code<'a> {
    source: &'a str,
    slips: &'a Slips,
    pub tokens: Vec<Token<'a>>,
    /// How many brackets are open before each token.
    depths: Vec<usize>,
}

pub(super) fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

impl<'a> Code<'a> {
    pub(super) fn new(source: &'a str, slips: &'a Slips) -> Self {
        let mut tokens = Vec::<Token<'_>>::new();
        let mut skipped_until = 0;
        for token in tokens_with(source, slips.comments) {
            if token.text == "#" || is_among("import package using from", token.text) {
                let is_macro = source[token.at..].starts_with("#define");
                let end = source[token.at..].find('\n').map_or(source.len(), |end| token.at + end);
                skipped_until = if is_macro { skipped_until } else { end };
            }
            if token.at < skipped_until {
                continue;
            }
            let last = tokens.last_mut().filter(|last| last.at + last.text.len() == token.at);
            let whole = |last: &Token<'_>| &source[last.at..token.at + token.text.len()];
            let is_decimal = |last: &Token<'_>| {
                last.text.starts_with(|first: char| first.is_ascii_digit())
                    && (token.text == "."
                        || last.text.ends_with('.') && token.text.starts_with(char::is_numeric))
            };
            match last.filter(|last| is_among(LONG_OPERATORS, whole(last)) || is_decimal(last)) {
                Some(last) => last.text = whole(last),
                None => tokens.push(token),
            }
        }
        let depths = tokens.iter().scan(0_usize, |depth, token| {
            let before = *depth;
            *depth = (before + usize::from(is_among("( [ {", token.text)))
                .saturating_sub(usize::from(is_among(") ] }", token.text)));
            Some(before)
        });
        Self { source, slips, depths: depths.collect(), tokens }
    }

    pub(super) fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// Returns the bytes of these tokens, of which there is at least one.
    pub(super) fn span(&self, tokens: Range<usize>) -> Range<usize> {
        let last = self.tokens[tokens.end - 1];
        self.tokens[tokens.start].at..last.at + last.text.len()
    }

    pub(super) fn source_of(&self, tokens: Range<usize>) -> &'a str {
        &self.source[self.span(tokens)]
    }

    fn starts_line_statement(&self, at: usize) -> bool {
        self.slips.has_line_statements
            && self.depths[at] == 0
            && (at == 0
                || self.source[self.span(at - 1..at).end..self.tokens[at].at].contains('\n'))
    }

    /// Whether the token stands between two operands.
    pub(super) fn is_binary(&self, at: usize) -> bool {
        let before = self.text(at.wrapping_sub(1));
        let ends_operand =
            before.ends_with(|last: char| last.is_alphanumeric() || "_)]'\"".contains(last));
        ends_operand
            && !is_among(KEYWORDS, before)
            && !self.starts_line_statement(at)
            && !self.is_in_type(at)
    }

    /// Whether it is a bracket of a type such as `map<int, int>`.
    fn is_in_type(&self, at: usize) -> bool {
        let is_part = |&other: &usize| {
            let text = self.text(other);
            text.starts_with(|first: char| first.is_alphanumeric() || first == '_')
                || is_among(":: , [ ] * . ?", text)
        };
        let first_other = match self.text(at) {
            _ if self.slips.has_line_statements => None,
            "<" => (at + 1..self.tokens.len()).find(|other| !is_part(other)),
            ">" => (0..at).rfind(|other| !is_part(other)),
            _ => None,
        };
        first_other.is_some_and(|other| {
            matches!((self.text(at), self.text(other)), ("<", "<" | ">" | ">>") | (">", "<" | ">"))
        })
    }

    /// Returns the tokens from `start` to the first of `ends`, or to the end of their brackets.
    fn up_to(&self, start: usize, ends: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let depth = *self.depths.get(start)?;
        let is_end = |&at: &usize| {
            self.depths[at] == depth
                && (is_among(") ] }", self.text(at))
                    || ends(self.text(at))
                    || at > start && self.starts_line_statement(at))
        };
        let end = (start..self.tokens.len()).find(is_end).unwrap_or(self.tokens.len());
        (end > start).then_some(start..end)
    }

    pub(super) fn expression_from(&self, start: usize) -> Option<Range<usize>> {
        self.up_to(start, |text| is_among(DELIMITERS, text))
    }

    /// Returns the two sides of the `and` or `or` at `at`.
    pub(super) fn sides(&self, at: usize) -> Option<[Range<usize>; 2]> {
        let ends = |text: &str| is_among(DELIMITERS, text) || self.slips.and_or.contains(&text);
        let depth = self.depths[at];
        let is_before = |&other: &usize| {
            self.depths[other] < depth
                || self.depths[other] == depth && ends(self.text(other))
                || self.starts_line_statement(other + 1)
        };
        let start = (0..at).rfind(is_before).map_or(0, |before| before + 1);
        Some([(start < at).then_some(start..at)?, self.up_to(at + 1, ends)?])
    }

    /// Returns the statement that starts at `at`, if it is one that can be left out.
    pub(super) fn statement(&self, at: usize) -> Option<Range<usize>> {
        let (first, second) = (self.text(at), self.text(at + 1));
        let is_plain = is_among("break continue return ++ --", first)
            || first.starts_with(char::is_alphabetic)
                && is_among("= += -= *= /= //= %= ++ -- ( [ . ->", second)
                && !is_among("if elif for while switch catch main", first);
        let statement = if self.slips.has_line_statements {
            let starts = self.starts_line_statement(at)
                || self.depths[at] == 0 && self.text(at.wrapping_sub(1)) == ":";
            self.up_to(at, |text| text == ";").filter(|_| starts && is_plain)?
        } else {
            let starts =
                self.depths[at] > 0 && is_among("; { } ) else", self.text(at.wrapping_sub(1)));
            let body = self.up_to(at, |text| text == ";").filter(|_| starts && is_plain)?;
            (self.text(body.end) == ";").then_some(at..body.end + 1)?
        };
        // No program gets by without reading.
        let reads = statement.clone().any(|at| is_among("scanf input stdin", self.text(at)));
        (!reads).then_some(statement)
    }
}
