//! Limits of the machine that programs inherit, and that can be tighter than the judge's own.

use std::fmt;
use std::os::unix::fs::MetadataExt;

use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};

use super::Level;
use crate::files::show_path;
use crate::model::Limits;
use crate::model::units::show_size;

/// Runtimes and threads reserve far more addresses than they use memory.
const ADDRESSES_PER_BYTE: u64 = 8;
/// Fewer open files than this can stop a runtime.
const FEWEST_OPEN_FILES: u64 = 256;
/// Counting the user's processes takes a while, and a limit above this leaves room anyway.
const AMPLE_PROCESSES: u64 = 16_384;

/// What the machine gives programs less of than their limits promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortage {
    Addresses(u64),
    Data(u64),
    Stack(u64),
    CpuSeconds(u64),
    FileSize(u64),
    OpenFiles(u64),
    Processes(u64),
    /// The free bytes in the temporary folder.
    Disk(u64),
}

/// Lifts the soft limits that have no bearing on the machine's safety, since the judge has its own.
/// Each worker also holds a few descriptors for each of its sandboxes.
pub(crate) fn lift_soft_limits() {
    use Resource::{As, Cpu, Data, Fsize, Nofile};
    for resource in [As, Cpu, Data, Fsize, Nofile] {
        let limit = getrlimit(resource);
        if limit.current != limit.maximum {
            let _ = setrlimit(resource, Rlimit { current: limit.maximum, ..limit });
        }
    }
}

/// Returns the inherited limits that could stop a program which keeps to `limits`.
pub(crate) fn shortages(limits: &Limits, level: Level) -> Vec<Shortage> {
    let below = |resource, needed: u64| getrlimit(resource).maximum.filter(|&most| most < needed);
    let addresses = limits.memory.saturating_mul(ADDRESSES_PER_BYTE);
    // Other systems cap the stack for everyone.
    let stack = if cfg!(target_os = "linux") { limits.memory } else { 0 };
    let found = [
        below(Resource::As, addresses).map(Shortage::Addresses),
        below(Resource::Data, addresses).map(Shortage::Data),
        below(Resource::Stack, stack).map(Shortage::Stack),
        below(Resource::Cpu, limits.kill_time().as_secs() + 1).map(Shortage::CpuSeconds),
        below(Resource::Fsize, limits.disk).map(Shortage::FileSize),
        below(Resource::Nofile, FEWEST_OPEN_FILES).map(Shortage::OpenFiles),
        few_processes(limits).map(Shortage::Processes),
        // With namespaces the working folder is in memory.
        (!level.has_namespaces()).then(|| full_disk(limits)).flatten().map(Shortage::Disk),
    ];
    found.into_iter().flatten().collect()
}

/// The limit counts all of a user's threads.
fn few_processes(limits: &Limits) -> Option<u64> {
    let user = geteuid();
    let most = getrlimit(Resource::Nproc).current;
    let most = most.filter(|&most| most < AMPLE_PROCESSES)?;
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let tasks = processes.filter_map(|process| process.path().join("task").metadata().ok());
    let own = tasks.filter(|tasks| tasks.uid() == user.as_raw());
    // A folder has two links more than it has subfolders.
    let threads: u64 = own.map(|tasks| tasks.nlink().saturating_sub(2)).sum();
    (most < threads + limits.processes).then_some(most)
}

fn full_disk(limits: &Limits) -> Option<u64> {
    let disk = rustix::fs::statvfs(std::env::temp_dir()).ok()?;
    // Some file systems report no size, or no count of files.
    let lacks_files = disk.f_files > 0 && disk.f_favail < limits.files;
    let free = if lacks_files { 0 } else { disk.f_bavail * disk.f_frsize };
    (disk.f_blocks > 0 && free < limits.disk).then_some(free)
}

/// Returns how many processes the kernel has killed for want of memory, where it tells.
pub(crate) fn out_of_memory_kills() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

impl fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (flag, amount) = match *self {
            Self::Addresses(bytes) => ('v', show_size(bytes) + " of address space"),
            Self::Data(bytes) => ('d', show_size(bytes) + " of data"),
            Self::Stack(bytes) => ('s', show_size(bytes) + " of stack"),
            Self::CpuSeconds(seconds) => ('t', format!("{seconds} s of CPU time")),
            Self::FileSize(bytes) => ('f', show_size(bytes) + " in a file"),
            Self::OpenFiles(files) => ('n', format!("{files} open files")),
            Self::Processes(count) => ('u', format!("{count} processes and threads in all")),
            Self::Disk(free) => {
                let (folder, free) = (show_path(&std::env::temp_dir()), show_size(free));
                return write!(
                    formatter,
                    "{folder} has only {free} free; make room, or point TMPDIR at another folder"
                );
            }
        };
        write!(
            formatter,
            "`ulimit -{flag}` allows only {amount}; start casejudge from a shell without that limit"
        )
    }
}
