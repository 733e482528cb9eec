//! The system calls that no safe wrapper offers. This is the only `unsafe` code in the crate.
//!
//! All of it runs in the spawner, which has a single thread until it has forked.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit};

use crate::model::Ending;

#[cfg(target_os = "linux")]
pub(super) use self::linux::*;

fn checked<T: Into<i64>>(result: T) -> io::Result<i64> {
    Some(result.into()).filter(|&result| result >= 0).ok_or_else(io::Error::last_os_error)
}

/// Returns the child's id in the parent and `None` in the child.
pub(super) fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: with a single thread, no lock is held by anyone else, so the child may do anything.
    checked(unsafe { libc::fork() }).map(|pid| Pid::from_raw(pid as i32))
}

/// rustix would take the result for a process id, but gVisor returns 0.
pub(super) fn start_session() -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::setsid() }).map(drop)
}

/// Ends a forked process without running what its parent will run at exit.
pub(super) fn exit_now() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}

pub(super) enum Wait {
    Ended { pid: Pid, ending: Ending, cpu: Duration, memory: u64 },
    StillRunning,
    NoChildren,
}

pub(super) fn ending_of(status: i32) -> Ending {
    if libc::WIFEXITED(status) {
        Ending::Exited(libc::WEXITSTATUS(status))
    } else {
        Ending::Signalled(crate::exec::signals::of_number(libc::WTERMSIG(status)))
    }
}

/// Reaps one child, if one has ended.
pub(super) fn try_wait() -> Wait {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals.
    let pid = unsafe { libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage) };
    if pid < 0 {
        return Wait::NoChildren;
    }
    let Some(pid) = Pid::from_raw(pid) else { return Wait::StillRunning };
    if libc::WIFSTOPPED(status) {
        // A program that asks to be traced reports its stops to its parent. It has not ended.
        return Wait::StillRunning;
    }
    let ending = ending_of(status);
    let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let memory_unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    let cpu = time(usage.ru_utime) + time(usage.ru_stime);
    Wait::Ended { pid, ending, cpu, memory: usage.ru_maxrss as u64 * memory_unit }
}

pub(super) fn set_limits_before_exec(command: &mut Command, rlimits: Vec<(Resource, Rlimit)>) {
    let set = move || {
        // Some systems refuse a stack above a size of their own; the program then keeps the usual one.
        rlimits
            .iter()
            .for_each(|&(resource, limit)| _ = rustix::process::setrlimit(resource, limit));
        Ok(())
    };
    // SAFETY: the closure only makes system calls.
    unsafe { command.pre_exec(set) };
}
