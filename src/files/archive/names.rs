//! Reading the names of entries, in whatever encoding a system stored them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, IBM866};
use unicode_normalization::UnicodeNormalization;

use crate::files::guess_encoding;

const DEEPEST: usize = 100;
const NAMES_TO_GUESS_BY: usize = 10_000;

/// Returns each name as [`normal`] gives it. `in_dos` reads the name at an index in code page 437.
pub(super) fn decode(
    raw: &[&[u8]],
    in_dos: impl Fn(usize) -> Result<String>,
) -> Result<Vec<String>> {
    let legacy = raw.iter().copied().filter(|name| str::from_utf8(name).is_err());
    let encoding = legacy_encoding(&Vec::from_iter(legacy.take(NAMES_TO_GUESS_BY)).join(&b'\n'));
    let name = |(index, raw): (usize, &&[u8])| {
        Ok(normal(&match (str::from_utf8(raw), encoding) {
            (Ok(text), _) => text.to_owned(),
            (_, Some(encoding)) => encoding.decode_without_bom_handling(raw).0.into_owned(),
            (_, None) => in_dos(index)?,
        }))
    };
    raw.iter().enumerate().map(name).collect()
}

/// Returns a name in NFC, with `/` between folders. This must follow decoding, since a backslash's
/// byte can be half of a legacy character.
pub(super) fn normal(name: &str) -> String {
    name.replace('\\', "/").nfc().collect()
}

/// `None` stands for a zip's default, code page 437.
fn legacy_encoding(names: &[u8]) -> Option<&'static Encoding> {
    let encoding = guess_encoding(names);
    // The detector knows the web's encodings, but not where DOS kept its accented letters.
    let is_dos = names.iter().all(|byte| matches!(byte, 0..=0xA5 | 0xE1));
    (!is_dos || !encoding.is_single_byte() || encoding == IBM866).then_some(encoding)
}

/// Returns the entry's path below the destination folder, and fails if it would lead outside.
pub(super) fn to_path(name: &str) -> Result<PathBuf> {
    let parts = || name.split('/').filter(|part| !matches!(*part, "" | "."));
    let has_drive = matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
    ensure!(
        name == "/" || !(name.starts_with('/') || has_drive || parts().any(|part| part == "..")),
        "the entry {name:?} points outside the archive; pack it again with plain names"
    );
    ensure!(parts().count() <= DEEPEST, "an entry lies more than {DEEPEST} folders deep");
    Ok(parts().collect())
}

pub(super) fn link_target(raw: &[u8]) -> PathBuf {
    String::from_utf8_lossy(raw).nfc().collect::<String>().into()
}
