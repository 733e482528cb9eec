//! The names of files within a suite, spelt alike on every system.

use std::borrow::Cow;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::files::decode;

/// One spelling for a name, whichever system stored it.
pub(crate) fn normalize(name: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(name) {
        Ok(text) if text.is_ascii() => Cow::Borrowed(text),
        _ => Cow::Owned(decode(name).nfc().collect()),
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    normalize(path.file_name().unwrap_or(path.as_os_str()).as_encoded_bytes()).into_owned()
}

/// The name of `path` within `root`, which it was joined to.
pub(crate) fn name_in<'a>(root: &Path, path: &'a Path) -> Cow<'a, str> {
    let rest = &path.as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
    normalize(rest.strip_prefix(b"/").unwrap_or(rest))
}
