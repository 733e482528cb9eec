//! The SUITE argument, as a folder on disk and as the user knows it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use unicode_normalization::UnicodeNormalization;

use super::formats::{self, FolderFormat, Formats, course};
use super::settings_file::{parse_yaml, read_settings};
use crate::archive::{self, Budget};
use crate::model::units::{abridged_list, show_size};
use crate::text::{
    LARGEST_TEXT_FILE, clean, decode, has_extension, is_ignored_name, natural_order,
    scratch_folder, show_path,
};

pub(super) const ARCHIVES: [&str; 6] = ["zip", "7z", "tar", "tgz", "gz", "kpp"];

#[derive(Default)]
pub(super) struct Origin {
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
    pub(super) fn open(path: &Path) -> Result<Self> {
        let unreadable = || format!("cannot open the suite {}", show_path(path));
        let metadata = fs::metadata(path).with_context(unreadable)?;
        if !metadata.is_dir() {
            return Self::unpack(path);
        }
        let folder = absolute(path).with_context(unreadable)?;
        let name = file_name(&folder);
        Ok(Self { folder, given: path.to_owned(), name, ..Self::default() })
    }

    fn unpack(zip: &Path) -> Result<Self> {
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
        entries.retain(|path| !formats::is_ignored(&file_name(path)));
        if let [only] = &entries[..]
            && only.is_dir()
        {
            name = file_name(only);
            given.push(&name);
            folder.clone_from(only);
        }
        let (archive, unpacked) = (Some(zip.canonicalize()?), Some(Arc::new(unpacked)));
        Ok(Self { folder, given, name, archive, unpacked, ..Self::default() })
    }

    /// Returns the format that makes a folder a suite of its own. A course system's tests do not
    /// claim the folders below them, and do not join a search that finds plain cases.
    pub(super) fn format_of(&self, folder: &Path) -> Option<&'static FolderFormat> {
        let has_plain_cases = || course::holds_plain_cases(&self.folder);
        self.formats.of_folder(folder).filter(|format| {
            !course::is_course_format(format.name)
                || (folder.starts_with(&self.folder)
                    && !self.has_plain_cases.get_or_init(has_plain_cases))
        })
    }

    pub(super) fn skips(&self, folder: &Path) -> bool {
        !self.skipped.is_empty()
            && folder.canonicalize().is_ok_and(|real| self.skipped.contains(&real))
    }

    /// A path for a message: as the user would type it, and never a temporary one.
    pub(super) fn show(&self, path: &Path) -> String {
        match path.strip_prefix(&self.folder) {
            Ok(rest) if rest.as_os_str().is_empty() => show_path(&self.given),
            Ok(rest) => show_path(&self.given.join(rest)),
            Err(_) => show_path(path),
        }
    }

    /// The first few of many paths.
    pub(super) fn show_some(&self, paths: impl ExactSizeIterator<Item: AsRef<Path>>) -> String {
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
pub(super) fn is_public(folder: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    folder.metadata().is_ok_and(|it| it.permissions().mode() & STICKY != 0)
}

/// A file of settings, however an editor saved it.
pub(crate) fn read_text(path: &Path, shown: &str) -> Result<String> {
    // A comment in a legacy encoding does no harm.
    Ok(String::from_utf8_lossy(&read_cleaned(path, shown)?).into_owned())
}

pub(super) fn read_cleaned(path: &Path, shown: &str) -> Result<Vec<u8>> {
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

pub(super) fn read_yaml(path: &Path, shown: &str) -> Result<serde_json::Value> {
    parse_yaml(&read_settings(path, shown)?).with_context(|| format!("{shown} is not valid YAML"))
}

/// Returns what a folder holds in natural order, but for what has an ignored name.
pub(super) fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| !is_ignored_name(&file_name(path)));
    paths.sort_by(|a, b| natural_order(&file_name(a), &file_name(b)));
    Ok(paths)
}

/// One spelling for a name, whichever system stored it.
pub(super) fn normalize(name: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(name) {
        Ok(text) if text.is_ascii() => Cow::Borrowed(text),
        _ => Cow::Owned(decode(name).nfc().collect()),
    }
}

pub(super) fn file_name(path: &Path) -> String {
    normalize(path.file_name().unwrap_or(path.as_os_str()).as_encoded_bytes()).into_owned()
}

/// The name of `path` within `root`, which it was joined to.
pub(super) fn name_in<'a>(root: &Path, path: &'a Path) -> Cow<'a, str> {
    let rest = &path.as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
    normalize(rest.strip_prefix(b"/").unwrap_or(rest))
}
