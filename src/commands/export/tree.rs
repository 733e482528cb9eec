//! The files of an export, and writing them as a folder or a zip, whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::CompressionMethod::{Deflated, Stored};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::exec::Cancel;
use crate::files::platform::{Permission, owners_rights, writing};
use crate::files::{
    Cannot, Cleaned, DRAFT_PREFIX, draft_beside, folder_of, has_extension, is_inside, show_path,
};
use crate::model::names_a_folder;
use crate::suite::Source;

const SMALLEST_PACKED: u64 = 128;

#[derive(Clone, PartialEq)]
pub(super) enum TreeFile {
    /// A link is written as the file that it leads to.
    Copy(PathBuf),
    /// A copy without BOM and CR, as the judge would read it.
    CleanCopy(PathBuf),
    Bytes(Vec<u8>),
    Executable(Vec<u8>),
    Folder,
}

impl TreeFile {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::Bytes(text.into().into_bytes())
    }

    pub(super) fn of(source: &Source) -> Self {
        match source {
            Source::File(path) => Self::Copy(path.clone()),
            Source::Text(text) => Self::text(&**text),
        }
    }

    /// Returns one of the files or folders that a program is given.
    pub(super) fn given(name: &Path, source: &Source) -> Self {
        if names_a_folder(name) { Self::Folder } else { Self::of(source) }
    }

    pub(super) fn cleaned(self) -> Self {
        match self {
            Self::Copy(path)
                if crate::files::Content::open(&path).is_ok_and(|file| !file.is_binary()) =>
            {
                Self::CleanCopy(path)
            }
            Self::Bytes(bytes) => Self::Bytes(crate::files::clean(&bytes).into_owned()),
            other => other,
        }
    }

    pub(super) fn open(&self) -> Result<Box<dyn Read + '_>> {
        let open = |path| File::open(path).cannot("read", path);
        Ok(match self {
            Self::Copy(path) => Box::new(open(path)?),
            Self::CleanCopy(path) => Box::new(Cleaned::new(open(path)?)),
            Self::Bytes(bytes) | Self::Executable(bytes) => Box::new(&bytes[..]),
            Self::Folder => Box::new(io::empty()),
        })
    }

    pub(super) fn size(&self) -> u64 {
        match self {
            Self::Copy(path) | Self::CleanCopy(path) => {
                path.metadata().map_or(0, |metadata| metadata.len())
            }
            Self::Bytes(bytes) | Self::Executable(bytes) => bytes.len() as u64,
            Self::Folder => 0,
        }
    }

    fn permission(&self) -> Permission {
        let is_executable = match self {
            Self::Copy(path) => {
                path.metadata().is_ok_and(|metadata| matches!(owners_rights(&metadata), [_, true]))
            }
            Self::Executable(_) | Self::Folder => true,
            Self::CleanCopy(_) | Self::Bytes(_) => false,
        };
        if is_executable { Permission::Program } else { Permission::Data }
    }
}

#[derive(Default)]
pub(crate) struct Tree(BTreeMap<PathBuf, TreeFile>);

impl Tree {
    pub(super) fn add(&mut self, name: impl AsRef<Path>, item: TreeFile) -> Result<()> {
        let name = name.as_ref();
        ensure!(is_inside(name), "{} cannot be the name of an exported file", show_path(name));
        let taken = self.0.entry(name.to_owned()).or_insert(item.clone());
        ensure!(*taken == item, "two files would be exported as {}; rename one", show_path(name));
        Ok(())
    }

    pub(super) fn add_below(&mut self, folder: impl AsRef<Path>, other: Self) -> Result<()> {
        other.0.into_iter().try_for_each(|(name, item)| self.add(folder.as_ref().join(name), item))
    }

    /// Returns the user's files that it copies.
    pub(super) fn originals(&self) -> impl Iterator<Item = &Path> {
        self.0.values().filter_map(|item| match item {
            TreeFile::Copy(path) | TreeFile::CleanCopy(path) => Some(path.as_path()),
            _ => None,
        })
    }

