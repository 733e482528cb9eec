//! What a program or a checker prints decides no verdict, and a hint needs evidence too.

use crate::support::{Folder, has};

#[test]
fn talk_of_memory_is_no_lack_of_it() {
    let folder = Folder::new();
    folder.write("t/1.args", "").write("t/1.rc", "1").case("t/2", "", "");
    for words in [
        "memory allocation of 0 items is not allowed",
        "MemoryError",
        "caught std::bad_alloc",
        "java.lang.OutOfMemoryError: 3 times in this log",
        "runtime: out of memory",
    ] {
        folder.script("p", &format!("echo '{words}' >&2; exit 1"));
        folder.judge(&["t", "p"]).gives("AC RE");
    }
    // A runtime that really died of it passes no case that expects an error.
    if has("python3") {
        folder.write("p.py", "bytearray(1 << 60)").judge(&["t", "p.py"]).gives("MLE MLE");
    }
}

#[test]
fn a_checker_that_accepts_the_answer_may_say_anything() {
    let folder = Folder::new();
    folder.case("t/1", "1 2\n", "3\n");
    for words in
        ["it should say: No such file or directory", "NameError: x", "x: command not found"]
    {
        for (protocol, body) in [
            ("simple", format!("cmp -s $2 $3 || {{ echo '{words}' >&2; exit 1; }}")),
            ("kattis", format!("cmp -s - $2 && exit 42; echo '{words}' >&2; exit 43")),
            ("simple", format!("echo '{words}' >&2; cmp -s $2 $3")),
        ] {
            let flags = ["--checker", "check", "--protocol", protocol];
            folder.script("check", &body);
            folder
                .judge(&[&["t", "-c", "echo 3", "-c", "echo 4"], &flags[..]].concat())
                .gives("AC WA");
        }
    }
}

#[test]
fn a_checker_that_only_checks_the_form_passes_nobody() {
    let folder = Folder::new();
    folder
        .case("t/1", "", "3\n")
        .script("check", "grep -qx [0-9] $2 && [ -z \"$(no-such-diff $2 $3)\" ]");
    folder.judge(&["t", "-c", "echo 4", "--checker", "check", "--protocol", "simple"]).gives("JE");
}

#[test]
fn a_program_cannot_claim_that_the_machine_lacks_a_command() {
    let folder = Folder::new();
    for (command, verdict) in [("sort", "RE"), ("no-such-sort", "JE")] {
        let test =
            serde_json::json!({"name": "t", "run": format!("sh p.sh && {command}"), "points": 1});
        let tests = serde_json::json!({"tests": [test]}).to_string();
        folder.write("t/.github/classroom/autograding.json", tests);
        folder.write("p/p.sh", format!("echo 'sh: 1: {command}: not found' >&2; exit 1"));
        folder.judge(&["t", "p"]).gives(verdict);
    }
}

#[test]
fn the_sandbox_is_blamed_only_for_what_exists_outside_it() {
    let (folder, hint) = (Folder::new(), "the sandbox may be the cause");
    folder.case("t/1", "", "1").write("data/table", "1");
    let judge = |body: &str| folder.script("p", body).judge(&["t", "p"]);
    judge("cat table").gives("RE").never_says(hint);
    judge(&format!("cat {}", folder.path("data/typo").display())).gives("RE").never_says(hint);
    judge(&format!("cat {}", folder.path("data/table").display())).gives("RE").says(hint);
    if has("javac") {
        folder.write("A.java", "class A {}").judge(&["t", "A.java"]).gives("RE").never_says(hint);
    }
    if has("python3") {
        folder.write("a.py", "import helper");
        folder.judge(&["t", "-c", "python3 a.py"]).gives("RE").never_says(hint);
        folder.write("helper.py", "").judge(&["t", "-c", "python3 a.py"]).gives("RE").says(hint);
    }
}

#[test]
fn a_dialogue_that_goes_on_is_not_called_idle() {
    let folder = Folder::new();
    folder.write("t/1.in", "").script("talk", "while read line; do echo more; done; exit 1");
    folder.script("slow", "for i in $(seq 400); do echo $i; read reply; sleep 0.05; done");
    let flags = ["--interactor", "talk", "--protocol", "simple", "--wall-limit", "2"];
    let judge = |program: &[&str]| folder.judge(&[&["t"], program, &flags[..]].concat());
    judge(&["slow"]).gives("TLE").says("still talking").never_says("idle").never_says("flush");
    judge(&["-c", "head -1"]).gives("TLE").says("was idle").says("flush");
}

#[test]
fn a_program_that_was_stopped_is_no_near_miss() {
    let folder = Folder::new();
    let source = "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n\
        int main() { char *volatile p = malloc(1 << 28); memset(p, 1, 1 << 28); sleep(2); return p[5]; }";
    folder.case("t/1", "", "").write("p.c", source);
    let said = folder.judge(&["t", "p.c", "-m", "32", "--no-diagnose"]);
    said.gives("MLE").says("may need much more").never_says("over the limit");
}
