//! Limits and clean-up, against a program that really breaks them.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::machines::{Machine, SUPERVISORS, each, is_gvisor};
use crate::support::{Said, eventually, has, skip};

const WITH_PORTABLE: &[&str] = &["full", "landlock", "none", "portable"];

fn figure(said: &Said, case: usize, field: &str) -> f64 {
    said.json()["runs"][0]["cases"][case][field].as_f64().unwrap()
}

/// A forked case is charged its interpreter's start, which a slow machine's limits must allow for.
fn start_ms(machine: &Machine) -> f64 {
    figure(&machine.deeds(&["nothing"]).judge_rogue(&[]), 0, "cpu_ms").ceil()
}

#[test]
fn cpu_time_counts_threads_and_children() {
    each(SUPERVISORS, |machine| {
        let limit = 150.0 + start_ms(machine);
        machine.deeds(&[
            "burn 20",
            "burn 9000",
            "burn-in-threads 70 4",
            "burn-in-children 70 4",
            "burn-unwaited 70 8",
        ]);
        let said = machine.judge_rogue(&["-t", &format!("{limit}ms"), "--wall-limit", "15"]);
        said.gives("AC TLE TLE TLE TLE")
            .says(&format!("past the limit of {limit} ms, and was stopped"));
        let killed_at = figure(&said, 1, "cpu_ms");
        assert!((limit + 30.0..limit + 850.0).contains(&killed_at), "{killed_at}");
    });
}

#[test]
fn a_sleeper_is_called_idle_even_after_the_right_output() {
    each(WITH_PORTABLE, |machine| {
        let limit = format!("{}ms", 200.0 + 4.0 * start_ms(machine));
        machine
            .deeds(&["sleep 9000", "hang"])
            .judge_rogue(&["--wall-limit", &limit])
            .gives("TLE TLE")
            .says("was idle");
    });
}

/// It ends when its own CPU clock shows this, so it is just over 1 s however busy the machine is.
const JUST_OVER: &str = "burn 1002";

#[test]
fn a_close_case_is_run_again_alone_but_only_after_company() {
    each(&["full"], |machine| {
        machine.deeds(&[JUST_OVER, "sleep 300"]);
        for (jobs, close) in [("2", true), ("1", false)] {
            let said = machine.judge_rogue(&["-t", "1s", "--wall-limit", "15", "-j", jobs]);
            said.gives("TLE AC").never_says("was stopped");
            assert_eq!(said.json()["runs"][0]["cases"][0]["close"] == true, close);
        }
    });
}

#[test]
fn the_second_run_of_a_close_case_is_the_one_that_counts() {
    each(&["none"], |machine| {
        let (mark, rogue) = (machine.path("mark"), machine.path("rogue"));
        // With `exec`, the shell's own time is on the clock that the program reads.
        let body = format!(
            "read deed; [ \"$deed\" = '{JUST_OVER}' ] && {{ [ -e {mark} ] && deed=nothing; : > {mark}; }}\necho $deed > deed; exec {rogue} < deed"
        );
        machine.folder.script("slow-once", &body);
        machine.deeds(&[format!("{JUST_OVER}\n"), "sleep 300\n".to_owned()]);
        let said =
            machine.judge(&["suite", "slow-once", "-t", "1s", "--wall-limit", "15", "-j", "2"]);
        assert_eq!(said.gives("AC AC").json()["runs"][0]["cases"][0]["close"], true);
    });
}

#[test]
fn memory_agrees_with_gnu_time_under_a_large_judge() {
    if !has("time") || (is_gvisor() && !skip("gVisor never forgets the supervisor's peak")) {
        return;
    }
    each(SUPERVISORS, |machine| {
        // An unoptimised spawner has two megabytes more of tables, so the smallest touches as much.
        machine.deeds(&["touch 2", "touch 8", "touch 100"]);
        // Every further argument makes the judge larger, and none of them reaches the program.
        let padding = ["--filter", "*"].repeat(3000);
        let said = machine.judge_rogue(&padding);
        // The interpreter that starts a forked rogue is larger than the two small ones.
        for case in if machine.is_forked { 2..3 } else { 0..3 } {
            let input = std::fs::File::open(machine.path(&format!("suite/{case}.in"))).unwrap();
            let timed =
                Said::by(machine.as_user("time").args(["-f", "%M", "./rogue"]).stdin(input));
            let (ours, theirs) =
                (figure(&said, case, "memory_kib"), timed.stderr.trim().parse::<f64>().unwrap());
            assert!(
                (ours - theirs).abs() <= (theirs * 0.02).max(1024.0),
                "{ours} against {theirs}"
            );
        }
    });
}

