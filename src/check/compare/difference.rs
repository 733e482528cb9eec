//! Reading both sides again for the position of a difference and the text around it.

use std::io;
use std::ops::Range;

use super::collapse_spaces::{count_pairs, original_offset};
use super::scan::{Stop, first_difference};
use super::texts::{Text, Texts, spaces_matter};
use super::{is_blank, is_space};
use crate::model::{Comparison, Mode};

/// How many bytes are kept on either side of a difference.
const WINDOW_RADIUS: u64 = 32 * 1024;

pub(super) struct Difference {
    pub how: Comparison,
    pub expected: Snippet,
    pub actual: Snippet,
    /// The first line of the message, where "expected this, got that" does not say it.
    pub headline: Option<String>,
}

/// One side of a difference.
pub(super) struct Snippet {
    /// The text around the difference, which is at `window[at]` or at the window's end.
    pub window: Vec<u8>,
    pub at: usize,
    /// Whether the text goes on outside the window.
    pub more_before: bool,
    pub more_after: bool,
    /// This side has run out, and the other has not.
    pub ended: bool,
    pub position: Position,
}

/// All counted from 1.
pub(super) struct Position {
    pub line: u64,
    /// Within the line, in characters and in bytes.
    pub column: u64,
    pub byte: u64,
    /// Within the line: the token here, or else the next one.
    pub token: u64,
    previous: u8,
}

impl Difference {
    pub(super) fn scan(texts: &Texts, how: &Comparison) -> io::Result<Option<Self>> {
        let Some([expected, actual]) = first_difference(texts, how)? else { return Ok(None) };
        let expected = Snippet::read(&texts.answer, how.mode, expected)?;
        let actual = Snippet::read(&texts.output, how.mode, actual)?;
        Ok(Some(Self::new(how, expected, actual)))
    }

    pub(super) fn new(how: &Comparison, expected: Snippet, actual: Snippet) -> Self {
        Self { how: *how, expected, actual, headline: None }
    }

    pub(super) fn with_headline(self, headline: String) -> Self {
        Self { headline: Some(headline), ..self }
    }
}

impl Snippet {
    /// Takes the snippet at `offset` from a text in memory. At its end, the text has run out.
    pub(super) fn of(text: &[u8], offset: usize) -> Self {
        let radius = WINDOW_RADIUS as usize;
        let (start, end) = (offset.saturating_sub(radius), text.len().min(offset + radius));
        let mut position = Position::start_of(1);
        position.advance(&text[..offset]);
        Self {
            window: text[start..end].to_vec(),
            at: offset - start,
            more_before: start > 0,
            more_after: end < text.len(),
            ended: offset == text.len(),
            position,
        }
    }

    /// Drops the lines that follow, where a diff would wrongly mark them as different.
    pub(super) fn without_later_lines(mut self) -> Self {
        let end = self.line_range().end + 1;
        self.more_after |= end < self.window.len();
        self.window.truncate(end);
        self
    }

    fn read(source: &Text, mode: Mode, stop: Stop) -> io::Result<Self> {
        let offset = match mode {
            // A side that ran out is shown at its last token, not in the white space after it.
            Mode::Tokens if stop.ended && stop.offset == 0 => 0,
            Mode::Tokens => {
                original_offset(source.shown(mode)?, stop.offset - u64::from(stop.ended))?
            }
            _ => stop.offset,
        };
        let mut text = source.shown(mode)?;
        let mut position = Position::start_of(1);
        let mut window = Vec::new();
        text.advance_to(offset.saturating_sub(WINDOW_RADIUS), |piece| position.advance(piece))?;
        text.advance_to(offset, |piece| window.extend_from_slice(piece))?;
        position.advance(&window);
        let at = window.len();
        text.advance_to(offset + WINDOW_RADIUS, |piece| window.extend_from_slice(piece))?;
        let (more_before, more_after) = (offset > WINDOW_RADIUS, text.peek()?.is_some());
        let mut side = Self { window, at, more_before, more_after, ended: stop.ended, position };
        let line_start = side.line_range().start;
        let rest = &side.window[line_start..];
        if spaces_matter(mode) {
            // A last line that is cut short is a wrong line, not a missing one.
            side.ended = rest.is_empty();
        } else if mode == Mode::Lines {
            side.ended |= (line_start > 0 || !more_before) && !more_after && is_blank(rest);
        }
        Ok(side)
    }

    pub(super) fn byte(&self) -> Option<u8> {
        self.window.get(self.at).copied()
    }

    /// As much of the line as the window holds, without its line end.
    pub(super) fn line(&self) -> &[u8] {
        &self.window[self.line_range()]
    }

    pub(super) fn line_range(&self) -> Range<usize> {
        self.range_between(|byte| byte == b'\n')
    }

    /// The token that the difference is in or just after. Empty in white space.
    pub(super) fn token(&self) -> &[u8] {
        &self.window[self.token_range()]
    }

    pub(super) fn token_range(&self) -> Range<usize> {
        self.range_between(is_space)
    }

    /// Where the character that holds the differing byte starts.
    pub(super) fn character_start(&self) -> usize {
        let first =
            |index: &usize| self.window.get(*index).is_none_or(|&byte| starts_character(byte));
        let start = (self.at.saturating_sub(3)..=self.at).rev().find(first);
        start.filter(|&start| start < self.at && self.window[start] >= 0xC0).unwrap_or(self.at)
    }

    fn range_between(&self, is_border: impl Fn(u8) -> bool) -> Range<usize> {
        let (before, after) = self.window.split_at(self.at);
        let start = before.iter().rposition(|&byte| is_border(byte)).map_or(0, |index| index + 1);
        start..self.at + after.iter().position(|&byte| is_border(byte)).unwrap_or(after.len())
    }
}

impl Position {
    fn start_of(line: u64) -> Self {
        Self { line, column: 1, byte: 1, token: 1, previous: b'\n' }
    }

    fn advance(&mut self, mut piece: &[u8]) {
        if let Some(last_end) = memchr::memrchr(b'\n', piece) {
            let line = self.line + memchr::memchr_iter(b'\n', piece).count() as u64;
            *self = Self::start_of(line);
            piece = &piece[last_end + 1..];
        }
        self.byte += piece.len() as u64;
        self.column += count_pairs(self.previous, piece, |_, byte| starts_character(byte));
        self.token +=
            count_pairs(self.previous, piece, |last, byte| !is_space(last) & is_space(byte));
        self.previous = piece.last().copied().unwrap_or(self.previous);
    }
}

fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}
