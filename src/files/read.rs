//! Reading no more of a file or a stream than is needed, or than is safe.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::model::units::{MIB, show_size};

pub(crate) const LARGEST_TEXT_FILE: u64 = 64 * MIB;

/// Returns at most the first `most` bytes.
pub(crate) fn read_start(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(most.min(8192) as usize);
    source.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn start_of_file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    read_start(File::open(path)?, most)
}

/// Returns all the bytes, or an error that ends in `mend` if they are more than `most`.
pub(crate) fn read_whole(source: impl Read, most: u64, mend: &str) -> anyhow::Result<Vec<u8>> {
    let bytes = read_start(source, most + 1)?;
    anyhow::ensure!(bytes.len() as u64 <= most, "it is over {}; {mend}", show_size(most));
    Ok(bytes)
}

/// Returns a file of settings or of source code, which is never very large.
pub(crate) fn read_text_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_whole(File::open(path)?, LARGEST_TEXT_FILE, "check that it is the right file")
}
