//! Guessing what a misspelt key meant.

pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> &'a str {
    let word = word.to_lowercase();
    let likeness = |known: &str| strsim::jaro_winkler(&word, known);
    known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

/// Puts one `joint` in the place of each run of gaps, and drops those at the ends.
pub(crate) fn join_words(text: &str, is_gap: impl Fn(char) -> bool, joint: &str) -> String {
    Vec::from_iter(text.split(is_gap).filter(|word| !word.is_empty())).join(joint)
}