#[test]
fn memory_is_what_is_touched_by_all_processes_together() {
    each(SUPERVISORS, |machine| {
        machine.deeds(&[
            "touch 1000",
            "touch 70",
            "touch-in-children 25 4",
            "share-with-children 40 4",
            "reserve 1000000",
        ]);
        let said = machine.judge_rogue(&["-m", "64", "-t", "10"]);
        let sharing = if is_gvisor() { "MLE" } else { "AC" };
        said.gives(&format!("MLE MLE MLE {sharing} AC")).says("limit of 64 MiB");
        assert!(figure(&said, 0, "memory_kib") < 900_000.0, "it was not stopped while it ran");
    });
}

#[test]
fn the_stack_may_use_the_memory_limit() {
    each(WITH_PORTABLE, |machine| {
        machine
            .deeds(&["local-array 20", "recurse 40", "recurse 1000"])
            .judge_rogue(&["-m", "64"])
            .gives("AC AC MLE");
    });
}

#[test]
fn endless_output_is_stopped_on_either_stream() {
    each(WITH_PORTABLE, |machine| {
        let said = machine
            .deeds(&["print 500 1", "print 500 2", "print 1 2"])
            .judge_rogue(&["--output-limit", "2"]);
        said.gives("OLE OLE AC")
            .says("to standard output")
            .says("to standard error")
            .says("the limit of 2 MiB");
    });
}

#[test]
fn processes_and_threads_are_counted() {
    each(SUPERVISORS, |machine| {
        let said = machine
            .deeds(&["processes 60", "threads 60", "burn-in-threads 1 8"])
            .judge_rogue(&["--process-limit", "16"]);
        said.gives("RE RE AC").says("processes and threads, over the limit of 16");
    });
}

#[test]
fn the_working_folder_is_bounded() {
    each(WITH_PORTABLE, |machine| {
        machine.deeds(&["files 1 20", "files 10 1", "files 300 0", "files 3 1"]);
        let said = machine.judge_rogue(&["--disk-limit", "4", "--file-limit", "50"]);
        said.gives("OLE OLE OLE AC")
            .says("limit of 4 MiB")
            .says("files in its working folder, over the limit of 50");
    });
}

#[test]
fn each_case_starts_in_an_empty_folder() {
    each(WITH_PORTABLE, |machine| {
        machine
            .deeds(&["starts-clean", "litter", "starts-clean", "litter"])
            .judge_rogue(&["-j", "1"])
            .gives("AC AC AC AC");
    });
}

#[test]
fn a_child_is_gone_when_its_case_ends() {
    each(WITH_PORTABLE, |machine| {
        let left = machine.path("left");
        let deed = if machine.level == "portable" { "orphan" } else { "detach" };
        machine
            .deeds(&[format!("orphan {left}"), format!("{deed} {left}")])
            .judge_rogue(&[])
            .gives("AC AC");
        // The portable path cannot wait for what it has killed.
        if machine.level == "portable" {
            eventually(|| machine.processes("left") == 0);
        }
        assert_eq!(machine.processes("left"), 0);
    });
}

#[test]
fn the_portable_path_stops_time_and_memory_too() {
    each(&["portable"], |machine| {
        let said = machine.deeds(&["burn 9000", "touch 100 9000"]).judge_rogue(&[
            "-t",
            "200ms",
            "-m",
            "64",
            "--wall-limit",
            "15",
        ]);
        said.gives("TLE MLE");
        assert!(figure(&said, 0, "cpu_ms") < 8000.0 && figure(&said, 1, "wall_ms") < 8000.0);
    });
}

#[test]
fn a_signal_to_the_judge_leaves_nothing_behind() {
    each(SUPERVISORS, |machine| {
        machine.deeds(&[
            "nothing".to_owned(),
            format!("detach-and-hang {}", machine.path("left")),
            "nothing".to_owned(),
        ]);
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut command = machine.command(&["suite", "rogue", "-j", "1", "--wall-limit", "19"]);
            let judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            eventually(|| machine.processes("left") == 1);
            kill_process(Pid::from_child(&judge), signal).unwrap();
            let said = Said::from(judge.wait_with_output().unwrap());
            let is_clean = || machine.processes("") == 0 && machine.has_no_temporary_files();
            if signal == Signal::KILL {
                eventually(is_clean);
            } else {
                said.exits(130).gives("AC SKIP SKIP");
                assert!(is_clean());
            }
        }
    });
}

#[test]
fn a_mix_of_good_and_bad_gives_the_same_verdicts_at_any_width() {
    each(&["full", "landlock"], |machine| {
        let kinds = [
            ("nothing", "AC"),
            ("exit 3", "RE"),
            ("raise 11", "RE"),
            ("print 2 1", "OLE"),
            ("files 2 0", "AC"),
            ("starts-clean", "AC"),
        ];
        let (deeds, verdicts): (Vec<_>, Vec<_>) = kinds.iter().copied().cycle().take(120).unzip();
        machine.deeds(&deeds);
        for jobs in ["1", "8"] {
            machine.judge_rogue(&["-j", jobs, "--output-limit", "1"]).gives(&verdicts.join(" "));
        }
        assert_eq!(machine.processes(""), 0);
    });
}
