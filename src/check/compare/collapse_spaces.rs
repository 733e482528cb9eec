//! Rewriting a text as its tokens with one space after each, so that plain bytes can be compared.
//!
//! Stepping from token to token costs a mispredicted branch for each. These loops have no branch
//! that depends on a single byte, and the compiler turns most of them into vector instructions.

use std::array;
use std::io::{self, Chain, Read};

use super::cursor::Cursor;
use super::is_space;

const BLOCK: usize = 64;

pub(super) struct CollapsedSpaces<R> {
    source: Chain<R, &'static [u8]>,
    /// The last byte of the previous chunk, then room for the next chunk.
    raw: Vec<u8>,
}

impl<R: Read> CollapsedSpaces<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source: source.chain(b" "), raw: vec![b' '] }
    }
}

impl<R: Read> Read for CollapsedSpaces<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.raw.resize(1 + buffer.len(), 0);
        loop {
            let read = self.source.read(&mut self.raw[1..])?;
            let kept = collapse(&mut self.raw[..=read], buffer);
            self.raw[0] = self.raw[read];
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Collapses what follows the first byte of `raw` into `target`, and returns the length.
fn collapse(raw: &mut [u8], target: &mut [u8]) -> usize {
    for byte in raw.iter_mut() {
        *byte = if is_space(*byte) { b' ' } else { *byte };
    }
    let (mut rest, mut length) = (&*raw, 0);
    while let Some(block) = rest.first_chunk::<{ 1 + BLOCK }>() {
        let kept: [u8; BLOCK] =
            array::from_fn(|index| u8::from((block[index] != b' ') | (block[index + 1] != b' ')));
        let target = &mut target[length..length + BLOCK];
        if kept.iter().fold(1, |all, kept| all & kept) == 1 {
            target.copy_from_slice(&block[1..]);
            length += BLOCK;
        } else {
            let mut count = 0;
            for index in 0..BLOCK {
                // Every byte is written, and one that is not kept is written over.
                // The remainder changes nothing but spares a bounds check.
                target[count % BLOCK] = block[index + 1];
                count += usize::from(kept[index]);
            }
            length += count;
        }
        rest = &rest[BLOCK..];
    }
    for pair in rest.windows(2) {
        target[length] = pair[1];
        length += usize::from(is_kept(pair[0], pair[1]));
    }
    length
}

/// Where in `text` the byte at `offset` of its collapsed form came from.
pub(super) fn original_offset(mut text: Cursor, mut offset: u64) -> io::Result<u64> {
    let mut previous = b' ';
    loop {
        let start = text.offset();
        let chunk = text.buffered()?;
        let Some(&last) = chunk.last() else { return Ok(start) };
        let kept = count_pairs(previous, chunk, is_kept);
        if kept > offset {
            let before = |index: usize| index.checked_sub(1).map_or(previous, |index| chunk[index]);
            let mut kept = (0..chunk.len()).filter(|&index| is_kept(before(index), chunk[index]));
            return Ok(start + kept.nth(offset as usize).unwrap_or_default() as u64);
        }
        let length = chunk.len();
        text.consume(length);
        (offset, previous) = (offset - kept, last);
    }
}

/// How many bytes of `chunk`, which follows `previous`, pass a test of the byte before and itself.
pub(super) fn count_pairs(previous: u8, chunk: &[u8], test: impl Fn(u8, u8) -> bool) -> u64 {
    let Some((&first, rest)) = chunk.split_first() else { return 0 };
    // Sums that fit a byte let one instruction add sixteen of them.
    let sums = chunk.chunks(128).zip(rest.chunks(128)).map(|(before, bytes)| {
        before.iter().zip(bytes).map(|(&before, &byte)| u8::from(test(before, byte))).sum::<u8>()
    });
    u64::from(test(previous, first)) + sums.map(u64::from).sum::<u64>()
}

fn is_kept(previous: u8, byte: u8) -> bool {
    !(is_space(previous) & is_space(byte))
}
