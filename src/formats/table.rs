//! The table of formats. A new one is a loader and a row here.

use std::path::Path;

use super::loader::{FileFormat, FolderFormat};
use super::plain::PLAIN;
use super::{classroom, cms, cph, dmoj, hydro, kattis, polygon, tps, vpl};

/// A folder that none of these detects is read as [`PLAIN`].
pub(super) const FOLDER_FORMATS: &[FolderFormat] = &[
    kattis::FORMAT,
    polygon::FORMAT,
    cms::FORMAT,
    tps::FORMAT,
    dmoj::FORMAT,
    hydro::FORMAT,
    vpl::FORMAT,
    classroom::FORMAT,
];

pub(super) const FILE_FORMATS: &[FileFormat] = &[cph::FORMAT];

/// Returns the names that `--format` takes.
pub(crate) fn format_names() -> impl Iterator<Item = &'static str> {
    let folders = [&PLAIN].into_iter().chain(FOLDER_FORMATS).map(|format| format.name);
    folders.chain(FILE_FORMATS.iter().map(|format| format.name))
}

/// Whether a folder is a contest's package, whichever format the user named.
pub(super) fn is_package(folder: &Path) -> bool {
    let mut formats = FOLDER_FORMATS.iter().filter(|format| format.course_file.is_none());
    formats.any(|format| (format.detect)(folder))
}

/// Returns the file that would make a folder a course system's suite, and the name of its format.
pub(super) fn course_file_in(folder: &Path) -> Option<(std::path::PathBuf, &'static str)> {
    FOLDER_FORMATS.iter().find_map(|format| Some((format.course_file?(folder)?, format.name)))
}