    pub(super) fn write_into(&self, folder: &Path, cancel: &Cancel) -> Result<()> {
        for (name, item) in &self.0 {
            cancel.check()?;
            let path = folder.join(name);
            let write = || {
                if *item == TreeFile::Folder {
                    return Ok(fs::create_dir_all(&path)?);
                }
                fs::create_dir_all(folder_of(&path))?;
                let mut file = writing(item.permission()).create_new(true).open(&path)?;
                io::copy(&mut item.open()?, &mut file)?;
                anyhow::Ok(())
            };
            write().with_context(|| show_path(name))?;
        }
        Ok(())
    }

    fn write_zip(&self, file: &File, cancel: &Cancel) -> Result<()> {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for (name, item) in &self.0 {
            cancel.check()?;
            let text = name.to_str().filter(|text| !text.contains('\\')).with_context(|| {
                format!("a zip cannot hold the name {}; export to a folder", show_path(name))
            })?;
            // Packing the judge's own binary, or thousands of tiny files, would take most of the
            // time and save little.
            let size = item.size();
            let is_stored = matches!(item, TreeFile::Executable(_)) || size < SMALLEST_PACKED;
            let options = SimpleFileOptions::default()
                .compression_method(if is_stored { Stored } else { Deflated })
                .unix_permissions(item.permission() as u32)
                .large_file(size >= u64::from(u32::MAX / 2));
            if *item == TreeFile::Folder {
                zip.add_directory(text, options)?;
            } else {
                zip.start_file(text, options)?;
                io::copy(&mut item.open()?, &mut zip)?;
            }
        }
        Ok(zip.finish()?.into_inner().map_err(io::Error::from)?.sync_data()?)
    }
}

/// A place that is free to take an export.
pub(crate) struct Target<'a> {
    path: &'a Path,
    pub is_zip: bool,
}

impl<'a> Target<'a> {
    pub(crate) fn check(path: &'a Path) -> Result<Self> {
        let (shown, folder) = (show_path(path), folder_of(path));
        let is_zip = has_extension(path, &["zip"]);
        let is_empty_folder = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            path.symlink_metadata().is_err() || (is_empty_folder && !is_zip),
            "{shown} already exists, and is never overwritten; remove it, or give another --out"
        );
        ensure!(folder.is_dir(), "there is no folder {}; create it first", show_path(folder));
        Ok(Self { path, is_zip })
    }

    /// Whether it lies in `folder`, at any depth.
    pub(crate) fn is_within(&self, folder: &Path) -> bool {
        let real = folder_of(self.path).canonicalize().ok().zip(folder.canonicalize().ok());
        real.is_some_and(|(own, folder)| own.starts_with(folder))
    }

    pub(crate) fn write(&self, tree: &Tree, cancel: &Cancel) -> Result<()> {
        let written = if self.is_zip {
            self.write_zip(tree, cancel)
        } else {
            self.write_folder(tree, cancel)
        };
        cancel.check().or_else(|stop| if written.is_ok() { Ok(()) } else { Err(stop) })?;
        written.cannot("write", self.path)
    }

    fn write_zip(&self, tree: &Tree, cancel: &Cancel) -> Result<()> {
        let draft = draft_beside(self.path)?;
        tree.write_zip(draft.as_file(), cancel)?;
        draft.persist_noclobber(self.path)?;
        Ok(())
    }

    fn write_folder(&self, tree: &Tree, cancel: &Cancel) -> Result<()> {
        // A folder that exists is filled and not replaced, as a shell may be in it.
        let exists = self.path.is_dir();
        let place = if exists { self.path } else { folder_of(self.path) };
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(place)?;
        let whole = draft.path().join("export");
        tree.write_into(&whole, cancel)?;
        if !exists {
            return Ok(fs::rename(whole, self.path)?);
        }
        for entry in fs::read_dir(whole)? {
            let entry = entry?;
            fs::rename(entry.path(), self.path.join(entry.file_name()))?;
        }
        Ok(())
    }
}
