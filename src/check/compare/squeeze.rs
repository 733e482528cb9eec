//! Rewriting a text as its tokens with one space after each, so that plain bytes can be compared.
//!
//! Stepping from token to token costs a mispredicted branch for each. These loops have no branch
//! that depends on a single byte, and the compiler turns most of them into vector instructions.

use std::array;
use std::io::{self, Chain, Read};

use super::cursor::Cursor;
use super::is_space;

const BLOCK: usize = 64;

pub(super) struct Squeezed<R> {
    source: Chain<R, &'static [u8]>,
    /// The last byte read.
    previous: u8,
}

impl<R: Read> Squeezed<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source: source.chain(b" "), previous: b' ' }
    }

    /// Squeezes in place, and returns the new length.
    fn squeeze(&mut self, chunk: &mut [u8]) -> usize {
        for byte in chunk.iter_mut() {
            *byte = if is_space(*byte) { b' ' } else { *byte };
        }
        let (Some(&first), Some(&last)) = (chunk.first(), chunk.last()) else { return 0 };
        let (mut read, mut length) = (1, usize::from(is_kept(self.previous, first)));
        self.previous = last;
        // Writing never overtakes reading, so the byte before `read` is still as it was.
        while let Some(&block) = chunk[read - 1..].first_chunk::<{ BLOCK + 1 }>() {
            let kept: [bool; BLOCK] =
                array::from_fn(|index| (block[index] != b' ') | (block[index + 1] != b' '));
            let target = &mut chunk[length..length + BLOCK];
            if kept.iter().fold(true, |all, &kept| all & kept) {
                target.copy_from_slice(&block[1..]);
                length += BLOCK;
            } else {
                let mut count = 0;
                for index in 0..BLOCK {
                    target[count] = block[index + 1];
                    count += usize::from(kept[index]);
                }
                length += count;
            }
            read += BLOCK;
        }
        for index in read..chunk.len() {
            let kept = is_kept(chunk[index - 1], chunk[index]);
            chunk[length] = chunk[index];
            length += usize::from(kept);
        }
        length
    }
}

impl<R: Read> Read for Squeezed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.source.read(buffer)?;
            let kept = self.squeeze(&mut buffer[..read]);
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

/// Where in `text` the byte at `offset` of its squeezed form came from.
pub(super) fn original_offset(mut text: Cursor, mut offset: u64) -> io::Result<u64> {
    let mut previous = b' ';
    loop {
        let start = text.offset();
        let chunk = text.ahead()?;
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
