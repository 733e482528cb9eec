//! Reading the names of entries, in whatever encoding a system stored them.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, IBM866};
use unicode_normalization::UnicodeNormalization;

use super::Archive;
use crate::text::guess_encoding;

const DEEPEST: usize = 100;

/// Each entry's name in NFC, with `/` between folders.
pub(super) fn decode(archive: &Archive) -> Result<Vec<String>> {
    // The zip crate has already put a Unicode-path field in the raw name's place.
    let legacy: Vec<_> =
        archive.file_names_raw().filter(|raw| str::from_utf8(raw).is_err()).collect();
    let encoding = legacy_encoding(&legacy.join(&b'\n'));
    let name = |(index, raw): (usize, &[u8])| {
        let text = match (str::from_utf8(raw), encoding) {
            (Ok(text), _) => text.to_owned(),
            (_, Some(encoding)) => encoding.decode_without_bom_handling(raw).0.into_owned(),
            (_, None) => archive.by_index_data(index)?.name()?.into_owned(),
        };
        // This must follow decoding, since a backslash's byte can be half of a legacy character.
        Ok(text.replace('\\', "/").nfc().collect())
    };
    archive.file_names_raw().enumerate().map(name).collect()
}

/// `None` stands for the format's own default, code page 437.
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
