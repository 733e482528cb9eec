//! Cutting a text down to what a person will read.

use std::io::Read;

use crate::files::decode;
use crate::model::Excerpt;

const WIDEST_LINE: usize = 200;
const MOST_BYTES_READ: u64 = 16 * 1024;
const MOST_BYTES_WHOLE: u64 = 16 * 1024 * 1024;

/// Every line at its full length, up to [`MOST_BYTES_WHOLE`].
pub(crate) fn whole(mut source: impl Read) -> Excerpt {
    let mut bytes = Vec::new();
    let failed = source.by_ref().take(MOST_BYTES_WHOLE).read_to_end(&mut bytes).is_err();
    let cut = failed || !matches!(source.read(&mut [0]), Ok(0));
    Excerpt { first_line: 1, text: decode(&bytes), cut }
}

/// The first `most` lines.
pub(crate) fn head(source: impl Read, most: usize) -> Excerpt {
    let mut bytes = Vec::new();
    let failed = source.take(MOST_BYTES_READ).read_to_end(&mut bytes).is_err();
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let text = lines.by_ref().take(most).map(shorten).collect();
    let cut = failed || lines.next().is_some() || bytes.len() as u64 == MOST_BYTES_READ;
    Excerpt { first_line: 1, text, cut }
}

/// The last `most` lines.
pub(crate) fn tail(mut source: impl Read, most: usize) -> Excerpt {
    let (mut bytes, mut lines_before) = (Vec::new(), 0);
    let chunk_size = 4 * MOST_BYTES_READ;
    while source.by_ref().take(chunk_size).read_to_end(&mut bytes).is_ok_and(|read| read > 0) {
        let excess = bytes.len().saturating_sub(MOST_BYTES_READ as usize);
        lines_before += memchr::memchr_iter(b'\n', &bytes[..excess]).count();
        bytes.drain(..excess);
    }
    let lines: Vec<&[u8]> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let skipped = lines.len().saturating_sub(most);
    let text = lines[skipped..].iter().copied().map(shorten).collect();
    Excerpt { first_line: (lines_before + skipped + 1) as u64, text, cut: false }
}

/// Decodes a line and cuts it to [`WIDEST_LINE`] characters, keeping its line end.
pub(crate) fn shorten(line: &[u8]) -> String {
    let text = decode(line);
    let content = text.trim_end_matches('\n');
    match content.char_indices().nth(WIDEST_LINE) {
        Some((end, _)) => format!("{}…{}", &content[..end], &text[content.len()..]),
        None => text,
    }
}
