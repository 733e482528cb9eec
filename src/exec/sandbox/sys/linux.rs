//! The calls that only Linux has.

use std::convert::Infallible;
use std::ffi::{CString, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::{null, null_mut};

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;
use rustix::thread::UnshareFlags;

use super::checked;

/// Starts a program without copying the address space, as `vfork` does. `prepare` runs in the
/// child, on the parent's memory but with its own descriptors: it must only make system calls.
pub(crate) fn spawn(
    argv: &[CString],
    environment: &[CString],
    prepare: &dyn Fn() -> io::Result<()>,
) -> io::Result<Pid> {
    extern "C" fn enter(body: *mut c_void) -> c_int {
        // SAFETY: this is the pointer to `body` below, whose frame is suspended until we exec or exit.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() };
        127
    }
    let pointers =
        |list: &[CString]| Vec::from_iter(list.iter().map(|item| item.as_ptr()).chain([null()]));
    let (argv, environment) = (pointers(argv), pointers(environment));
    let exec = || -> io::Result<Infallible> {
        prepare()?;
        // SAFETY: Rust ignores SIGPIPE, and restoring the default installs no handler. Zeros are the
        // empty set. Both lists end in null and point into strings that outlive the call.
        unsafe {
            libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), null_mut());
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execve(argv[0], argv.as_ptr(), environment.as_ptr());
        }
        Err(io::Error::last_os_error())
    };
    let mut failure = None;
    let mut body: &mut dyn FnMut() = &mut || failure = exec().err();
    let mut stack = MaybeUninit::<[u128; 2048]>::uninit();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child gets the top of an aligned stack of its own, and CLONE_VFORK suspends
    // this thread for as long as the child shares its memory.
    let pid = checked(unsafe {
        libc::clone(enter, stack.as_mut_ptr().add(1).cast(), flags, (&raw mut body).cast())
    })?;
    let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidData)?;
    let Some(failure) = failure else { return Ok(pid) };
    let _ = rustix::io::retry_on_intr(|| {
        rustix::process::waitpid(Some(pid), rustix::process::WaitOptions::empty())
    });
    Err(failure)
}

/// Blocks SIGCHLD and returns a descriptor to read it from, which is cheaper than a handler.
pub(crate) fn child_signals() -> io::Result<OwnedFd> {
    // SAFETY: zeros are the empty set, no handler is installed, and the last call returns a new
    // descriptor.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&mut set, libc::SIGCHLD);
        libc::sigprocmask(libc::SIG_BLOCK, &set, null_mut());
        // If it were ignored, as it may be by inheritance, children would end without a trace.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        let signals = checked(libc::signalfd(-1, &set, libc::SFD_NONBLOCK | libc::SFD_CLOEXEC))?;
        Ok(OwnedFd::from_raw_fd(signals as c_int))
    }
}

/// Whole pages that are mapped from a file and were never written to.
pub(crate) struct Code(std::ops::Range<usize>);

/// The read-only segments of the executable and its libraries.
pub(crate) fn loaded_code() -> Vec<Code> {
    unsafe extern "C" fn collect(
        object: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: libc passes a valid object with that many headers, and the pointer given below.
        let (base, headers, found) = unsafe {
            let object = &*object;
            let headers = std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
            (object.dlpi_addr as usize, headers, &mut *found.cast::<Vec<Code>>())
        };
        let page = rustix::param::page_size();
        let loaded = headers.iter().filter(|header| header.p_type == libc::PT_LOAD);
        for header in loaded.filter(|header| header.p_flags & libc::PF_W == 0) {
            // gVisor's vDSO is linked at the top of memory, so its base wraps around.
            let start = base.wrapping_add(header.p_vaddr as usize);
            let end = start + header.p_filesz as usize;
            found.push(Code(start.next_multiple_of(page)..end / page * page));
        }
        0
    }
    let mut found: Vec<Code> = Vec::new();
    // SAFETY: the callback takes the pointer as what it is, and keeps no copy.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut found).cast()) };
    // The smallest, such as the kernel's own vDSO, are not worth touching.
    found.retain(|code| code.0.len() > 64 * 1024);
    found
}

