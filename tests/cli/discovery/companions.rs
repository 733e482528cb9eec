//! The files beside a case that say how it is run and how it must end.

use super::{cat, suite_of};
use crate::support::{Folder, Said, has};

#[test]
fn an_exit_code_counts_under_any_of_its_usual_endings() {
    for ending in ["exit", "exitcode", "code", "status", "EXIT", "ret"] {
        let folder = suite_of("1.in, 1.out");
        folder.write(format!("suite/1.{ending}"), "\u{feff}3\r\n");
        cat(&folder, "suite").gives("WA").says("code 3 was expected");
        folder.judge(&["suite", "-c", "sh -c 'cat; exit 3'"]).gives("AC");
        cat(folder.write("suite/1.rc", "4"), "suite").exits(2).says("another exit code");
    }
}

#[test]
fn a_file_that_holds_no_exit_code_or_is_an_input_is_none() {
    let folder = suite_of("1.in, 1.out, 2.code, 2.out");
    folder.write("suite/1.status", "passing\n").write("suite/build.status", "1\n");
    folder.judge(&["suite", "-c", "cat", "--inputs", "*.code"]).gives("AC AC");
}

#[test]
fn an_exit_code_may_be_named_after_the_input_or_the_answer() {
    let folder = suite_of("in/1.txt, out/1.txt, out/1.exit, a2.lox, a2.lox.out, a2.lox.rc");
    let judge = || folder.judge(&["suite", "-c", "cat", "--inputs", "*.lox"]);
    judge().gives("WA WA");
    folder.write("suite/codes/1.rc", "1");
    judge().exits(2).says("not read: suite/codes/1.rc");
}

#[test]
fn flags_in_a_file_that_is_not_read_are_refused() {
    let folder = suite_of("1.in, 1.out, 1.flags, other.env");
    cat(&folder, "suite").exits(2).says("suite/1.flags may say how").says("ignore_files");
    folder.judge(&["suite", "-c", "cat", "--ignore-files", "*.flags"]).gives("AC");
    folder.write("suite/1.run", "./program 1.flags");
    cat(&folder, "suite").gives("AC");
}

/// Each case's folder gives the program an argument, which it must print before its input.
fn folders() -> Folder {
    let folder = Folder::new();
    for number in 1..=2 {
        let case = format!("suite/test_data/{number}");
        folder.write(format!("{case}/input"), "x\n");
        folder.write(format!("{case}/output"), format!("{number}\nx\n"));
        folder.write(format!("{case}/run.sh"), format!("#!/bin/sh\n./show {number}\n"));
    }
    folder.script("right.sh", "echo $1; cat").script("class/ann.sh", "echo 1; cat");
    folder
}

fn right(folder: &Folder) -> Said {
    folder.judge(&["suite", "right.sh"])
}

#[test]
fn a_cases_folder_gives_its_line_its_errors_and_its_exit_code() {
    let folder = folders();
    right(&folder).gives("AC AC").never_says("warning:");
    folder.judge(&["suite/test_data/2", "right.sh"]).gives("AC");
    folder.write("suite/test_data/1/err", "oops\n");
    folder.write("suite/test_data/2/expected_exit_code.txt", "1\n");
    folder.write("suite/test_data/3/args", "3").write("suite/test_data/3/expected.txt", "3\n");
    right(&folder).gives("WA WA AC").never_says("warning:");
}

#[test]
fn a_cases_settings_give_its_weight_and_time_and_hide_it() {
    let folder = folders();
    let settings = "weight: '3'\nvisibility: after_due_date\ntimeout: 7\nmsg: No\n";
    folder.write("suite/test_data/2/settings.yml", settings);
    folder.casejudge(&["grade", "suite", "class", "--out", "out"]).exits(0);
    assert!(folder.read("out/grades.csv").contains(",1,4"), "{}", folder.read("out/grades.csv"));
    assert!(folder.read("out/feedback/ann.txt").contains("Passed 1 of 1 visible case"));
    folder.write("suite/test_data/2/settings.yml", "tolerance: 0.1\n");
    right(&folder).exits(2).says("2/settings.yml").says("`tolerance` is not read");
}

#[test]
fn what_else_a_cases_folder_states_is_refused() {
    for (file, text, cause) in [
        ("1/run.sh", "gcc main.c && ./a.out", "does not simply call the program"),
        ("1/run.sh", "./show 1 | diff - output", "does not simply call the program"),
        ("1/config.json", "{}", "1/config.json may say how"),
        ("1/timeout", "5", "1/timeout may say how"),
    ] {
        right(folders().write(format!("suite/test_data/{file}"), text)).exits(2).says(cause);
    }
    let folder = suite_of("test_data/1/input, test_data/1/output");
    cat(folder.write("suite/run.sh", "./show\n"), "suite").gives("AC");
    cat(folder.write("suite/run.sh", "./show -v\n"), "suite").exits(2).says("copy it there");
}

#[test]
fn the_users_own_runner_beside_the_cases_is_no_rule() {
    for files in ["input.txt, output.txt", "tests/1.in, tests/1.out"] {
        let folder = suite_of(files);
        folder.write("suite/run.sh", "./a.out 5").write("suite/tests/run.sh", "./a.out 5");
        cat(&folder, "suite").gives("AC");
    }
}

#[test]
fn a_build_that_was_left_in_the_suite_is_not_the_program() {
    let folder = suite_of("tests/1.out");
    folder.write("suite/tests/1.run", "./show 1").script("wrong.sh", "echo 0");
    std::fs::copy("/bin/echo", folder.path("suite/show")).unwrap();
    folder.judge(&["suite", "wrong.sh"]).gives("WA");
}

#[test]
fn a_setup_may_write_the_answers_anew() {
    if !has("bash") {
        return;
    }
    let folder = Folder::new();
    folder.write("tests/3.pre", "(echo new; echo oops >&2) > tests/3.out 2> tests/3.err\n");
    folder.write("tests/3.run", "./show tests/3.in").write("tests/3.in", "x\n");
    folder.write("tests/3.out", "old\n").write("tests/3.err", "old\n");
    let judge = |body| folder.script("show.sh", body).judge(&["tests", "show.sh"]);
    judge("echo new; echo oops >&2").gives("AC").never_says("warning:");
    judge("echo old; echo old >&2").gives("WA");
    judge("cat tests/3.out; cat tests/3.err >&2; true").gives("WA");
    assert_eq!(folder.read("tests/3.out"), "old\n");
    folder.write("tests/3.pre", "sort tests/3.in > tests/3.out\n");
    judge("").exits(2).says("writes its answer from other files");
}

#[test]
fn gradescopes_diff_tests_compare_bytes_and_overlook_the_exit_code() {
    let folder = folders();
    folder.write("suite/run.sh", "./show\n").script("right.sh", "echo $1; cat; exit 255");
    right(&folder).gives("AC AC");
    right(folder.script("right.sh", "echo $1; cat; echo")).gives("WA WA");
    right(folder.write("suite/test_data/1/settings.yml", "")).exits(2).says("it is empty");
}
