//! Paths within a submission or a suite, as text with `/` between their parts.

use std::path::Path;

pub(crate) fn file_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or_default()
}

/// Returns the folder that it lies in, with its closing slash.
pub(crate) fn folder_name(name: &str) -> &str {
    &name[..name.len() - file_name(name).len()]
}

pub(crate) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn stem(name: &str) -> &str {
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

pub(crate) fn is_header(name: &str) -> bool {
    ["h", "hpp", "hh", "hxx", "inc", "ipp", "tcc"].contains(&&*extension(name))
}

/// Whether one of `words` stands by itself in a file's name, as in `test_a.py` or `BFSTest.java`.
pub(crate) fn has_word(name: &str, words: &[&str]) -> bool {
    let stem = stem(name);
    let is_word_at = |start: usize, word: &str| {
        let (before, rest) = stem.split_at(start);
        let Some((found, after)) = rest.split_at_checked(word.len()) else { return false };
        found.eq_ignore_ascii_case(word)
            && !after.starts_with(char::is_lowercase)
            && (!before.ends_with(char::is_alphabetic)
                || (found.starts_with(char::is_uppercase) && found.ends_with(char::is_lowercase)))
    };
    stem.char_indices().any(|(start, _)| words.iter().any(|word| is_word_at(start, word)))
}

/// Returns the names in `#include` lines, and whether each is in quotes.
pub(crate) fn includes(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.lines().filter_map(|line| {
        let named = line.trim().strip_prefix('#')?.trim().strip_prefix("include")?.trim();
        Some((named.get(1..)?.split(['"', '>']).next()?, named.starts_with('"')))
    })
}

/// Returns the file and the line that a text names first as `main.c:12`, the way compilers do.
pub(crate) fn source_place(text: &str) -> Option<(&str, u64)> {
    let words =
        text.split(|character: char| character.is_whitespace() || "()[]\"'".contains(character));
    words.filter_map(|word| word.split_once(':')).find_map(|(file, rest)| {
        let number = rest.split(':').next()?.parse().ok()?;
        (extension(file).starts_with(char::is_alphabetic)).then_some((file, number))
    })
}