/// While the descriptor stays open, a fault in `code` maps one page and not its neighbours. That is
/// a side effect of tracking writes with userfaultfd, which since Linux 6.7 needs no handler.
pub(crate) fn fault_singly(code: &[Code]) -> io::Result<OwnedFd> {
    const USER_MODE_ONLY: c_int = 1;
    const HANDSHAKE: u32 = 0xC018_AA3F;
    const REGISTER: u32 = 0xC020_AA00;
    const VERSION: u64 = 0xAA;
    const WITHOUT_HANDLER: u64 = 1 << 15;
    const TRACK_WRITES: u64 = 1 << 1;
    // SAFETY: the call takes no pointer.
    let tracker =
        checked(unsafe { libc::syscall(libc::SYS_userfaultfd, libc::O_CLOEXEC | USER_MODE_ONLY) })?;
    // SAFETY: the call returned a new descriptor.
    let tracker = unsafe { OwnedFd::from_raw_fd(tracker as c_int) };
    let ask = |request: u32, mut fields: [u64; 4]| {
        // SAFETY: both requests take a structure of at most four such fields.
        checked(unsafe { libc::ioctl(tracker.as_raw_fd(), request as _, &mut fields) })
    };
    ask(HANDSHAKE, [VERSION, WITHOUT_HANDLER, 0, 0])?;
    for Code(range) in code {
        ask(REGISTER, [range.start as u64, range.len() as u64, TRACK_WRITES, 0])?;
    }
    Ok(tracker)
}

impl Code {
    /// The kernel keeps neighbouring ranges apart when their advice differs.
    pub(crate) fn cut_into_pieces(&self, size: usize) {
        for start in self.0.clone().step_by(2 * size) {
            // SAFETY: this advice changes only how much is read ahead.
            unsafe {
                libc::madvise(start as *mut c_void, size.min(self.0.end - start), libc::MADV_RANDOM)
            };
        }
    }

    pub(crate) fn page_out(&self) {
        // SAFETY: the pages are read back from their file, unchanged, when next touched.
        unsafe { libc::madvise(self.0.start as *mut c_void, self.0.len(), libc::MADV_DONTNEED) };
    }
}

pub(crate) fn close(descriptor: c_int) {
    // SAFETY: called at start-up for inherited descriptors, which nothing in this process owns.
    unsafe { libc::close(descriptor) };
}

pub(crate) fn cpu_time_of(process: Pid) -> io::Result<std::time::Duration> {
    // SAFETY: both structures are plain integers, and the pointers are to live locals.
    unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed());
        if libc::clock_getcpuclockid(process.as_raw_pid(), &mut clock) != 0 {
            return Err(io::ErrorKind::NotFound.into());
        }
        checked(libc::clock_gettime(clock, &mut time))?;
        Ok(std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

/// Runs between `clone` and `exec`, and makes `descriptor` the program's fourth.
pub(crate) fn pass_as_fourth(descriptor: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: the child has descriptors of its own, and `exec` would close the one that is replaced.
    checked(unsafe { libc::dup2(descriptor.as_raw_fd(), 3) })?;
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::fcntl(3, libc::F_SETFD, 0) }).map(drop)
}

pub(crate) fn close_above_stderr() -> io::Result<()> {
    // SAFETY: as for `close`.
    checked(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) }).map(drop)
}

pub(crate) fn unshare(flags: UnshareFlags) -> io::Result<()> {
    // SAFETY: only unsharing the descriptor table can upset other threads, and there are none.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags) }?)
}

/// Makes the mount at the current folder, and all below it, read-only and blind to set-uid bits.
pub(crate) fn make_read_only() -> io::Result<()> {
    use libc::{AT_FDCWD, AT_RECURSIVE, SYS_mount_setattr};
    let attr_set = libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID;
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (here, size) = (c".".as_ptr(), size_of_val(&change));
    // SAFETY: the path is a C string, and the size is that of the structure given.
    let result =
        unsafe { libc::syscall(SYS_mount_setattr, AT_FDCWD, here, AT_RECURSIVE, &change, size) };
    checked(result).map(drop)
}

pub(crate) fn install_seccomp(filter: &[libc::sock_filter]) -> io::Result<()> {
    load_filter(filter, 0).map(drop)
}

