//! The suite that is meant when the user names only a program.

use std::path::{Path, PathBuf};

use crate::files::platform::is_executable;
use crate::files::program_kind;
use crate::formats::{self, DiscoveryOptions, NoCase};
use crate::program::Languages;
use crate::settings::ProgramSpec;

pub(crate) fn find() -> PathBuf {
    ["tests", "test"].into_iter().find(|name| Path::new(name).is_dir()).unwrap_or(".").into()
}

/// Whether the only argument is a program, and no suite or case.
pub(crate) fn is_program(path: &Path) -> bool {
    let languages = Languages::new(&Default::default());
    let is_source = |file: &Path| languages.as_ref().is_ok_and(|known| known.of(file).is_some());
    if !path.is_dir() {
        // Some file systems make every file executable, so its start must tell too.
        let runs = program_kind(path).is_some() && is_executable(path);
        return matches!(ProgramSpec::from(path), ProgramSpec::Builtin(_))
            || is_source(path)
            || runs;
    }
    let is_elsewhere = path.canonicalize().ok() != find().canonicalize().ok();
    let mut files = walkdir::WalkDir::new(path).max_depth(4).into_iter().flatten();
    let has_no_case = || {
        formats::discover(path, DiscoveryOptions::default())
            .is_err_and(|error| error.is::<NoCase>())
    };
    is_elsewhere
        && !path.join("problem.toml").exists()
        && files.any(|file| is_source(file.path()) || program_kind(file.path()).is_some())
        && has_no_case()
}
