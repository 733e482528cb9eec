//! What programs get to see of the machine.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::CommandLine;
use super::toolchain::{SYSTEM_PATH, python_user_base};
use crate::sandbox::{Access, Profile};
use crate::text::Digest;

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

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
    pub(crate) fn is_loosened(&self) -> bool {
        !self.is_isolated || !self.allow_read.is_empty()
    }

    /// What was built while more could be read must not serve a run where it cannot. No key covers
    /// files that the judge has not read, so a build that `may_read_unseen` ones is never reused.
    pub(super) fn add_to(&self, key: &mut Digest, may_read_unseen: bool) {
        key.add(format!("{} {:?}", self.is_isolated, self.allow_read));
        if may_read_unseen {
            key.add(fastrand::u128(..).to_le_bytes());
        }
    }

    pub(super) fn profile(&self, command: &CommandLine) -> Result<Profile> {
        let CommandLine { readable, search_first, environment: own, libraries, .. } = command;
        if !self.is_isolated {
            let mut own = own.clone();
            if !libraries.is_empty() {
                let folders = libraries.iter().cloned().chain(library_folders());
                own.push((LIBRARY_PATH.into(), std::env::join_paths(folders)?));
            }
            let inherited = std::env::vars_os().filter(|it| own.iter().all(|own| own.0 != it.0));
            let environment = inherited.chain(own.iter().cloned()).collect();
            return Ok(Profile { access: None, environment });
        }
        let mut seen = BTreeSet::from(SYSTEM_PATH.map(Path::new));
        let search = search_first.iter().map(PathBuf::as_path).filter(|folder| seen.insert(folder));
        let path = std::env::join_paths(search.chain(SYSTEM_PATH.map(Path::new)))?;
        let mut environment =
            vec![("PATH".into(), path), ("LANG".into(), OsString::from("C.UTF-8"))];
        environment.extend_from_slice(own);
        if readable.iter().any(|path| path.ends_with("site-packages")) {
            environment
                .extend(python_user_base().map(|base| ("PYTHONUSERBASE".into(), base.into())));
        }
        let mut readable = [&readable[..], &self.allow_read].concat();
        // The distribution's tools find their libraries by themselves.
        let is_distributed = |it: &PathBuf| it == Path::new("/usr/bin") || it == Path::new("/bin");
        let mut libraries = libraries.clone();
        if search_first.is_empty() || !search_first.iter().all(is_distributed) {
            let folders = library_folders();
            readable.extend(folders.iter().flat_map(|folder| self.libraries_in(folder)));
            libraries.extend(folders);
        }
        if !libraries.is_empty() {
            environment.push((LIBRARY_PATH.into(), std::env::join_paths(libraries)?));
        }
        Ok(Profile { access: Some(Access::new(&readable, &self.secret)?), environment })
    }

    /// A folder that is not made for libraries may be a home or a project, so it is not let in whole.
    fn libraries_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_for_libraries = ["lib", "lib32", "lib64"].iter().any(|name| folder.ends_with(name));
        if is_for_libraries && folder.canonicalize().is_ok_and(|it| !self.secret.contains(&it)) {
            return vec![folder.to_owned()];
        }
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|it| is_shared_object(it) && it.is_file())
            .collect()
    }
}

pub(super) fn is_shared_object(name: &Path) -> bool {
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}

/// Where the user's environment, such as an environment module, says that shared libraries are.
fn library_folders() -> Vec<PathBuf> {
    let folders = std::env::var_os(LIBRARY_PATH).unwrap_or_default();
    std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).collect()
}
