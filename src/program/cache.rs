//! Finished builds and generated cases, kept between runs and out of every program's sight.
//!
//! An entry is a folder that appears by a rename, so it is whole or absent. Whoever uses it holds a
//! shared lock on it, and eviction takes only entries that nobody holds. One that no longer matches
//! its manifest is thrown away.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::manifest;
use crate::files::platform::{check_writable, identity_of, make_private_folder};
use crate::files::{Stamps, path_in, show_path};
use crate::model::units::{GIB, parse_size};

const UNFINISHED: &str = ".unfinished-";
/// An unfinished entry this old was left by a judge that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

pub(crate) struct Cache {
    location: PathBuf,
    most_bytes: u64,
    folder: OnceLock<Option<(PathBuf, Option<TempDir>)>>,
    has_grown: AtomicBool,
}

/// It is not evicted while this is held.
pub(crate) struct CacheEntry {
    pub path: PathBuf,
    /// Its files, as they were when they matched the manifest.
    pub stamps: Stamps,
    _lock: File,
}

impl Cache {
    pub(super) fn new() -> Result<Self> {
        let user_cache =
            || path_in("XDG_CACHE_HOME").or(std::env::home_dir().map(|home| home.join(".cache")));
        let base =
            path_in("CASEJUDGE_CACHE").or(user_cache().map(|folder| folder.join("casejudge")));
        let limit =
            std::env::var("CASEJUDGE_CACHE_LIMIT").ok().map(|text| parse_size(&text)).transpose();
        Ok(Self {
            // A folder of its own, since eviction deletes whatever it finds there.
            location: base.unwrap_or_else(|| "/nonexistent".into()).join("casejudge-builds"),
            most_bytes: limit
                .map_err(|error| anyhow!("CASEJUDGE_CACHE_LIMIT: {error}"))?
                .unwrap_or(GIB),
            folder: OnceLock::new(),
            has_grown: AtomicBool::new(false),
        })
    }

    pub(super) fn location(&self) -> &Path {
        &self.location
    }

    /// Without a writable home this is a temporary folder, which the policy does not know of.
    pub(crate) fn folder(&self) -> Result<&Path> {
        let own = || {
            make_private_folder(&self.location).ok()?;
            check_writable(&self.location).ok()?;
            Some((self.location.canonicalize().ok()?, None))
        };
        let temporary =
            || tempfile::tempdir().ok().map(|folder| (folder.path().to_owned(), Some(folder)));
        let folder = self.folder.get_or_init(|| own().or_else(temporary)).as_ref();
        folder.map(|(path, _)| path.as_path()).with_context(|| {
            let location = show_path(&self.location);
            format!("cannot write to {location}; point CASEJUDGE_CACHE at another folder")
        })
    }

    /// A quick guess at whether [`Self::find`] would find it.
    pub(super) fn has(&self, key: &str) -> bool {
        self.folder().is_ok_and(|folder| folder.join(key).exists())
    }

    pub(super) fn find(&self, key: &str) -> Result<Option<CacheEntry>> {
        let path = self.folder()?.join(key);
        let lock = match File::open(&path) {
            Ok(lock) => lock,
            Err(error) => {
                if error.kind() == io::ErrorKind::PermissionDenied {
                    discard(&path);
                }
                return Ok(None);
            }
        };
        // Some network file systems have no locks. Eviction cannot take one there either.
        let _ = lock.lock_shared();
        let locked = identity_of(&lock.metadata()?);
        let is_still_there = || path.metadata().is_ok_and(|now| identity_of(&now) == locked);
        let stamps = Stamps::of(&path);
        let is_whole = manifest::holds(&path, key);
        if !is_still_there() {
            return Ok(None);
        }
        if !is_whole {
            log::debug!("the build {} is damaged", path.display());
            discard(&path);
            return Ok(None);
        }
        let _ = lock.set_modified(SystemTime::now());
        Ok(Some(CacheEntry { path, stamps, _lock: lock }))
    }

    /// Returns the entry of `key`. If that is absent or damaged, `fill` writes what `make` returns.
    pub(crate) fn find_or_store<T>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<T>,
        fill: impl FnOnce(T, &Path) -> Result<()>,
    ) -> Result<CacheEntry> {
        let store = || make().and_then(|made| self.store(key, |folder| fill(made, folder)));
        self.find(key)?.map_or_else(store, Ok)
    }

    pub(super) fn store(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<CacheEntry> {
        let folder = self.folder()?;
        let failed = || format!("cannot store a build in {}", show_path(folder));
        // It may have been deleted since the judge started.
        make_private_folder(folder).with_context(failed)?;
        let unfinished =
            tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(folder).with_context(failed)?;
        fill(unfinished.path()).with_context(failed)?;
        manifest::write(unfinished.path(), key).with_context(failed)?;
        let lock = File::open(unfinished.path())?;
        let _ = lock.lock_shared();
        self.has_grown.store(true, Ordering::Relaxed);
        let path = folder.join(key);
        match fs::rename(unfinished.path(), &path) {
            Ok(()) => Ok(CacheEntry { stamps: Stamps::of(&path), path, _lock: lock }),
            // Another judge finished the same build first.
            Err(error) => self.find(key)?.ok_or(error).with_context(failed),
        }
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    fn evict(&self, folder: &Path) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut entries: Vec<(SystemTime, PathBuf)> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        entries.sort();
        let mut kept = 0;
        for (used, path) in entries.into_iter().rev() {
            let files = walkdir::WalkDir::new(&path).into_iter().flatten();
            kept +=
                files.map(|file| file.metadata().map_or(0, |metadata| metadata.len())).sum::<u64>();
            let is_unfinished =
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED));
            let is_due = if is_unfinished {
                used.elapsed().is_ok_and(|age| age > ABANDONED)
            } else {
                kept > self.most_bytes
            };
            if is_due
                && let Ok(lock) = File::open(&path)
                && lock.try_lock().is_ok()
            {
                discard(&path);
            }
        }
    }
}

/// It is moved aside first, so that nobody finds half an entry.
fn discard(path: &Path) {
    let aside = path.with_file_name(format!("{UNFINISHED}{:x}", fastrand::u64(..)));
    if fs::rename(path, &aside).is_ok() {
        let _ = fs::remove_dir_all(&aside).or_else(|_| fs::remove_file(&aside));
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.has_grown.get_mut()
            && let Ok(folder) = self.folder()
        {
            self.evict(folder);
        }
    }
}
