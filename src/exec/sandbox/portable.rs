//! Supervision with what any Unix has: a process group, rlimits, `wait4` and `ps`. It isolates nothing.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, kill_process_group};

use super::host::{Host, Launch, Prepared, Sample};
use super::sys;
use crate::model::Limits;
use crate::model::units::KIB;

#[cfg(not(target_os = "linux"))]
pub(crate) use self::seam::*;

/// Starting `ps` is costly, so it is asked far less often than `/proc` is read.
const PS_PERIOD: Duration = Duration::from_millis(100);

struct Portable {
    folder: PathBuf,
    last_asked: Instant,
}

pub(super) fn prepare_in(on_disk: Option<&Path>) -> Result<Prepared> {
    let folder = on_disk.context("this system has no namespaces")?.to_owned();
    Ok(Prepared {
        writable: vec![folder.clone()],
        host: Box::new(Portable { folder, last_asked: Instant::now() }),
    })
}

impl Host for Portable {
    fn child_signals(&self) -> io::Result<OwnedFd> {
        let (signals, notifier) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(libc::SIGCHLD, notifier)?;
        signals.set_nonblocking(true).map(|()| signals.into())
    }

    fn launch(&mut self, launch: &Launch<'_>) -> io::Result<Pid> {
        fn word(word: &CString) -> &OsStr {
            OsStr::from_bytes(word.as_bytes())
        }
        let mut command = Command::new(word(&launch.argv[0]));
        command.args(launch.argv[1..].iter().map(word)).env_clear().process_group(0);
        for variable in launch.environment {
            let mut parts =
                variable.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            command.env(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        }
        for stream in &launch.streams {
            rustix::io::fcntl_setfd(stream, rustix::io::FdFlags::CLOEXEC)?;
        }
        let [stdin, stdout, stderr] = &launch.streams;
        command.stdin(stdin.try_clone()?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut rlimits = rlimits(launch.limits);
        rlimits.push(capped(Resource::Cpu, launch.limits.kill_time().as_secs() + 1));
        sys::set_limits_before_exec(&mut command, rlimits);
        self.last_asked = Instant::now();
        Ok(Pid::from_child(&command.spawn()?))
    }

    fn sample(&mut self, leader: Pid, _: &Limits) -> Sample {
        if self.last_asked.elapsed() < PS_PERIOD {
            return Sample::default();
        }
        let listing = Command::new("/bin/ps")
            .args(["-A", "-o", "pgid=", "-o", "rss=", "-o", "time="])
            .output();
        self.last_asked = Instant::now();
        let listing = listing.map(|listing| listing.stdout).unwrap_or_default();
        let mut sample = Sample::default();
        for line in String::from_utf8_lossy(&listing).lines() {
            if let [group, resident, time] = line.split_whitespace().collect::<Vec<_>>()[..]
                && group.parse() == Ok(leader.as_raw_pid())
            {
                let seconds =
                    time.split(':').fold(0.0, |sum, part| sum * 60.0 + part.parse().unwrap_or(0.0));
                sample.cpu += Duration::try_from_secs_f64(seconds).unwrap_or_default();
                sample.memory += resident.parse().unwrap_or(0) * KIB;
                sample.tasks += 1;
            }
        }
        sample
    }

    fn kill_all(&mut self, leader: Pid) {
        let _ = kill_process_group(leader, Signal::KILL);
        // It is the spawner's only child, so its id is still its own, even if it left the group.
        let _ = kill_process(leader, Signal::KILL);
    }

    fn finish(&mut self, leader: Pid) {
        // Orphans go to init here, not to the spawner, so the group may still have members.
        let _ = kill_process_group(leader, Signal::KILL);
    }

    fn disk_use(&self, limits: &Limits) -> (u64, u64) {
        walk_folder(&self.folder, limits)
    }
}

/// The bytes and files below `folder`, counted until they are clearly too many.
pub(super) fn walk_folder(folder: &Path, limits: &Limits) -> (u64, u64) {
    let entries =
        walkdir::WalkDir::new(folder).min_depth(1).into_iter().take(2 * limits.files as usize + 1);
    entries.fold((0, 0), |(bytes, files), entry| {
        let file =
            entry.and_then(|entry| entry.metadata()).ok().filter(|metadata| metadata.is_file());
        (bytes + file.map_or(0, |metadata| metadata.len()), files + 1)
    })
}

/// The rlimits of every program. Memory has none: `RLIMIT_AS` breaks runtimes that reserve ranges.
pub(super) fn rlimits(limits: &Limits) -> Vec<(Resource, Rlimit)> {
    // Programs may raise their stack further; what they touch of it counts as memory.
    let hard_stack = getrlimit(Resource::Stack).maximum;
    let stack = Rlimit {
        current: Some(limits.memory.min(hard_stack.unwrap_or(u64::MAX))),
        maximum: hard_stack,
    };
    vec![
        (Resource::Stack, stack),
        // Linux pipes a dump to a collector under every limit but 1, which is too small for a file.
        capped(Resource::Core, u64::from(cfg!(target_os = "linux"))),
        capped(Resource::Fsize, limits.disk + 1),
        capped(Resource::Nofile, 1024),
    ]
}

/// A limit that the program cannot raise, no higher than the one that binds the judge.
pub(super) fn capped(resource: Resource, most: u64) -> (Resource, Rlimit) {
    let most = Some(most.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    (resource, Rlimit { current: most, maximum: most })
}

/// What `linux/mod.rs` offers, for every other system.
#[cfg(not(target_os = "linux"))]
mod seam {
    use std::fs::File;
    use std::io;

    use std::path::{Path, PathBuf};

    use anyhow::{Result, bail};

    use crate::exec::sandbox::host::Prepared;

    use crate::exec::sandbox::messages::SpawnerSetup;
    use crate::exec::sandbox::mirror::Mirror;
    use crate::exec::sandbox::{Access, Level};

    pub(crate) const BEST_LEVEL: Level = Level::Portable;
    pub(crate) const RECEIVE_FLAGS: rustix::net::RecvFlags = rustix::net::RecvFlags::empty();
    pub(crate) use std::env::current_exe as own_executable;

    pub(crate) use tempfile::tempfile as empty_input;

    pub(crate) fn can_fork_at(_: Level) -> bool {
        false
    }

    pub(crate) fn seal_input(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn enclose(_: Level) -> Result<()> {
        Ok(())
    }

    pub(in crate::exec::sandbox) fn prepare(
        _: &SpawnerSetup,
        on_disk: Option<&Path>,
        _: &mut Outside,
    ) -> Result<Prepared> {
        super::prepare_in(on_disk)
    }

    pub(in crate::exec::sandbox) fn plan_user(_: &Access, _: &mut PathBuf) -> Result<Mirror> {
        bail!("programs run as another user only on Linux")
    }

    pub(crate) fn check_unwritable(_: &Path) -> Result<()> {
        Ok(())
    }

    pub(crate) struct Outside;

    impl Outside {
        pub(in crate::exec::sandbox) fn new(_: &SpawnerSetup) -> Result<Self> {
            Ok(Self)
        }

        pub(crate) fn serve(&mut self, _: Option<&Path>) {}
    }

    pub(crate) fn make_fifo(_: std::os::fd::BorrowedFd<'_>, _: &str) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "cms interactors run only on Linux"))
    }

    pub(crate) fn close_inherited() {}
    pub(crate) fn kill_orphans() {}

    pub(crate) enum ChangeWatch {}

    impl ChangeWatch {
        pub(crate) fn new() -> Option<Self> {
            None
        }

        pub(crate) fn add(&self, _: std::os::fd::BorrowedFd<'_>, _: &Path) -> bool {
            match *self {}
        }

        pub(crate) fn take_changes(&self) -> bool {
            match *self {}
        }
    }

    pub(crate) struct Footprint;

    impl Footprint {
        pub(crate) fn new() -> Self {
            Self
        }

        pub(crate) fn shed(&mut self) {}
    }
}
