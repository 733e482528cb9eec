//! The SUITE argument, as a folder on disk and as the user knows it.

use std::cell::OnceCell;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::files::archive::{self, Budget};
use crate::files::{
    LARGEST_TEXT_FILE, clean, has_extension, is_ignored_name, natural_order, scratch_folder,
    show_path,
};
use crate::formats::loader::{FolderFormat, Formats};
use crate::formats::problem_toml::FILE as SETTINGS_FILE;
use crate::formats::settings_file::{parse_yaml, read_settings};
use crate::model::units::{abridged_list, show_size};
use crate::suite::names::file_name;

pub(in crate::formats) const ARCHIVES: [&str; 6] = ["zip", "7z", "tar", "tgz", "gz", "kpp"];

pub(in crate::formats) struct Origin {
    /// What to search, as an absolute path.
    pub folder: PathBuf,
    /// What `folder` is called in messages.
    given: PathBuf,
    /// What `folder` is called as a suite.
    pub name: String,
    /// The real path of the archive, if it was one.
    pub archive: Option<PathBuf>,
    pub unpacked: Option<Arc<TempDir>>,
    /// Real paths of folders that are known to hold no cases.
    pub skipped: Vec<PathBuf>,
    pub formats: Formats,
    has_plain_cases: OnceCell<bool>,
}

impl Origin {
    pub(in crate::formats) fn open(path: &Path, formats: Formats) -> Result<Self> {
        let unreadable = || format!("cannot open the suite {}", show_path(path));
        let metadata = fs::metadata(path).with_context(unreadable)?;
        if !metadata.is_dir() {
            return Self::unpack(path, formats);
        }
        let folder = absolute(path).with_context(unreadable)?;
        let name = file_name(&folder);
        Ok(Self::new(folder, path.to_owned(), name, formats))
    }

    fn new(folder: PathBuf, given: PathBuf, name: String, formats: Formats) -> Self {
        let (archive, unpacked, skipped, has_plain_cases) = Default::default();
        Self { folder, given, name, archive, unpacked, skipped, formats, has_plain_cases }
    }

    fn unpack(zip: &Path, formats: Formats) -> Result<Self> {
        let unpacked = scratch_folder()?;
        let mut folder = unpacked.path().canonicalize()?;
        if let Err(error) = archive::unpack(zip, &folder, &mut { Budget::SUITE }) {
            // Most likely a program or a case file, given in the suite's place.
            if has_extension(zip, &ARCHIVES) {
                return Err(error);
            }
            if has_extension(zip, &["json"]) {
                bail!("{error:#}\nfor Classroom 50, give a folder that holds it as tests.json");
            }
            bail!("{error:#}\nthe suite comes first, and is a folder or a zip of cases");
        }
        let mut given = zip.to_owned();
        let whole = file_name(zip);
        let mut name =
            archive::stem(&whole).map_or_else(|| file_name(&zip.with_extension("")), Into::into);
        let mut entries =
            fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        entries.retain(|path| !formats.ignores(&file_name(path)));
        if let [only] = &entries[..]
            && only.is_dir()
        {
            name = file_name(only);
            given.push(&name);
            folder.clone_from(only);
        }
        let (archive, unpacked) = (Some(zip.canonicalize()?), Some(Arc::new(unpacked)));
        Ok(Self { archive, unpacked, ..Self::new(folder, given, name, formats) })
    }

    /// Returns the format that makes a folder a suite of its own. A course system's tests do not
    /// claim the folders below them, and do not join a search that finds plain cases.
    pub(in crate::formats) fn format_of(&self, folder: &Path) -> Option<&'static FolderFormat> {
        let has_plain_cases = || (self.formats.holds_plain_cases)(&self.folder);
        self.formats.of_folder(folder).filter(|format| {
            format.course_file.is_none()
                || (folder.starts_with(&self.folder)
                    && !self.has_plain_cases.get_or_init(has_plain_cases))
        })
    }

    pub(in crate::formats) fn skips(&self, folder: &Path) -> bool {
        !self.skipped.is_empty()
            && folder.canonicalize().is_ok_and(|real| self.skipped.contains(&real))
    }

    /// A path for a message: as the user would type it, and never a temporary one.
    pub(in crate::formats) fn show(&self, path: &Path) -> String {
        match path.strip_prefix(&self.folder) {
            Ok(rest) if rest.as_os_str().is_empty() => show_path(&self.given),
            Ok(rest) => show_path(&self.given.join(rest)),
            Err(_) => show_path(path),
        }
    }

    /// The first few of many paths.
    pub(in crate::formats) fn show_some(
        &self,
        paths: impl ExactSizeIterator<Item: AsRef<Path>>,
    ) -> String {
        abridged_list(paths.map(|path| self.show(path.as_ref())), 10)
    }
}

/// Keeps the names of links, unless `..` makes them misleading.
fn absolute(path: &Path) -> std::io::Result<PathBuf> {
    if path.components().any(|part| part == Component::ParentDir) {
        return path.canonicalize();
    }
    Ok(std::path::absolute(path)?.components().collect())
}

/// Whether anyone can leave a file in the folder, as in /tmp.
pub(in crate::formats) fn is_public(folder: &Path) -> bool {
    folder.metadata().is_ok_and(|metadata| crate::files::platform::is_sticky(&metadata))
}

/// A file of settings, however an editor saved it.
pub(crate) fn read_text(path: &Path, shown: &str) -> Result<String> {
    // A comment in a legacy encoding does no harm.
    Ok(String::from_utf8_lossy(&read_cleaned(path, shown)?).into_owned())
}

pub(in crate::formats) fn read_cleaned(path: &Path, shown: &str) -> Result<Vec<u8>> {
    let unreadable = || format!("cannot read {shown}");
    let metadata = fs::metadata(path).with_context(unreadable)?;
    ensure!(metadata.is_file(), "{shown} is not a file");
    ensure!(
        metadata.len() <= LARGEST_TEXT_FILE,
        "{shown} is larger than the limit of {}",
        show_size(LARGEST_TEXT_FILE)
    );
    Ok(clean(&fs::read(path).with_context(unreadable)?).into_owned())
}

pub(in crate::formats) fn read_yaml(path: &Path, shown: &str) -> Result<serde_json::Value> {
    parse_yaml(&read_settings(path, shown)?).with_context(|| format!("{shown} is not valid YAML"))
}

/// Returns what a folder holds in natural order, but for what has an ignored name.
pub(in crate::formats) fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| !is_ignored_name(&file_name(path)));
    paths.sort_by(|a, b| natural_order(&file_name(a), &file_name(b)));
    Ok(paths)
}

pub(in crate::formats) fn is_suite(origin: &Origin, folder: &Path) -> bool {
    folder.join(SETTINGS_FILE).symlink_metadata().is_ok() || origin.format_of(folder).is_some()
}
