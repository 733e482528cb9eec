//! Watching one run: applying its limits while it lasts, and adding up what it used.

use std::fs::File;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Pid;

use super::host::{Host, Launch};
use super::messages::{Report, Socket, SpawnerReply, SpawnerRequest};
use super::sys::Wait;
use crate::model::{Breach, Ending, Facts, Limits};

/// A program that ends sooner than this is never sampled, which keeps short cases cheap.
pub(super) const SAMPLE_PERIOD: Duration = Duration::from_millis(10);

pub(super) struct Watcher {
    host: Box<dyn Host>,
    /// Readable after SIGCHLD.
    child_ended: File,
}

/// What is known of the current run.
#[derive(Default)]
struct RunUsage {
    ending: Option<Ending>,
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    memory: u64,
    /// The time between samples, added up for those at which it was runnable.
    runnable: Duration,
    was_runnable: bool,
    /// What it had used when its clocks last started anew.
    cpu_before: Duration,
}

impl Watcher {
    pub(super) fn new(host: Box<dyn Host>) -> io::Result<Self> {
        Ok(Self { child_ended: host.child_signals()?.into(), host })
    }

    /// Runs a program until it ends, breaks a limit, or the judge stops it or goes away.
    pub(super) fn run(&mut self, launch: Launch<'_>, judge: &mut Socket) -> SpawnerReply {
        let limits = &mut { *launch.limits };
        let mut head_start = self.host.get_ready(&launch);
        let (leader, mut started) = self.start(&launch).map_err(|error| {
            format!("cannot start {}: {error}", launch.argv[0].to_string_lossy())
        })?;
        // The other end of a pipe sees it close only when no copy is left here.
        drop(launch);

        let (mut usage, mut breach) = (RunUsage::default(), None);
        let mut next_sample = SAMPLE_PERIOD.min(limits.wall);
        let (mut any_left, mut last_sample) = (true, Duration::ZERO);
        while usage.ending.is_none() && breach.is_none() {
            let judge_spoke = self.wait(Some(judge), next_sample.saturating_sub(started.elapsed()));
            any_left = usage.reap(&mut *self.host, leader);
            if judge_spoke {
                let Ok(SpawnerRequest::Lap(next)) = judge.receive() else { break };
                breach = self.check(leader, &mut usage, limits);
                if breach.is_none() && usage.ending.is_none() {
                    let facts =
                        usage.facts(Ending::Exited(0), None, started.elapsed(), Duration::ZERO);
                    if judge.send(&SpawnerReply::Ok(Report::Lap(facts)), &[]).is_err() {
                        break;
                    }
                    (usage.cpu_before, usage.runnable, usage.memory) =
                        (usage.cpu(), Duration::ZERO, 0);
                    (*limits, started, last_sample) = (next, Instant::now(), Duration::ZERO);
                    (next_sample, head_start) = (SAMPLE_PERIOD.min(limits.wall), Duration::ZERO);
                }
                continue;
            }
            if usage.ending.is_none() && started.elapsed() >= next_sample {
                breach = self.check(leader, &mut usage, limits);
                let now = started.elapsed();
                if usage.was_runnable {
                    usage.runnable += now - last_sample;
                }
                let deadline = limits.wall + usage.runnable.saturating_sub(usage.lap_cpu());
                let deadline = deadline.min(limits.wall.saturating_mul(Limits::MOST_STRETCH));
                breach = breach.or((now >= deadline).then_some(Breach::Wall));
                (last_sample, next_sample) = (now, (now + SAMPLE_PERIOD).min(deadline));
            }
        }
        let wall = started.elapsed();
        // If the watcher woke late itself, the program may have been done for a long time.
        let overslept =
            if usage.ending.is_some() { wall.saturating_sub(next_sample) } else { Duration::ZERO };
        if any_left && usage.ending.is_some() {
            // What the program left running counts against it too.
            breach = self.check(leader, &mut usage, limits);
        }
        let ending = usage.ending.unwrap_or(Ending::Stopped);
        while any_left {
            self.host.kill_all(leader);
            self.wait(None, Duration::from_millis(1));
            any_left = usage.reap(&mut *self.host, leader);
        }
        self.host.finish(leader);
        let breach = breach.or_else(|| self.check_disk(limits));
        Ok(Report::End(usage.facts(ending, breach, wall + head_start, overslept)))
    }

