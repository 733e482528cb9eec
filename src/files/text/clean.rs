//! Cleaning a text: drop a BOM, make UTF-16 with a BOM UTF-8, and make line ends LF.
//!
//! A binary file is never cleaned. That is one with a NUL byte, and without the BOM of UTF-16.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::files::Content;

pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    !is_utf16(bytes) && memchr::memchr(0, bytes).is_some()
}

pub(in crate::files) fn is_utf16(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
}

pub(crate) fn clean(bytes: &[u8]) -> Cow<'_, [u8]> {
    let is_clean = Encoding::for_bom(bytes).is_none() && memchr::memchr(b'\r', bytes).is_none();
    if is_clean || is_binary(bytes) {
        return Cow::Borrowed(bytes);
    }
    let mut cleaned = Vec::with_capacity(bytes.len());
    Cleaned::new(bytes).read_to_end(&mut cleaned).expect("reading from memory cannot fail");
    Cow::Owned(cleaned)
}

/// Cleans a stream as it is read.
pub(crate) struct Cleaned<'a, R> {
    decoded: DecodeReaderBytes<R, Vec<u8>>,
    after_cr: bool,
    /// What is being read, unless that is known to be text.
    whole: Option<&'a Content>,
}

impl<'a, R: Read> Cleaned<'a, R> {
    /// `source` must be text.
    pub(crate) fn new(source: R) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { decoded, after_cr: false, whole: None }
    }

    /// Keeps the line ends if `whole` is binary. That takes a pass over it, so it is asked only
    /// once there is a CR to change.
    pub(in crate::files) fn unless_binary(self, whole: &'a Content) -> Self {
        Self { whole: Some(whole), ..self }
    }

    /// Rewrites CRLF and CR as LF in place, and returns the new length.
    fn unify_line_ends(&mut self, chunk: &mut [u8]) -> usize {
        let is_clean = !self.after_cr && memchr::memchr(b'\r', chunk).is_none();
        if is_clean || self.whole.is_some_and(Content::is_binary) {
            return chunk.len();
        }
        // No branch depends on a byte, as the CPU would mispredict the end of each short line.
        let (mut length, mut after_cr) = (0, self.after_cr);
        for index in 0..chunk.len() {
            let byte = chunk[index];
            chunk[length] = byte;
            length += usize::from(!(after_cr & (byte == b'\n')));
            after_cr = byte == b'\r';
        }
        self.after_cr = after_cr;
        for byte in &mut chunk[..length] {
            *byte = if *byte == b'\r' { b'\n' } else { *byte };
        }
        length
    }
}

impl<R: Read> Read for Cleaned<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.decoded.read(buffer)?;
            let kept = self.unify_line_ends(&mut buffer[..read]);
            // A chunk that held only the LF of a CRLF must not look like the end of the stream.
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_binary_file_stays_as_it_is(start in "\u{feff}?[a\r\n]{0,9}", gap in 0usize..2, end in "[\r\n]{0,3}") {
            // The gap puts the NUL far behind the first CR, and the bytes into a file.
            let bytes = [start.as_bytes(), &vec![b'a'; gap * 300_000], b"\0", end.as_bytes()].concat();
            prop_assert!(*clean(&bytes) == *bytes);
            let content = std::sync::Arc::new(Content::from_stream(&bytes[..]).unwrap());
            prop_assert!(content.cleaned().to_vec().unwrap() == bytes);
        }

        #[test]
        fn every_way_of_saving_reads_the_same(text in "[a가 \n]{1,40}", end in "\r\n|\r|\n", step in 1usize..9) {
            let saved = format!("\u{feff}{}", text.replace('\n', &end));
            let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [saved.as_bytes(), &saved.as_bytes()[3..], &little, &big] {
                prop_assert_eq!(&*clean(bytes), text.as_bytes());
                let (mut stream, mut streamed) = (Cleaned::new(bytes), Vec::new());
                while stream.by_ref().take(step as u64).read_to_end(&mut streamed).unwrap() > 0 {}
                prop_assert_eq!(streamed, text.as_bytes());
            }
        }
    }
}