/// Installs a filter, and returns the descriptor on which its notifications arrive.
pub(crate) fn install_seccomp_listener(filter: &[libc::sock_filter]) -> io::Result<OwnedFd> {
    // Since Linux 5.19, a signal need not interrupt a call that is being carried out.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    let listener = load_filter(filter, flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
    let listener = listener.or_else(|_| load_filter(filter, flags))?;
    // SAFETY: with that flag the call returns a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(listener as c_int) })
}

fn load_filter(filter: &[libc::sock_filter], flags: libc::c_ulong) -> io::Result<i64> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
    let load = |flags: libc::c_ulong| {
        // SAFETY: the kernel only reads `program` and the slice that it describes.
        checked(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
        })
    };
    // Without this flag, older kernels slow the program down with mitigations meant for browsers.
    // gVisor refuses it.
    load(flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW).or_else(|_| load(flags))
}

/// A system call that waits for the listener's answer.
pub(crate) struct SystemCall {
    id: u64,
    pub thread: u32,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

/// Waits for a call. Returns nothing once no process has the filter any more.
pub(crate) fn next_call(listener: BorrowedFd<'_>) -> Option<SystemCall> {
    const RECEIVE: u32 = 0xC050_2100;
    loop {
        let mut awaited = [PollFd::new(&listener, PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut awaited, None)).ok()?;
        if !awaited[0].revents().contains(PollFlags::IN) {
            return None;
        }
        // SAFETY: it is plain integers, and the kernel wants it zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request writes one such structure. It fails if the caller has died meanwhile.
        if unsafe { libc::ioctl(listener.as_raw_fd(), RECEIVE as _, &mut notice) } == 0 {
            let libc::seccomp_notif { id, pid, data, .. } = notice;
            return Some(SystemCall {
                id,
                thread: pid,
                number: data.nr.into(),
                arguments: data.args,
            });
        }
    }
}

pub(crate) enum UserNotifyReply {
    /// The call ends with this error number, or with success for 0.
    Done(c_int),
    /// The call returns a copy of this descriptor, with these flags.
    File(OwnedFd, c_int),
    /// The kernel carries the call out as usual.
    Continue,
}

pub(crate) fn answer_call(
    listener: BorrowedFd<'_>,
    &SystemCall { id, .. }: &SystemCall,
    answer: UserNotifyReply,
) {
    const SEND: u32 = 0xC018_2101;
    const ADD_DESCRIPTOR: u32 = 0x4018_2103;
    let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
    match answer {
        UserNotifyReply::Done(errno) => response.error = -errno,
        UserNotifyReply::Continue => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        UserNotifyReply::File(file, flags) => {
            let (srcfd, newfd_flags) = (file.as_raw_fd() as u32, flags as u32);
            let request = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags };
            // SAFETY: the request reads one such structure.
            match checked(unsafe {
                libc::ioctl(listener.as_raw_fd(), ADD_DESCRIPTOR as _, &request)
            }) {
                Ok(descriptor) => response.val = descriptor,
                Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EMFILE),
            }
        }
    }
    // SAFETY: the request reads one such structure.
    unsafe { libc::ioctl(listener.as_raw_fd(), SEND as _, &mut response) };
}

pub(crate) fn landlock_version() -> io::Result<i64> {
    // SAFETY: with flag 1 the call only reports the version and reads nothing.
    checked(unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, null::<c_void>(), 0usize, 1)
    })
}

pub(crate) fn landlock_ruleset(file_rights: u64, scopes: u64) -> io::Result<OwnedFd> {
    let attributes = [file_rights, 0, scopes];
    // SAFETY: the array has the layout of `landlock_ruleset_attr`, and the size is its own.
    let ruleset = checked(unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, &attributes, size_of_val(&attributes), 0)
    })?;
    // SAFETY: the call returned a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(ruleset as c_int) })
}

pub(crate) fn landlock_allow(
    ruleset: BorrowedFd<'_>,
    path: BorrowedFd<'_>,
    rights: u64,
) -> io::Result<()> {
    #[repr(C, packed)]
    struct PathBeneath(u64, c_int);
    let rule = PathBeneath(rights, path.as_raw_fd());
    // SAFETY: rule type 1 takes `landlock_path_beneath_attr`, which `rule` mirrors.
    checked(unsafe { libc::syscall(libc::SYS_landlock_add_rule, ruleset.as_raw_fd(), 1, &rule, 0) })
        .map(drop)
}

pub(crate) fn landlock_restrict(ruleset: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
        .map(drop)
}
