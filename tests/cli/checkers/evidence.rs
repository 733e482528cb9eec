//! A tool that did not really rule gives `JE`, and a program cannot bring that about.

use super::check;
use crate::support::{Folder, Said, has};

/// Judges a program that prints `output` where the answer is 3.
fn judged_by(file: &str, source: &str, output: &str) -> Said {
    let folder = Folder::new();
    folder.case("suite/1", "1 2\n", "3\n").write(file, source).write("output", output);
    folder.judge(&["suite", "-c", "cat output", "--checker", file, "--protocol", "simple"])
}

#[test]
fn a_crash_in_a_thread_is_no_acceptance() {
    for (tool, file, source) in [
        ("python3", "c.py", "import threading\nthreading.Thread(target=lambda: 1 / 0).start()"),
        (
            "javac",
            "C.java",
            "class C { public static void main(String[] a) { new Thread(() -> a[9].length()).start(); } }",
        ),
        ("rustc", "c.rs", "fn main() { let _ = std::thread::spawn(|| panic!()).join(); }"),
        // No list has this message.
        ("node", "c.js", "try { null.x } catch (error) { console.error(error.stack) }"),
    ] {
        if has(tool) {
            judged_by(file, source, "999").gives("JE").exits(2);
        }
    }
}

#[test]
fn a_checker_that_lacks_a_part_rules_nothing() {
    for (tool, file, source) in [
        ("bash", "c.sh", "#!/bin/bash\n[ -z \"$(no-such-diff $2 $3)\" ]"),
        ("sh", "c.sh", "#!/bin/sh\ngrep -q [0-9] $2 && [ -z \"$(no-such-diff $2 $3)\" ]"),
        ("node", "c.js", "require('fs').readFileSync('table.txt')"),
        ("perl", "c.pl", "#!/usr/bin/perl\nopen(F, 'table.txt') or die;"),
        ("python3", "c.py", "import sys\nlen(sys.argv[7])"),
        (
            "javac",
            "C.java",
            "class C { public static void main(String[] a) throws Exception { new java.io.FileReader(\"t\"); } }",
        ),
    ] {
        if has(tool) {
            judged_by(file, source, "3").gives("JE");
        }
    }
}

#[test]
fn a_script_saved_with_crlf_rules_as_it_was_meant_to() {
    let script = "#!/bin/sh\r\n[ \"$(cat $2)\" = 3 ]\r\n";
    judged_by("c.sh", script, "3").gives("AC");
    judged_by("c.sh", script, "4").gives("WA");
}

#[test]
fn a_checker_of_another_protocol_passes_nobody() {
    check("testlib", "cmp -s $2 $3 && echo 1 || echo 0", &[]).gives("JE").says("--protocol cms");
    if has("python3") {
        // It crashes on nonsense, so only its words show that it rejects.
        let source = "import sys\nprint('AC' if int(open(sys.argv[2]).read()) == 3 else 'WA')";
        judged_by("c.py", source, "4").gives("JE").says("printed \"WA\" and exited with 0");
        judged_by("c.py", source, "3").gives("AC");
    }
}

#[test]
fn a_checker_that_rules_may_say_what_it_likes() {
    let counting = "#!/bin/sh\ndiff $2 $3 | wc -l; cmp -s $2 $3";
    judged_by("c.sh", counting, "3\n").gives("AC").never_says("warning");
    judged_by("c.sh", counting, "4\n").gives("WA");
    if has("python3") {
        let source = "import sys, warnings\nwarnings.warn('old')\n\
                      sys.exit(int(open(sys.argv[2]).read()) != 3)";
        for (output, verdict) in [("3", "AC"), ("4", "WA"), ("three", "WA"), ("", "WA")] {
            judged_by("c.py", source, output).gives(verdict);
        }
    }
}

#[test]
fn a_program_earns_no_judges_error_by_printing_one() {
    let echoing = "#!/bin/sh\ncat $2; cat $2 >&2; cmp -s $2 $3";
    for output in [
        "NameError: x",
        "ModuleNotFoundError: No module named 'x'",
        "c.sh: 2: diff: not found",
        "java.lang.OutOfMemoryError",
        "Traceback (most recent call last):\n  File \"c.sh\", line 1",
        "cat: x: No such file or directory",
    ] {
        judged_by("c.sh", echoing, output).gives("WA");
        let folder = Folder::new();
        folder.case("suite/1", "", "").write("output", output).script("i", "cat >&2; exit 1");
        let flags = ["--interactor", "i", "--protocol", "simple"];
        folder.judge(&[&["suite", "-c", "cat output"], &flags[..]].concat()).gives("WA");
    }
}

#[test]
fn a_checker_is_tried_before_judging() {
    check("simple", "true", &[]).gives("AC").exits(0).says("accepts nonsense on case 1");
    check("simple", "true", &["--strict"]).exits(2);
    check("simple", "grep -q out $2", &[]).gives("AC").says("does not accept the answer of case 1");
    // There an answer may be a mere hint.
    check("kattis", "grep -q out && exit 42; exit 43", &[]).gives("AC").never_says("warning");
    check("simple", "cmp $2 $3", &[]).gives("WA").never_says("warning");
}

#[test]
fn interactors_and_validators_must_rule_too() {
    let folder = Folder::new();
    folder.case("suite/1", "1\n", "1\n").script("broken", "[ -z \"$(no-such-tool)\" ]");
    folder.script("ioi", "read reply; [ \"$reply\" = 1 ] || echo Wrong Answer >&2");
    for interactor in ["broken", "ioi"] {
        let flags = ["--interactor", interactor, "--protocol", "testlib"];
        folder.judge(&[&["suite", "-c", "echo 2"], &flags[..]].concat()).gives("JE");
    }
    let said = folder.casejudge(&["verify", "suite", "--validator", "broken"]);
    said.says("the validator broken lacks a command");
    assert_ne!(said.code, Some(0));
}
