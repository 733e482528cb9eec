//! An interpreter that is started once, and forks a process for each run. `program/fork_server.py`
//! is the other side.
//!
//! Each child enters a Landlock domain within the server's, so it cannot read, trace or signal the
//! server. Whatever is unusual about a run, such as a broken limit or a process left behind, ends the
//! server with it, and the next run starts another.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{AddressFamily, RecvFlags, SocketFlags, SocketType};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::Pid;

use super::processes::{self, Resident};
use crate::exec::sandbox::host::{Launch, Sample};
use crate::exec::sandbox::messages::{ForkPlan, send_with};
use crate::exec::sandbox::sys::{self, Wait};
use crate::model::units::{KIB, MIB};
use crate::model::{Ending, Limits, Signal};

/// A server that takes longer to start, or to fork, is given up.
const PATIENCE: Duration = Duration::from_secs(20);
/// The arguments of a run go in one message.
const MOST_BYTES: usize = 32 * 1024;

/// Under tighter limits it would tell that a fork's memory is off by a little, and that it lacks
/// the threads which numpy starts.
const LEAST_MEMORY: u64 = 64 * MIB;
const FEWEST_PROCESSES: u64 = 128;

/// What a process keeps from its start, and so what all of a server's runs must have in common.
#[derive(PartialEq)]
pub(super) struct Fit {
    /// These become rlimits.
    limits: (u64, u64, u64),
    /// Python asks once whether its input can be sought in.
    reads_pipe: bool,
}

pub(super) struct ForkServer {
    pub id: Pid,
    pub fit: Fit,
    socket: OwnedFd,
    /// The child that waits for the next run, once the server has named it.
    standby: Option<Pid>,
    /// The CPU time of its start, which every run is charged as if it had made that start.
    pub start_cpu: Duration,
    /// A fork maps the pages of files again only as it touches them.
    resident: Resident,
    run: Option<ForkedRun>,
    is_gone: bool,
}

struct ForkedRun {
    leader: Pid,
    has_ended: bool,
    /// The server has another child, or is being killed.
    is_tainted: bool,
    /// The pages of files that it would have had resident after a plain start, and has not.
    unmapped: u64,
}

impl Fit {
    /// Returns nothing if the run must start plainly.
    pub(super) fn of(plan: &ForkPlan, launch: &Launch<'_>) -> Option<Self> {
        let words = launch.argv.iter().map(|word| word.as_bytes());
        let is_served = words
            .clone()
            .take(plan.argv.len())
            .eq(plan.argv.iter().map(|word| word.as_encoded_bytes()))
            && words.map(|word| word.len() + 1).sum::<usize>() < MOST_BYTES
            && !launch.has_own_variables
            && std::fs::symlink_metadata(&plan.unless_in_folder).is_err();
        let Limits { memory, disk, processes, .. } = *launch.limits;
        let reads_pipe = rustix::fs::tell(&launch.streams[0]).is_err();
        let is_roomy = memory >= LEAST_MEMORY && processes >= FEWEST_PROCESSES;
        (is_served && is_roomy).then_some(Self { limits: (memory, disk, processes), reads_pipe })
    }
}

impl ForkServer {
    /// `spawn` starts the interpreter with these variables and streams, and with the socket.
    pub(super) fn start(
        plan: &ForkPlan,
        fit: Fit,
        spawn: impl FnOnce(Vec<CString>, [OwnedFd; 3], BorrowedFd<'_>) -> io::Result<Pid>,
    ) -> io::Result<Self> {
        let (socket, its_socket) = rustix::net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let (said, its_output) = pipe_with(PipeFlags::CLOEXEC)?;
        let stdin = if fit.reads_pipe {
            pipe_with(PipeFlags::CLOEXEC)?.0
        } else {
            File::open("/dev/null")?.into()
        };
        let join = |(name, value): &(std::ffi::OsString, std::ffi::OsString)| {
            CString::new([name.as_encoded_bytes(), value.as_encoded_bytes()].join(&b'='))
        };
        let variables = plan.variables.iter().map(join).collect::<Result<_, _>>()?;
        let id =
            spawn(variables, [stdin, its_output.try_clone()?, its_output], its_socket.as_fd())?;
        drop(its_socket);
        let (start_cpu, resident, run) = Default::default();
        let mut server =
            Self { id, fit, socket, standby: None, start_cpu, resident, run, is_gone: false };
        server.wait_for_standby()?;
        // What it printed as it started, every case would have printed.
        if rustix::io::ioctl_fionread(&said)? > 0 || processes::children().is_none() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        server.start_cpu = sys::cpu_time_of(id)?;
        server.resident = processes::resident(id).ok_or(io::ErrorKind::NotFound)?;
        Ok(server)
    }

    pub(super) fn wait_for_standby(&mut self) -> io::Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while self.standby.is_none() {
            let left =
                deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
            let _ = poll(
                &mut [PollFd::new(&self.socket, PollFlags::IN)],
                Timespec::try_from(left).ok().as_ref(),
            );
            self.standby = self.receive()?.and_then(|[id]| Pid::from_raw(id as i32));
        }
        Ok(())
    }

