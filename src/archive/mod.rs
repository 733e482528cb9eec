//! Unpacking untrusted zips.

mod links;
mod names;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use zip::{CompressionMethod, ZipArchive};

use self::links::Links;
use crate::model::Diagnostic;
use crate::model::units::{GIB, show_size};
use crate::text::Cannot;

const LONGEST_LINK: u64 = 4096;

/// How much may still be unpacked. One budget can serve a zip and the zips within it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Budget {
    pub bytes: u64,
    /// Files, folders and links.
    pub entries: u64,
}

impl Budget {
    pub(crate) const SUITE: Self = Self { bytes: 4 * GIB, entries: 500_000 };

    fn spend(&mut self, bytes: u64, entries: u64, limit: Self) -> Result<()> {
        let too_much = |limit| {
            Diagnostic::from(format!("it holds more than the limit of {limit}"))
                .advice("; unpack it yourself if you trust it")
        };
        self.bytes =
            self.bytes.checked_sub(bytes).ok_or_else(|| too_much(show_size(limit.bytes)))?;
        self.entries = (self.entries.checked_sub(entries))
            .ok_or_else(|| too_much(format!("{} files and folders", limit.entries)))?;
        Ok(())
    }
}

/// Unpacks `zip` into a folder that is new or empty. After an error the folder may hold a part of it.
/// Only the outermost context of an error names `zip`.
pub(crate) fn unpack(zip: &Path, into: &Path, budget: &mut Budget) -> Result<()> {
    unpack_with(zip, into, budget, links::create)
}

/// Like [`unpack`], but no link is a reason to refuse the zip: each is made to lead nowhere.
pub(crate) fn unpack_with_dead_links(zip: &Path, into: &Path, budget: &mut Budget) -> Result<()> {
    unpack_with(zip, into, budget, links::create_dead)
}

type CreateLinks = fn(&Path, &Links) -> Result<()>;

fn unpack_with(zip: &Path, into: &Path, budget: &mut Budget, create: CreateLinks) -> Result<()> {
    let mut unpacker = Unpacker { into, limit: *budget, budget, folders: HashSet::new() };
    // Links come last, so that nothing is ever written through one.
    let unpacked = unpacker.write_entries(zip).and_then(|links| create(into, &links));
    unpacked.cannot("unpack", zip)
}

struct Unpacker<'a> {
    into: &'a Path,
    budget: &'a mut Budget,
    /// The budget at the start, which errors name.
    limit: Budget,
    folders: HashSet<PathBuf>,
}

impl Unpacker<'_> {
    /// Writes the files and folders, and returns the links that are still to be made.
    fn write_entries(&mut self, zip: &Path) -> Result<Links> {
        let mut archive = open(zip)?;
        self.check_directory(&archive)?;
        let names = names::decode(&archive)?;
        let paths = names.iter().map(|name| names::to_path(name)).collect::<Result<Vec<_>>>()?;
        fs::create_dir_all(self.into)?;
        // A link that is already there could be written through.
        ensure!(fs::read_dir(self.into)?.next().is_none(), "the folder to hold it is not empty");
        let mut links = Links::new();
        for (index, (name, path)) in names.iter().zip(paths).enumerate() {
            if path.starts_with("__MACOSX") || path.as_os_str().is_empty() {
                continue;
            }
            let in_entry = || format!("the entry {name:?}");
            if name.ends_with('/') {
                self.make_folders(&path).with_context(in_entry)?;
                continue;
            }
            self.make_folders(path.parent().unwrap_or(&path)).with_context(in_entry)?;
            self.budget.spend(0, 1, self.limit)?;
            let entry = archive.by_index(index).with_context(in_entry)?;
            if entry.is_symlink() {
                let mut target = Vec::new();
                entry.take(LONGEST_LINK).read_to_end(&mut target).with_context(in_entry)?;
                if links.insert(path, names::link_target(&target)).is_some() {
                    return Err(name_collision(ErrorKind::AlreadyExists.into()).context(in_entry()));
                }
            } else {
                let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
                let mode = if is_executable { 0o755 } else { 0o644 };
                self.write_file(&path, entry, mode).with_context(in_entry)?;
            }
        }
        Ok(links)
    }

    /// Refuses, before anything is written, an archive whose own directory shows it to be unusable.
    fn check_directory(&self, archive: &Archive) -> Result<()> {
        ensure!(!archive.has_duplicate_names(), "two entries have the same name; pack it again");
        let mut declared = *self.budget;
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index)?;
            ensure!(!entry.encrypted(), "it is encrypted; pack it again without a password");
            let method = entry.compression();
            ensure!(
                matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated),
                unsupported(format!("it is compressed by another method than deflate ({method})"))
            );
            declared.spend(entry.size(), 1, self.limit)?;
        }
        Ok(())
    }

    fn make_folders(&mut self, path: &Path) -> Result<()> {
        let is_missing =
            |folder: &&Path| !folder.as_os_str().is_empty() && !self.folders.contains(*folder);
        let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
        for folder in missing.into_iter().rev() {
            self.budget.spend(0, 1, self.limit)?;
            fs::create_dir(self.into.join(folder)).map_err(name_collision)?;
            self.folders.insert(folder.to_owned());
        }
        Ok(())
    }

    fn write_file(&mut self, path: &Path, content: impl Read, mode: u32) -> Result<()> {
        let mut options = File::options();
        options.write(true).create_new(true).mode(mode);
        let mut file = options.open(self.into.join(path)).map_err(name_collision)?;
        // Declared sizes can lie, and what a broken entry wrote counts too.
        let allowed = self.budget.bytes.saturating_add(1);
        let mut content = content.take(allowed);
        let copied = io::copy(&mut content, &mut file);
        self.budget.spend(allowed - content.limit(), 0, self.limit)?;
        copied?;
        Ok(())
    }
}

type Archive = ZipArchive<BufReader<File>>;

fn open(zip: &Path) -> Result<Archive> {
    const OTHER_FORMATS: &[(&[u8], &str)] = &[
        (b"Rar!", "rar"),
        (b"7z\xbc\xaf", "7z"),
        (b"\x1f\x8b", "gzip"),
        (b"\xfd7zXZ", "xz"),
        (b"BZh", "bzip2"),
        (b"ALZ\x01", "alz"),
        (b"EGGA", "egg"),
    ];
    ensure!(fs::metadata(zip)?.is_file(), "it is not a regular file");
    let file = File::open(zip)?;
    let mut start = Vec::new();
    (&file).take(8).read_to_end(&mut start)?;
    if let Some((_, format)) = OTHER_FORMATS.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!(unsupported(format!("it is a {format} archive, and only zips are read")));
    }
    ZipArchive::new(BufReader::new(file))
        .map_err(|error| anyhow!("it is not a zip, or it is damaged or cut short ({error})"))
}

pub(crate) fn unsupported(reason: String) -> Diagnostic {
    Diagnostic::from(reason).advice("; unpack it yourself")
}

fn name_collision(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::AlreadyExists => anyhow!("another entry has the same name; rename one"),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests;
