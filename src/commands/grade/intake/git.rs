//! The time of a repository's last commit.
//!
//! Running git would obey the student's settings, and a library would follow their links and
//! alternates. So this reads the one object itself: only plain files, and only so much of each.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::bufread::ZlibDecoder;

use crate::commands::grade::Time;
use crate::files::{has_extension, read_start};

const LARGEST_FILE: u64 = 64 << 20;
const LARGEST_OBJECT: u64 = 1 << 20;
const LONGEST_DELTA_CHAIN: usize = 64;

pub(super) fn is_repository(folder: &Path) -> bool {
    !folder.is_symlink()
        && folder.join(".git").symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Returns the committer's time of the commit that is checked out.
pub(super) fn last_commit_time(folder: &Path) -> Option<Time> {
    let git = Git(is_repository(folder).then(|| folder.canonicalize())?.ok()?.join(".git"));
    let commit = git.commit(&git.head()?)?;
    let commit = String::from_utf8_lossy(&commit);
    let mut headers = commit.lines().take_while(|line| !line.is_empty());
    let committer = headers.find(|line| line.starts_with("committer "))?;
    Time::from_unix(committer.rsplit(' ').nth(1)?.parse().ok()?)
}

/// The real path of a `.git` folder.
struct Git(PathBuf);

impl Git {
    fn open(&self, name: impl AsRef<Path>) -> Option<BufReader<File>> {
        let path = self.0.join(name).canonicalize().ok()?;
        let file = (path.starts_with(&self.0) && path.is_file()).then(|| File::open(path))?;
        file.ok().map(BufReader::new)
    }

    fn text(&self, name: &str) -> Option<String> {
        Some(
            String::from_utf8_lossy(&read_start(self.open(name)?, LARGEST_FILE).ok()?)
                .trim()
                .to_owned(),
        )
    }

    fn head(&self) -> Option<String> {
        let head = self.text("HEAD")?;
        let Some(branch) = head.strip_prefix("ref: ") else { return Some(head) };
        self.text(branch).or_else(|| {
            let packed = self.text("packed-refs")?;
            packed
                .lines()
                .find_map(|line| line.strip_suffix(branch)?.strip_suffix(' '))
                .map(Into::into)
        })
    }

    fn commit(&self, hex: &str) -> Option<Vec<u8>> {
        let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
        let id: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
        if let Some(loose) = self.open(format!("objects/{}/{}", hex.get(..2)?, &hex[2..])) {
            return inflate(loose);
        }
        self.0.join("objects/pack").read_dir().ok()?.flatten().find_map(|entry| {
            let path = Some(entry.path()).filter(|path| has_extension(path, &["idx"]))?;
            let index = read_start(self.open(&path)?, LARGEST_FILE).ok()?;
            let file = self.open(path.with_extension("pack"))?;
            let mut pack = GitPack { index, file, id_length: id.len() };
            pack.object(pack.find(&id)?, LONGEST_DELTA_CHAIN)
        })
    }
}

/// A pack of under 2 GiB with its index of version 2, as gitformat-pack(5) describes them.
struct GitPack {
    index: Vec<u8>,
    file: BufReader<File>,
    id_length: usize,
}

impl GitPack {
    /// Returns the object's offset.
    fn find(&self, id: &[u8]) -> Option<u64> {
        let table = self.index.strip_prefix(b"\xfftOc\0\0\0\x02")?;
        let word = |at: usize| Some(u32::from_be_bytes(*table.get(at..)?.first_chunk()?));
        let (count, ids) = (word(255 * 4)? as usize, 256 * 4);
        let place = table.get(ids..)?.chunks(id.len()).take(count).position(|bytes| bytes == id)?;
        // The ids are followed by as many checksums, and then the offsets.
        word(ids + count * (id.len() + 4) + place * 4).map(u64::from)
    }

    fn object(&mut self, offset: u64, deltas_left: usize) -> Option<Vec<u8>> {
        self.file.seek(SeekFrom::Start(offset)).ok()?;
        let base = match varint(&mut self.file)?[0] >> 4 & 7 {
            1 => return inflate(&mut self.file),
            6 => {
                let digits = varint(&mut self.file)?.into_iter().map(|byte| u64::from(byte & 0x7f));
                offset.checked_sub(digits.reduce(|sum, digit| (sum + 1) << 7 | digit)?)?
            }
            7 => {
                let id = read_start(&mut self.file, self.id_length as u64).ok();
                self.find(&id.filter(|bytes| !bytes.is_empty())?)?
            }
            _ => return None,
        };
        let delta = inflate(&mut self.file)?;
        patch(&self.object(base, deltas_left.checked_sub(1)?)?, &delta)
    }
}

fn patch(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let _sizes = (varint(&mut delta)?, varint(&mut delta)?);
    let mut object = Vec::new();
    while let Some(&command) = delta.split_off_first() {
        if command < 0x80 {
            object.extend_from_slice(delta.split_off(..usize::from(command))?);
            continue;
        }
        // Each of its bits says whether a byte of the offset or of the length follows.
        let mut bytes = [0; 8];
        for bit in (0..7).filter(|bit| command >> bit & 1 == 1) {
            bytes[bit] = *delta.split_off_first()?;
        }
        let both = u64::from_le_bytes(bytes);
        let length = if both >> 32 == 0 { 0x10000 } else { (both >> 32) as usize };
        object.extend_from_slice(base.get(both as u32 as usize..)?.get(..length)?);
        if object.len() as u64 > LARGEST_OBJECT {
            return None;
        }
    }
    Some(object)
}

/// Returns the bytes of a number, of which all but the last have their top bit set.
fn varint(input: &mut impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.last().is_none_or(|last| *last >= 0x80) {
        bytes.push(*read_start(&mut *input, 1).ok()?.first().filter(|_| bytes.len() < 8)?);
    }
    Some(bytes)
}

fn inflate(input: impl std::io::BufRead) -> Option<Vec<u8>> {
    read_start(ZlibDecoder::new(input), LARGEST_OBJECT).ok()
}

/// No object, delta, index or pack is a crash.
#[cfg(any(test, fuzzing))]
pub(crate) fn check_git_objects(bytes: &[u8]) {
    patch(&[7; 300], bytes);
    inflate(bytes);
    let mut file = tempfile::tempfile().expect("a scratch file");
    std::io::Write::write_all(&mut file, bytes).expect("room for it");
    let index = [b"\xfftOc\0\0\0\x02", bytes].concat();
    let mut pack = GitPack { index, file: BufReader::new(file), id_length: 20 };
    pack.find(&[0; 20]);
    pack.object(0, LONGEST_DELTA_CHAIN);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_delta_copies_and_inserts_and_a_damaged_one_is_no_crash(
            start in 0..100u8, length in 1..100u8, damaged: Vec<u8>,
        ) {
            let base = Vec::from_iter(0..=255u8);
            let expected = [&base[start.into()..][..length.into()], b"new"].concat();
            let delta = [&[0x80, 2, length + 3, 0x91, start, length, 3][..], b"new"].concat();
            prop_assert_eq!(patch(&base, &delta), Some(expected));
            patch(&base, &damaged);
        }
    }
}
