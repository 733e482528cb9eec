//! Escaping users' bytes and text, so that they are safe to print.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

/// Decodes UTF-8 and spells each invalid byte as `\xFF`, so that different bytes still look different.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

/// The length in bytes of each character. An invalid byte counts as one character.
pub(crate) fn character_lengths(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1))
    })
}

/// Spells out every character that would act on a terminal or hide in it, line breaks too.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        let _ = match character {
            '\t' | '\n' | '\r' => write!(shown, "{}", character.escape_default()),
            '\0'..='\x7f' if is_hidden(character) => {
                write!(shown, "\\x{:02X}", character as u32)
            }
            _ if is_hidden(character) => write!(shown, "\\u{{{:X}}}", character as u32),
            _ => shown.write_char(character),
        };
    }
    Cow::Owned(shown)
}

/// Escapes a path for use in a message.
pub(crate) fn show_path(path: &Path) -> String {
    visible(&decode(path.as_os_str().as_encoded_bytes())).into_owned()
}

/// Controls, no-break and zero-width spaces, marks that reorder text, and what XML forbids.
fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{a0}' | '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202f}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
