//! What `make` wrote into a suite, so that it can tell its own files from a person's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::files::ledger::{Ledger, LedgerEntry};
use crate::files::{Content, Transaction, hash_file, show_path};
use crate::formats::read_text;

const FILE: &str = ".casejudge-made.json";

#[derive(Clone, PartialEq)]
pub(super) struct MadeFiles {
    pub ledger: Ledger<Made>,
    /// For each case by its name, the digest of the input and the validators that accepted it.
    pub valid: BTreeMap<String, String>,
}

/// Users store this. A field may be added; none may change or go.
#[derive(Default, Serialize, Deserialize)]
struct StoredLedger {
    files: BTreeMap<PathBuf, Made>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    valid: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Made {
    /// The digest of its bytes.
    pub content: String,
    /// The digest of all that it was made from.
    pub from: String,
    /// An answer's input, by its path within the suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<PathBuf>,
    /// The digest of an answer's case alone. It shows an edit where the reference is not at hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<String>,
}

impl MadeFiles {
    pub(super) fn read(root: &Path) -> Result<Self> {
        let (path, shown) = (root.join(FILE), show_path(&root.join(FILE)));
        let read = || {
            let StoredLedger { files, valid } = match path.symlink_metadata() {
                Ok(metadata) => {
                    ensure!(metadata.is_file(), "it is no regular file");
                    serde_json::from_str(&read_text(&path, &shown)?)?
                }
                Err(_) => StoredLedger::default(),
            };
            let mut ledger = Ledger::new(root, files);
            ensure!(!ledger.drop_outsiders(), "it names a file outside the suite");
            Ok(Self { ledger, valid })
        };
        read().with_context(|| {
            format!("{shown} is damaged; remove it, and make knows its files again by their bytes")
        })
    }

    pub(super) fn write(&self, changes: &mut Transaction) -> Result<()> {
        let path = self.ledger.root().join(FILE);
        if self.ledger.records.is_empty() && self.valid.is_empty() {
            changes.remove(&path);
            return Ok(());
        }
        let stored = StoredLedger { files: self.ledger.records.clone(), valid: self.valid.clone() };
        let text = serde_json::to_string_pretty(&stored)?;
        changes.write(&path, |out| writeln!(out, "{text}"))
    }

    /// Returns each file's whole path, and that of its input if it is an answer.
    pub(super) fn paths(&self) -> impl Iterator<Item = (PathBuf, Option<PathBuf>)> {
        let whole = |name: &PathBuf| self.ledger.root().join(name);
        self.ledger
            .records
            .iter()
            .map(move |(name, made)| (whole(name), made.input.as_ref().map(whole)))
    }

    /// Returns the record of an answer that the reference gave.
    pub(super) fn answer_at(&self, path: &Path) -> Option<&Made> {
        self.ledger.get(path).filter(|made| made.input.is_some())
    }

    /// Whether the file is as it was made, and from what `key` names.
    pub(super) fn is_current(&self, path: &Path, key: &str) -> bool {
        self.ledger.get(path).is_some_and(|made| made.from == key && made.is_at(path))
    }
}

impl LedgerEntry for Made {
    fn is_untouched(&self, path: &Path) -> bool {
        !path.is_symlink() && (self.is_at(path) || self.is_resaved_at(path))
    }
}

impl Made {
    pub(super) fn new(content: &Content, from: String, input: Option<PathBuf>) -> Result<Self> {
        let hash = blake3::Hasher::new().update_reader(content.reader())?.finalize();
        Ok(Self { content: short(hash), from, input, given: None })
    }

    /// A checkout on Windows changes line ends, and is no edit.
    fn is_resaved_at(&self, path: &Path) -> bool {
        let hash = |file: Content| {
            Some(blake3::Hasher::new().update_reader(file.cleaned_reader()).ok()?.finalize())
        };
        path.is_file()
            && Content::open(path).ok().and_then(hash).map(short).as_ref() == Some(&self.content)
    }

    pub(super) fn is_at(&self, path: &Path) -> bool {
        path.is_file() && hash_file(path).is_ok_and(|hash| short(hash) == self.content)
    }
}

fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}
