//! The entries of a zip.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::{CompressionMethod, ZipArchive};

use super::{ENCRYPTED, Member, Unpacker, damaged, names, unsupported};

type Archive = ZipArchive<BufReader<File>>;

pub(super) fn read(path: &Path, unpacker: &mut Unpacker<'_>) -> Result<()> {
    let mut archive = open(path)?;
    ensure!(!archive.has_duplicate_names(), "two entries have the same name; pack it again");
    for (index, name) in archive.file_names_raw().enumerate() {
        let entry = archive.by_index_data(index)?;
        ensure!(!entry.encrypted(), ENCRYPTED);
        let method = entry.compression();
        ensure!(
            matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated),
            unsupported(format!("it is compressed by another method than deflate ({method})"))
        );
        unpacker.declare(name, entry.size())?;
    }
    let names = decode_names(&archive)?;
    unpacker.begin(&names)?;
    for (index, name) in names.iter().enumerate() {
        let mut entry = archive.by_index(index).with_context(|| format!("the entry {name:?}"))?;
        let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        let item = if name.ends_with('/') {
            Member::Folder
        } else if entry.is_symlink() {
            Member::Link(&mut entry)
        } else {
            Member::File { content: &mut entry, is_executable }
        };
        unpacker.add(name, item)?;
    }
    Ok(())
}

/// Returns the names of its entries, without unpacking any.
pub(crate) fn names_in_zip(path: &Path) -> Result<Vec<String>> {
    decode_names(&open(path)?)
}

fn open(path: &Path) -> Result<Archive> {
    ZipArchive::new(BufReader::new(File::open(path)?)).map_err(|error| damaged("zip", error))
}

fn decode_names(archive: &Archive) -> Result<Vec<String>> {
    // The zip crate has already put a Unicode-path field in the raw name's place.
    let raw = Vec::from_iter(archive.file_names_raw());
    names::decode(&raw, |index| Ok(archive.by_index_data(index)?.name()?.into_owned()))
}
