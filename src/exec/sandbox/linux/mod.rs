//! Everything that only Linux has, with one module for each kernel mechanism.

mod broker;
mod changes;
mod footprint;
mod fork_server;
mod landlock;
mod namespaces;
mod processes;
mod root;
mod seccomp;
mod user;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{MemfdFlags, SealFlags};
use rustix::process::{DumpableBehavior, Pid, Resource, Signal, geteuid, getpid};
use rustix::thread::{CapabilitySet, CapabilitySets};

pub(crate) use self::changes::ChangeWatch;
pub(super) use self::footprint::Footprint;
use self::fork_server::{Fit, ForkServer};
pub(super) use self::user::{check_unwritable, plan as plan_user};
use super::host::{Host, Launch, Prepared, Sample};
use super::messages::{ForkPlan, Socket, SpawnerSetup};
use super::{Lack, Level, portable, sys};
use crate::model::Limits;

pub(super) const BEST_LEVEL: Level = Level::Full;
pub(super) const RECEIVE_FLAGS: rustix::net::RecvFlags = rustix::net::RecvFlags::CMSG_CLOEXEC;

/// The devices that programs may read and write.
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// This path still works after the binary was replaced on disk, as in a rebuild.
pub(super) fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// A program's standard input: seekable, unchangeable, without a path, and open to `/dev/stdin`.
pub(crate) fn empty_input() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

pub(crate) fn seal_input(file: &File) -> io::Result<()> {
    let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    Ok(rustix::fs::fcntl_add_seals(file, seals)?)
}

pub(super) fn make_fifo(folder: std::os::fd::BorrowedFd<'_>, name: &str) -> io::Result<()> {
    Ok(rustix::fs::mkfifoat(folder, name, rustix::fs::Mode::RWXU)?)
}

/// Only Landlock keeps a forked process from signalling and tracing its parent.
pub(super) fn can_fork_at(level: Level) -> bool {
    matches!(level, Level::Full | Level::Landlock) && landlock::has_scopes()
}

pub(super) fn close_inherited() {
    if sys::close_above_stderr().is_err() {
        let open = processes::numbers_in("/proc/self/fd");
        open.into_iter().filter(|&descriptor| descriptor > 2).for_each(sys::close);
    }
}

/// Runs in the outer process, before it forks the inner one.
pub(super) fn enclose(level: Level) -> Result<()> {
    match level {
        Level::Portable => Ok(()),
        _ if level.has_namespaces() => namespaces::enter(),
        _ => adopt_orphans(),
    }
}

fn adopt_orphans() -> Result<()> {
    rustix::process::set_child_subreaper(Some(getpid())).context(Lack::Adoption)
}

/// Runs in the outer process, in case a program killed the inner one.
pub(super) fn kill_orphans() {
    while !matches!(sys::try_wait(), sys::Wait::NoChildren) {
        processes::kill_descendants();
    }
}

/// What the outer process, which is not confined, does for the programs of the inner one.
pub(super) struct Outside {
    user: Option<user::User>,
    /// The two ends of a socket, over which the inner process passes on its filter's listener.
    to_broker: Option<(UnixStream, UnixStream)>,
}

impl Outside {
    pub(super) fn new(setup: &SpawnerSetup) -> Result<Self> {
        let has_broker = matches!(setup.level, Level::Landlock | Level::Basic);
        Ok(Self {
            user: (setup.level == Level::User).then(|| user::User::claim(setup)).transpose()?,
            to_broker: has_broker.then(UnixStream::pair).transpose()?,
        })
    }

    /// Runs in the outer process, after the fork.
    pub(super) fn serve(&mut self, working: Option<&Path>) {
        let own_end = self.to_broker.take().map(|(own_end, _)| own_end);
        let Some((own_end, working)) = own_end.zip(working) else { return };
        let (mut channel, working) = (Socket::new(own_end), working.to_owned());
        // Without the thread the channel closes, and the inner process gives up.
        let _ = std::thread::Builder::new().stack_size(128 * 1024).spawn(move || {
            let listener = channel.receive::<()>().ok().and(channel.take_descriptors().pop());
            let _ = listener.as_ref().map(|_| channel.send(&(), &[]));
            drop(channel);
            listener.into_iter().for_each(|listener| broker::serve(listener, &working));
        });
    }
}

