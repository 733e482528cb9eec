//! What was observed of a program, before anything is concluded from it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub ending: Ending,
    /// A limit that it was seen to break. It may have ended by itself all the same.
    pub breach: Option<Breach>,
    pub cpu: Duration,
    pub wall: Duration,
    /// The part of `wall` in which it was ready to run and had no core. That is the machine's time.
    pub queued: Duration,
    /// Peak resident bytes; unknown in-process.
    pub memory: Option<u64>,
}

impl Facts {
    /// It ended by itself with code 0, and was seen to break no limit.
    pub(crate) fn is_success(&self) -> bool {
        self.ending == Ending::Exited(0) && self.breach.is_none()
    }

    /// The time that counts against its wall limit.
    pub(crate) fn own_wall(&self) -> Duration {
        self.wall.saturating_sub(self.queued)
    }

    /// It spent most of its time waiting for something other than a core.
    pub(crate) fn is_idle(&self) -> bool {
        self.cpu < self.own_wall() / 3
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Exited(i32),
    Signalled(i32),
    /// The judge killed it.
    Stopped,
}

impl Ending {
    /// Returns the signal that ended it, if that is one that people and schedulers send. Shells and
    /// the JVM pass such a signal on as an exit code.
    pub(crate) fn outside_signal(self) -> Option<i32> {
        use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
        self.signal()
            .filter(|it| [SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2].contains(it))
    }

    /// Returns the signal that ended it or, by its exit code, the command that it ran.
    pub(crate) fn signal(self) -> Option<i32> {
        match self {
            Self::Signalled(signal) => Some(signal),
            Self::Exited(code) => (code > 128).then_some(code - 128),
            Self::Stopped => None,
        }
    }
}

/// A broken limit, with the amount seen where [`Facts`] has no field for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Breach {
    Time,
    Wall,
    Memory,
    Stdout(u64),
    Stderr(u64),
    OutputFile(u64),
    Processes(u64),
    Disk(u64),
    Files(u64),
}
