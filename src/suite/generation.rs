//! How a suite's inputs and answers are made, where it has a recipe for them.

use std::path::{Path, PathBuf};

use crate::model::Channel;
use crate::settings::ProgramSpec;

/// One step of the recipe. Its files are named as the suite's cases name them, and may not exist.
#[derive(Clone, Debug)]
pub(crate) enum Generation {
    /// The program's standard output is `input`.
    Printed { program: ProgramSpec, arguments: Vec<String>, input: PathBuf },
    /// The program writes files of these names in its working folder, each of which is an input.
    Written { program: ProgramSpec, arguments: Vec<String>, inputs: Vec<(String, PathBuf)> },
    /// The program reads `stdin`. Its standard output is `input`, and its standard error `answer`.
    PrintedBoth {
        program: ProgramSpec,
        arguments: Vec<String>,
        stdin: Option<PathBuf>,
        input: PathBuf,
        answer: PathBuf,
    },
    /// The reference's output for `input` is `answer`.
    Answered { input: PathBuf, answer: PathBuf },
}

impl Generation {
    /// Returns the step's generator and its arguments.
    pub(crate) fn command(&self) -> Option<(&ProgramSpec, &[String])> {
        match self {
            Self::Printed { program, arguments, .. }
            | Self::PrintedBoth { program, arguments, .. }
            | Self::Written { program, arguments, .. } => Some((program, arguments)),
            Self::Answered { .. } => None,
        }
    }

    /// Returns where the generator leaves each file, and that file's path.
    pub(crate) fn outputs(&self) -> Vec<(Channel, &Path)> {
        match self {
            Self::Printed { input, .. } => vec![(Channel::Stdout, input)],
            Self::PrintedBoth { input, answer, .. } => {
                vec![(Channel::Stdout, input), (Channel::Stderr, answer)]
            }
            Self::Written { inputs, .. } => {
                inputs.iter().map(|(name, path)| (Channel::File(name.into()), &**path)).collect()
            }
            Self::Answered { .. } => Vec::new(),
        }
    }

    /// Returns the paths of an input and of the answer that the step makes for it.
    pub(crate) fn answer(&self) -> Option<(&Path, &Path)> {
        if let Self::Answered { input, answer } = self { Some((input, answer)) } else { None }
    }
}
