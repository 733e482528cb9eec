//! What a suite says about the way from a submission to a program.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::files::{show_path, walk_unignored};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Assembly {
    /// A glob for the file or subfolder of a submission that is the program.
    pub program: Option<String>,
    pub provide: Vec<Provided>,
    pub provide_by_language: BTreeMap<String, LanguageFiles>,
    /// If there are any, a submission must be in one of these.
    pub only_languages: Vec<String>,
    /// A shell line.
    pub build: Option<String>,
    pub run: Option<Vec<String>>,
    pub as_submitted: bool,
    pub keeps_history: bool,
    pub drops_test_settings: bool,
    /// A tool's build file is used only if its plain sources do not build.
    pub is_for_tools: bool,
    /// Its author is not the user, so it gets no library from outside its own folder.
    pub is_a_students: bool,
}

/// A file or folder of the suite's own, and its path in a submission.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provided {
    /// It is empty for a folder whose contents go to the top.
    pub name: PathBuf,
    pub path: PathBuf,
}

/// What a contest package adds to submissions in one language, such as a grader with `main`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LanguageFiles {
    /// Absolute paths. A file goes by its name alone, and a folder gives its contents.
    pub files: Vec<PathBuf>,
    /// The name that the submission's source gets, such as `task.py`.
    pub submission_name: Option<String>,
}

impl Assembly {
    /// Whether a submission is taken as a whole folder, whatever it holds.
    pub(crate) fn has_commands(&self) -> bool {
        self.as_submitted || self.build.is_some() || self.run.is_some()
    }

    pub(crate) fn check_language(&self, name: &str) -> Result<()> {
        let only = &self.only_languages;
        ensure!(
            only.is_empty() || only.iter().any(|allowed| allowed == name),
            "it is in {name}, but the suite takes only {}",
            only.join(", ")
        );
        Ok(())
    }

    pub(crate) fn provided_paths(&self) -> impl Iterator<Item = &PathBuf> {
        let by_language = self.provide_by_language.values().flat_map(|files| &files.files);
        self.provide.iter().map(|provided| &provided.path).chain(by_language)
    }
}

impl Provided {
    /// What lies in the `suite` keeps its path, and anything else goes by its name. `FOLDER/.`
    /// stands for the folder's contents, as it does for `cp`.
    pub(crate) fn new(path: PathBuf, suite: Option<&Path>) -> Self {
        let gives_contents = path.as_os_str().as_encoded_bytes().ends_with(b"/.");
        let path = std::path::absolute(&path).unwrap_or(path);
        let suite = suite.and_then(|suite| std::path::absolute(suite).ok());
        let within = suite.and_then(|suite| path.strip_prefix(suite).ok());
        let within = within
            .filter(|path| path.components().all(|component| component != Component::ParentDir));
        let name = within.or(path.file_name().map(Path::new)).filter(|_| !gives_contents);
        Self { name: name.map(Path::to_owned).unwrap_or_default(), path }
    }

    /// Returns every file of them all, by its name in a submission and by its path.
    pub(crate) fn files(all: &[Self]) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = Vec::new();
        for Self { name, path } in all {
            for found in walk_unignored(WalkDir::new(path).follow_links(true).sort_by_file_name()) {
                let found =
                    found.with_context(|| format!("provide: cannot read {}", show_path(path)))?;
                if found.file_type().is_file() {
                    let name = name.iter().chain(found.path().strip_prefix(path)?).collect();
                    files.push((name, found.into_path()));
                }
            }
        }
        Ok(files)
    }
}

impl LanguageFiles {
    pub(crate) fn provided(&self) -> Vec<Provided> {
        let provided = |path: &PathBuf| {
            let name = path.file_name().filter(|_| !path.is_dir()).unwrap_or_default();
            Provided { name: name.into(), path: path.clone() }
        };
        self.files.iter().map(provided).collect()
    }
}
