//! Files that are no builds, but are kept in the cache as builds are, out of every program's sight.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Builder;
use super::cache::Entry;

/// A folder in the cache. It is not evicted while this is held.
pub(crate) struct Stored(Entry);

impl Stored {
    pub(crate) fn folder(&self) -> &Path {
        &self.0.path
    }
}

impl Builder {
    /// Returns the folder of `key`. If that is absent or damaged, `fill` writes what `make` returns.
    pub(crate) fn stored<T>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<T>,
        fill: impl FnOnce(T, &Path) -> Result<()>,
    ) -> Result<Stored> {
        if let Some(entry) = self.cache.find(key)? {
            return Ok(Stored(entry));
        }
        let made = make()?;
        self.cache.store(key, |folder| fill(made, folder)).map(Stored)
    }

    /// Without a writable home this is a temporary folder, which the policy does not know of.
    pub(crate) fn cache_folder(&self) -> Result<PathBuf> {
        self.cache.folder().map(Path::to_owned)
    }
}
