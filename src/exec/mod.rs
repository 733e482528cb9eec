//! From a program to facts: how it ended, what it used and what it wrote.

mod cancel;
mod capture;
mod in_process;
mod interact;
mod laps;
mod pause;
mod queue;
pub(crate) mod sandbox;
mod script;
mod session;
pub(crate) mod signals;
mod streams;
mod view;
mod working_folder;

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) use self::cancel::{Cancel, CancelReason};
pub(crate) use self::capture::PIPE_SIZE;
pub(crate) use self::in_process::Function;
pub(crate) use self::interact::{Connection, Cutoff, Interaction, interact};
pub(crate) use self::laps::Lap;
pub(crate) use self::pause::time_paused;
pub(crate) use self::queue::time_queued;
use self::sandbox::{Level, Profile};
pub(crate) use self::session::{Runner, Session};
pub(crate) use self::working_folder::file_glob;
use crate::files::Content;
use crate::model::{Channel, Ending, Facts};

#[derive(Clone)]
pub(crate) enum Runnable {
    InProcess(Function),
    Process(Arc<Executable>),
}

/// A command, and the sandbox that it needs.
pub(crate) struct Executable {
    /// The first is the absolute path of the file to execute. Without any, only scripts run.
    pub argv: Vec<CString>,
    pub profile: Profile,
    /// What a script may call it by, such as `wcat` for `wcat.c`.
    pub names: Vec<String>,
    /// Its own data, which every working folder starts with. A name that ends in `/` is a folder.
    pub files: Vec<(PathBuf, Arc<Content>)>,
    /// The other programs of its build, which a script may call too.
    pub products: Vec<PathBuf>,
    /// Shell commands that come before every script.
    pub prelude: String,
}

pub(crate) struct Execution {
    pub facts: Facts,
    pub stdout: Content,
    pub stderr: Content,
    /// Those of the files asked for that it left in its working folder.
    pub files: Vec<(PathBuf, Content)>,
    /// Where a shell line ran, the program's endings within it that were no success.
    pub inner_endings: Vec<InnerEnding>,
}

pub(crate) struct InnerEnding {
    pub ending: Ending,
    /// The line tested or printed it.
    pub is_read: bool,
}

impl Execution {
    /// Returns what stands for a run where no process ran.
    pub(crate) fn without_process(stdout: Content, cpu: Duration, wall: Duration) -> Self {
        let (ending, queued) = (Ending::Exited(0), Duration::ZERO);
        let facts = Facts { ending, breach: None, cpu, wall, queued, memory: None };
        Self { facts, stdout, stderr: Content::EMPTY, files: Vec::new(), inner_endings: Vec::new() }
    }

    /// Passes every output through `filter`.
    pub(crate) fn filter_outputs(&mut self, filter: impl Fn(Vec<u8>) -> Vec<u8>) -> Result<()> {
        let files = self.files.iter_mut().map(|(_, file)| file);
        for output in [&mut self.stdout, &mut self.stderr].into_iter().chain(files) {
            *output = Content::from_stream(&filter(output.to_vec()?)[..])?;
        }
        Ok(())
    }

    pub(crate) fn output(&self, channel: &Channel) -> Option<&Content> {
        match channel {
            Channel::Stdout => Some(&self.stdout),
            Channel::Stderr => Some(&self.stderr),
            Channel::File(name) => {
                self.files.iter().find(|file| file.0 == *name).map(|file| &file.1)
            }
        }
    }
}

impl Runnable {
    /// The level of protection that it runs at; none in-process.
    pub(crate) fn level(&self) -> Option<Level> {
        match self {
            Self::InProcess(_) => None,
            Self::Process(executable) => executable.profile.level().ok(),
        }
    }
}

pub(crate) fn c_string(word: OsString) -> Result<CString> {
    CString::new(word.into_vec()).context("a command cannot hold a NUL byte")
}
