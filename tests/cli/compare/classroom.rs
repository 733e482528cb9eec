//! GitHub Classroom's `autograding.json` and `classroom.yml`.

mod classroom50;
mod steps;

use serde_json::{Value, json};

use crate::support::{Folder, Said, has};

const JSON: &str = "repo/.github/classroom/autograding.json";
const WORKFLOW: &str = "repo/.github/workflows/classroom.yml";

fn repository(tests: Value) -> Folder {
    let folder = Folder::new();
    folder.write(JSON, json!({ "tests": tests }).to_string()).write("repo/main.sh", "cat");
    folder
}

/// A workflow of graders, each given by its kind and what it has under `with`.
fn workflow(before: &str, graders: &[(&str, &str)]) -> String {
    let step = |(kind, with): &(&str, &str)| {
        format!(
            "    - uses: classroom-resources/autograding-{kind}-grader@v1\n      with: {{{with}}}\n"
        )
    };
    let steps = String::from_iter(graders.iter().map(step));
    format!(
        "on: [push]\njobs:\n  tests:\n    steps:\n    - uses: actions/checkout@v4\n{before}{steps}"
    )
}

fn own_work(folder: &Folder) -> Said {
    folder.judge(&["repo", "repo"])
}

fn score(said: &Said) -> [f64; 2] {
    ["score", "max_score"].map(|key| said.json()["runs"][0][key].as_f64().unwrap())
}

#[test]
fn the_older_file_is_judged_as_its_grader_judges() {
    let folder = repository(json!([
        {"name": "a", "run": "sh main.sh", "input": "1\r\n2", "output": "1\n2\n", "comparison": "exact", "points": 2},
        {"name": "a", "run": "echo abc", "output": "b", "comparison": "odd", "points": 3},
        {"run": "echo abc", "output": "b", "comparison": "exact", "points": 4},
        {"run": "echo abc", "input": "", "output": "", "comparison": "exact", "points": null},
        {"run": "echo abc; exit 1", "output": "abc"},
        {"setup": "false", "run": "true"},
        {"setup": "echo noise; cat", "run": "cat", "input": "x", "output": "^x$", "comparison": "regex"},
        {"run": "test ! -e .github/classroom/autograding.json"},
        {"run": "while :; do :; done", "timeout": 0.002},
    ]));
    let said = own_work(&folder);
    assert_eq!(score(said.gives("AC AC WA AC RE RE AC AC TLE")), [5.0, 9.0]);
}

#[test]
fn a_test_finds_what_earlier_tests_have_made() {
    let folder = repository(json!([
        {"setup": "mkdir out", "run": "cp main.sh out/a && sh out/a"},
        {"run": "sh out/a > out/said", "input": "it's"},
        {"run": "cat out/said", "output": "it's", "comparison": "exact"},
    ]));
    own_work(&folder).gives("AC AC AC");
    folder.judge(&["repo", "repo", "--filter", "3"]).gives("AC");
}

#[test]
fn a_workflow_with_graders_wins_over_the_older_file() {
    let folder = repository(json!([{"run": "false"}]));
    let io = |more| format!("test-name: t, command: sh main.sh, comparison-method: exact, {more}");
    let graders = [
        ("io", &*io("input: no, expected-output: no, max-score: 2.9")),
        ("io", &*io("input: '007', expected-output: 007, max-score: 1, setup-command: ")),
        ("io", &*io("input: 1, expected-output: 2, max-score: 4")),
        ("command", "test-name: c, command: test -e made, timeout: 1"),
    ];
    let said = own_work(folder.write(WORKFLOW, workflow("    - run: touch made\n", &graders)));
    assert_eq!(score(said.gives("AC AC WA AC")), [3.0, 7.0]);
}

#[test]
fn each_test_that_pytest_finds_has_a_share_of_the_points() {
    let folder = repository(json!([]));
    let tests = "def test_a():\n    assert False\nclass TestB:\n    def test_b(self):\n        pass\n\
                 '''\ndef test_c():\n'''\n";
    folder
        .write("repo/a_test.py", tests)
        .write(WORKFLOW, workflow("", &[("python", "max-score: 5")]));
    // A module of the student's that passes for pytest earns nothing.
    folder.write("repo/pytest.py", "");
    if has("pytest") {
        assert_eq!(score(own_work(&folder).gives("WA AC").never_says("own copies")), [2.5, 5.0]);
    }
}

