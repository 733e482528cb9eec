//! Finding and measuring the spawner's descendants through `/proc`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use crate::exec::sandbox::host::Sample;
use crate::model::Limits;
use crate::model::units::KIB;

/// Adding up shared pages is slow, so far from the limit it is done at one sample in this many.
const SAMPLES_A_CENSUS: u32 = 10;

/// The fields of `/proc/PID/stat` that matter here.
struct SampledProcess {
    id: i32,
    parent: i32,
    group: i32,
    started: u64,
    /// Blocked in the kernel, as the parent of a `vfork` is.
    is_blocked: bool,
    /// Of its main thread alone.
    is_runnable: bool,
    own_ticks: u64,
    children_ticks: u64,
    threads: u64,
    address_space: u64,
    resident: u64,
    /// Where its memory is shown. That is another thread's folder once the main thread has ended.
    folder: String,
}

impl SampledProcess {
    fn read(id: i32) -> Option<Self> {
        let mut process = Self::read_folder(id, format!("/proc/{id}"))?;
        if process.resident == 0 && process.threads > 1 {
            let thread = numbers_in(format!("/proc/{id}/task")).pop()?;
            let living = Self::read_folder(id, format!("/proc/{id}/task/{thread}"))?;
            (process.resident, process.folder) = (living.resident, living.folder);
        }
        Some(process)
    }

    fn read_folder(id: i32, folder: String) -> Option<Self> {
        let stat = fs::read(format!("{folder}/stat")).ok()?;
        // The name comes before the last parenthesis, and may hold anything.
        let after_name = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
        let fields: Vec<&str> = after_name.split_whitespace().collect();
        // Numbered as in proc(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            id,
            parent: field(4)? as i32,
            group: field(5).unwrap_or(0) as i32,
            started: field(22)?,
            is_blocked: fields[0] == "D",
            is_runnable: fields[0] == "R",
            own_ticks: field(14)? + field(15)?,
            children_ticks: field(16)? + field(17)?,
            threads: field(20)?.max(1),
            address_space: field(23)?,
            resident: field(24)? * rustix::param::page_size() as u64,
            folder,
        })
    }

    fn has_runnable_thread(&self) -> bool {
        let id = self.id;
        let thread = |thread| Self::read_folder(id, format!("/proc/{id}/task/{thread}"));
        let threads = || numbers_in(format!("/proc/{id}/task")).into_iter().filter_map(thread);
        self.is_runnable || (self.threads > 1 && threads().any(|thread| thread.is_runnable))
    }

    /// Its resident memory, with each shared page divided among those who share it.
    fn share(&self) -> u64 {
        let read = |rollup: String| {
            rollup.lines().find_map(|line| {
                line.strip_prefix("Pss:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok()
            })
        };
        match fs::read_to_string(format!("{}/smaps_rollup", self.folder)) {
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => self.resident,
            // gVisor does not tell what is shared. Elsewhere the process has just ended.
            Err(_) if !Path::new("/proc/self/smaps_rollup").exists() => self.resident,
            rollup => rollup.ok().and_then(read).unwrap_or(0) * KIB,
        }
    }
}

pub(super) fn numbers_in(folder: impl AsRef<Path>) -> Vec<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Visits each descendant before its children, so that no CPU time is counted twice.
fn each_descendant(mut visit: impl FnMut(SampledProcess)) {
    let own = getpid().as_raw_pid();
    // Kernels built without lists of children leave only the slow way: reading every process.
    let has_lists = Path::new(&format!("/proc/{own}/task/{own}/children")).exists();
    let everyone = if has_lists { Vec::new() } else { numbers_in("/proc") };
    let everyone = Vec::from_iter(everyone.into_iter().filter_map(SampledProcess::read));
    let children = |parent: i32| -> Vec<i32> {
        if !has_lists {
            return everyone
                .iter()
                .filter(|process| process.parent == parent)
                .map(|process| process.id)
                .collect();
        }
        let list = |thread| fs::read_to_string(format!("/proc/{parent}/task/{thread}/children"));
        let threads = numbers_in(format!("/proc/{parent}/task")).into_iter();
        let lists = String::from_iter(threads.flat_map(list));
        lists.split_whitespace().filter_map(|id| id.parse().ok()).collect()
    };
    let mut pending = children(own);
    while let Some(id) = pending.pop() {
        if let Some(process) = SampledProcess::read(id) {
            pending.extend(children(id));
            visit(process);
        }
    }
}

