//! Signals: their numbers on this system, and those that the judge itself listens for.

use anyhow::{Context, Result};
use libc::{SIGHUP, SIGINT, SIGTERM};

use super::{Cancel, pause, sandbox};
use crate::model::{Ending, Signal};

const NUMBERS: [(Signal, i32); 17] = [
    (Signal::HangUp, SIGHUP),
    (Signal::Interrupt, SIGINT),
    (Signal::Quit, libc::SIGQUIT),
    (Signal::Terminate, SIGTERM),
    (Signal::Kill, libc::SIGKILL),
    (Signal::User1, libc::SIGUSR1),
    (Signal::User2, libc::SIGUSR2),
    (Signal::IllegalInstruction, libc::SIGILL),
    (Signal::Trap, libc::SIGTRAP),
    (Signal::Abort, libc::SIGABRT),
    (Signal::BusError, libc::SIGBUS),
    (Signal::Arithmetic, libc::SIGFPE),
    (Signal::Segfault, libc::SIGSEGV),
    (Signal::BrokenPipe, libc::SIGPIPE),
    (Signal::BadSystemCall, libc::SIGSYS),
    (Signal::CpuLimit, libc::SIGXCPU),
    (Signal::FileSizeLimit, libc::SIGXFSZ),
];

pub(super) fn of_number(number: i32) -> Signal {
    NUMBERS.iter().find(|row| row.1 == number).map_or(Signal::Other(number), |row| row.0)
}

pub(crate) fn number_of(signal: Signal) -> i32 {
    match signal {
        Signal::Other(number) => number,
        named => NUMBERS.iter().find(|row| row.0 == named).map_or(0, |row| row.1),
    }
}

/// Returns a name such as `SIGSEGV`.
pub(crate) fn name_of(signal: Signal) -> Option<&'static str> {
    signal_hook::low_level::signal_name(number_of(signal))
}

/// Returns the signal that ended a program or, by its exit code, the command that it ran. Shells and
/// the JVM pass a signal on in that way.
pub(crate) fn signal_in(ending: Ending) -> Option<Signal> {
    match ending {
        Ending::Signalled(signal) => Some(signal),
        Ending::Exited(code) => (code > 128).then(|| of_number(code - 128)),
        Ending::Stopped => None,
    }
}

/// Readies the process for judging. Ctrl-C, SIGTERM and SIGHUP then set `cancel`.
pub(crate) fn listen(cancel: &Cancel) -> Result<()> {
    // `nohup` asks that the command outlive its terminal.
    let hang_up = (is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register(signal, cancel.is_interrupted.clone())
            .context("cannot handle signals")?;
    }
    // With a handler, a file that outgrows `ulimit -f` gives an error and does not end the judge.
    signal_hook::flag::register(
        libc::SIGXFSZ,
        std::sync::Arc::<std::sync::atomic::AtomicBool>::default(),
    )?;
    sandbox::lift_soft_limits();
    pause::watch_for_pauses();
    Ok(())
}

/// Whether the process inherited `signal` as ignored. Only Linux tells without `unsafe` code.
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}
