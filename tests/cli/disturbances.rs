//! The machine's fault is never the program's, and a result belongs to the bytes that were judged.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BINARY, Folder, Said, eventually, has, skip};

const GRADE: [&str; 8] = ["grade", "suite", "class", "--out", "out", "--no-sandbox", "-j", "1"];

/// A class of one. The program leaves its process id in `started`, and waits up to ten seconds for `go`.
fn class_that_waits(then: &str) -> Folder {
    let folder = Folder::new();
    let (started, go) = (folder.path("started"), folder.path("go"));
    let (started, go) = (started.display(), go.display());
    let wait = format!("for i in $(seq 200); do [ -e {go} ] && break; sleep 0.05; done");
    folder.script("class/a.sh", &format!("echo $$ > {started}\n{wait}\n{then}"));
    folder.case("suite/1", "1\n", "1\n").write("suite/problem.toml", "wall_limit = '20s'");
    folder
}

/// Returns the judge and the program, once that has started.
fn start(folder: &Folder, arguments: &[&str]) -> (Child, Pid) {
    let mut command = folder.command(arguments);
    let judge = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| folder.path("started").exists() && folder.read("started").ends_with('\n'));
    (judge, Pid::from_raw(folder.read("started").trim().parse().unwrap()).unwrap())
}

fn finish(folder: &Folder, judge: Child) -> Said {
    folder.write("go", "");
    judge.wait_with_output().unwrap().into()
}

fn mark(folder: &Folder) -> String {
    folder.read("out/grades.csv").lines().nth(1).unwrap().split(',').nth(2).unwrap().to_owned()
}

#[test]
fn a_case_is_run_again_after_the_judge_was_paused() {
    let folder = class_that_waits("seq 100000");
    let answer = String::from_iter((1..=100_000).map(|number| format!("{number}\n")));
    folder.write("suite/1.out", answer).write("suite/problem.toml", "wall_limit = '3s'");
    let (judge, _) = start(&folder, &GRADE);
    kill_process(Pid::from_child(&judge), Signal::STOP).unwrap();
    folder.write("go", "");
    std::thread::sleep(Duration::from_millis(3500));
    kill_process(Pid::from_child(&judge), Signal::CONT).unwrap();
    finish(&folder, judge).exits(0);
    assert_eq!(mark(&folder), "100");
}

#[test]
fn a_signal_from_outside_is_not_the_programs_crash() {
    for signal in [Signal::TERM, Signal::KILL] {
        let folder = class_that_waits("cat");
        let (judge, program) = start(&folder, &GRADE);
        kill_process(program, signal).unwrap();
        finish(&folder, judge).exits(0);
        assert_eq!(mark(&folder), "100");
    }
    let folder = Folder::new();
    folder.case("suite/1", "", "").script("own", "kill -TERM $$");
    folder.judge(&["suite", "own"]).gives("RE").says("SIGTERM");
}

#[test]
fn nothing_is_stored_of_files_that_change_meanwhile() {
    for file in ["suite/1.out", "suite/1.in", "suite/2.out"] {
        let folder = class_that_waits("cat");
        folder.case("suite/2", "1\n", "1\n");
        let (judge, _) = start(&folder, &GRADE);
        folder.write(file, "2\n");
        finish(&folder, judge).exits(2).says(&format!("{file} was changed"));
        assert_eq!(mark(&folder), "");
        folder.write(file, "1\n").casejudge(&GRADE).exits(0);
        assert_eq!(mark(&folder), "100");
    }
}

#[test]
fn a_script_that_runs_in_place_must_stay_as_it_is() {
    let folder = class_that_waits("cat");
    let arguments = ["run", "suite", "-c", "sh class/a.sh", "--no-sandbox", "--json", "-"];
    let (judge, _) = start(&folder, &arguments);
    std::fs::rename(folder.script("new", "cat").path("new"), folder.path("class/a.sh")).unwrap();
    finish(&folder, judge).gives("JE").says("a.sh was changed");
}

fn under(limit: &str, folder: &Folder, arguments: &[&str]) -> Said {
    let mut command = Command::new("bash");
    command.args(["-c", &format!("ulimit {limit}; exec \"$0\" \"$@\""), BINARY]).args(arguments);
    Said::by(command.current_dir(folder.path("")).env("CASEJUDGE_CACHE", folder.path("cache")))
}

