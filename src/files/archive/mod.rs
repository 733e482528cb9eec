//! Unpacking untrusted archives. Each format only lists its entries; all are written here, under
//! the same rules.

mod links;
mod names;
mod seven_zip;
mod tar;
mod zip;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::links::Links;
pub(crate) use self::zip::names_in_zip;
use super::{Cannot, has_extension, read_start, start_of_file};
use crate::model::Diagnostic;
use crate::model::units::{GIB, MIB, show_size};

/// The last extension of each kind that is read.
const EXTENSIONS: [&str; 5] = ["zip", "7z", "tar", "tgz", "gz"];
const ENCRYPTED: &str = "it is encrypted; pack it again without a password";
const LONGEST_LINK: u64 = 4096;
/// For the names of an archive's entries together, which are held in memory.
const MOST_NAME_BYTES: u64 = 128 * MIB;

/// Returns an archive's name without its ending, and nothing for any other name.
pub(crate) fn stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.').filter(|_| has_extension(name, &EXTENSIONS))?;
    if !extension.eq_ignore_ascii_case("gz") {
        return Some(stem);
    }
    // Browsers and course systems number a second copy as `a.tar (1).gz` or `a.tar-1.gz`.
    let (stem, inner) = stem.rsplit_once('.')?;
    inner.get(..3)?.eq_ignore_ascii_case("tar").then_some(stem)
}

/// How much may still be unpacked. One budget can serve an archive and those within it.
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

/// Unpacks `archive` into a folder that is new or empty. After an error the folder may hold a part
/// of it. Only the outermost context of an error names `archive`.
pub(crate) fn unpack(archive: &Path, into: &Path, budget: &mut Budget) -> Result<()> {
    unpack_with(archive, into, budget, links::create)
}

/// Like [`unpack`], but no link is a reason to refuse the archive: each is made to lead nowhere.
pub(crate) fn unpack_with_dead_links(
    archive: &Path,
    into: &Path,
    budget: &mut Budget,
) -> Result<()> {
    unpack_with(archive, into, budget, links::create_dead)
}

type CreateLinks = fn(&Path, &Links) -> Result<()>;

fn unpack_with(
    archive: &Path,
    into: &Path,
    budget: &mut Budget,
    create: CreateLinks,
) -> Result<()> {
    let mut unpacker = Unpacker {
        into,
        limit: *budget,
        undeclared: *budget,
        budget,
        name_bytes: 0,
        folders: HashSet::new(),
        links: Links::new(),
    };
    // Links come last, so that nothing is ever written through one.
    let unpacked = read(archive, &mut unpacker).and_then(|()| create(into, &unpacker.links));
    unpacked.cannot("unpack", archive)
}

/// The first bytes tell the format, since people rename one kind of archive to another.
fn read(archive: &Path, unpacker: &mut Unpacker<'_>) -> Result<()> {
    const UNREAD_FORMATS: &[(&[u8], &str)] = &[
        (b"Rar!", "rar"),
        (b"\xfd7zXZ", "xz"),
        (b"BZh", "bzip2"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (b"ALZ\x01", "alz"),
        (b"EGGA", "egg"),
    ];
    ensure!(fs::metadata(archive)?.is_file(), "it is not a regular file");
    let start = start_of_file(archive, 262)?;
    if start.starts_with(b"PK\x03\x04") {
        zip::read(archive, unpacker)
    } else if start.starts_with(b"\x1f\x8b") {
        tar::read(|| Ok(flate2::read::MultiGzDecoder::new(File::open(archive)?)), unpacker)
    } else if start.starts_with(b"7z\xbc\xaf") {
        seven_zip::read(archive, unpacker)
    } else if let Some((_, name)) =
        UNREAD_FORMATS.iter().find(|(magic, _)| start.starts_with(magic))
    {
        bail!(unsupported(format!("it is a {name} archive, and {ONLY_THESE}")))
    } else if start.get(257..) == Some(b"ustar") || has_extension(archive, &["tar"]) {
        tar::read(|| File::open(archive).map(io::BufReader::new), unpacker)
    } else {
        zip::read(archive, unpacker)
    }
}

pub(crate) const ONLY_THESE: &str = "only zip, 7z, tar and tar.gz are read";

/// What an entry is.
enum Member<'a> {
    Folder,
    File {
        content: &'a mut dyn Read,
        is_executable: bool,
    },
    /// A symbolic link, with its target.
    Link(&'a mut dyn Read),
    /// A hard link: the file that an earlier entry of this name holds.
    CopyOf(&'a str),
}

struct Unpacker<'a> {
    into: &'a Path,
    budget: &'a mut Budget,
    /// The budget at the start, which errors name.
    limit: Budget,
    /// What the entries that were declared so far would leave of it.
    undeclared: Budget,
    name_bytes: u64,
    folders: HashSet<PathBuf>,
    /// Those that are still to be made.
    links: Links,
}

impl Unpacker<'_> {
    /// Counts an entry as the archive lists it, so that too much is refused before any is written.
    fn declare(&mut self, name: &[u8], size: u64) -> Result<()> {
        self.count_name(name)?;
        self.undeclared.spend(size, 1, self.limit)
    }

    fn count_name(&mut self, name: &[u8]) -> Result<()> {
        self.name_bytes += name.len() as u64;
        let most = || show_size(MOST_NAME_BYTES);
        ensure!(self.name_bytes <= MOST_NAME_BYTES, "its names take more than {}", most());
        Ok(())
    }

    /// Checks all names, and makes the folder for the entries.
    fn begin(&self, names: &[String]) -> Result<()> {
        names.iter().try_for_each(|name| names::to_path(name).map(drop))?;
        fs::create_dir_all(self.into)?;
        // A link that is already there could be written through.
        ensure!(fs::read_dir(self.into)?.next().is_none(), "the folder to hold it is not empty");
        Ok(())
    }

    fn add(&mut self, name: &str, item: Member<'_>) -> Result<()> {
        let path = names::to_path(name)?;
        if path.starts_with("__MACOSX") || path.as_os_str().is_empty() {
            return Ok(());
        }
        self.write(path, item).with_context(|| format!("the entry {name:?}"))
    }

    fn write(&mut self, path: PathBuf, item: Member<'_>) -> Result<()> {
        if !matches!(item, Member::Folder) {
            self.make_folders(path.parent().unwrap_or(&path))?;
            self.budget.spend(0, 1, self.limit)?;
        }
        let target = match item {
            Member::Folder => return self.make_folders(&path),
            Member::File { content, is_executable } => {
                return self.write_file(&path, content, if is_executable { 0o755 } else { 0o644 });
            }
            Member::Link(target) => read_start(target, LONGEST_LINK)?,
            Member::CopyOf(name) => {
                let earlier = File::open(self.into.join(names::to_path(name)?));
                let earlier = earlier.context("it is a link to no file of the archive")?;
                let mode = earlier.metadata()?.permissions().mode() & 0o755;
                return self.write_file(&path, earlier, mode);
            }
        };
        self.count_name(&target)?;
        match self.links.insert(path, names::link_target(&target)) {
            Some(_) => Err(name_collision(ErrorKind::AlreadyExists.into())),
            None => Ok(()),
        }
    }

    /// Removes any file or link of this name, to make way for a later one.
    fn remove(&mut self, name: &str) -> Result<()> {
        let path = names::to_path(name)?;
        if self.links.remove(&path).is_none() && self.into.join(&path).is_file() {
            fs::remove_file(self.into.join(path))?;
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

fn damaged(format: &str, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("it is not a {format}, or it is damaged or cut short ({cause})")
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
