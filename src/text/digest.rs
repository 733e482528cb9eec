//! Naming things by their content.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::show_path;

/// A hash of a sequence of parts, in which the parts' bounds count too.
#[derive(Clone, Default)]
pub(crate) struct Digest(blake3::Hasher);

impl Digest {
    pub(crate) fn add(&mut self, part: impl AsRef<[u8]>) {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes()).update(part);
    }

    pub(crate) fn add_file(&mut self, path: &Path) -> Result<()> {
        let hash = hash_file(path);
        self.add(hash.with_context(|| format!("cannot read {}", show_path(path)))?.as_bytes());
        Ok(())
    }

    /// 128 bits, as hexadecimal digits.
    pub(crate) fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

pub(crate) fn hash_file(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}
