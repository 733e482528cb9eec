//! Telling by its text which judge a file of settings is for.

use std::path::{Path, PathBuf};

use crate::suite::origin::read_text;

/// A file's text. It is not parsed, since a file with a syntax error still states limits.
pub(super) struct SettingsText {
    pub path: PathBuf,
    pub text: String,
}

impl SettingsText {
    pub(super) fn read(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), text: read_text(path, "").ok()? })
    }

    /// Whether it holds any of `words`, which spaces separate.
    pub(super) fn mentions(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.text.contains(word))
    }

    /// Whether a line that is not indented starts with any of `keys`, which spaces separate.
    pub(super) fn has_key(&self, keys: &str) -> bool {
        keys.split(' ').any(|key| self.after(key).is_some())
    }

    /// Returns the value on the line of `key`, without quotes or a comment.
    pub(super) fn value(&self, key: &str) -> &str {
        let value = self.after(key).and_then(|rest| rest.split('#').next());
        value.unwrap_or_default().trim_matches([' ', '\t', ':', '=', '"', '\''])
    }

    fn after(&self, key: &str) -> Option<&str> {
        let mut rests = self.text.lines().filter_map(|line| line.strip_prefix(key));
        rests.find(|rest| rest.starts_with([':', '=', ' ', '\t']))
    }
}