    /// Returns the numbers of the next message, if one has come.
    fn receive<const N: usize>(&self) -> io::Result<Option<[u64; N]>> {
        let mut message = [0; 100];
        let length = match rustix::net::recv(&self.socket, &mut message, RecvFlags::DONTWAIT) {
            Err(rustix::io::Errno::AGAIN) => return Ok(None),
            received => received?.0,
        };
        let text = String::from_utf8_lossy(&message[..length]);
        let numbers = Vec::from_iter(text.split(' ').map_while(|word| word.parse().ok()));
        numbers.try_into().map(Some).map_err(|_| io::ErrorKind::UnexpectedEof.into())
    }

    /// Hands the run to the waiting child. `served` words of its command are the server's own.
    pub(super) fn launch(
        &mut self,
        launch: &Launch<'_>,
        served: usize,
        (ruleset, adds_proc): (OwnedFd, bool),
    ) -> io::Result<Pid> {
        let leader = self.standby.take().ok_or(io::ErrorKind::NotFound)?;
        let flag: &[u8] = if adds_proc { b"1" } else { b"0" };
        let words =
            [flag].into_iter().chain(launch.argv[served..].iter().map(|word| word.as_bytes()));
        let [stdin, stdout, stderr] = &launch.streams;
        let descriptors = [stdin, stdout, stderr, &ruleset].map(AsFd::as_fd);
        send_with(self.socket.as_fd(), &Vec::from_iter(words).join(&0), &descriptors)?;
        self.run = Some(ForkedRun { leader, has_ended: false, is_tainted: false, unmapped: 0 });
        Ok(leader)
    }

    pub(super) fn signals(&self) -> Option<BorrowedFd<'_>> {
        let is_awaited = self.run.as_ref().is_some_and(|run| !run.has_ended && !run.is_tainted);
        is_awaited.then(|| self.socket.as_fd())
    }

    /// Makes a sample of the run read as after a plain start.
    pub(super) fn correct(&mut self, sample: &mut Sample) {
        let Some(run) = self.run.as_mut().filter(|run| !run.has_ended) else { return };
        if let Some(own) = processes::resident(run.leader).filter(|own| own.all > 0) {
            // After an `exec` it has none of the interpreter's files.
            let wanted = if own.code == self.resident.code { self.resident.files } else { 0 };
            run.unmapped = wanted.saturating_sub(own.files);
        }
        sample.memory += run.unmapped;
        sample.cpu += self.start_cpu;
        sample.cpu_ever_seen += self.start_cpu;
    }

    /// Says that every process is being killed, the server among them.
    pub(super) fn taint(&mut self) {
        self.run.iter_mut().for_each(|run| run.is_tainted = true);
    }

    /// As [`sys::try_wait`], as if the run's first process were the spawner's child and the server were not.
    pub(super) fn reap(&mut self) -> Wait {
        let Some(ForkedRun { leader, has_ended, .. }) = self.run else { return sys::try_wait() };
        match if has_ended { Ok(None) } else { self.receive() } {
            Ok(Some([status, microseconds, peak, has_others])) => {
                self.run.iter_mut().for_each(|run| run.is_tainted |= has_others > 0);
                return self.ended(
                    sys::ending_of(status as i32),
                    Duration::from_micros(microseconds),
                    peak * KIB,
                );
            }
            Ok(None) => {}
            Err(_) => self.taint(),
        }
        let is_clean = self.run.as_ref().is_some_and(|run| run.has_ended && !run.is_tainted);
        match sys::try_wait() {
            // Its figures hold those of all its earlier runs.
            Wait::Ended { pid, .. } if pid == self.id && !self.is_gone => {
                self.is_gone = true;
                self.taint();
                self.reap()
            }
            Wait::Ended { pid, ending, cpu, memory } if pid == leader && !has_ended => {
                self.ended(ending, cpu, memory)
            }
            // The server was killed between reaping it and saying so.
            Wait::NoChildren if !has_ended => {
                self.ended(Ending::Signalled(Signal::Kill), Duration::ZERO, 0)
            }
            Wait::StillRunning
                if is_clean && processes::children() == Some(vec![self.id.as_raw_pid()]) =>
            {
                Wait::NoChildren
            }
            other => other,
        }
    }

    fn ended(&mut self, ending: Ending, cpu: Duration, peak: u64) -> Wait {
        let Some(run) = &mut self.run else { return Wait::NoChildren };
        run.has_ended = true;
        let memory = self.resident.all.max(peak + run.unmapped);
        Wait::Ended { pid: run.leader, ending, cpu: cpu + self.start_cpu, memory }
    }

    /// Ends the run, and returns whether the server can serve another.
    pub(super) fn finish(&mut self) -> bool {
        self.run.take().is_some_and(|run| !run.is_tainted) && !self.is_gone
    }
}
