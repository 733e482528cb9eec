//! Naming things by their content.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::Result;

use super::Cannot;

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
        self.add(hash.cannot("read", path)?.as_bytes());
        Ok(())
    }

    pub(crate) fn add_named(&mut self, name: &Path, bytes: &[u8]) {
        self.add(name.as_os_str().as_encoded_bytes());
        self.add(bytes);
    }

    /// 128 bits, as hexadecimal digits.
    pub(crate) fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

/// Names plain data by all its fields.
pub(crate) fn digest_of(key: &impl serde::Serialize) -> Result<String> {
    let mut digest = Digest::default();
    digest.add(serde_json::to_vec(key)?);
    Ok(digest.finish())
}

pub(crate) fn hash_file(path: &Path) -> io::Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}
