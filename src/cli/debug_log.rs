//! The log for bug reports: what was discovered, chosen, built and run.

use std::io::Write;
use std::time::Instant;

use log::{LevelFilter, Log, Metadata, Record};

use crate::report::safe_line;

struct StderrLog(Instant);

/// Starts logging to standard error if `CASEJUDGE_LOG` asks for it.
pub(super) fn start() {
    let value = std::env::var_os("CASEJUDGE_LOG").unwrap_or_default();
    if ["", "0", "off"].iter().all(|off| value != *off)
        && log::set_logger(Box::leak(Box::new(StderrLog(Instant::now())))).is_ok()
    {
        log::set_max_level(LevelFilter::Debug);
        let arguments = Vec::from_iter(std::env::args_os());
        log::debug!("casejudge {}: {arguments:?}", env!("CARGO_PKG_VERSION"));
    }
}

impl Log for StderrLog {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let (seconds, text) = (self.0.elapsed().as_secs_f64(), record.args().to_string());
            let _ = writeln!(std::io::stderr(), "debug {seconds:.3}: {}", safe_line(&text));
        }
    }

    fn flush(&self) {}
}