struct Linux {
    /// The user that programs run as, if not the judge's.
    user: Option<u32>,
    folder: MountedFolder,
    rules: Option<landlock::LandlockRules>,
    meter: processes::UsageMeter,
    /// The spawner is the first process of a PID namespace.
    is_init: bool,
    kernel_counts_processes: bool,
    /// It is dropped once a server has failed to start.
    fork_plan: Option<ForkPlan>,
    server: Option<ForkServer>,
}

enum MountedFolder {
    InMemory(root::Scratch),
    OnDisk(PathBuf),
}

pub(super) fn prepare(
    setup: &SpawnerSetup,
    on_disk: Option<&Path>,
    outside: &mut Outside,
) -> Result<Prepared> {
    let level = setup.level;
    let (folder, writable) = match on_disk {
        Some(path) => {
            adopt_orphans()?;
            (MountedFolder::OnDisk(path.to_owned()), vec![path.to_owned()])
        }
        None => (MountedFolder::InMemory(root::build(setup)?), root::writable(setup)),
    };
    let rules = match level {
        Level::Full => Some(landlock::LandlockRules::for_private_root(&writable)?),
        Level::Landlock | Level::Basic => {
            Some(landlock::LandlockRules::for_shared_root(setup, &writable)?)
        }
        _ => None,
    };
    if level.is_sandbox() {
        give_up_privileges(level).context("cannot give up privileges")?;
        // Installed once and inherited, since installing it costs a fifth of a program's start.
        let listener = seccomp::install(level)?;
        let own_end = outside.to_broker.take().map(|(_, own_end)| own_end);
        if let Some((listener, own_end)) = listener.zip(own_end) {
            let mut channel = Socket::new(own_end);
            let passed_on =
                channel.send(&(), &[listener.as_fd()]).and_then(|()| channel.receive::<()>());
            passed_on.context("cannot start a thread; raise `ulimit -u` or lower --jobs")?;
        }
    }
    let is_init = level.has_namespaces();
    let kernel_counts_processes =
        level == Level::User || (is_init && namespaces::counts_processes_apart());
    let (user, meter) =
        (outside.user.as_ref().map(|user| user.id), processes::UsageMeter::default());
    let fork_plan = setup.fork_plan.clone().filter(|_| can_fork_at(level));
    let host = Linux {
        user,
        folder,
        rules,
        meter,
        is_init,
        kernel_counts_processes,
        fork_plan,
        server: None,
    };
    Ok(Prepared { host: Box::new(host), writable })
}

