//! How far judging has come, on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::{clip_name, safe_line, terminal_width};
use crate::files::lock::lock;

/// This is also the wait before the first drawing, so that a quick run shows no bar at all.
const REDRAW_PERIOD: Duration = Duration::from_millis(100);
const SECONDS_BETWEEN_LINES: u64 = 10;
const TEMPLATE: &str = "{prefix:.bold} {bar:16.cyan/dim} {pos}/{len} {wide_msg}";

/// A bar on a terminal, and elsewhere a plain line now and then. Dropping it clears the bar.
pub(crate) struct Progress {
    counts: Arc<Counts>,
    live: Option<LiveBar>,
    /// Seconds from the start at which the next plain line is due.
    next_line: AtomicU64,
}

/// Workers only count; drawing is left to a thread that reads these.
struct Counts {
    label: String,
    total: u64,
    start: Instant,
    done: AtomicU64,
    failed: AtomicU64,
    status: Mutex<String>,
}

struct LiveBar {
    bar: ProgressBar,
    stop: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Progress {
    pub(crate) fn new(label: &str, total: u64) -> Self {
        let (label, (done, failed, status)) = (label.to_owned(), Default::default());
        let counts = Arc::new(Counts { label, total, start: Instant::now(), done, failed, status });
        let live = io::stderr().is_terminal().then(|| LiveBar::start(counts.clone())).flatten();
        Self { counts, live, next_line: AtomicU64::new(SECONDS_BETWEEN_LINES) }
    }

    pub(crate) fn advance(&self) {
        self.counts.done.fetch_add(1, Relaxed);
        self.print_line_if_due();
    }

    /// Advances by a step that may have failed.
    pub(crate) fn count(&self, has_passed: bool) {
        self.counts.failed.fetch_add(u64::from(!has_passed), Relaxed);
        self.advance();
    }

    /// Prints a line above the bar.
    pub(crate) fn note(&self, line: &str) {
        let print = || {
            let text: String = line.lines().map(|line| format!("{}\n", safe_line(line))).collect();
            let _ = io::stderr().write_all(text.as_bytes());
        };
        match &self.live {
            Some(live) => live.bar.suspend(print),
            None => print(),
        }
    }

    /// Shows what else is going on, such as `compiling sol.cpp`. An empty status clears it.
    pub(crate) fn set_status(&self, status: &str) {
        *lock(&self.counts.status) = safe_line(status).into();
        self.print_line_if_due();
    }

    fn print_line_if_due(&self) {
        if self.live.is_some() {
            return;
        }
        let Counts { label, total, start, done, .. } = &*self.counts;
        let (now, due) = (start.elapsed().as_secs(), self.next_line.load(Relaxed));
        let next = now + SECONDS_BETWEEN_LINES;
        if now >= due && self.next_line.compare_exchange(due, next, Relaxed, Relaxed).is_ok() {
            let line = format!("{label}: {}/{total} {}", done.load(Relaxed), self.counts.remarks());
            self.note(line.trim_end());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(LiveBar { bar, stop, thread }) = self.live.take() {
            drop(stop);
            let _ = thread.join();
            bar.finish_and_clear();
        }
    }
}

impl LiveBar {
    fn start(counts: Arc<Counts>) -> Option<Self> {
        let style = ProgressStyle::with_template(TEMPLATE).ok()?.progress_chars("━╸─");
        let label = clip_name(&counts.label, terminal_width() / 4);
        let bar = ProgressBar::new(counts.total).with_style(style).with_prefix(label);
        if bar.is_hidden() {
            return None;
        }
        let (stop, stopped) = mpsc::channel();
        let drawn = bar.clone();
        let redraw = move || {
            while stopped.recv_timeout(REDRAW_PERIOD) == Err(RecvTimeoutError::Timeout) {
                drawn.set_position(counts.done.load(Relaxed));
                drawn.set_message(counts.remarks());
            }
        };
        Some(Self { bar, stop, thread: thread::Builder::new().spawn(redraw).ok()? })
    }
}

impl Counts {
    /// `2 failed, 1m 05s left, compiling sol.cpp`
    fn remarks(&self) -> String {
        let (done, failed) = (self.done.load(Relaxed), self.failed.load(Relaxed));
        let mut remarks = Vec::new();
        if failed > 0 {
            remarks.push(format!("{failed} failed"));
        }
        if (1..self.total).contains(&done) {
            let each = self.start.elapsed().as_secs_f64() / done as f64;
            remarks.push(match (each * (self.total - done) as f64).ceil() as u64 {
                left @ ..60 => format!("{left}s left"),
                left @ ..3600 => format!("{}m {:02}s left", left / 60, left % 60),
                left => format!("{}h {:02}m left", left / 3600, left / 60 % 60),
            });
        }
        remarks.push(lock(&self.status).clone());
        remarks.retain(|remark| !remark.is_empty());
        if remarks.is_empty() { String::new() } else { format!("({})", remarks.join(", ")) }
    }
}