#[test]
fn an_install_is_named_and_the_rest_of_its_line_runs() {
    let folder =
        repository(json!([{"setup": "sudo apt install x && touch made", "run": "ls made"}]));
    own_work(&folder).gives("AC").says("network or sudo: `sudo apt install x`");
    let folder = repository(json!([{"setup": "./tests/setup", "run": "ls made"}]));
    folder.write("repo/tests/setup", "#!/bin/sh -e\ntouch made\npip install y");
    own_work(&folder).gives("AC").says("network or sudo: `pip install y`");
}

#[test]
fn what_the_machine_lacks_is_no_failure_of_the_student() {
    let folder = repository(json!([
        {"run": "no-such-tool main.sh | cat"},
        {"setup": "pip install -r requirements.txt", "run": "python -c 'import no_such_library'"},
        {"run": "python -c 'import not_handed_in'"},
        {"run": "./not-built"},
        {"run": "python -c 'print(1)'", "output": "1"},
    ]));
    if has("python3") {
        folder.write("repo/requirements.txt", "No_Such_Library==1.0");
        own_work(&folder).gives("JE JE RE RE AC").says("this machine lacks: no-such-tool");
    }
}

#[test]
fn what_cannot_be_honoured_is_named() {
    for (kind, with, named) in [
        ("command", "command: sudo true", "is judged by `sudo true`"),
        ("command", "command: '${{ secrets.X }}'", "work out its `command`"),
        ("io", "command: x, comparison-method: exact", "needs `expected-output`"),
        ("io", "command: x, comparison-method: included", "must be exact, contains or regex"),
        ("command", "command: x, timeout: soon", "`timeout` must be a number"),
        ("python", "timeout: 1", "finds no test"),
    ] {
        let folder = repository(json!([]));
        own_work(folder.write(WORKFLOW, workflow("", &[(kind, with)]))).exits(2).says(named);
    }
    own_work(&repository(json!([]))).exits(2).says("autograding.json has no test");
}

#[test]
fn grade_uses_the_teachers_tests_and_never_the_teachers_solution() {
    let folder = repository(json!([
        {"run": "sh tests/check.sh", "points": 1},
        {"run": "sh main.sh < input.txt", "output": "teacher", "points": 2},
        {"run": "sh tests/solution.sh", "points": 4},
    ]));
    folder.write("repo/tests/check.sh", "echo 1 | sh main.sh | grep 1");
    folder.write("repo/input.txt", "teacher").write("repo/tests/solution.sh", "");
    folder.write("class/ann/main.sh", "cat").write("class/cy/other.sh", "cat");
    folder.write("class/bo/main.sh", "").write("class/bo/tests/check.sh", "true");
    folder.write("class/bo/.github/classroom/autograding.json", r#"{"tests":[{"run":"true"}]}"#);
    folder
        .casejudge(&["grade", "repo", "class", "--out", "out"])
        .says("own copies are used of repo/main.sh");
    let table = folder.read("out/grades.csv");
    let mut table = csv::Reader::from_reader(table.as_bytes());
    let column = table.headers().unwrap().iter().position(|it| it == "score").unwrap();
    let scores = table.records().map(|row| row.unwrap()[column].to_owned());
    assert_eq!(Vec::from_iter(scores), ["3", "0", "0"]);
}

#[test]
fn plain_cases_in_a_repository_are_judged_as_before() {
    let folder = repository(json!([{"run": "false"}]));
    folder.write("repo/tests/1.in", "1").write("repo/tests/1.out", "1");
    folder.judge(&["repo", "-c", "cat"]).gives("AC").says("--format classroom");
    folder.write("repo/problem.toml", "time_limit = 1");
    for suite in ["repo", "repo/tests"] {
        folder.judge(&[suite, "-c", "cat"]).gives("AC").exits(0);
    }
    folder.judge(&["repo", "repo", "--format", "classroom"]).gives("RE");
}
