//! The answer and the output, and how each mode reads them.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use super::collapse_spaces::CollapsedSpaces;
use super::cursor::Cursor;
use crate::model::{Comparison, Mode};
use crate::text::{Cleaned, Content};

/// Small enough that both sides stay in the processor's cache.
const CHUNK: usize = 64 * 1024;

pub(super) struct Texts<'a> {
    pub answer: Text<'a>,
    pub output: Text<'a>,
}

pub(super) struct Text<'a> {
    pub content: &'a Content,
    /// An editor may save a file as UTF-16, but a program that prints it is wrong.
    pub decodes_utf16: bool,
    /// The most bytes to read at once.
    pub chunk: usize,
}

impl<'a> Texts<'a> {
    pub(super) fn new(answer: &'a Content, output: &'a Content) -> Self {
        Self {
            answer: Text { content: answer, decodes_utf16: true, chunk: CHUNK },
            output: Text { content: output, decodes_utf16: false, chunk: CHUNK },
        }
    }
}

impl<'a> Text<'a> {
    pub(super) fn raw(&self) -> Cursor<'a> {
        self.cursor(Box::new(self.content.reader()))
    }

    /// The text that messages quote and count lines in.
    pub(super) fn shown(&self, mode: Mode) -> io::Result<Cursor<'a>> {
        Ok(self.cursor(self.text(mode)?))
    }

    /// The text with letter case and, between tokens, spacing made uniform where they do not count.
    pub(super) fn compared(&self, how: &Comparison) -> io::Result<Cursor<'a>> {
        let raw = self.content.reader();
        let text: Box<dyn Read> = match how.mode {
            // Line ends are about to be collapsed, so only a BOM makes cleaning worth its time.
            Mode::Tokens if self.bom()?.is_none() => Box::new(CollapsedSpaces::new(raw)),
            Mode::Tokens => Box::new(CollapsedSpaces::new(self.text(Mode::Tokens)?)),
            mode => self.text(mode)?,
        };
        Ok(self.cursor(if how.ignore_case { Box::new(Lowercase(text)) } else { text }))
    }

    /// Whether the text stays in UTF-16 under this mode.
    pub(super) fn stays_utf16(&self, mode: Mode) -> io::Result<bool> {
        let decoded = self.decodes_utf16 && !spaces_matter(mode);
        Ok(!decoded && self.bom()?.is_some_and(|(encoding, _)| encoding != UTF_8))
    }

    fn text(&self, mode: Mode) -> io::Result<Box<dyn Read + 'a>> {
        Ok(if spaces_matter(mode) || self.stays_utf16(mode)? {
            Box::new(self.content.reader())
        } else {
            Box::new(Cleaned::new(self.content.reader()))
        })
    }

    fn bom(&self) -> io::Result<Option<(&'static Encoding, usize)>> {
        let mut start = Vec::new();
        self.content.reader().take(3).read_to_end(&mut start)?;
        Ok(Encoding::for_bom(&start))
    }

    fn cursor(&self, source: Box<dyn Read + 'a>) -> Cursor<'a> {
        // A tiny case should not pay for a large buffer.
        Cursor::new(source, (self.content.len() + 16).min(self.chunk as u64) as usize)
    }
}

/// Whether every byte of white space counts, so that nothing is cleaned.
pub(super) fn spaces_matter(mode: Mode) -> bool {
    matches!(mode, Mode::Exact | Mode::TokensAndSpaces)
}

struct Lowercase<R>(R);

impl<R: Read> Read for Lowercase<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        buffer[..read].make_ascii_lowercase();
        Ok(read)
    }
}
