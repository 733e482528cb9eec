//! The files that lie in one suite.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::formats::FileFormat;
use super::formats::other_judges::ForeignFile;

#[derive(Default)]
pub(super) struct Listing {
    pub root: PathBuf,
    pub files: Vec<PathBuf>,
    /// The inputs that the suite's recipe makes, and that do not exist yet.
    pub planned: Vec<PathBuf>,
    /// The folders that are part of a case. What they hold is not among the files.
    pub case_folders: Vec<PathBuf>,
    /// The files that are each a suite of its own.
    pub suite_files: Vec<(PathBuf, &'static FileFormat)>,
    /// The files and folders that are links.
    pub links: HashSet<PathBuf>,
    /// Those of the files that cannot be read, with the reason.
    pub unusable: BTreeMap<PathBuf, &'static str>,
    pub foreign_files: Vec<ForeignFile>,
    /// What keeps the suite from being complete.
    pub gaps: Vec<String>,
}
