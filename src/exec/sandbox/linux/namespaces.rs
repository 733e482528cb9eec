//! User, mount and PID namespaces. A network namespace would double the cost of starting a
//! program, so seccomp closes the network instead.

use std::fs;

use anyhow::{Context, Result};
use rustix::process::{getegid, geteuid};
use rustix::thread::UnshareFlags;

use crate::exec::sandbox::system::Kernel;
use crate::exec::sandbox::{Lack, sys};

/// The next child of this process becomes the first of a new PID namespace.
pub(super) fn enter() -> Result<()> {
    let namespaces = UnshareFlags::NEWNS | UnshareFlags::NEWPID;
    let (user, group) = (geteuid(), getegid());
    // Inside a user namespace root could not reach a program in another user's home.
    if user.is_root() && sys::unshare(namespaces).is_ok() {
        return Ok(());
    }
    let forbidden = Lack::UserNamespaces;
    sys::unshare(namespaces | UnshareFlags::NEWUSER).context(forbidden)?;
    fs::write("/proc/self/setgroups", "deny").context(forbidden)?;
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw())).context(forbidden)?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw())).context(forbidden)
}

/// Since Linux 5.14, `RLIMIT_NPROC` counts the processes of each user namespace apart. It never binds root.
pub(super) fn counts_processes_apart() -> bool {
    !geteuid().is_root() && Kernel::running().is_at_least(5, 14)
}
