//! Telling by its text which judge a file of settings is for.

use std::path::{Path, PathBuf};

use super::settings_file::LARGEST_SETTINGS;
use crate::files::{clean, start_of_file};

const QUOTES: [char; 2] = ['"', '\''];

/// A file's text. It is not parsed, since a file with a syntax error still states limits.
pub(super) struct SettingsText {
    pub path: PathBuf,
    pub text: String,
}

impl SettingsText {
    /// Takes only the start of a file that is too large, so that its loader can refuse it.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let bytes = path.is_file().then(|| start_of_file(path, LARGEST_SETTINGS))?.ok()?;
        Some(Self { path: path.to_owned(), text: String::from_utf8_lossy(&clean(&bytes)).into() })
    }

    /// Whether it holds any of `words`, which spaces separate.
    pub(super) fn mentions(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.text.contains(word))
    }

    /// Whether a line that is not indented starts with any of `keys`, which spaces separate.
    pub(super) fn has_key(&self, keys: &str) -> bool {
        keys.split(' ').any(|key| self.after(key).is_some())
    }

    /// Whether it has keys at its top level, and none but `known`, which spaces separate.
    pub(super) fn has_only_keys(&self, known: &str) -> bool {
        let lines = self.text.lines().filter(|line| line.starts_with(char::is_alphabetic));
        let mut keys = lines.map(|line| line.split([':', ' ']).next().unwrap_or(line)).peekable();
        keys.peek().is_some() && keys.all(|key| known.split(' ').any(|known| known == key))
    }

    /// Returns the value on the line of `key`, without quotes or a comment.
    pub(super) fn value(&self, key: &str) -> &str {
        let value = self.after(key).and_then(|rest| rest.split('#').next());
        value.unwrap_or_default().trim_matches([' ', '\t', ':', '=', '"', '\''])
    }

    fn after(&self, key: &str) -> Option<&str> {
        // YAML may be written as JSON, and its keys may be quoted.
        let is_json = self.text.trim_start().starts_with('{');
        let pieces = self.text.split(move |end| end == '\n' || (is_json && "{,".contains(end)));
        let pieces = pieces.map(|piece| if is_json { piece.trim_start() } else { piece });
        let rests = pieces.filter_map(|piece| piece.trim_start_matches(QUOTES).strip_prefix(key));
        let mut rests = rests.map(|rest| rest.trim_start_matches(QUOTES));
        rests.find(|rest| rest.starts_with([':', '=', ' ', '\t']))
    }
}
