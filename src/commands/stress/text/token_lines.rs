//! An input as lines of tokens.

use std::borrow::Cow;

/// A token's line, and its position in that line.
pub(crate) type TokenPlace = (usize, usize);

#[derive(Clone)]
pub(crate) struct TokenLines<'a> {
    pub lines: Vec<TokenLine<'a>>,
    has_final_newline: bool,
}

#[derive(Clone)]
pub(crate) struct TokenLine<'a> {
    /// Single spaces separate them, so two spaces enclose an empty token and nothing is lost.
    pub tokens: Vec<Cow<'a, str>>,
    /// White space after the last token.
    trailing: &'a str,
}

impl<'a> TokenLines<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let line = |line: &'a str| {
            let (content, trailing) = line.split_at(line.trim_end().len());
            let tokens = content.split(' ').filter(|_| !content.is_empty());
            TokenLine { tokens: tokens.map(Cow::Borrowed).collect(), trailing }
        };
        let lines = text.split_terminator('\n').map(line).collect();
        Self { lines, has_final_newline: text.ends_with('\n') }
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        for line in &self.lines {
            text.extend([&line.tokens.join(" "), line.trailing, "\n"]);
        }
        if !self.has_final_newline {
            text.pop();
        }
        text
    }

    /// The number of tokens in a line.
    pub(crate) fn width(&self, line: usize) -> usize {
        self.lines[line].tokens.len()
    }

    /// Tells apart kinds of line by their width, and by whether they start with a number.
    pub(crate) fn shape(&self, line: usize) -> Option<(usize, bool)> {
        let width = self.lines.get(line)?.tokens.len();
        Some((width, width > 0 && self.count((line, 0)).is_some()))
    }

    pub(crate) fn places_in(&self, line: usize) -> impl Iterator<Item = TokenPlace> + use<> {
        (0..self.width(line)).map(move |position| (line, position))
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = TokenPlace> {
        (0..self.lines.len()).flat_map(|line| self.places_in(line))
    }

    pub(crate) fn token(&self, (line, position): TokenPlace) -> &str {
        &self.lines[line].tokens[position]
    }

    /// Digits with a leading zero are a string, not a number.
    pub(crate) fn number(&self, place: TokenPlace) -> Option<i128> {
        let token = self.token(place);
        let is_plain = token == "0" || !token.trim_start_matches('-').starts_with(['0', '+']);
        token.parse::<i128>().ok().filter(|number| is_plain && number.unsigned_abs() < 1 << 100)
    }

    /// The number at `place`, if it could be a count or an index.
    pub(crate) fn count(&self, place: TokenPlace) -> Option<usize> {
        u32::try_from(self.number(place)?).ok().map(|count| count as usize)
    }

    pub(crate) fn set(&mut self, (line, position): TokenPlace, token: impl ToString) {
        self.lines[line].tokens[position] = token.to_string().into();
    }

    /// Returns the text with these tokens replaced.
    pub(crate) fn text_with<T: ToString>(
        &self,
        changes: impl Iterator<Item = (TokenPlace, T)>,
    ) -> String {
        let mut changed = self.clone();
        changes.for_each(|(place, token)| changed.set(place, token));
        changed.text()
    }
}
