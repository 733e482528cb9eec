//! How long a worker has waited for a core. A program that waits for the worker loses that time too.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

thread_local! {
    static STATISTICS: Option<File> = File::open("/proc/thread-self/schedstat").ok();
}

/// Returns the total for this thread, or zero where the system does not tell.
pub(crate) fn time_queued() -> Duration {
    let read = |file: &Option<File>| {
        let mut line = [0; 64];
        let length = file.as_ref()?.read_at(&mut line, 0).ok()?;
        str::from_utf8(&line[..length]).ok()?.split(' ').nth(1)?.parse().ok()
    };
    Duration::from_nanos(STATISTICS.with(read).unwrap_or(0))
}
