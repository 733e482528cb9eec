//! How a program is run on one case, and what is expected of it.
//!
//! `T` holds the bytes: a suite says where they are, and the judge has them loaded.

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub(crate) struct Invocation<T> {
    pub arguments: Vec<OsString>,
    /// Without it, standard input is empty.
    pub stdin: Option<T>,
    /// Put into the working folder before the program starts.
    pub files: Vec<(PathBuf, T)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expectation<T> {
    pub exit_code: i32,
    pub outputs: Vec<(Channel, T)>,
}

/// A place where a program leaves output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Stdout,
    /// A file in the working folder.
    File(PathBuf),
}

impl<T> Invocation<T> {
    pub(crate) fn reading(stdin: Option<T>) -> Self {
        Self { arguments: Vec::new(), stdin, files: Vec::new() }
    }
}

impl<T> Expectation<T> {
    pub(crate) fn printing(answer: Option<T>) -> Self {
        Self { exit_code: 0, outputs: Vec::from_iter(answer.map(|it| (Channel::Stdout, it))) }
    }

    pub(crate) fn on(&self, wanted: &Channel) -> Option<&T> {
        self.outputs.iter().find(|(channel, _)| channel == wanted).map(|(_, bytes)| bytes)
    }
}
