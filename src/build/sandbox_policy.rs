//! What programs get to see of the machine.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::toolchain::{SYSTEM_PATH, python_user_base};
use crate::sandbox::{Access, Profile};

#[derive(Default)]
pub(crate) struct SandboxPolicy {
    pub is_isolated: bool,
    pub allow_read: Vec<PathBuf>,
    /// Real paths of what no program may read: cases, submissions and others' builds.
    pub secret: BTreeSet<PathBuf>,
    /// Those of the files named in commands that are case files.
    pub case_files: Vec<PathBuf>,
}

impl SandboxPolicy {
    pub(crate) fn hide(&mut self, path: &Path) {
        self.secret.extend(path.canonicalize().or_else(|_| std::path::absolute(path)));
    }

    /// Whether programs may read files of the user's that the judge does not know of.
    pub(super) fn is_loosened(&self) -> bool {
        !self.is_isolated || !self.allow_read.is_empty()
    }

    pub(super) fn profile(
        &self,
        readable: &[PathBuf],
        search_first: &[PathBuf],
    ) -> Result<Profile> {
        if !self.is_isolated {
            return Ok(Profile { access: None, environment: std::env::vars_os().collect() });
        }
        let search = search_first
            .iter()
            .map(PathBuf::as_path)
            .filter(|folder| !SYSTEM_PATH.map(Path::new).contains(folder));
        let path = std::env::join_paths(search.chain(SYSTEM_PATH.map(Path::new)))?;
        let mut environment =
            vec![("PATH".into(), path), ("LANG".into(), OsString::from("C.UTF-8"))];
        if readable.iter().any(|path| path.ends_with("site-packages")) {
            environment
                .extend(python_user_base().map(|base| ("PYTHONUSERBASE".into(), base.into())));
        }
        let access = Access::new(&[readable, &self.allow_read].concat(), &self.secret)?;
        Ok(Profile { access: Some(access), environment })
    }
}
