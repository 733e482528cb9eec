//! Results that are kept from one run to the next, by `grade` in its folder and by `--reuse` in the
//! cache.
//!
//! A record is named by all that it depends on and is replaced whole, so shards need no lock, and
//! folders can be copied over each other.

mod batch;
mod record;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::batch::Batch;
use crate::build::{Builder, Recipe};
use crate::judge::Problem;
use crate::text::{Digest, replace_file};

/// Which stored results are taken as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    All,
    Passes,
    /// Those that were not close to a limit. Reports say that they were reused.
    Clear,
}

pub(crate) struct Records {
    folder: PathBuf,
    reuse: Reuse,
}

impl Records {
    pub(crate) fn new(folder: PathBuf, reuse: Reuse) -> Self {
        Self { folder, reuse }
    }

    /// Each release has its own, since it may judge otherwise.
    pub(crate) fn in_cache(builder: &Builder) -> Result<Self> {
        let name = concat!("results-", env!("CARGO_PKG_VERSION"));
        Ok(Self::new(builder.cache.folder()?.join(name), Reuse::Clear))
    }

    /// What is missing or damaged only means that there is work to do.
    pub(crate) fn load<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        serde_json::from_slice(&fs::read(self.path_of(key)).unwrap_or_default()).unwrap_or_default()
    }

    pub(crate) fn save(&self, key: &str, record: &impl Serialize) -> Result<()> {
        // The cache may have dropped the folder. If it cannot be made, the write says why.
        let _ = fs::create_dir(&self.folder);
        replace_file(&self.path_of(key), |out| Ok(serde_json::to_writer(out, record)?))
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }
}

/// Names a program's record, in the same way on every machine. Cases are no part of the key, as a
/// record holds each under its own digest. `labels` are what else sets it apart, such as the
/// names that the program's messages may quote.
pub(crate) fn key(
    recipe: &Recipe,
    labels: &[impl std::borrow::Borrow<str>],
    problem: &Problem,
    builder: &Builder,
) -> Result<String> {
    let mut digest = Digest::default();
    digest.add(recipe.digest()?);
    digest.add(problem.settings_digest(recipe)?);
    recipe.choice_of_standards().inspect(|standards| digest.add(standards));
    recipe.digest_of_data().inspect(|data| digest.add(data));
    digest.add(labels.join("\0"));
    // What a program could reach may have helped it or hindered it.
    digest.add([u8::from(builder.policy.is_isolated)]);
    let allowed = builder.policy.allow_read.iter();
    allowed.for_each(|path| digest.add(path.as_os_str().as_encoded_bytes()));
    Ok(digest.finish())
}
