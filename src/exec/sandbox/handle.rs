//! The judge's side of a spawner.

use std::ffi::{CString, OsString};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};

use super::folder::WorkingFolder;
use super::messages::{Greeting, Report, Socket, SpawnerReply, SpawnerRequest, SpawnerSetup};
use super::mirror::Mirror;
use super::{Access, Lack, Level, Protection, SPAWNER_ARGUMENT, native};
use crate::model::{Facts, Limits};

const LOST: &str = "the process that supervises the program was killed";

/// What stays the same for every run in one sandbox.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// `None` turns isolation off.
    pub access: Option<Access>,
    pub environment: Vec<(OsString, OsString)>,
    /// What the working folder is called, where that matters.
    pub folder_name: Option<OsString>,
    pub fork_plan: Option<super::ForkPlan>,
}

pub(crate) struct Sandbox {
    spawner: Spawner,
    path: PathBuf,
    /// The working folder first.
    folders: Vec<WorkingFolder>,
    /// Where the folders have a file system to themselves: how many files it had room for at first.
    free_files: Option<u64>,
    capacity: (u64, u64),
    running: bool,
}

static PROTECTION: OnceLock<Protection> = OnceLock::new();

/// The level that isolated programs get. Finding it starts a sandbox, unless one has run already.
pub(crate) fn protection() -> Result<&'static Protection> {
    if PROTECTION.get().is_none() {
        Sandbox::start(&Profile::plain()?, &Limits::DEFAULT)?;
    }
    PROTECTION.get().context("no level of protection was chosen")
}

/// The level, if an isolated program has run.
pub(crate) fn protection_in_use() -> Option<&'static Protection> {
    PROTECTION.get()
}

/// Whether a [`ForkPlan`](super::ForkPlan) may be of use here. It starts no sandbox to find out.
pub(crate) fn can_fork() -> Result<bool> {
    let best = Level::candidates()?.0.first().copied();
    Ok(protection_in_use().map(|own| own.level).or(best).is_some_and(native::can_fork_at))
}

/// Fails if programs could write a report's file at `path`. Only at the level `user` can they.
pub(crate) fn check_unwritable(path: &Path) -> Result<()> {
    if protection()?.level == Level::User { native::check_unwritable(path) } else { Ok(()) }
}

impl Profile {
    /// Isolation with nothing but the system's files.
    fn plain() -> Result<Self> {
        let access = Some(Access::new(&[], &Default::default())?);
        Ok(Self { access, environment: Vec::new(), folder_name: None, fork_plan: None })
    }

    pub(crate) fn level(&self) -> Result<Level> {
        if self.access.is_some() {
            return Ok(protection()?.level);
        }
        let (levels, _) = Level::candidates()?;
        Ok(levels.into_iter().find(|level| !level.is_sandbox()).unwrap_or(Level::Portable))
    }
}

impl Sandbox {
    /// Starts a sandbox that can serve runs under `limits`.
    pub(crate) fn start(profile: &Profile, limits: &Limits) -> Result<Self> {
        if profile.access.is_none() {
            return Self::start_at(profile.level()?, profile, limits);
        }
        // The first sandbox settles the level for all: a later failure is an error, never a downgrade.
        static CHOOSING: Mutex<()> = Mutex::new(());
        let choosing = CHOOSING.lock();
        if let Some(protection) = PROTECTION.get() {
            drop(choosing);
            return Self::start_at(protection.level, profile, limits);
        }
        let (levels, reason) = Level::candidates()?;
        let mut obstacles = Vec::from_iter(reason);
        for level in levels {
            match Spawner::greet(level, profile, limits)? {
                (spawner, Ok(path)) => {
                    log::debug!("the sandbox level is {}; in the way: {obstacles:?}", level.name());
                    PROTECTION.get_or_init(|| Protection { level, obstacles });
                    return Self::new(spawner, level, path, limits);
                }
                (_, Err(obstacle)) if obstacle.lack == Some(Lack::Privacy) => {
                    obstacles.push(obstacle)
                }
                // What is wrong with one program's files is no reason to protect against all less.
                (_, Err(step)) if Spawner::greet(level, &Profile::plain()?, limits)?.1.is_ok() => {
                    bail!("cannot set up the sandbox: {step}")
                }
                (_, Err(obstacle)) if !obstacles.contains(&obstacle) => obstacles.push(obstacle),
                (_, Err(_)) => {}
            }
        }
        let reasons = Protection { level: Level::Portable, obstacles }.reasons();
        bail!("cannot run programs on this machine: {}", reasons.join("; "))
    }

    fn start_at(level: Level, profile: &Profile, limits: &Limits) -> Result<Self> {
        let (spawner, path) = Spawner::greet(level, profile, limits)?;
        let path = path.map_err(|step| anyhow!("cannot set up the sandbox: {step}"))?;
        Self::new(spawner, level, path, limits)
    }

    fn new(mut spawner: Spawner, level: Level, path: OsString, limits: &Limits) -> Result<Self> {
        let folders = spawner.channel.take_descriptors();
        let folders: Vec<WorkingFolder> =
            folders.into_iter().map(WorkingFolder::new).collect::<Result<_, _>>()?;
        ensure!(!folders.is_empty(), "too many open files; lower --jobs or raise `ulimit -n`");
        let capacity = (limits.disk, limits.files);
        let free_files = folders[0].free_files().filter(|_| level.has_namespaces());
        Ok(Self { spawner, path: path.into(), folders, free_files, capacity, running: false })
    }

