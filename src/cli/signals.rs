//! Readying the process for judging.

use anyhow::{Context, Result};

use crate::run::Cancel;
use crate::sandbox;

/// Ctrl-C, SIGTERM and SIGHUP set the flag that it returns.
pub(super) fn listen() -> Result<Cancel> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let cancel = Cancel::default();
    // `nohup` asks that the command outlive its terminal.
    let hang_up = (is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register(signal, cancel.0.clone()).context("cannot handle signals")?;
    }
    // With a handler, a file that outgrows `ulimit -f` gives an error and does not end the judge.
    signal_hook::flag::register(libc::SIGXFSZ, Cancel::default().0)?;
    sandbox::lift_soft_limits();
    crate::run::watch_for_pauses();
    Ok(cancel)
}

/// Whether the process inherited `signal` as ignored. Only Linux tells without `unsafe` code.
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}
