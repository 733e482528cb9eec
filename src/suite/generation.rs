//! How a suite's inputs and answers are made, where it has a recipe for them.

use std::path::PathBuf;

use crate::settings::ProgramSpec;

/// One step of the recipe. Its files are named as the suite's cases name them, and may not exist.
#[allow(dead_code)]
#[derive(Clone, Debug)]
pub(crate) enum Generation {
    /// The program's standard output is `input`.
    Printed { program: ProgramSpec, arguments: Vec<String>, input: PathBuf },
    /// The program writes files of these names in its working folder, each of which is an input.
    Written { program: ProgramSpec, arguments: Vec<String>, inputs: Vec<(String, PathBuf)> },
    /// The reference's output for `input` is `answer`.
    Answered { input: PathBuf, answer: PathBuf },
}
