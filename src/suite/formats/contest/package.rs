//! A package's folder, and the files that its settings name.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use anyhow::{Error, Result, anyhow, ensure};

use crate::model::units::{MIB, show_size};
use crate::suite::formats::Loading;
use crate::suite::origin::read_text;
use crate::text::{is_plain_name, show_path, visible};

const LARGEST_SETTINGS: u64 = 16 * MIB;

pub(in crate::suite::formats) struct Package {
    pub root: PathBuf,
    /// What the root is called in messages.
    shown: PathBuf,
}

/// Returns the text of a file that may hold a package's settings, for telling whether it does.
pub(in crate::suite::formats) fn settings_text(folder: &Path, name: &str) -> Option<String> {
    let package = Package::at(folder);
    package.has(name).then(|| package.read(name).ok())?
}

/// Reads the name of the file that a program reads or writes. An empty one means a standard stream.
pub(in crate::suite::formats) fn working_file(name: &str) -> Result<Option<String>> {
    ensure!(name.is_empty() || is_plain_name(name), "{name:?} is not a plain file name");
    Ok((!name.is_empty()).then(|| name.to_owned()))
}

impl Package {
    pub(in crate::suite::formats) fn of(loading: &Loading<'_>) -> Self {
        let root = loading.listing.root.clone();
        Self { shown: loading.origin.show(&root).into(), root }
    }

    /// Its files go by their names within it.
    pub(in crate::suite::formats) fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), shown: PathBuf::new() }
    }

    pub(in crate::suite::formats) fn show(&self, name: impl AsRef<Path>) -> String {
        let name = name.as_ref();
        show_path(&self.shown.join(name.strip_prefix(&self.root).unwrap_or(name)))
    }

    pub(in crate::suite::formats) fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    /// Returns the path of a file that the settings name, which need not exist.
    pub(in crate::suite::formats) fn path(&self, name: &str) -> Result<PathBuf> {
        let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
        let within = PathBuf::from_iter(parts);
        ensure!(
            within.file_name().is_some()
                && within.components().all(|part| matches!(part, Component::Normal(_))),
            "{name:?} is no path within the package; move the file into it"
        );
        Ok(self.root.join(within))
    }

    /// Like [`Self::path`], for a file that must exist.
    pub(in crate::suite::formats) fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name)?;
        ensure!(path.exists(), "{} is missing; add it to the package", self.show(&path));
        Ok(path)
    }

    pub(in crate::suite::formats) fn read(&self, name: &str) -> Result<String> {
        let (path, shown) = (self.root.join(name), self.show(name));
        ensure!(
            !path.metadata().is_ok_and(|it| it.len() > LARGEST_SETTINGS),
            "{shown} is larger than the limit of {}",
            show_size(LARGEST_SETTINGS)
        );
        read_text(&path, &shown)
    }

    /// Returns the error for a feature that casejudge lacks.
    pub(in crate::suite::formats) fn unsupported(feature: impl Display) -> Error {
        anyhow!(
            "{} is not supported, so the package is refused rather than misjudged; \
             --format plain reads only its cases",
            visible(&feature.to_string())
        )
    }
}
