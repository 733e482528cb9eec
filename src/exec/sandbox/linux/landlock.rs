//! Landlock: which files a program may open, and whom it may signal or trace.
//!
//! The rules are enforced between `clone` and `exec`, where nothing may allocate. That is why this
//! makes the three system calls itself instead of using the `landlock` crate.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::Errno;

use super::DEVICES;
use crate::exec::sandbox::messages::SpawnerSetup;
use crate::exec::sandbox::{Lack, Level, sys};

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const MOVE: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const READ: u64 = EXECUTE | READ_FILE | READ_DIR;
const EVERYTHING: u64 = (1 << 15) - 1;
/// The only rights that a rule on a single file may name.
const FILE_RIGHTS: u64 = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;

/// Abstract sockets and signals.
const SCOPES: u64 = 0b11;
const FIRST_VERSION_WITH_SCOPES: i64 = 6;

/// The parts of the machine's `/proc` that runtimes read, and that tell nothing of other processes.
const HARMLESS_PROC: [&str; 5] =
    ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/cgroups", "/proc/sys/vm"];

/// Whether a domain can be kept from signalling what is outside it.
pub(super) fn has_scopes() -> bool {
    sys::landlock_version().is_ok_and(|version| version >= FIRST_VERSION_WITH_SCOPES)
}

pub(super) struct LandlockRules {
    handled: u64,
    scopes: u64,
    paths: Vec<(OwnedFd, u64)>,
    /// The finished ruleset, where it is the same for every process.
    shared: Option<OwnedFd>,
}

impl LandlockRules {
    /// The private root holds only what may be read, so Landlock is only a second line of defence.
    pub(super) fn for_private_root(writable: &[PathBuf]) -> Result<Self> {
        let mut rules = Self::new(writable)?;
        // Version 1 forbids moving a file between folders, which programs would notice.
        ensure!(rules.handled & MOVE != 0, Lack::Moving);
        rules.allow("/", READ)?;
        rules.shared = Some(rules.ruleset().context("cannot make a Landlock ruleset")?);
        rules.paths.clear();
        Ok(rules)
    }

    pub(super) fn for_shared_root(setup: &SpawnerSetup, writable: &[PathBuf]) -> Result<Self> {
        let mut rules = Self::new(writable)?;
        match setup.level {
            Level::Basic => rules.scopes = 0,
            _ => ensure!(rules.scopes != 0, Lack::SignalScopes),
        }
        for path in setup.access.readable.iter().map(Path::new).chain(HARMLESS_PROC.map(Path::new))
        {
            rules.allow(path, READ)?;
        }
        for path in &setup.access.listable {
            rules.allow(path, READ_DIR)?;
        }
        rules.ruleset().context("cannot make a Landlock ruleset")?;
        Ok(rules)
    }

    fn new(writable: &[PathBuf]) -> Result<Self> {
        let version = sys::landlock_version().map_err(|error| {
            let is_turned_off = Errno::from_io_error(&error) == Some(Errno::OPNOTSUPP);
            let lack = if is_turned_off { Lack::LandlockAtBoot } else { Lack::Landlock };
            anyhow::Error::new(error).context(lack)
        })?;
        // Version 2 added the right to move files between folders, and 3 the right to truncate.
        let handled = EVERYTHING >> (3 - version.clamp(1, 3));
        let scopes = if version >= FIRST_VERSION_WITH_SCOPES { SCOPES } else { 0 };
        let mut rules = Self { handled, scopes, paths: Vec::new(), shared: None };
        for path in writable {
            rules.allow(path, EVERYTHING)?;
        }
        for device in DEVICES {
            rules.allow(device, READ_FILE | WRITE_FILE | TRUNCATE)?;
        }
        Ok(rules)
    }

    fn allow(&mut self, path: impl AsRef<Path>, rights: u64) -> Result<()> {
        let opened = rustix::fs::open(path.as_ref(), OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        if matches!(opened, Err(Errno::NOENT | Errno::ACCESS)) {
            return Ok(());
        }
        let opened =
            opened.context("cannot open every readable path; name fewer with --allow-read")?;
        let is_folder = FileType::from_raw_mode(rustix::fs::fstat(&opened)?.st_mode).is_dir();
        let possible = if is_folder { self.handled } else { self.handled & FILE_RIGHTS };
        self.paths.push((opened, rights & possible));
        Ok(())
    }

    fn ruleset(&self) -> io::Result<OwnedFd> {
        let ruleset = sys::landlock_ruleset(self.handled, self.scopes)?;
        for (path, rights) in &self.paths {
            sys::landlock_allow(ruleset.as_fd(), path.as_fd(), *rights)?;
        }
        Ok(ruleset)
    }

    /// Returns the ruleset for a forked process to enforce, and whether it must add its own folder
    /// in `/proc`.
    pub(super) fn for_fork(&self) -> io::Result<(OwnedFd, bool)> {
        let ruleset = self.shared.as_ref().map_or_else(|| self.ruleset(), OwnedFd::try_clone)?;
        Ok((ruleset, self.shared.is_none()))
    }

    /// Confines the calling process. Each run gets a domain of its own, which the spawner is outside of.
    /// `in_proc` is what it may read of a `/proc` that is the machine's.
    pub(super) fn enforce(&self, in_proc: &CStr) -> io::Result<()> {
        if let Some(ruleset) = &self.shared {
            return sys::landlock_restrict(ruleset.as_fd());
        }
        let ruleset = self.ruleset()?;
        let own = rustix::fs::open(in_proc, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        sys::landlock_allow(ruleset.as_fd(), own.as_fd(), READ_FILE | READ_DIR)?;
        sys::landlock_restrict(ruleset.as_fd())
    }
}
