//! Folders that hold another judge's settings.

use super::{cat, suite_of};
use crate::support::Folder;

const UOJ: &str = "n_tests 1\ntime_limit 1\n";

#[test]
fn each_judge_is_named_with_its_file() {
    for (judge, file, text) in [
        ("TPS", "problem.json", r#"{"name":"sum","time_limit":1.0}"#),
        ("UOJ", "problem.conf", "\u{feff}n_tests 1\r\n"),
        ("sinol", "config.yml", "title: Sum\ntime_limit: 1000\n"),
        ("Luogu", "config.yml", "1.in:\n  timeLimit: 1000\n"),
        ("Library Checker", "info.toml", "title = 'Sum'\ntimelimit = 2.0\n"),
        ("SYZOJ", "data.yml", "subtasks:\n  - score: 100\n    cases: [1]\n"),
        ("cargo-compete", "testcases/a.yml", "---\ntype: Batch\ntimelimit: 2s\n"),
        ("DOMjudge", "domjudge-problem.ini", "timelimit = 1\n"),
        ("another judge", "problem.yaml", "limits:\n  time_limit: 1\n"),
        ("Vijos", "config.ini", "1\n1.in|1.out|1|100|65536\n"),
        ("Kilonova", "sum.properties", "time = 1.2\nmemory = 512\n"),
        ("another judge", "meta.json", r#"{"timeLimit": 1, "memoryLimit": 64}"#),
        ("Turnt", "turnt.toml", "command = 'wc {filename}'\n"),
        ("trycmd", "cmd/help.trycmd", "```\n$ sum --help\n```\n"),
        ("trycmd", "cmd/help.toml", "bin.name = 'sum'\n"),
        ("check50", ".cs50.yml", "check50:\n  files:\n    - !exclude '*'\n"),
    ] {
        let folder = suite_of("1.in, 1.out");
        folder.write(format!("suite/{file}"), text);
        let named = format!("error: not read: suite/{file}, with settings for {judge}");
        cat(&folder, "suite").exits(2).says(&named).says("--format plain");
    }
}

#[test]
fn unrelated_files_of_the_same_names_are_passed_over() {
    let folder = suite_of("1.in, 1.out");
    for (file, text) in [
        ("config.yml", "title: My site\ntheme: minima\njobs:\n  time_limit: 5\n"),
        (".circleci/config.yml", "version: 2.1\n"),
        ("config.yaml", "time: 12:00\nmemory: 512m\nreceivers:\n  otlp:\n    time: 1s\n"),
        ("info.toml", "[[exercises]]\nname = 'intro'\nmode = 'test'\n"),
        ("data.yml", "train: images/train\nnames: [cat, dog]\n"),
        ("task.yaml", "apiVersion: tekton.dev/v1\nkind: Task\n"),
        ("init.yml", "- hosts: all\n"),
        ("problem.json", r#"{"type": "about:blank", "status": 404}"#),
        ("problem.xml", "<problem><multiplechoiceresponse/></problem>"),
        ("problem.conf", "[grid]\nsize = 5\n"),
        ("testcases/login.yml", "type: smoke\ncases: []\n"),
        ("Cargo.toml", "[[bin]]\nname = 'sum'\n"),
        (".github/workflows/classroom.yml", "run: casejudge run . sum.py\n"),
        ("my-problem.conf", UOJ),
    ] {
        folder.write(format!("suite/{file}"), text);
    }
    cat(&folder, "suite").exits(0).never_says("warning:");
}

#[test]
fn stated_limits_make_it_a_warning() {
    let folder = suite_of("1.in, 1.out");
    folder.write("suite/problem.conf", UOJ).write("other/problem.toml", "");
    for flags in [["-t", "1"], ["-m", "64"], ["--format", "plain"], ["--settings-from", "other"]] {
        let said = folder.judge(&[&["suite", "-c", "cat"], &flags[..]].concat());
        said.exits(0).says("warning: not read: suite/problem.conf");
    }
    folder.write("suite/problem.toml", "");
    cat(&folder, "suite").exits(0).says("warning: not read: suite/problem.conf");
}

#[test]
fn every_command_refuses_and_takes_format() {
    let folder = suite_of("1.in, 1.out");
    folder.write("suite/problem.conf", UOJ).script("class/cat.sh", "cat").script("g.sh", "echo $1");
    for command in [
        "verify suite",
        "grade suite class --out out",
        "stress suite -c cat --reference class/cat.sh --generator g.sh --runs 2",
    ] {
        let words = Vec::from_iter(command.split(' '));
        folder.casejudge(&words).exits(2).says("error: not read: suite/problem.conf");
        folder.casejudge(&[&words[..], &["--format", "plain"]].concat()).exits(0);
    }
}

#[test]
fn they_are_found_beside_the_tests_and_without_any_case() {
    let folder = suite_of("tests/1.in, tests/1.out");
    folder.write("suite/problem.json", r#"{"time_limit": 1}"#);
    cat(&folder, "suite/tests").exits(2).says("for TPS");
    cat(folder.write("bare/problem.conf", UOJ), "bare").exits(2).says("no case was found");
}

#[test]
fn settings_that_name_a_checker_need_more_than_limits() {
    let counted = "type: default\ntime: 1s\nchecker: chk.cc\nsubtasks:\n- n_cases: 1\n";
    for (file, text) in [
        ("config.yaml", counted),
        ("problem.conf", "n_tests 1\nuse_builtin_checker rcmp4\n"),
        ("settings.json", r#"{"name": "a", "checker": "check.py"}"#),
    ] {
        let folder = suite_of("testdata/1.in, testdata/1.out");
        folder.write(format!("suite/{file}"), text);
        for suite in ["suite", "suite/testdata"] {
            let judge =
                |flags: &[&str]| folder.judge(&[&[suite, "-c", "cat", "-t1"], flags].concat());
            judge(&[]).exits(2).says(file).says("--checker");
            judge(&["--compare", "tokens"]).gives("AC");
        }
        folder.write("suite/problem.toml", "time_limit = 1");
        cat(&folder, "suite/testdata").exits(2).says(file);
    }
}

#[test]
fn a_testlib_checker_that_nothing_names_is_refused() {
    let folder = suite_of("tests/1.in, tests/1.out");
    folder.write("suite/gen.cpp", "#include \"testlib.h\"\nint main() { registerGen(); }");
    cat(&folder, "suite").gives("AC");
    folder.write("suite/check.cpp", "#include \"testlib.h\"\nint main() { registerTestlibCmd(); }");
    for suite in ["suite", "suite/tests"] {
        cat(&folder, suite).exits(2).says("check.cpp, which looks like a checker");
        folder.judge(&[suite, "-c", "cat", "--compare", "lines"]).gives("AC");
    }
}

#[test]
fn the_checker_of_cph_gets_the_input_and_the_output() {
    let folder = Folder::new();
    let problem = r#"{"tests": [{"input": "1\n", "output": "9\n"}, {"input": "2\n", "output": ""}],
        "customCheckerPath": "C:\\mine\\same.sh"}"#;
    folder.write("suite/.cph/a.prob", problem);
    cat(&folder, "suite").exits(2).says("same.sh is missing").says("--checker");
    folder.script("suite/same.sh", "[ $# = 2 ] && cmp \"$1\" \"$2\"");
    folder.judge(&["suite", "-c", "sed s/2/0/"]).gives("AC WA");
    folder.judge(&["suite", "-c", "cat", "--compare", "lines"]).gives("WA NA");
}