    /// A fresh build is busy while a spawner that is just starting still holds the judge's descriptor of it.
    fn start(&mut self, launch: &Launch<'_>) -> io::Result<(Pid, Instant)> {
        let first_try = Instant::now();
        loop {
            let started = Instant::now();
            match self.host.launch(launch) {
                Err(error)
                    if error.kind() == io::ErrorKind::ExecutableFileBusy
                        && first_try.elapsed() < Duration::from_secs(1) =>
                {
                    std::thread::sleep(SAMPLE_PERIOD)
                }
                launched => return Ok((launched?, started)),
            }
        }
    }

    /// Sleeps until a child ends or the time is up. Returns whether the judge wants attention.
    fn wait(&self, judge: Option<&Socket>, most: Duration) -> bool {
        if judge.is_some_and(Socket::has_unread) {
            return true;
        }
        let mut watched = vec![PollFd::new(&self.child_ended, PollFlags::IN)];
        watched.extend(judge.map(|judge| PollFd::new(judge, PollFlags::IN)));
        watched.extend(
            self.host.other_signals().map(|other| PollFd::from_borrowed_fd(other, PollFlags::IN)),
        );
        let _ = poll(&mut watched, Timespec::try_from(most).ok().as_ref());
        let _ = (&self.child_ended).read(&mut [0; 256]);
        judge.is_some() && !watched[1].revents().is_empty()
    }

    fn check(&mut self, leader: Pid, usage: &mut RunUsage, limits: &Limits) -> Option<Breach> {
        let sample = self.host.sample(leader, limits);
        usage.sampled_cpu =
            usage.sampled_cpu.max(usage.reaped_cpu + sample.cpu).max(sample.cpu_ever_seen);
        usage.memory = usage.memory.max(sample.memory);
        usage.was_runnable = sample.is_runnable;
        if sample.tasks > limits.processes {
            Some(Breach::Processes(sample.tasks))
        } else if usage.memory > limits.memory {
            Some(Breach::Memory)
        } else if usage.lap_cpu() >= limits.kill_time() {
            Some(Breach::Time)
        } else {
            self.check_disk(limits)
        }
    }

    fn check_disk(&self, limits: &Limits) -> Option<Breach> {
        let (bytes, files) = self.host.disk_use(limits);
        (files > limits.files)
            .then_some(Breach::Files(files))
            .or((bytes > limits.disk).then_some(Breach::Disk(bytes)))
    }
}

impl RunUsage {
    fn cpu(&self) -> Duration {
        self.reaped_cpu.max(self.sampled_cpu)
    }

    fn lap_cpu(&self) -> Duration {
        self.cpu().saturating_sub(self.cpu_before)
    }

    fn facts(
        &self,
        ending: Ending,
        breach: Option<Breach>,
        wall: Duration,
        overslept: Duration,
    ) -> Facts {
        let cpu = self.lap_cpu();
        let queued = (self.runnable + overslept).saturating_sub(cpu);
        Facts { ending, breach, cpu, wall, queued, memory: Some(self.memory) }
    }
    /// Collects the children that have ended. Returns whether any is left.
    fn reap(&mut self, host: &mut dyn Host, leader: Pid) -> bool {
        loop {
            match host.reap() {
                Wait::NoChildren => return false,
                Wait::StillRunning => return true,
                Wait::Ended { pid, ending, cpu, memory } => {
                    self.reaped_cpu += cpu;
                    self.memory = self.memory.max(memory);
                    if pid == leader {
                        self.ending.get_or_insert(ending);
                    }
                }
            }
        }
    }
}
