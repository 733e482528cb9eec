//! seccomp: the system calls that neither namespaces nor Landlock cover.
//!
//! The filter is assembled here because it needs several error codes and a range of call numbers,
//! which `seccompiler` cannot put into one filter.

use std::os::fd::OwnedFd;

use anyhow::{Context, Result};
use libc::*;

use super::broker;
use crate::exec::sandbox::{Level, sys};

/// The last call that this filter was written for. Newer ones look absent, so libc falls back.
const LAST_KNOWN: c_long = 449;

const FORBIDDEN: &[c_long] = &[
    // The network.
    SYS_socket,
    SYS_connect,
    SYS_bind,
    SYS_listen,
    // Ways out of the file system that was set up.
    SYS_unshare,
    SYS_setns,
    SYS_mount,
    SYS_umount2,
    SYS_pivot_root,
    SYS_chroot,
    SYS_open_tree,
    SYS_move_mount,
    SYS_fsopen,
    SYS_fspick,
    SYS_mount_setattr,
    SYS_name_to_handle_at,
    SYS_open_by_handle_at,
    // Things that outlive a process, or belong to the user.
    SYS_keyctl,
    SYS_add_key,
    SYS_request_key,
    SYS_shmget,
    SYS_shmat,
    SYS_shmctl,
    SYS_semget,
    SYS_semop,
    SYS_semtimedop,
    SYS_semctl,
    SYS_msgget,
    SYS_msgsnd,
    SYS_msgrcv,
    SYS_msgctl,
    SYS_mq_open,
    SYS_mq_unlink,
    // Views of the machine, and kernel surface that no solution needs.
    SYS_bpf,
    SYS_perf_event_open,
    SYS_userfaultfd,
    SYS_fanotify_init,
    SYS_syslog,
    SYS_ioprio_set,
];

/// Runtimes probe for these and do without. io_uring and the structures of `clone3` and `openat2`
/// would bypass the filter, and memory files would escape the memory limit.
const ABSENT: &[c_long] = &[
    SYS_io_uring_setup,
    SYS_io_uring_enter,
    SYS_io_uring_register,
    SYS_clone3,
    SYS_openat2,
    SYS_memfd_create,
    SYS_memfd_secret,
];

const EXTENDED_ATTRIBUTES: &[c_long] = &[
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];

/// Landlock does not cover these, so without read-only mounts they are brokered or forbidden.
const METADATA: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    SYS_fchown,
    SYS_fchownat,
    SYS_utimensat,
    SYS_truncate,
    SYS_inotify_add_watch,
];

/// The first argument of these calls is a process id.
const TAKING_PID: &[c_long] = &[
    SYS_prlimit64,
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
];

const NEW_NAMESPACES: c_int = CLONE_NEWUSER
    | CLONE_NEWNS
    | CLONE_NEWPID
    | CLONE_NEWNET
    | CLONE_NEWIPC
    | CLONE_NEWUTS
    | CLONE_NEWCGROUP;

struct Architecture {
    /// The kernel's `AUDIT_ARCH_*` value.
    audit_arch: u32,
    /// Older calls that do the same as those in `METADATA`.
    metadata: &'static [c_long],
    /// The calls that open a file, each with the position of its flags.
    opens: &'static [(c_long, u32)],
}

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: Option<Architecture> = Some(Architecture {
    audit_arch: 0xC000_003E,
    metadata: &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat],
    opens: &[(SYS_openat, 2), (SYS_open, 1)],
});
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: Option<Architecture> =
    Some(Architecture { audit_arch: 0xC000_00B7, metadata: &[], opens: &[(SYS_openat, 2)] });
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const ARCHITECTURE: Option<Architecture> = None;

/// A test of the low 32 bits of one argument, which are all that the kernel reads of those tested here.
#[derive(Clone, Copy)]
enum When {
    Is(c_int),
    IsNot(c_int),
}

const ALL_BITS: c_int = -1;

/// Returns the listener for the [broker](super::broker)'s calls, where the level and the kernel have one.
pub(super) fn install(level: Level) -> Result<Option<OwnedFd>> {
    let architecture = ARCHITECTURE.context("the sandbox supports only x86-64 and AArch64")?;
    if matches!(level, Level::Landlock | Level::Basic)
        && let Ok(listener) =
            sys::install_seccomp_listener(&filter(&architecture, level, broker::CALLS).0)
    {
        return Ok(Some(listener));
    }
    sys::install_seccomp(&filter(&architecture, level, &[]).0)
        .context("seccomp is not available")?;
    Ok(None)
}

