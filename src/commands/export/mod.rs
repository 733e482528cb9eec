//! Writing suites out for others: students, Gradescope, or a contest system.
//!
//! Each target gathers a [`Tree`] of files from the neutral suites. Nothing reaches the disk until
//! all of it is known to be right.

mod autograder;
mod handout;
mod kattis;
mod program;
mod settings_file;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

pub(crate) use self::autograder::{AutograderOptions, autograder};
pub(crate) use self::handout::{Overlap, handout};
pub(crate) use self::kattis::packages;
pub(crate) use self::tree::{Target, Tree};
use crate::judge::Problem;
use crate::program::Builder;
use crate::suite::{Generation, Procedure};

/// The suites to export, and the means to read them.
pub(crate) struct Exporter<'a> {
    pub problems: &'a [Problem],
    pub builder: &'a Builder,
    /// Reads suites as `run` would, so that an export can be compared with what it was made of.
    pub load: &'a dyn Fn(&Path) -> Result<Vec<Problem>>,
}

#[derive(Default)]
pub(crate) struct Export {
    pub tree: Tree,
    pub cases: usize,
    /// How many cases students will see, unless that is all that are not hidden.
    pub seen: Option<usize>,
    pub left_out: Vec<String>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Exporter<'_> {
    /// Returns what starts a line about one suite, which is its name if there are several.
    fn label(&self, problem: &Problem) -> String {
        if self.problems.len() > 1 { format!("{}: ", problem.suite.name) } else { String::new() }
    }
}

fn inexpressible(target: &str, feature: &str) -> Error {
    anyhow!("{target} cannot express {feature}, so nothing was written")
}

/// Returns the name of a way to judge that is not simply one run on each case.
fn unusual_procedure(problem: &Problem) -> Option<&'static str> {
    match problem.suite.procedure {
        _ if problem.settings.programs.assembly.as_submitted => {
            Some("tests that run in a student's own repository")
        }
        Procedure::OneRun => None,
        Procedure::MultiPass { .. } => Some("a problem of several passes"),
        Procedure::Managed { .. } => Some("a manager of processes"),
        Procedure::OutputOnly => Some("an output-only problem"),
    }
}

/// Returns the suite's generator and those of its recipe, each once.
fn generators(problem: &Problem) -> Vec<&PathBuf> {
    let of_recipe =
        problem.suite.generation.iter().filter_map(Generation::command).map(|command| command.0);
    let stated = problem.settings.generator.iter().map(|command| &command.program);
    let mut paths = Vec::from_iter(stated.chain(of_recipe).filter_map(|spec| spec.path()));
    paths.sort();
    paths.dedup();
    paths
}
