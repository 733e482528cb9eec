//! A setting that takes one of a few words.

pub(crate) trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value that a user can name, with its word and what it means.
    const ALL: &[(Self, &str, &str)];

    fn of_word(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, own, _)| *own == word).map(|(value, ..)| *value)
    }

    /// There is none for a value that only a format chooses.
    fn word(self) -> Option<&'static str> {
        Self::ALL.iter().find(|(value, ..)| *value == self).map(|(_, word, _)| *word)
    }
}
