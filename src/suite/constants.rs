//! Filling a suite's constants into its programs. The suite's own files stay as they are.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::files::lock::lock;
use crate::files::{Cannot, read_text_file, scratch_folder};

#[derive(Debug)]
pub(crate) struct Constants {
    root: PathBuf,
    placeholders: AhoCorasick,
    values: Vec<String>,
    /// Holds the filled-in copies, by the same paths as below the root.
    copies: TempDir,
    /// Whether each folder that was looked at needed a copy.
    seen: Mutex<HashMap<PathBuf, bool>>,
}

impl Constants {
    /// Each pair is a placeholder as it is written, and its value.
    pub(crate) fn new(root: &Path, pairs: Vec<(String, String)>) -> Result<Self> {
        let (placeholders, values): (Vec<_>, _) = pairs.into_iter().unzip();
        Ok(Self {
            root: root.to_owned(),
            placeholders: AhoCorasick::new(placeholders)?,
            values,
            copies: scratch_folder()?,
            seen: Mutex::default(),
        })
    }

    /// The folder of the copies, which is as secret as the suite.
    pub(crate) fn folder(&self) -> &Path {
        self.copies.path()
    }

    pub(crate) fn in_text(&self, text: &str) -> String {
        self.placeholders.replace_all(text, &self.values)
    }

    /// Returns what is written as a constant in `text`, and is none.
    pub(crate) fn unknown_in(&self, text: &str) -> BTreeSet<String> {
        let is_name = |name: &&str| {
            name.starts_with(|character: char| character.is_ascii_alphabetic() || character == '_')
                && name
                    .chars()
                    .all(|character| character.is_ascii_alphanumeric() || "_.".contains(character))
        };
        let names = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
        let written = names.filter(is_name).map(|name| ["{{", name, "}}"].concat());
        written.filter(|placeholder| !self.placeholders.is_match(placeholder)).collect()
    }

    /// Returns the path to build a program from. A source may include its neighbours, so the whole
    /// top folder that it lies in is copied, if any file there holds a placeholder.
    pub(crate) fn in_program(&self, path: &Path) -> Result<PathBuf> {
        let within = path.strip_prefix(&self.root)?;
        let top = self.root.join(within.iter().next().unwrap_or_default());
        let mut seen = lock(&self.seen);
        if !seen.contains_key(&top) {
            seen.insert(top.clone(), self.copy(&top).cannot("fill the constants into", &top)?);
        }
        Ok(if seen[&top] { self.folder().join(within) } else { path.to_owned() })
    }

    /// Returns whether a copy was needed.
    fn copy(&self, folder: &Path) -> Result<bool> {
        let (mut files, mut is_needed) = (Vec::new(), false);
        // A link that leads nowhere is the business of whoever builds the program.
        let entries = WalkDir::new(folder).follow_links(true).into_iter().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let text = read_text_file(entry.path()).cannot("read", entry.path())?;
            is_needed |= self.placeholders.is_match(&text);
            files.push(entry.into_path());
        }
        for file in files.iter().filter(|_| is_needed) {
            let copy = self.folder().join(file.strip_prefix(&self.root)?);
            fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
            fs::write(&copy, self.placeholders.replace_all_bytes(&fs::read(file)?, &self.values))?;
            fs::set_permissions(&copy, file.metadata()?.permissions())?;
        }
        Ok(is_needed)
    }
}
