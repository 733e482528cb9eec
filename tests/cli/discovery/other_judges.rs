//! Folders that hold another judge's settings.

use super::{cat, suite_of};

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
        ("BAPCtools", "generators/generators.yaml", "data:\n  secret:\n    data:\n      a: g.py\n"),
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
