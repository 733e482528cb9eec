//! Noticing that the judge stood still, as after Ctrl-Z or while a scheduler suspends the job.
//!
//! The clock runs on meanwhile, so a program can run out of wall time through no fault of its own.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::files::lock::lock;

const BEAT: Duration = Duration::from_millis(50);
/// Even a busy machine wakes a sleeping thread sooner than this.
const LONGEST_GAP: Duration = Duration::from_millis(200);

struct Heartbeat {
    last: Instant,
    paused: Duration,
}

static HEARTBEAT: Mutex<Option<Heartbeat>> = Mutex::new(None);

/// Starts the thread whose late beats show a pause.
pub(crate) fn watch_for_pauses() {
    static STARTED: OnceLock<()> = OnceLock::new();
    STARTED.get_or_init(|| {
        let beat = || loop {
            std::thread::sleep(BEAT);
            time_paused();
        };
        if std::thread::Builder::new().stack_size(64 * 1024).spawn(beat).is_ok() {
            *lock(&HEARTBEAT) = Some(Heartbeat { last: Instant::now(), paused: Duration::ZERO });
        }
    });
}

/// Returns how long all pauses have lasted. Whichever thread wakes first counts the latest.
pub(crate) fn time_paused() -> Duration {
    lock(&HEARTBEAT).as_mut().map_or(Duration::ZERO, |heartbeat| {
        let gap = heartbeat.last.elapsed();
        heartbeat.last += gap;
        if gap > LONGEST_GAP {
            heartbeat.paused += gap;
        }
        heartbeat.paused
    })
}
