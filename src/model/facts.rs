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
    Signalled(Signal),
    /// The judge killed it.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Signal {
    HangUp,
    Interrupt,
    Quit,
    Terminate,
    Kill,
    User1,
    User2,
    IllegalInstruction,
    Trap,
    Abort,
    BusError,
    Arithmetic,
    Segfault,
    BrokenPipe,
    BadSystemCall,
    CpuLimit,
    FileSizeLimit,
    /// By its number on this system.
    Other(i32),
}

impl Signal {
    /// Whether people and schedulers send it to end a process.
    pub(crate) fn asks_to_end(self) -> bool {
        matches!(self, Self::HangUp | Self::Interrupt | Self::Quit | Self::Terminate | Self::Kill)
    }

    pub(crate) fn may_come_from_outside(self) -> bool {
        self.asks_to_end() || matches!(self, Self::User1 | Self::User2)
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