fn give_up_privileges(level: Level) -> io::Result<()> {
    if level == Level::User {
        // The spawner stays root. Each program gives that up as it starts, and cannot get it back.
        let needed = CapabilitySet::SETUID | CapabilitySet::SETGID | CapabilitySet::CHOWN;
        let needed =
            needed | CapabilitySet::KILL | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
        if !rustix::thread::capabilities(None)?.effective.contains(needed) {
            return Err(io::Error::other(Lack::Root));
        }
        rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
        return Ok(rustix::thread::set_no_new_privs(true)?);
    }
    // Root keeps only the right to pass file modes, as a program's own files may be another user's.
    // Which files it can reach at all is for the mounts and Landlock to say.
    let held = rustix::thread::capabilities(None)?.effective;
    let kept = held
        & if geteuid().is_root() { CapabilitySet::DAC_OVERRIDE } else { CapabilitySet::empty() };
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    rustix::thread::set_capabilities(None, sets)?;
    // This also keeps root from getting the others back at exec.
    rustix::thread::set_no_new_privs(true)?;
    Ok(rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}

impl Linux {
    /// With a `socket`, the program is a fork server.
    fn spawn(&self, launch: &Launch<'_>, socket: Option<BorrowedFd<'_>>) -> io::Result<Pid> {
        let shield = socket.and_then(|_| seccomp::Shield::new());
        let mut rlimits = portable::rlimits(launch.limits);
        if self.kernel_counts_processes {
            // A backstop between samples, with room for a sample to see the limit passed.
            rlimits.push(portable::capped(Resource::Nproc, 2 * launch.limits.processes + 2));
        }
        if let (Some(id), MountedFolder::OnDisk(working)) = (self.user, &self.folder) {
            user::hand_over(id, working, &launch.streams)?;
        }
        let [stdin, stdout, stderr] = &launch.streams;
        sys::spawn(launch.argv, launch.environment, &|| {
            rustix::stdio::dup2_stdin(stdin)?;
            rustix::stdio::dup2_stdout(stdout)?;
            rustix::stdio::dup2_stderr(stderr)?;
            rustix::process::setpgid(None, None)?;
            for &(resource, limit) in &rlimits {
                rustix::process::setrlimit(resource, limit)?;
            }
            self.user.map_or(Ok(()), user::switch_to)?;
            // A change of user would clear this.
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            shield.as_ref().map_or(Ok(()), seccomp::Shield::install)?;
            // Each of a server's children narrows this to its own folder.
            let in_proc = if socket.is_some() { c"/proc" } else { c"/proc/self" };
            self.rules.as_ref().map_or(Ok(()), |rules| rules.enforce(in_proc))?;
            socket.map_or(Ok(()), sys::pass_as_fourth)
        })
    }

    fn start_server(
        &self,
        plan: &ForkPlan,
        fit: Fit,
        launch: &Launch<'_>,
    ) -> io::Result<ForkServer> {
        ForkServer::start(plan, fit, |variables, streams, socket| {
            let environment = &super::spawner::with_variables(launch.environment, variables);
            let argv = &launch.argv[..plan.argv.len()];
            self.spawn(&Launch { argv, environment, streams, ..*launch }, Some(socket))
        })
    }

    fn end_server(&mut self) {
        self.server = None;
        while !matches!(sys::try_wait(), sys::Wait::NoChildren) {
            self.kill_all(Pid::INIT);
            std::thread::yield_now();
        }
    }
}

impl Host for Linux {
    fn child_signals(&self) -> io::Result<OwnedFd> {
        sys::child_signals()
    }

    fn get_ready(&mut self, launch: &Launch<'_>) -> Duration {
        let fit = self.fork_plan.as_ref().and_then(|plan| Fit::of(plan, launch));
        let serves = |server: &mut ForkServer| {
            Some(&server.fit) == fit.as_ref() && server.wait_for_standby().is_ok()
        };
        if self.server.as_mut().is_some_and(|server| !serves(server)) {
            self.end_server();
        }
        if let (None, Some(plan), Some(fit)) = (&self.server, &self.fork_plan, fit) {
            self.server = self.start_server(plan, fit, launch).ok();
            if self.server.is_none() {
                self.fork_plan = None;
                self.end_server();
            }
        }
        self.server.as_ref().map_or(Duration::ZERO, |server| server.start_cpu)
    }

    fn launch(&mut self, launch: &Launch<'_>) -> io::Result<Pid> {
        if let (Some(server), Some(plan), Some(rules)) =
            (&mut self.server, &self.fork_plan, &self.rules)
        {
            match server.launch(launch, plan.argv.len(), rules.for_fork()?) {
                Ok(leader) => return Ok(leader),
                Err(_) => self.end_server(),
            }
        }
        self.spawn(launch, None)
    }

    fn reap(&mut self) -> sys::Wait {
        self.server.as_mut().map_or_else(sys::try_wait, ForkServer::reap)
    }

    fn other_signals(&self) -> Option<BorrowedFd<'_>> {
        self.server.as_ref()?.signals()
    }

    fn sample(&mut self, _: Pid, limits: &Limits) -> Sample {
        let mut sample = self.meter.sample(limits, self.server.as_ref().map(|server| server.id));
        self.server.iter_mut().for_each(|server| server.correct(&mut sample));
        sample
    }

    fn kill_all(&mut self, _: Pid) {
        self.server.iter_mut().for_each(ForkServer::taint);
        if self.is_init && getpid().is_init() {
            // From the first process of a PID namespace this reaches that namespace alone, all at once.
            let _ = rustix::process::kill_process_group(Pid::INIT, Signal::KILL);
        } else {
            processes::kill_descendants();
        }
    }

    fn finish(&mut self, _: Pid) {
        self.meter = processes::UsageMeter::default();
        self.server.take_if(|server| !server.finish());
        self.user.into_iter().for_each(user::remove_leavings);
    }

    fn disk_use(&self, limits: &Limits) -> (u64, u64) {
        match &self.folder {
            MountedFolder::InMemory(scratch) => scratch.used(),
            MountedFolder::OnDisk(path) => portable::walk_folder(path, limits),
        }
    }
}