#[test]
fn a_failure_under_an_inherited_limit_is_the_judges_error() {
    if !has("gcc") {
        return;
    }
    let write = "FILE *f = fopen(\"f\", \"w\"); for (int i = 0; i < 1 << 20; i++) putc(0, f);";
    for (limit, statement) in [
        ("-v 1000000", "volatile char *it = malloc(1500 << 20); *it = 1;"),
        ("-d 1000000", "volatile char *it = malloc(1500 << 20); *it = 1;"),
        ("-s 8192", "volatile char it[20 << 20]; it[0] = 1;"),
        ("-f 500", write),
        ("-t 1", "while (clock() < 1300000);"),
    ] {
        let folder = Folder::new();
        let headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>";
        let source = format!("{headers}\nint main() {{ {statement} puts(\"1\"); }}");
        folder.case("suite/1", "", "1\n").write("class/a.c", source);
        let grade = ["grade", "suite", "class", "--out", "out", "--wall-limit", "20"];
        let named = format!("`ulimit {}`", &limit[..2]);
        under(limit, &folder, &grade).exits(2).says(&named);
        assert_eq!(mark(&folder), "");
        under(limit, &folder, &["doctor"]).says(&named);
        // A soft limit is lifted.
        under(&format!("-S {limit}"), &folder, &grade).exits(0);
        assert_eq!(mark(&folder), "100");
    }
}

#[test]
fn an_inherited_limit_excuses_only_what_it_could_cause() {
    let folder = Folder::new();
    folder.case("suite/1", "", "1\n").script("crash", "exit 3");
    under("-v 1000000", &folder, &["run", "suite", "-c", "echo 2", "--json", "-"]).gives("WA");
    for limit in ["-s 8192", "-t 3600", "-v 16000000"] {
        under(limit, &folder, &["run", "suite", "crash", "--json", "-"]).gives("RE");
    }
    folder.casejudge(&["doctor"]).never_says("`ulimit -v`");
}

#[test]
fn a_blocked_sigchld_is_neither_needed_nor_passed_on() {
    if !has("python3") || !(cfg!(target_os = "linux") || skip("it needs /proc")) {
        return;
    }
    let folder = Folder::new();
    folder.case("suite/1", "", "SigBlk:\t0000000000000000\n");
    let blocking = "import os, signal, sys\n\
                    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])\n\
                    os.execv(sys.argv[1], sys.argv[1:])";
    let run = [BINARY, "run", "suite", "-c", "grep SigBlk /proc/self/status", "--json", "-"];
    let mut command = Command::new("python3");
    Said::by(command.args(["-c", blocking]).args(run).current_dir(folder.path(""))).gives("AC");
}

#[test]
fn a_runtime_that_cannot_start_fails_nobody() {
    if !has("javac") {
        return;
    }
    let folder = Folder::new();
    let source = "class Main { public static void main(String[] a) { System.out.println(1); } }";
    folder.case("suite/1", "", "1\n").write("Main.java", source);
    folder.write(
        "suite/problem.toml",
        "[language.java]\nrun = 'java -XX:NoSuchFlag -cp {out} {class}'",
    );
    folder.judge(&["suite", "Main.java"]).gives("JE").says("even an empty program");
}

#[test]
fn rejudging_redoes_the_stored_failures_alone() {
    let folder = class_that_waits("");
    let (log, reply) = (folder.path("log"), folder.path("reply"));
    let body = format!("cat >> {}; cat {}", log.display(), reply.display());
    folder.script("class/a.sh", &body).case("suite/2", "2\n", "2\n").write("reply", "1\n");
    folder.casejudge(&GRADE).exits(0);
    folder.write("reply", "2\n").casejudge(&GRADE).says("0 to judge");
    assert_eq!(mark(&folder), "50");
    folder.casejudge(&[&GRADE[..], &["--rejudge"]].concat()).says("1 to judge");
    assert_eq!((mark(&folder), folder.read("log")), ("100".into(), "1\n2\n2\n".into()));
}
