//! Guessing what a misspelt key meant.

pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> &'a str {
    let word = word.to_lowercase();
    let likeness = |known: &str| strsim::jaro_winkler(&word, known);
    known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
