//! What programs get to see of the machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::CommandLine;
use super::libraries::in_variable;
use super::toolchain::{InstalledTool, python_user_base, search_path};
use crate::exec::sandbox::{Access, Profile};
use crate::files::Digest;

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
/// Without these, Python and Perl go through a set or a hash in another order at every start.
const HASH_SEEDS: [&str; 2] = ["PYTHONHASHSEED", "PERL_HASH_SEED"];

#[derive(Clone, Default)]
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
        let CommandLine { readable, tools, libraries, folder_name, .. } = command;
        let mut libraries = libraries.clone();
        let mut environment = BTreeMap::from(HASH_SEEDS.map(|name| (name.into(), "0".into())));
        let access = if self.is_isolated {
            let of_tools = command.all_tools().flat_map(|tool| &tool.readable);
            let mut readable = Vec::from_iter(of_tools.chain(readable).cloned());
            let path = std::env::join_paths(search_path(command.all_tools()))?;
            environment.extend([("PATH".into(), path), ("LANG".into(), "C.UTF-8".into())]);
            if readable.iter().any(|path| path.ends_with("site-packages")) {
                let base = python_user_base();
                environment.extend(base.map(|base| ("PYTHONUSERBASE".into(), base.into())));
            }
            readable.extend_from_slice(&self.allow_read);
            // The distribution's tools find their libraries by themselves.
            let is_distributed = |tool: &InstalledTool| {
                tool.path.starts_with("/usr/bin") || tool.path.starts_with("/bin")
            };
            if tools.is_empty() || !command.all_tools().all(is_distributed) {
                let folders = in_variable(LIBRARY_PATH);
                readable.extend(folders.iter().flat_map(|folder| self.libraries_in(folder)));
                libraries.extend(folders);
            }
            readable.sort();
            readable.dedup();
            Some(Access::new(&readable, &self.secret)?)
        } else {
            environment.extend(std::env::vars_os());
            if !libraries.is_empty() {
                libraries.extend(in_variable(LIBRARY_PATH));
            }
            None
        };
        if let Some(prefix) = command.all_tools().find_map(InstalledTool::conda_prefix) {
            environment.insert("CONDA_PREFIX".into(), prefix.into());
        }
        environment.extend(command.environment.iter().cloned());
        if !libraries.is_empty() {
            environment.insert(LIBRARY_PATH.into(), std::env::join_paths(libraries)?);
        }
        let environment = environment.into_iter().collect();
        Ok(Profile {
            access,
            environment,
            folder_name: folder_name.clone(),
            fork_plan: command.fork_plan.clone(),
        })
    }

    /// A folder that is not made for libraries may be a home or a project, so it is not let in whole.
    fn libraries_in(&self, folder: &Path) -> Vec<PathBuf> {
        let is_for_libraries = ["lib", "lib32", "lib64"].iter().any(|name| folder.ends_with(name));
        if is_for_libraries && folder.canonicalize().is_ok_and(|path| !self.secret.contains(&path))
        {
            return vec![folder.to_owned()];
        }
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| is_shared_object(path) && path.is_file())
            .collect()
    }
}

pub(super) fn is_shared_object(name: &Path) -> bool {
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}
