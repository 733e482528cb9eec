//! Where a match of `contains` may start and end: anywhere but inside a word or a number.

use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

/// Whether the point before `text[at]` is outside every word and number.
pub(super) fn is_boundary(text: &[u8], at: usize) -> bool {
    let (before, after) = text.split_at(at);
    !splits_word(before, after) && !splits_number(before, after)
}

fn splits_word(before: &[u8], after: &[u8]) -> bool {
    let (Some(left), Some(right)) = (last_character(before), first_character(after)) else {
        return false;
    };
    // Chinese, Japanese and Korean put no space between their own words and a number or a name.
    let is_wide = |character: char| character.width() == Some(2);
    let same_script = is_wide(left) == is_wide(right) || is_combining_mark(right);
    is_in_word(left) && is_in_word(right) && same_script
}

/// Two digits side by side are a word, so only signs and points are left to look at.
fn splits_number(before: &[u8], after: &[u8]) -> bool {
    let ends_in_word = |text| last_character(text).is_some_and(is_in_word);
    let starts_number = matches!(after, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    match (before, after) {
        ([.., b'0'..=b'9'], [b'.', b'0'..=b'9', ..])
        | ([.., b'0'..=b'9', b'.'], [b'0'..=b'9', ..])
        | ([.., b'0'..=b'9', b'e' | b'E'], [b'+' | b'-', b'0'..=b'9', ..])
        | ([.., b'0'..=b'9', b'e' | b'E', b'+'], [b'0'..=b'9', ..]) => true,
        // A point starts a fraction, unless it ends a sentence or an ellipsis.
        ([rest @ .., b'.'], [b'0'..=b'9', ..]) => !ends_in_word(rest) && !rest.ends_with(b"."),
        ([rest @ .., b'+'], _) => starts_number && !ends_in_word(rest),
        // A minus is a sign even after a word, since a prompt may end without a space.
        _ => starts_number && (before.ends_with(b"-") || before.ends_with("\u{2212}".as_bytes())),
    }
}

/// Bytes that are not UTF-8 count as letters, which is what they mostly are in other encodings.
fn is_in_word(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | char::REPLACEMENT_CHARACTER)
        || is_combining_mark(character)
}

fn first_character(text: &[u8]) -> Option<char> {
    match text.first()? {
        &byte if byte.is_ascii() => Some(byte.into()),
        _ => String::from_utf8_lossy(&text[..text.len().min(4)]).chars().next(),
    }
}

fn last_character(text: &[u8]) -> Option<char> {
    match text.last()? {
        &byte if byte.is_ascii() => Some(byte.into()),
        _ => String::from_utf8_lossy(&text[text.len().saturating_sub(4)..]).chars().next_back(),
    }
}
