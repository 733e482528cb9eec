//! The answer and the output, and how each mode reads them.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};

use super::collapse_spaces::CollapsedSpaces;
use super::cursor::Cursor;
use super::trim_end;
use crate::files::Content;
use crate::model::units::show_size;
use crate::model::{Comparison, Mode};

/// Small enough that both sides stay in the processor's cache.
const CHUNK: usize = 64 * 1024;
const MOST_LOADED: u64 = 256 * 1024 * 1024;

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

    /// For an output that was saved as a file, and so is read as the answer is.
    pub(super) fn of_files(answer: &'a Content, output: &'a Content) -> Self {
        let mut texts = Self::new(answer, output);
        texts.output.decodes_utf16 = true;
        texts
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

    /// Reads the whole text into memory, cleaned as `mode` cleans it.
    pub(super) fn load(&self, mode: Mode) -> io::Result<Vec<u8>> {
        if self.content.len() > MOST_LOADED {
            return Err(io::Error::other(format!(
                "this comparison takes texts of at most {}; use a checker for larger ones",
                show_size(MOST_LOADED)
            )));
        }
        let mut bytes = Vec::with_capacity(self.content.len() as usize);
        self.text(mode)?.read_to_end(&mut bytes)?;
        Ok(bytes)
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
            Box::new(self.content.cleaned_reader())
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
pub(crate) fn spaces_matter(mode: Mode) -> bool {
    matches!(mode, Mode::Exact | Mode::TokensAndSpaces)
}

/// Returns `text` in lower case if letter case does not count. Its offsets stay the same.
pub(super) fn fold_case<'a>(text: &'a [u8], how: &Comparison) -> Cow<'a, [u8]> {
    if how.ignore_case { text.to_ascii_lowercase().into() } else { text.into() }
}

/// Returns each line's offset, and its text without the white space at its end.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    text.split_inclusive(|&byte| byte == b'\n').scan(0, |next, line| {
        *next += line.len();
        Some((*next - line.len(), trim_end(line)))
    })
}

struct Lowercase<R>(R);

impl<R: Read> Read for Lowercase<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        buffer[..read].make_ascii_lowercase();
        Ok(read)
    }
}