fn filter(architecture: &Architecture, level: Level, brokered: &[c_long]) -> Filter {
    let mut filter = Filter::new(architecture.audit_arch);
    filter.refuse(FORBIDDEN, EPERM);
    filter.refuse(ABSENT, ENOSYS);
    filter.refuse(EXTENDED_ATTRIBUTES, EOPNOTSUPP);
    filter.refuse_if(SYS_clone, 0, NEW_NAMESPACES, When::IsNot(0), EPERM);
    // A datagram pair could send to any named socket. Only streams and packet streams are let through.
    filter.refuse_if(SYS_socketpair, 0, ALL_BITS, When::IsNot(AF_UNIX), EPERM);
    let type_bits = 0xf & !(SOCK_STREAM ^ SOCK_SEQPACKET);
    filter.refuse_if(SYS_socketpair, 1, type_bits, When::IsNot(SOCK_STREAM), EPERM);
    // Only the requests for terminals and descriptors; others can change a file's attributes.
    filter.refuse_if(SYS_ioctl, 1, !0xff, When::IsNot(0x5400), ENOTTY);

    // In a PID namespace the only outside process is the spawner, PID 1. Elsewhere only 0, the
    // caller itself, is safe.
    let outside_pid = if level.has_namespaces() { When::Is(1) } else { When::IsNot(0) };
    filter.protect(outside_pid);
    filter.refuse_if(SYS_setpriority, 0, ALL_BITS, When::IsNot(PRIO_PROCESS as c_int), EPERM);

    if matches!(level, Level::Landlock | Level::Basic) {
        filter.decide(brokered, SECCOMP_RET_USER_NOTIF);
        filter.refuse(METADATA, EPERM);
        filter.refuse(architecture.metadata, EPERM);
        // A listener of the program's own could wave those calls through.
        let listens = SECCOMP_FILTER_FLAG_NEW_LISTENER as c_int;
        filter.refuse_if(SYS_seccomp, 1, listens, When::IsNot(0), EPERM);
    }
    if !level.has_namespaces() {
        // It would fill the disk faster than a sample could notice; libc writes zeros instead.
        filter.refuse(&[SYS_fallocate], EOPNOTSUPP);
        filter.refuse_if(SYS_kill, 0, ALL_BITS, When::Is(-1), EPERM);
        // Before Landlock 3, opening without the right to write could still truncate.
        for &(call, flags) in architecture.opens {
            for mode in [O_RDONLY, O_ACCMODE & 3] {
                filter.refuse_if(call, flags, O_TRUNC | 3, When::Is(O_TRUNC | mode), EACCES);
            }
        }
    }
    for flag in broker::OPEN_FLAGS.into_iter().filter(|_| !brokered.is_empty()) {
        for &(call, flags) in architecture.opens {
            filter.decide_if(
                call,
                flags,
                flag | 3,
                When::Is(flag | O_RDWR),
                SECCOMP_RET_USER_NOTIF,
            );
        }
    }
    filter.push(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    filter
}

/// A further filter, by which a fork server keeps its children from changing its limits and priority.
pub(super) struct Shield(Vec<sock_filter>);

impl Shield {
    const OWN_ID: c_int = c_int::MAX;

    pub(super) fn new() -> Option<Self> {
        let mut filter = Filter::new(ARCHITECTURE?.audit_arch);
        filter.protect(When::Is(Self::OWN_ID));
        filter.push(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
        Some(Self(filter.0))
    }

    /// Runs between `clone` and `exec`, where the id is first known and nothing may allocate.
    pub(super) fn install(&self) -> std::io::Result<()> {
        let mut program = [self.0[0]; 64];
        for (step, &own) in program.iter_mut().zip(&self.0) {
            let is_own_id = own.k == Self::OWN_ID as u32;
            *step = sock_filter { k: if is_own_id { std::process::id() } else { own.k }, ..own };
        }
        sys::install_seccomp(&program[..self.0.len()])
    }
}

/// A classic BPF program. Between rules, its accumulator holds the call's number.
struct Filter(Vec<sock_filter>);

// Offsets in `seccomp_data`.
const NUMBER: u32 = 0;
const AUDIT_ARCHITECTURE: u32 = 4;
const ARGUMENTS: u32 = 16;

impl Filter {
    fn new(audit_arch: u32) -> Self {
        let mut filter = Self(Vec::new());
        // Another architecture's calls have other numbers, and would slip past every rule.
        filter.load(AUDIT_ARCHITECTURE);
        filter.push(BPF_JMP | BPF_JEQ | BPF_K, audit_arch, 1, 0);
        filter.push(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS, 0, 0);
        filter.load(NUMBER);
        filter.push(BPF_JMP | BPF_JGT | BPF_K, LAST_KNOWN as u32, 0, 1);
        filter.push(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0, 0);
        filter
    }

    /// Refuses to change the processes with such an id.
    fn protect(&mut self, id: When) {
        TAKING_PID.iter().for_each(|&call| self.refuse_if(call, 0, ALL_BITS, id, EPERM));
        self.refuse_if(SYS_setpriority, 1, ALL_BITS, id, EPERM);
    }

    fn refuse(&mut self, calls: &[c_long], errno: c_int) {
        self.decide(calls, SECCOMP_RET_ERRNO | errno as u32);
    }

    fn decide(&mut self, calls: &[c_long], action: u32) {
        for (index, &call) in calls.iter().enumerate() {
            let later = (calls.len() - 1 - index) as u8;
            self.push(BPF_JMP | BPF_JEQ | BPF_K, call as u32, later, u8::from(later == 0));
        }
        if !calls.is_empty() {
            self.push(BPF_RET | BPF_K, action, 0, 0);
        }
    }

    fn refuse_if(&mut self, call: c_long, argument: u32, mask: c_int, when: When, errno: c_int) {
        self.decide_if(call, argument, mask, when, SECCOMP_RET_ERRNO | errno as u32);
    }

    fn decide_if(&mut self, call: c_long, argument: u32, mask: c_int, when: When, action: u32) {
        self.push(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 0, 5);
        self.load(ARGUMENTS + 8 * argument);
        self.push(BPF_ALU | BPF_AND | BPF_K, mask as u32, 0, 0);
        match when {
            When::Is(value) => self.push(BPF_JMP | BPF_JEQ | BPF_K, value as u32, 0, 1),
            When::IsNot(value) => self.push(BPF_JMP | BPF_JEQ | BPF_K, value as u32, 1, 0),
        }
        self.push(BPF_RET | BPF_K, action, 0, 0);
        self.load(NUMBER);
    }

    fn load(&mut self, offset: u32) {
        self.push(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    }

    /// `jt` and `jf` are how many instructions a jump skips if its test is true, and if it is false.
    fn push(&mut self, code: u32, operand: u32, jt: u8, jf: u8) {
        self.0.push(sock_filter { code: code as u16, jt, jf, k: operand });
    }
}
