//! The entries of a tar archive. It has no directory, so it is read twice.

use std::cell::Cell;
use std::io::{self, Read};

use anyhow::{Result, ensure};
use tar::{Archive, Entry, EntryType};

use super::{Member, Unpacker, damaged, names};
use crate::files::decode_any;
use crate::model::units::MIB;

/// For all that describes one entry, which the library holds in memory, and for the padding at the end.
const LARGEST_HEADER: u64 = MIB;
/// A header up to this size does not count as content.
const USUAL_HEADER: u64 = 4096;

pub(super) fn read<R: Read>(
    open: impl Fn() -> io::Result<R>,
    unpacker: &mut Unpacker<'_>,
) -> Result<()> {
    let mut raw_names = Vec::new();
    each_entry(open()?, |entry, header_size| {
        let size = entry.size().saturating_add(header_size.saturating_sub(USUAL_HEADER));
        raw_names.push(entry.path_bytes().into_owned());
        unpacker.declare(&entry.path_bytes(), size)
    })?;
    let raw = Vec::from_iter(raw_names.iter().map(Vec::as_slice));
    let names = names::decode(&raw, |index| Ok(decode_any(raw[index])))?;
    unpacker.begin(&names)?;
    let mut names = names.iter();
    each_entry(open()?, |entry, _| {
        let name = names.next().ok_or_else(|| not_a_tar("it changed while it was read"))?;
        let target = entry.link_name_bytes().unwrap_or_default().into_owned();
        let earlier = names::normal(&decode_any(&target));
        let is_executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        let item = match entry.header().entry_type() {
            _ if name.ends_with('/') => Member::Folder,
            EntryType::Directory => Member::Folder,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                Member::File { content: entry, is_executable }
            }
            EntryType::Symlink => Member::Link(&mut &target[..]),
            // A file that was named twice is stored as a link to itself.
            EntryType::Link if names::to_path(&earlier)? == names::to_path(name)? => return Ok(()),
            EntryType::Link => Member::CopyOf(&earlier),
            // Devices, pipes, and what describes the archive as a whole.
            _ => return Ok(()),
        };
        // A file is updated by appending its new version.
        unpacker.remove(name)?;
        unpacker.add(name, item)
    })
}

/// `visit` also gets the size of the entry's header.
fn each_entry<R: Read>(
    source: R,
    mut visit: impl for<'a, 'b> FnMut(&mut Entry<'a, Rationed<'b, R>>, u64) -> Result<()>,
) -> Result<()> {
    let left = Cell::new(LARGEST_HEADER);
    let mut archive = Archive::new(Rationed { source, left: &left });
    for entry in archive.entries().map_err(not_a_tar)? {
        let mut entry = entry.map_err(not_a_tar)?;
        let header_size = LARGEST_HEADER - left.replace(u64::MAX);
        visit(&mut entry, header_size)?;
        io::copy(&mut entry, &mut io::sink()).map_err(not_a_tar)?;
        left.set(LARGEST_HEADER);
    }
    // The library takes a cut between two entries for the end, and gzip's checksum comes last.
    let padding = io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(not_a_tar)?;
    ensure!(padding > 0, not_a_tar("its end is missing"));
    Ok(())
}

fn not_a_tar(cause: impl std::fmt::Display) -> anyhow::Error {
    // The library quotes what it took for a name.
    damaged(
        "tar archive",
        crate::files::visible(cause.to_string().split(" when ").next().unwrap_or("")),
    )
}

/// A reader that fails once it has given as much as is `left`.
struct Rationed<'a, R> {
    source: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        let left = self.left.get().checked_sub(length as u64);
        self.left.set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(length)
    }
}
