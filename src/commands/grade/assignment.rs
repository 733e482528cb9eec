//! Telling a corrected suite from that of another assignment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::GradingFolder;
use crate::files::{Digest, digest_of, path_from};
use crate::judge::{Problem, identity};
use crate::settings::Provided;

/// What a grading folder remembers of its suite.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Assignment {
    pub(super) exercises: Vec<String>,
    /// The SUITE argument's real path. It is empty in a folder of version 0.1.
    pub(super) path: PathBuf,
    /// The way there from the grading folder, which stays the same if both are moved.
    from_folder: PathBuf,
    /// A digest of what each case gives a program.
    inputs: BTreeSet<String>,
    /// The same with its answers, and with the files that the suite provides.
    cases: BTreeSet<String>,
}

impl Assignment {
    pub(crate) fn new(suite: &Path, problems: &[Problem], grading: &GradingFolder) -> Result<Self> {
        let real = suite.canonicalize()?;
        let as_text = |path: &Path| PathBuf::from(&*path.to_string_lossy());
        let from_folder = as_text(&path_from(&grading.path.canonicalize()?, &real));
        let mut assignment = Self { path: as_text(&real), from_folder, ..Self::default() };
        for problem in problems {
            assignment.exercises.push(problem.suite.name.clone());
            // Where the teacher's tests are files, every assignment's case is the same command.
            let mut provided = Digest::default();
            for (_, path) in Provided::files(&problem.settings.programs.assembly.provide)? {
                provided.add_file(&path)?;
            }
            for case in &problem.suite.cases {
                let given = identity::given_digest(problem, case)?;
                let answers = identity::answers_digest(problem, case)?;
                assignment.cases.insert(digest_of(&(&given, answers, provided.finish()))?);
                assignment.inputs.insert(given);
            }
        }
        Ok(assignment)
    }

    pub(super) fn of_exercises(exercises: Vec<String>) -> Self {
        Self { exercises, ..Self::default() }
    }

    /// Whether it is `earlier`, perhaps corrected. Most cases must have stayed, or else two of these
    /// three: the suite's place, most inputs, and most students' work.
    pub(super) fn continues(&self, earlier: &Self, has_same_work: bool) -> bool {
        if earlier.path.as_os_str().is_empty() {
            return has_same_work
                || earlier.exercises.is_empty()
                || earlier.exercises == self.exercises;
        }
        let signs =
            [self.has_place_of(earlier), keeps_most(&self.inputs, &earlier.inputs), has_same_work];
        keeps_most(&self.cases, &earlier.cases)
            || signs.into_iter().filter(|&holds| holds).count() >= 2
    }

    /// Whether it lies elsewhere and has mostly other cases, so that only the marks can tell if it
    /// is a correction.
    pub(super) fn is_doubtful_after(&self, earlier: &Self) -> bool {
        earlier.path.is_absolute()
            && !self.has_place_of(earlier)
            && !keeps_most(&self.cases, &earlier.cases)
    }

    fn has_place_of(&self, other: &Self) -> bool {
        self.path == other.path || self.from_folder == other.from_folder
    }

    /// Whether it is only one exercise or one folder of `earlier`.
    pub(super) fn is_part_of(&self, earlier: &Self) -> bool {
        earlier.path.is_absolute()
            && self.path.starts_with(&earlier.path)
            && self.path != earlier.path
            && !self.inputs.is_superset(&earlier.inputs)
    }
}

fn keeps_most(now: &BTreeSet<String>, before: &BTreeSet<String>) -> bool {
    2 * now.intersection(before).count() > before.len()
}
