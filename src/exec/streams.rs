//! The files and pipes that become a program's standard streams.
//!
//! Making and closing them takes a twentieth of a short run. So a worker does both while its
//! program is starting, when it would otherwise only wait.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek};
use std::os::fd::OwnedFd;

use super::sandbox;
use crate::files;
use crate::model::units::KIB;

/// A larger input is closed at once, so that no two are in memory together.
const LARGEST_KEPT: u64 = 64 * KIB;

pub(super) struct Streams {
    /// It is empty until [`fill_input`].
    pub stdin: File,
    pub stdout: (PipeReader, PipeWriter),
    pub stderr: (PipeReader, PipeWriter),
}

/// What a worker holds from one run to the next.
#[derive(Default)]
pub(super) struct Spares {
    /// No program has had them.
    unused: Option<Streams>,
    to_close: Vec<OwnedFd>,
}

impl Streams {
    fn new() -> io::Result<Self> {
        Ok(Self { stdin: sandbox::empty_input()?, stdout: io::pipe()?, stderr: io::pipe()? })
    }
}

impl Spares {
    pub(super) fn take(&mut self) -> io::Result<Streams> {
        self.unused.take().map_or_else(Streams::new, Ok)
    }

    /// Closes what the last run left, and makes the streams of the next. `stdin` is the current run's.
    pub(super) fn renew(&mut self, stdin: File, size: u64) {
        self.to_close.clear();
        self.to_close.extend((size <= LARGEST_KEPT).then_some(stdin.into()));
        self.unused = Streams::new().ok();
    }

    pub(super) fn close_later(&mut self, pipes: [OwnedFd; 2]) {
        self.to_close.extend(pipes);
    }
}

/// Writes a program's standard input into an empty file for it, and returns the size.
pub(super) fn fill_input(mut file: &File, content: impl Read) -> io::Result<u64> {
    let size = files::copy(content, &mut file)?;
    sandbox::seal_input(file)?;
    file.rewind().map(|()| size)
}