    pub(crate) fn has_room_for(&self, limits: &Limits) -> bool {
        limits.disk <= self.capacity.0 && limits.files <= self.capacity.1
    }

    /// The working folder as the program sees it. The judge reaches it only through [`Self::folder`].
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn folder(&self) -> std::io::Result<BorrowedFd<'_>> {
        self.folders[0].descriptor()
    }

    /// Has [`Self::reset`] leave these entries of the working folder alone.
    pub(crate) fn keep<'a>(
        &mut self,
        mut names: impl Iterator<Item = &'a PathBuf>,
    ) -> std::io::Result<()> {
        names.try_for_each(|name| {
            self.folders[0].keep(CString::new(name.as_os_str().as_encoded_bytes())?);
            Ok(())
        })
    }

    pub(crate) fn is_running(&self) -> bool {
        self.running
    }

    pub(crate) fn make_fifo(&self, name: &str) -> std::io::Result<()> {
        native::make_fifo(self.folder()?, name)
    }

    /// Starts a program. The sandbox becomes readable, as a descriptor, when it has ended.
    pub(crate) fn launch(
        &mut self,
        argv: Vec<CString>,
        variables: Vec<CString>,
        limits: Limits,
        streams: [BorrowedFd<'_>; 3],
    ) -> Result<()> {
        self.running = true;
        let argv = argv.into_iter().map(|word| self.as_seen(word)).collect();
        self.spawner
            .channel
            .send(&SpawnerRequest::Run { argv, variables, limits }, &streams)
            .context(LOST)
    }

    /// Returns a word of a command with the paths under which the program finds its own files.
    pub(crate) fn as_seen(&self, word: CString) -> CString {
        let mirror = &self.spawner.mirror;
        if mirror.paths.is_empty() {
            word
        } else {
            CString::new(mirror.rewrite(word.as_bytes())).unwrap_or(word)
        }
    }

    pub(crate) fn stop(&self) {
        // If the spawner is gone, `finish` says so.
        let _ = self.spawner.channel.send(&SpawnerRequest::Stop, &[]);
    }

    /// Waits until the program and all its descendants are gone.
    pub(crate) fn finish(&mut self) -> Result<Facts> {
        loop {
            if let Report::End(facts) = self.receive()? {
                return Ok(facts);
            }
        }
    }

    /// Starts the running program's clocks anew, and returns what it has used since they last started.
    pub(crate) fn lap(&mut self, limits: Limits) -> Result<Report> {
        self.spawner.channel.send(&SpawnerRequest::Lap(limits), &[]).context(LOST)?;
        self.receive()
    }

    fn receive(&mut self) -> Result<Report> {
        let reply = self.spawner.channel.receive::<SpawnerReply>().map_err(|_| anyhow!(LOST))?;
        self.running = matches!(reply, Ok(Report::Lap(_)));
        reply.map_err(anyhow::Error::msg)
    }

    /// Wipes every trace of the last run. After `false` the sandbox must not be used again.
    pub(crate) fn reset(&mut self) -> bool {
        // Counting the files costs far less than listing each folder.
        let may_hold_more =
            self.free_files.is_none() || self.folders[0].free_files() != self.free_files;
        !self.running && self.folders.iter_mut().all(|folder| folder.restore(may_hold_more).is_ok())
    }
}

impl AsFd for Sandbox {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.spawner.channel.as_fd()
    }
}

struct Spawner {
    process: Child,
    channel: Socket,
    mirror: Mirror,
}

impl Spawner {
    fn greet(level: Level, profile: &Profile, limits: &Limits) -> Result<(Self, Greeting)> {
        let (ours, theirs) = UnixStream::pair().context("cannot make a socket for the spawner")?;
        // A group of its own keeps Ctrl-C from it: it must outlive the judge to clean up.
        let process = Command::new(native::own_executable()?)
            .arg0("casejudge")
            .arg(SPAWNER_ARGUMENT)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start the spawner")?;
        let mut spawner = Self { process, channel: Socket::new(ours), mirror: Mirror::default() };
        let access = profile.access.clone().unwrap_or_default();
        let mut temporary = std::path::absolute(std::env::temp_dir())?;
        if level == Level::User {
            match native::plan_user(&access, &mut temporary) {
                Ok(mirror) => spawner.mirror = mirror,
                Err(error) => return Ok((spawner, Err(error.into()))),
            }
        }
        let as_seen = |(name, value): &(OsString, OsString)| {
            (name.clone(), OsString::from_vec(spawner.mirror.rewrite(value.as_encoded_bytes())))
        };
        let setup = SpawnerSetup {
            level,
            folder_name: profile.folder_name.clone(),
            access,
            environment: profile.environment.iter().map(as_seen).collect(),
            mirror: spawner.mirror.clone(),
            temporary: temporary.into(),
            capacity: (limits.disk, limits.files),
            fork_plan: profile.fork_plan.clone(),
        };
        spawner.channel.send(&setup, &[]).context(LOST)?;
        // Some containers kill a process for asking for namespaces, instead of refusing.
        let killed = || Err(anyhow!("the set-up of level {} was killed", level.name()).into());
        let greeting = spawner.channel.receive().unwrap_or_else(|_| killed());
        Ok((spawner, greeting))
    }
}

impl Drop for Spawner {
    fn drop(&mut self) {
        self.channel.hang_up();
        // At the lowest levels a program could have stopped it.
        let _ = kill_process(Pid::from_child(&self.process), Signal::CONT);
        let _ = self.process.wait();
    }
}
