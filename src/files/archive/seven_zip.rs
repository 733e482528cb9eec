//! The entries of a 7z archive.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Result, anyhow};
use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, Error, Password};

use super::{ENCRYPTED, Member, Unpacker, damaged, names, unsupported};

/// The library makes a record of 100 bytes for each file that a directory claims to have.
const DIRECTORY_KIB: usize = 32 << 10;
/// 7-Zip's highest level takes a dictionary of 256 MiB.
const DICTIONARY_KIB: usize = 400 << 10;
/// With this attribute, the upper half of the attributes is a Unix mode.
const HAS_UNIX_MODE: u32 = 0x8000;

pub(super) fn read(path: &Path, unpacker: &mut Unpacker<'_>) -> Result<()> {
    let (mut source, password) = (BufReader::new(File::open(path)?), Password::empty());
    let archive = Archive::read_with_memory_limit(&mut source, &password, DIRECTORY_KIB);
    let archive = archive.map_err(explain)?;
    for entry in &archive.files {
        unpacker.declare(entry.name.as_bytes(), entry.size)?;
    }
    unpacker
        .begin(&Vec::from_iter(archive.files.iter().map(|entry| names::normal(&entry.name))))?;
    for block in 0..archive.blocks.len() {
        let mut outcome = Ok(());
        BlockDecoder::new_with_memory_limit(
            1,
            DICTIONARY_KIB,
            block,
            &archive,
            &password,
            &mut source,
        )
        .for_each_entries(&mut |entry, content| {
            if entry.has_stream {
                outcome = add(entry, content, unpacker);
            }
            Ok(outcome.is_ok())
        })
        .map_err(explain)?;
        outcome?;
    }
    let mut empty = archive.files.iter().filter(|entry| !entry.has_stream && !entry.is_anti_item);
    empty.try_for_each(|entry| add(entry, &mut io::empty(), unpacker))
}

fn add(entry: &ArchiveEntry, content: &mut dyn Read, unpacker: &mut Unpacker<'_>) -> Result<()> {
    let attributes = if entry.has_windows_attributes { entry.windows_attributes } else { 0 };
    let mode = if attributes & HAS_UNIX_MODE == 0 { 0 } else { attributes >> 16 };
    let item = match mode & 0o170_000 {
        _ if entry.is_directory => Member::Folder,
        0o120_000 => Member::Link(content),
        _ => Member::File { content, is_executable: mode & 0o100 != 0 },
    };
    unpacker.add(&names::normal(&entry.name), item)?;
    // The next entry of the block starts where this one ends.
    io::copy(&mut content.take(entry.size), &mut io::sink())?;
    Ok(())
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::PasswordRequired => anyhow!(ENCRYPTED),
        Error::UnsupportedCompressionMethod(method) if method.contains("AES") => anyhow!(ENCRYPTED),
        Error::UnsupportedCompressionMethod(method) => {
            unsupported(format!("it is compressed by another method than LZMA ({method})")).into()
        }
        Error::MaxMemLimited { max_kb, .. } => {
            let most = max_kb >> 10;
            unsupported(format!("it takes more memory than the limit of {most} MiB")).into()
        }
        Error::Io(cause, _) => damaged("7z archive", cause),
        cause => damaged("7z archive", cause),
    }
}
