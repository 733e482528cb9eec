//! The policy of running a case again, against a machine that the test plays.

use std::cell::{Cell, RefCell};

use super::*;
use crate::check::Ruling;
use crate::exec::Execution;
use crate::files::Content;

const LIMITS: Limits = Limits::DEFAULT;

/// One run: its verdict and facts, and what the machine did during it.
#[derive(Clone, Copy)]
struct Played {
    verdict: Verdict,
    facts: Facts,
    pause: Duration,
    kills: u64,
}

/// Plays its runs in turn, and the last of them for ever.
#[derive(Default)]
struct Mock {
    runs: Vec<Played>,
    wall_limits: RefCell<Vec<Duration>>,
    paused: Cell<Duration>,
    kills: Cell<u64>,
}

impl Executor for Mock {
    fn attempt(&self, limits: Limits) -> Result<Attempt> {
        let mut wall_limits = self.wall_limits.borrow_mut();
        let played = self.runs[wall_limits.len().min(self.runs.len() - 1)];
        wall_limits.push(limits.wall);
        self.paused.update(|paused| paused + played.pause);
        self.kills.update(|kills| kills + played.kills);
        let nothing = Execution::without_process(Content::EMPTY, Duration::ZERO, Duration::ZERO);
        let execution = Execution { facts: played.facts, ..nothing };
        let ruling = Ruling::new(played.verdict, "played");
        Ok(Attempt { execution, ruling, misses: Vec::new(), transcript: None })
    }

    fn time_paused(&self) -> Duration {
        self.paused.get()
    }

    fn time_queued(&self) -> Duration {
        Duration::ZERO
    }

    fn out_of_memory_kills(&self) -> Option<u64> {
        Some(self.kills.get())
    }
}

fn ended(verdict: Verdict, ending: Ending) -> Played {
    let none = Duration::ZERO;
    let facts = Facts { ending, breach: None, cpu: none, wall: none, queued: none, memory: None };
    Played { verdict, facts, pause: none, kills: 0 }
}

fn passed() -> Played {
    ended(Verdict::Ac, Ending::Exited(0))
}

fn signalled(signal: Signal) -> Played {
    ended(Verdict::Re, Ending::Signalled(signal))
}

fn timed_out(wall: Duration, queued: Duration) -> Played {
    let stopped = ended(Verdict::Tle, Ending::Stopped);
    Played { facts: Facts { breach: Some(Breach::Wall), wall, queued, ..stopped.facts }, ..stopped }
}

/// Returns the verdict, its message, and the wall limit of each run that it took.
fn play(runs: &[Played]) -> (Verdict, String, Vec<Duration>) {
    let mock = Mock { runs: runs.to_vec(), ..Mock::default() };
    let Ruling { verdict, message, .. } = undisturbed(&mock, &LIMITS).unwrap().ruling;
    (verdict, message.unwrap().to_string(), mock.wall_limits.take())
}

fn verdict_and_runs(runs: &[Played]) -> (Verdict, usize) {
    let (verdict, _, wall_limits) = play(runs);
    (verdict, wall_limits.len())
}

#[test]
fn a_programs_own_failure_is_not_run_again() {
    let idle = timed_out(LIMITS.wall, Duration::ZERO);
    for own in [ended(Verdict::Wa, Ending::Exited(0)), signalled(Signal::Segfault), idle] {
        assert_eq!(verdict_and_runs(&[own, passed()]), (own.verdict, 1));
    }
}

#[test]
fn a_signal_from_outside_costs_nothing() {
    assert_eq!(verdict_and_runs(&[signalled(Signal::Terminate), passed()]), (Verdict::Ac, 2));
    let through_a_shell = ended(Verdict::Re, Ending::Exited(143));
    assert_eq!(verdict_and_runs(&[through_a_shell, passed()]), (Verdict::Ac, 2));
}

#[test]
fn the_same_signal_twice_is_the_programs_own() {
    assert_eq!(verdict_and_runs(&[signalled(Signal::Kill)]), (Verdict::Re, 2));
}

#[test]
fn repeated_kills_for_want_of_memory_are_the_machines() {
    let (verdict, message, runs) = play(&[Played { kills: 1, ..signalled(Signal::Kill) }]);
    assert_eq!((verdict, runs.len()), (Verdict::Je, MOST_RUNS));
    assert!(message.contains("ran out of memory"), "{message}");
}

#[test]
fn a_long_pause_earns_another_run_and_a_short_one_does_not() {
    let paused = |pause| Played { pause, ..timed_out(LIMITS.wall, Duration::ZERO) };
    assert_eq!(verdict_and_runs(&[paused(LIMITS.wall / 2), passed()]), (Verdict::Ac, 2));
    assert_eq!(verdict_and_runs(&[paused(LIMITS.wall / 20), passed()]), (Verdict::Tle, 1));
    assert_eq!(verdict_and_runs(&[paused(LIMITS.wall)]), (Verdict::Je, MOST_RUNS));
}

#[test]
fn too_much_cpu_time_stands_whatever_the_machine_did() {
    let killed = signalled(Signal::Kill);
    let facts = Facts { cpu: LIMITS.time * 2, ..killed.facts };
    let slow = Played { verdict: Verdict::Tle, facts, pause: LIMITS.wall, kills: 1 };
    assert_eq!(verdict_and_runs(&[slow, passed()]), (Verdict::Tle, 1));
}

#[test]
fn time_without_a_core_is_given_back() {
    let (verdict, _, wall_limits) = play(&[timed_out(LIMITS.wall, LIMITS.wall / 2), passed()]);
    assert_eq!(verdict, Verdict::Ac);
    assert!(wall_limits[0] == LIMITS.wall && wall_limits[1] > LIMITS.wall * 2, "{wall_limits:?}");
}

#[test]
fn a_program_that_never_gets_a_core_is_held_back_at_once() {
    let longest = LIMITS.wall * Limits::MOST_STRETCH;
    assert_eq!(verdict_and_runs(&[timed_out(longest, longest), passed()]), (Verdict::Je, 1));
}
