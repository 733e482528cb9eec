//! A file among plain cases that states rules which are not read.

use std::path::PathBuf;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::formats) enum ForeignKind {
    /// A file of settings that cannot be read, with the cause.
    Damaged(String),
    /// A list of cases that have yet to be made.
    Ungenerated,
    /// The source of a checker or an interactor.
    Checker,
    /// The settings of a contest judge, by its name.
    Contest(&'static str),
    /// Commands and cases for a tool that tests command-line programs.
    Tool(&'static str),
    /// Cases that plain ones have won over, by their format's name.
    Course(&'static str),
}

/// A file that states a rule, and is not read.
pub(in crate::formats) struct ForeignFile {
    pub path: PathBuf,
    pub kind: ForeignKind,
    /// It says how outputs are judged, which no limit makes up for.
    pub names_checker: bool,
}
