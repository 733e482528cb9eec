//! What a format's loader is, and what it works with.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::discovery::listing::Listing;
use super::discovery::origin::Origin;
use super::problem_toml::ProblemToml;
use crate::frameworks::UnitTests;
use crate::settings::Layer;
use crate::suite::Suite;

/// A format whose suite is a folder. The walk stays out of it, as the loader knows where to look.
pub(super) struct FolderFormat {
    pub name: &'static str,
    /// The files by whose text it is detected.
    pub files: &'static [&'static str],
    pub detect: fn(folder: &Path) -> bool,
    pub load: fn(&mut Loading<'_>) -> Result<Suite>,
    /// For a course system's format, the one file that makes a folder such a suite. The folder may
    /// hold anything else, so plain cases win over it.
    pub course_file: Option<fn(folder: &Path) -> Option<PathBuf>>,
}

/// A format whose suite is one file. It takes the settings of the folder's suite around it.
pub(super) struct FileFormat {
    pub name: &'static str,
    pub detect: fn(file_name: &str) -> bool,
    /// The hidden folder in which a walk finds such files.
    pub folder: &'static str,
    /// `stated` are the user's flags over those settings.
    pub load: fn(file: &Path, shown: &str, stated: &Layer) -> Result<Suite>,
}

/// What a folder's loader works with.
pub(super) struct Loading<'a> {
    pub origin: &'a Origin,
    /// The suite's root, and the files that the walk found.
    pub listing: &'a mut Listing,
    /// Its settings and groups are put over the loader's afterwards.
    pub toml: &'a mut ProblemToml,
    /// The user's flags over those settings.
    pub stated: &'a Layer,
    pub warnings: &'a mut Vec<String>,
    /// Without it, no unit test is looked for.
    pub lister: Option<&'a dyn ListTests>,
}

/// The formats that a search looks for.
#[derive(Clone, Copy)]
pub(super) struct Formats {
    pub folders: &'static [FolderFormat],
    pub files: &'static [FileFormat],
    /// The format that the user named. No other is detected then.
    pub named: Option<&'static str>,
    pub holds_plain_cases: fn(folder: &Path) -> bool,
}

impl Formats {
    fn allows(self, name: &str) -> bool {
        self.named.is_none_or(|named| named == name)
    }

    pub(super) fn of_folder(self, folder: &Path) -> Option<&'static FolderFormat> {
        let gives_way = |format: &FolderFormat| {
            format.course_file.is_some() && (self.holds_plain_cases)(folder)
        };
        self.folders.iter().find(|format| {
            self.allows(format.name) && (format.detect)(folder) && !gives_way(format)
        })
    }

    pub(super) fn of_file(self, name: &str) -> Option<&'static FileFormat> {
        self.files.iter().find(|format| self.allows(format.name) && (format.detect)(name))
    }

    pub(super) fn named_folder_format(self) -> Option<&'static FolderFormat> {
        self.folders.iter().find(|format| self.named == Some(format.name))
    }

    pub(super) fn named_file_format(self) -> Option<&'static FileFormat> {
        self.files.iter().find(|format| self.named == Some(format.name))
    }

    /// Whether a file or folder is passed over in the search for cases.
    pub(super) fn ignores(self, name: &str) -> bool {
        crate::files::is_ignored_name(name) && self.files.iter().all(|format| format.folder != name)
    }
}

/// The tests are known only to their frameworks, which must be run to list them.
pub(crate) trait ListTests {
    /// Returns the tests, with only those files that go into a submission.
    fn list(&self, found: TestSources, stated: &Layer) -> Result<UnitTests>;
    /// Makes the parts, once it is known which tests are hidden.
    fn arrange(&self, tests: &mut UnitTests, stated: &Layer) -> Result<()>;
}

pub(crate) struct TestSources {
    /// It has the sources, and every file of the suite.
    pub tests: UnitTests,
    /// The names of the files that the suite states to be its own.
    pub provided: Vec<String>,
    /// The program whose report lists the tests, if a report does.
    pub reference: Option<PathBuf>,
}
