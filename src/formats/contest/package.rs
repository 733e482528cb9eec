//! A package's folder, and the files that its settings name.

use std::cell::OnceCell;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

use crate::files::{is_inside, is_plain_name, scratch_folder, show_path, visible};
use crate::formats::discovery::origin::entries;
use crate::formats::loader::Loading;
use crate::formats::settings_file::{parse_yaml, read_settings};

#[derive(Default)]
pub(in crate::formats) struct Package {
    pub root: PathBuf,
    /// What the root is called in messages.
    shown: PathBuf,
    /// The zip that it came in.
    pub(super) archive: Option<PathBuf>,
    /// A temporary folder, which lasts as long as the suite.
    pub(super) scratch: OnceCell<Arc<TempDir>>,
}

/// Returns a YAML value as text, whether it is written as a word or as a number.
pub(in crate::formats) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Reads the value of `key` as a limit, such as a time.
pub(in crate::formats) fn limit<T>(
    key: &str,
    value: Option<impl ToString>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>> {
    let parsed = value.map(|value| parse(&value.to_string())).transpose();
    parsed.map_err(|cause| anyhow!("`{key}`: {cause}"))
}

/// Reads the name of the file that a program reads or writes. An empty one means a standard stream.
pub(in crate::formats) fn working_file(name: &str) -> Result<Option<String>> {
    ensure!(name.is_empty() || is_plain_name(name), "{name:?} is not a plain file name");
    Ok((!name.is_empty()).then(|| name.to_owned()))
}

impl Package {
    pub(crate) fn of(loading: &Loading<'_>) -> Self {
        let (root, origin) = (loading.listing.root.clone(), loading.origin);
        let scratch = origin.unpacked.clone().map(OnceCell::from).unwrap_or_default();
        Self { shown: origin.show(&root).into(), root, archive: origin.archive.clone(), scratch }
    }

    /// Its files go by their names within it.
    pub(crate) fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), ..Self::default() }
    }

    /// Returns an empty temporary folder.
    pub(crate) fn new_folder(&self) -> Result<PathBuf> {
        let scratch = match self.scratch.get() {
            Some(scratch) => scratch,
            None => {
                let new = Arc::new(scratch_folder()?);
                self.scratch.get_or_init(|| new)
            }
        };
        Ok(tempfile::Builder::new().prefix(".made-").tempdir_in(scratch.path())?.keep())
    }

    pub(crate) fn show(&self, name: impl AsRef<Path>) -> String {
        let name = name.as_ref();
        show_path(&self.shown.join(name.strip_prefix(&self.root).unwrap_or(name)))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    /// Returns the path of a file that the settings name, which need not exist.
    pub(crate) fn path(&self, name: &str) -> Result<PathBuf> {
        let parts = Path::new(name).components().filter(|part| *part != Component::CurDir);
        let within = PathBuf::from_iter(parts);
        ensure!(
            within.file_name().is_some() && is_inside(&within),
            "{name:?} is no path within the package; move the file into it"
        );
        Ok(self.root.join(within))
    }

    /// Like [`Self::path`], for a file that must exist.
    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name)?;
        ensure!(path.exists(), "{} is missing; add it to the package", self.show(&path));
        Ok(path)
    }

    pub(crate) fn read(&self, name: &str) -> Result<String> {
        read_settings(&self.root.join(name), &self.show(name))
    }

    pub(crate) fn read_yaml<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        parse_yaml(&self.read(name)?)
    }

    /// Returns the files in a folder, if it is there, in natural order.
    pub(crate) fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        entries(&self.root.join(folder))
            .into_iter()
            .flatten()
            .filter(|path| path.is_file())
            .collect()
    }

    /// Returns the program that has one of `names`, with any extension. A source wins over a binary,
    /// which may be stale or for another machine.
    pub(crate) fn program(&self, folder: &str, names: &[&str]) -> Option<PathBuf> {
        let rank = |path: &PathBuf| match path.extension().map(|extension| extension.to_str()) {
            Some(Some("cpp" | "cc" | "c")) => Some(0),
            Some(Some("py" | "rs" | "go" | "java" | "kt" | "js" | "sh")) => Some(1),
            None => Some(2),
            Some(Some("pas" | "php" | "rb" | "hs" | "cs")) => Some(3),
            _ => None,
        };
        let files = self.files_in(folder).into_iter().filter(|path| {
            names.iter().any(|name| path.file_stem() == Some(name.as_ref()) || path.ends_with(name))
        });
        files.filter_map(|path| Some((rank(&path)?, path))).min().map(|(_, path)| path)
    }
}

/// Refuses the first key that is not among `known`, which spaces separate. It may state a rule.
pub(in crate::formats) fn refuse_unknown_keys<'a>(
    keys: impl IntoIterator<Item = &'a String>,
    known: &str,
) -> Result<()> {
    const NOTES: [&str; 6] = ["description", "comment", "comments", "note", "notes", "remarks"];
    let is_unknown =
        |key: &&String| known.split_whitespace().chain(NOTES).all(|known| known != *key);
    let Some(key) = keys.into_iter().find(is_unknown) else { return Ok(()) };
    bail!(
        "`{}` is not read, and may change verdicts; mend its spelling, or remove it to judge \
         without it",
        visible(key)
    )
}

/// Returns the error for a feature that casejudge lacks.
pub(in crate::formats) fn unsupported(feature: impl Display) -> Error {
    anyhow!(
        "{} is not supported, so the package is refused rather than misjudged; \
             --format plain reads only its cases",
        visible(&feature.to_string())
    )
}
