//! What `make` wrote into a suite, so that it can tell its own files from a person's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::suite::read_text;
use crate::text::{Content, Transaction, hash_file, is_inside, show_path};

const FILE: &str = ".casejudge-made.json";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    #[serde(skip)]
    root: PathBuf,
    /// By their paths within the suite.
    files: BTreeMap<PathBuf, Made>,
    /// For each case by its name, the digest of the input and the validators that accepted it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub valid: BTreeMap<String, String>,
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

/// What lies at a path now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Absent,
    /// It is as `make` wrote it, but perhaps for its line ends.
    Untouched,
    Edited,
    /// The ledger does not know it.
    Foreign,
}

impl Ledger {
    pub(super) fn read(root: &Path) -> Result<Self> {
        let (path, root) = (root.join(FILE), root.to_owned());
        let Ok(metadata) = path.symlink_metadata() else {
            return Ok(Self { root, ..Self::default() });
        };
        let shown = show_path(&path);
        let read = || {
            ensure!(metadata.is_file(), "it is no regular file");
            let ledger: Self = serde_json::from_str(&read_text(&path, &shown)?)?;
            ensure!(
                ledger.files.keys().all(|it| is_inside(it)),
                "it names a file outside the suite"
            );
            Ok(Self { root, ..ledger })
        };
        read().with_context(|| {
            format!("{shown} is damaged; remove it, and make knows its files again by their bytes")
        })
    }

    pub(super) fn write(&self, changes: &mut Transaction) -> Result<()> {
        let path = self.root.join(FILE);
        if self.files.is_empty() && self.valid.is_empty() {
            changes.remove(&path);
            return Ok(());
        }
        let text = serde_json::to_string_pretty(self)?;
        changes.write(&path, |out| writeln!(out, "{text}"))
    }

    pub(super) fn within<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// Returns each file's whole path, and that of its input if it is an answer.
    pub(super) fn paths(&self) -> impl Iterator<Item = (PathBuf, Option<PathBuf>)> {
        let whole = |name: &PathBuf| self.root.join(name);
        self.files.iter().map(move |(name, made)| (whole(name), made.input.as_ref().map(whole)))
    }

    /// Returns the record of an answer that the reference gave.
    pub(super) fn answer_at(&self, path: &Path) -> Option<&Made> {
        self.files.get(self.within(path)).filter(|made| made.input.is_some())
    }

    pub(super) fn state(&self, path: &Path) -> State {
        match self.files.get(self.within(path)) {
            _ if path.symlink_metadata().is_err() => State::Absent,
            None => State::Foreign,
            Some(made) if !path.is_symlink() && (made.is_at(path) || made.is_resaved_at(path)) => {
                State::Untouched
            }
            Some(_) => State::Edited,
        }
    }

    /// Whether the file is as it was made, and from what `key` names.
    pub(super) fn is_current(&self, path: &Path, key: &str) -> bool {
        self.files.get(self.within(path)).is_some_and(|made| made.from == key && made.is_at(path))
    }

    pub(super) fn record(&mut self, path: &Path, made: Made) {
        self.files.insert(self.within(path).to_owned(), made);
    }

    pub(super) fn forget(&mut self, path: &Path) {
        self.files.remove(self.within(path));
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
