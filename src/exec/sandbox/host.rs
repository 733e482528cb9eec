//! What the spawner needs from an operating system. `linux/` and `portable.rs` each provide it.

use std::ffi::CString;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::Pid;

use super::sys::Wait;
use crate::model::Limits;

/// How a system starts, observes and ends programs.
pub(super) trait Host {
    /// Returns a descriptor that has something to read after each SIGCHLD, and never blocks.
    fn child_signals(&self) -> io::Result<OwnedFd>;

    /// Does what the launch needs before its clock starts. Returns the time that a plain start would
    /// have taken for that.
    fn get_ready(&mut self, _launch: &Launch<'_>) -> Duration {
        Duration::ZERO
    }

    fn launch(&mut self, launch: &Launch<'_>) -> io::Result<Pid>;

    /// Collects one process of the run that has ended.
    fn reap(&mut self) -> Wait {
        super::sys::try_wait()
    }

    /// Returns a further descriptor that has something to read when there is something to reap.
    fn other_signals(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    /// What the processes alive now are using.
    fn sample(&mut self, leader: Pid, limits: &Limits) -> Sample;
    /// Sends SIGKILL to every process of the run that can be found.
    fn kill_all(&mut self, leader: Pid);
    /// Called when the spawner has no child left.
    fn finish(&mut self, leader: Pid);
    /// Bytes and files in the folders that programs can write to.
    fn disk_use(&self, limits: &Limits) -> (u64, u64);
}

pub(super) struct Launch<'a> {
    /// The first is the executable's path.
    pub argv: &'a [CString],
    /// `NAME=value`
    pub environment: &'a [CString],
    /// Some of those are this run's alone.
    pub has_own_variables: bool,
    pub limits: &'a Limits,
    pub streams: [OwnedFd; 3],
}

/// A host that is ready, in its working folder.
pub(super) struct Prepared {
    pub host: Box<dyn Host>,
    /// Every folder that programs can write to, the working folder first.
    pub writable: Vec<PathBuf>,
}

/// One measurement of a running program.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// CPU time of the processes alive, and of the children that they have waited for.
    pub cpu: Duration,
    /// A lower bound on the whole run's CPU time that also counts children nobody waited for.
    pub cpu_ever_seen: Duration,
    pub memory: u64,
    pub tasks: u64,
    /// Some thread is on a core, or waits for one.
    pub is_runnable: bool,
}
