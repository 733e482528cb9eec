//! The files that lie in one suite.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::foreign_file::ForeignFile;
use crate::formats::loader::FileFormat;

#[derive(Default)]
pub(in crate::formats) struct Listing {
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
    /// Files that a loader knows of and does not read. They may turn out to be foreign.
    pub unread: Vec<PathBuf>,
    /// What keeps the suite from being complete.
    pub gaps: Vec<String>,
}
