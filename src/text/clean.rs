//! Cleaning: drop a BOM, make UTF-16 with a BOM UTF-8, and make line ends LF.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

pub(crate) fn clean(bytes: &[u8]) -> Cow<'_, [u8]> {
    if encoding_rs::Encoding::for_bom(bytes).is_none() && memchr::memchr(b'\r', bytes).is_none() {
        return Cow::Borrowed(bytes);
    }
    let mut cleaned = Vec::with_capacity(bytes.len());
    Cleaned::new(bytes).read_to_end(&mut cleaned).expect("reading from memory cannot fail");
    Cow::Owned(cleaned)
}

/// Cleans a stream as it is read.
pub(crate) struct Cleaned<R> {
    decoded: DecodeReaderBytes<R, Vec<u8>>,
    after_cr: bool,
}

impl<R: Read> Cleaned<R> {
    pub(crate) fn new(source: R) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Self { decoded, after_cr: false }
    }

    /// Rewrites CRLF and CR as LF in place, and returns the new length.
    fn unify_line_ends(&mut self, chunk: &mut [u8]) -> usize {
        if !self.after_cr && memchr::memchr(b'\r', chunk).is_none() {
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

impl<R: Read> Read for Cleaned<R> {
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
