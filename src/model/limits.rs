//! What one run of a program may use.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::units::MIB;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// CPU time over all threads and children.
    pub time: Duration,
    pub wall: Duration,
    /// Peak resident memory, in bytes.
    pub memory: u64,
    /// Bytes on standard output, and separately on standard error.
    pub output: u64,
    /// Processes and threads alive at once.
    pub processes: u64,
    /// Bytes in the working folder.
    pub disk: u64,
    /// Files and folders in the working folder.
    pub files: u64,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self::new(Duration::from_secs(2), 256 * MIB);

    /// However busy the machine is, a run ends after this many times its wall limit.
    pub(crate) const MOST_STRETCH: u32 = 20;

    pub(crate) const fn new(time: Duration, memory: u64) -> Self {
        Self {
            time,
            wall: time.saturating_mul(2).saturating_add(Duration::from_secs(1)),
            memory,
            output: 64 * MIB,
            processes: 256,
            disk: 64 * MIB,
            files: 1000,
        }
    }

    /// Returns these limits with another CPU time, and the wall time that goes with it.
    pub(crate) const fn with_time(self, time: Duration) -> Self {
        Self { time, wall: Self::new(time, 0).wall, ..self }
    }

    /// The CPU time at which a program is killed. The grace tells "just over" from "hopeless".
    pub(crate) fn kill_time(&self) -> Duration {
        self.time.mul_f64(1.2)
    }
}
