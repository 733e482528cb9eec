//! A buffered reader. Unlike `BufReader` it knows its offset and can look ahead.

use std::io::{self, ErrorKind, Read};

use super::is_space;

pub(super) struct Cursor<'a> {
    source: Box<dyn Read + 'a>,
    chunk: usize,
    buffer: Vec<u8>,
    /// `buffer[start..end]` is read but not consumed.
    start: usize,
    end: usize,
    /// The offset of `buffer[0]` in the stream.
    base: u64,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: Box<dyn Read + 'a>, chunk: usize) -> Self {
        Self { source, chunk, buffer: Vec::new(), start: 0, end: 0, base: 0 }
    }

    pub(super) fn offset(&self) -> u64 {
        self.base + self.start as u64
    }

    /// Returns the bytes that are read but not consumed. They are empty only at the end.
    #[inline]
    pub(super) fn buffered(&mut self) -> io::Result<&[u8]> {
        if self.start == self.end {
            self.read_more()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    #[inline]
    pub(super) fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.buffered()?.first().copied())
    }

    #[inline]
    pub(super) fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Returns the first byte that is not skipped.
    #[inline]
    pub(super) fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.buffered()?;
            let count = ahead.iter().position(|&byte| !skipped(byte)).unwrap_or(ahead.len());
            let (next, ended) = (ahead.get(count).copied(), ahead.is_empty());
            self.consume(count);
            if next.is_some() || ended {
                return Ok(next);
            }
        }
    }

    /// Consumes up to `offset` or the end, and shows each piece to `visit`.
    pub(super) fn advance_to(
        &mut self,
        offset: u64,
        mut visit: impl FnMut(&[u8]),
    ) -> io::Result<()> {
        while self.offset() < offset {
            let left = offset - self.offset();
            let ahead = self.buffered()?;
            let count = left.min(ahead.len() as u64) as usize;
            if count == 0 {
                break;
            }
            visit(&ahead[..count]);
            self.consume(count);
        }
        Ok(())
    }

    /// The bytes ahead up to white space or the end, but at most `most`.
    pub(super) fn token(&mut self, most: usize) -> io::Result<&[u8]> {
        let mut length = 0;
        loop {
            let ahead = &self.buffer[self.start..self.end.min(self.start + most)];
            let space = ahead[length..].iter().position(|&byte| is_space(byte));
            length = space.map_or(ahead.len(), |index| length + index);
            if space.is_some() || length == most || !self.read_more()? {
                return Ok(&self.buffer[self.start..self.start + length]);
            }
        }
    }

    /// Refills the buffer. Returns false at the end of the stream.
    #[cold]
    fn read_more(&mut self) -> io::Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        self.base += self.start as u64;
        (self.start, self.end) = (0, self.end - self.start);
        let room = self.end..self.end + self.chunk;
        self.buffer.resize(self.buffer.len().max(room.end), 0);
        loop {
            match self.source.read(&mut self.buffer[room.clone()]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
                Ok(read) => {
                    self.end += read;
                    return Ok(read > 0);
                }
            }
        }
    }
}
