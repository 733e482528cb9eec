//! What the spawner needs from an operating system. `linux/` and `portable.rs` each provide it.

use std::ffi::CString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::Pid;

use crate::model::Limits;

/// How a system starts, observes and ends programs.
pub(super) trait Host {
    /// Returns a descriptor that has something to read after each SIGCHLD, and never blocks.
    fn child_signals(&self) -> io::Result<OwnedFd>;

    fn launch(&mut self, launch: &Launch<'_>) -> io::Result<Pid>;
    /// What the processes alive now are using.
    fn sample(&mut self, leader: Pid, limits: &Limits) -> Sample;
    /// Sends SIGKILL to every process of the run that can be found.
    fn kill_all(&self, leader: Pid);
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
