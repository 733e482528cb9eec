//! The example programs in a suite's `submissions/` folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Suite;
use super::origin::file_name;
use crate::text::is_ignored_name;
use crate::text::natural_order;
use crate::text::show_path;

pub(crate) struct Submission {
    /// Named for the verdict that the program should get; empty if it lies in no folder.
    pub folder: String,
    /// Its path under `submissions/`.
    pub name: String,
    pub path: PathBuf,
}

/// In natural order.
pub(crate) fn submissions(suite: &Suite) -> Result<Vec<Submission>> {
    let top = suite.root.join("submissions");
    let mut found = Vec::new();
    for (folder, path) in if top.is_dir() { entries(&top)? } else { Vec::new() } {
        if path.is_dir() {
            found.extend(entries(&path)?.into_iter().map(|(name, path)| Submission {
                name: format!("{folder}/{name}"),
                folder: folder.clone(),
                path,
            }));
        } else if folder != "submissions.yaml" {
            found.push(Submission { folder: String::new(), name: folder, path });
        }
    }
    Ok(found)
}

/// `Wrong-Answer` is `wrong_answer`.
pub(crate) fn plain_folder_name(folder: &str) -> String {
    folder.to_lowercase().replace(['-', ' '], "_")
}

pub(crate) fn is_accepted_folder(folder: &str) -> bool {
    ["accepted", "ac", "correct"].contains(&&*plain_folder_name(folder))
}

fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.with_context(|| format!("cannot read {}", show_path(folder)))?;
    let mut named: Vec<_> =
        entries.iter().map(|entry| (file_name(&entry.path()), entry.path())).collect();
    named.retain(|(name, _)| !is_ignored_name(name));
    named.sort_by(|a, b| natural_order(&a.0, &b.0));
    Ok(named)
}
