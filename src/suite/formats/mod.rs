//! A loader for each format of suite. Nothing outside this folder knows a format.

mod classroom;
mod cms;
mod contest;
pub(super) mod course;
mod cph;
mod dmoj;
#[cfg(any(test, fuzzing))]
pub(super) mod fuzzing;
mod hydro;
mod kattis;
pub(super) mod other_judges;
mod plain;
mod polygon;
mod settings_text;
mod submissions;
mod tps;
pub(super) mod unit_tests;
mod vpl;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub(crate) use self::plain::is_case_file;
pub(super) use self::plain::{LOOKED_FOR, PLAIN, is_case_folder};
pub(crate) use self::polygon::may_give_points;
use super::listing::Listing;
use super::origin::Origin;
use super::problem_toml::ProblemToml;
use super::{Case, CaseRules, Suite};
use crate::settings::Layer;

/// A folder that none of these detects is read as [`PLAIN`].
const FOLDER_FORMATS: &[FolderFormat] = &[
    kattis::FORMAT,
    polygon::FORMAT,
    cms::FORMAT,
    tps::FORMAT,
    dmoj::FORMAT,
    hydro::FORMAT,
    vpl::FORMAT,
    classroom::FORMAT,
];
const FILE_FORMATS: &[FileFormat] = &[cph::FORMAT];

/// A format whose suite is a folder. The walk stays out of it, as the loader knows where to look.
pub(super) struct FolderFormat {
    pub name: &'static str,
    /// The files by whose text it is detected.
    pub files: &'static [&'static str],
    pub detect: fn(folder: &Path) -> bool,
    pub load: fn(&mut Loading<'_>) -> Result<Suite>,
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
    pub lister: Option<&'a dyn unit_tests::ListTests>,
}

/// Returns the names that `--format` takes.
pub(crate) fn format_names() -> impl Iterator<Item = &'static str> {
    let folders = [&PLAIN].into_iter().chain(FOLDER_FORMATS).map(|format| format.name);
    folders.chain(FILE_FORMATS.iter().map(|format| format.name))
}

/// The format that the user named, if any. No other is detected then.
#[derive(Clone, Copy, Default)]
pub(super) struct Formats(pub Option<&'static str>);

impl Formats {
    fn allows(self, name: &str) -> bool {
        self.0.is_none_or(|named| named == name)
    }

    pub(super) fn of_folder(self, folder: &Path) -> Option<&'static FolderFormat> {
        FOLDER_FORMATS.iter().find(|format| self.allows(format.name) && (format.detect)(folder))
    }

    pub(super) fn of_file(self, name: &str) -> Option<&'static FileFormat> {
        FILE_FORMATS.iter().find(|format| self.allows(format.name) && (format.detect)(name))
    }

    pub(super) fn named_folder_format(self) -> Option<&'static FolderFormat> {
        FOLDER_FORMATS.iter().find(|format| self.0 == Some(format.name))
    }

    pub(super) fn named_file_format(self) -> Option<&'static FileFormat> {
        FILE_FORMATS.iter().find(|format| self.0 == Some(format.name))
    }
}

/// Whether a folder is a contest's package, whichever format the user named.
pub(super) fn is_package(folder: &Path) -> bool {
    let mut formats = FOLDER_FORMATS.iter().filter(|format| !course::is_course_format(format.name));
    formats.any(|format| (format.detect)(folder))
}

/// Whether a file or folder is passed over in the search for cases.
pub(super) fn is_ignored(name: &str) -> bool {
    crate::text::is_ignored_name(name) && FILE_FORMATS.iter().all(|format| format.folder != name)
}

/// A script's setup after which C, C++ and Python hold back nothing that they print.
const UNBUFFERED: &str =
    "export PYTHONUNBUFFERED=1 $(stdbuf -o0 env | grep -E '^(_STDBUF_O|LD_PRELOAD)=')";

/// Returns a suite for a loader to add to. Discovery gives it its root, name and secret paths.
fn suite_of(cases: Vec<Case>, settings: Layer) -> Suite {
    Suite {
        name: String::new(),
        root: PathBuf::new(),
        settings,
        groups: Vec::new(),
        grader: None,
        procedure: Default::default(),
        script: None,
        constants: None,
        cases,
        tests: None,
        stand_ins: Vec::new(),
        names_hide_below: None,
        rules: vec![CaseRules::default()],
        validators: Vec::new(),
        checks: Default::default(),
        generation: Vec::new(),
        read_examples: |root| submissions::read(root, submissions::Strictness::Lenient),
        new_answer_path: plain::new_answer_path,
        advice_on_stray_file: plain::advice_on_stray_file,
        folders_share_inputs: false,
        secret: Vec::new(),
        gaps: Vec::new(),
        unpacked: None,
    }
}
