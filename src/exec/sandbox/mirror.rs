//! Where a program finds its own files when it cannot read them in place.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Mirror {
    /// It holds each path under that path's whole name.
    pub folder: OsString,
    pub paths: Vec<OsString>,
}

impl Mirror {
    /// Returns an argument or a variable's value with every mirrored path led into the mirror.
    pub(super) fn rewrite(&self, text: &[u8]) -> Vec<u8> {
        let is_bound = |byte: &u8| b" =:,'\"".contains(byte);
        let starts_at = |at: usize, path: &OsString| {
            let rest = text[at..].strip_prefix(path.as_encoded_bytes());
            rest.is_some_and(|rest| rest.first().is_none_or(|byte| *byte == b'/' || is_bound(byte)))
        };
        let mut rewritten = Vec::with_capacity(text.len());
        for (at, &byte) in text.iter().enumerate() {
            // As in `-I/path`, a flag may come right before it.
            let may_start = at == 0 || is_bound(&text[at - 1]) || (at == 2 && text[0] == b'-');
            if may_start && self.paths.iter().any(|path| starts_at(at, path)) {
                rewritten.extend(self.folder.as_encoded_bytes());
            }
            rewritten.push(byte);
        }
        rewritten
    }
}