/// Returns the ids of this process's own children, if the kernel lists them.
pub(super) fn children() -> Option<Vec<i32>> {
    let list = fs::read_to_string("/proc/thread-self/children").ok()?;
    Some(list.split_whitespace().filter_map(|id| id.parse().ok()).collect())
}

/// A process's memory, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Resident {
    pub all: u64,
    /// The part that is pages of files.
    pub files: u64,
    /// The size of its executable's code, which changes when it becomes another program.
    pub code: u64,
}

pub(super) fn resident(id: Pid) -> Option<Resident> {
    let statm = fs::read_to_string(format!("/proc/{id}/statm")).ok()?;
    let mut pages = statm.split(' ').skip(1).filter_map(|pages| pages.parse::<u64>().ok());
    let page = rustix::param::page_size() as u64;
    let mut next = || Some(pages.next()? * page);
    Some(Resident { all: next()?, files: next()?, code: next()? })
}

/// One sweep. Whatever escapes it is adopted by this process, and is found by the next.
pub(super) fn kill_descendants() {
    let own_group = rustix::process::getpgrp();
    each_descendant(|process| {
        // A group dies at once, however fast it forks. The spawner's session holds no stranger's group.
        if let Some(group) =
            Pid::from_raw(process.group).filter(|&group| group != own_group && !group.is_init())
        {
            let _ = kill_process_group(group, Signal::KILL);
        }
        let _ = Pid::from_raw(process.id).map(|id| kill_process(id, Signal::KILL));
    });
}

/// What one run's samples remember.
#[derive(Default)]
pub(super) struct UsageMeter {
    /// By id and start time. A parent that ignores SIGCHLD never collects its children's time.
    ticks: HashMap<(i32, u64), u64>,
    samples: u32,
    last_census: u64,
}

impl UsageMeter {
    /// `server` is no part of the run.
    pub(super) fn sample(&mut self, limits: &Limits, server: Option<Pid>) -> Sample {
        let mut processes = Vec::new();
        each_descendant(|process| processes.push(process));
        processes.retain(|process| Pid::from_raw(process.id) != server);
        self.ticks.extend(
            processes.iter().map(|process| ((process.id, process.started), process.own_ticks)),
        );
        let time = |ticks: u64| {
            Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32
        };
        Sample {
            cpu: time(
                processes.iter().map(|process| process.own_ticks + process.children_ticks).sum(),
            ),
            cpu_ever_seen: time(self.ticks.values().sum()),
            memory: self.memory(&processes, limits),
            tasks: processes.iter().map(|process| process.threads).sum(),
            is_runnable: processes.iter().any(SampledProcess::has_runnable_thread),
        }
    }

    fn memory(&mut self, processes: &[SampledProcess], limits: &Limits) -> u64 {
        self.samples += 1;
        let residents = || processes.iter().map(|process| process.resident);
        let largest = residents().max().unwrap_or(0);
        let is_due = residents().sum::<u64>() > limits.memory
            || self.samples.is_multiple_of(SAMPLES_A_CENSUS);
        if processes.len() < 2 || processes.len() as u64 > limits.processes || !is_due {
            return largest;
        }
        let borrows_memory = |child: &SampledProcess| {
            processes.iter().any(|parent| {
                parent.id == child.parent
                    && parent.is_blocked
                    && parent.address_space == child.address_space
            })
        };
        let census = processes
            .iter()
            .filter(|process| !borrows_memory(process))
            .map(SampledProcess::share)
            .sum();
        // Processes that come and go during a census can be counted twice, so two must agree.
        largest.max(std::mem::replace(&mut self.last_census, census).min(census))
    }
}
