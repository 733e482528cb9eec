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
use super::{Problem, identity};
use crate::files::{digest_of, replace_file};
use crate::program::{Builder, Recipe};

/// Raise it whenever a verdict, or what students may read of one, can come out otherwise than before.
const JUDGING: u32 = 4;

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

    pub(crate) fn in_cache(builder: &Builder) -> Result<Self> {
        Ok(Self::new(builder.cache.folder()?.join("results"), Reuse::Clear))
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

    fn remove(&self, key: &str) {
        let _ = fs::remove_file(self.path_of(key));
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }
}

/// All that a program's record depends on. Cases are no part of it, as a record holds each under
/// its own digest.
#[derive(Serialize)]
struct Key<'a> {
    judging: u32,
    program: ProgramKey,
    /// The checker and the interactor.
    tools: Vec<ProgramKey>,
    settings: String,
    labels: Vec<&'a str>,
    /// What a program could reach may have helped it or hindered it.
    is_isolated: bool,
    allowed: Vec<&'a [u8]>,
}

#[derive(Serialize)]
struct ProgramKey {
    sources: String,
    data: Option<String>,
    standards: Option<String>,
    /// With its installed libraries.
    toolchain: String,
}

impl ProgramKey {
    fn of(recipe: &Recipe) -> Result<Self> {
        Ok(Self {
            sources: recipe.digest()?,
            data: recipe.digest_of_data(),
            standards: recipe.choice_of_standards(),
            toolchain: recipe.digest_of_tools(),
        })
    }
}

/// Names a program's record. `labels` are what else sets it apart, such as the names that the
/// program's messages may quote.
pub(crate) fn key(
    recipe: &Recipe,
    labels: &[impl std::borrow::Borrow<str>],
    problem: &Problem,
    builder: &Builder,
) -> Result<String> {
    let (tools, policy) = (problem.checker_programs(), &builder.policy);
    digest_of(&Key {
        judging: JUDGING,
        program: ProgramKey::of(recipe)?,
        tools: tools.map(|tool| ProgramKey::of(&tool.recipe)).collect::<Result<_>>()?,
        settings: identity::settings_digest(problem, recipe)?,
        labels: labels.iter().map(|label| label.borrow()).collect(),
        is_isolated: policy.is_isolated,
        allowed: policy.allow_read.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect(),
    })
}
