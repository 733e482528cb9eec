//! Classroom 50's `tests.json`.

use serde_json::{Value, json};

use super::score;
use crate::support::{Folder, Said, has};

fn assignment(tests: Value) -> Folder {
    let folder = Folder::new();
    folder.write("tests/tests.json", tests.to_string()).write("work/main.sh", "cat");
    folder
}

fn judged(folder: &Folder) -> Said {
    folder.judge(&["tests", "work"])
}

fn printing(run: &str, comparison: &str, expected: &str) -> Value {
    json!({"name": "t", "type": "io", "run": run, "comparison": comparison, "expected": expected})
}

#[test]
fn outputs_are_compared_as_its_runner_compares_them() {
    let folder = assignment(json!([
        printing("printf ' a\\r\\nb\\n\\n'; exit 3", "exact", "a\nb"),
        printing("echo a b", "exact", "a  b"),
        printing("echo is 3", "included", "3\n"),
        printing("echo is 35", "included", "3\n"),
        printing("echo x; echo '<a> {b}'; echo y", "regex", r"^\<a\> {b}$"),
        printing("echo ab", "regex", r"a\Z"),
    ]));
    judged(&folder).gives("AC WA AC WA AC WA");
}

#[test]
fn setups_exit_codes_files_and_seconds_count() {
    let folder = assignment(json!({"schema": "classroom50/tests/v1", "tests": [
        {"name": "setup", "type": "run", "run": "pip install x; cp main.sh built", "points": 0},
        {"name": "a", "type": "io", "run": "sh built", "input-file": "a.txt",
         "expected-file": "b.txt", "comparison": "exact", "points": "2"},
        {"name": "b", "type": "run", "run": "exit 3", "exit-code": 3, "points": 3},
        {"name": "c", "type": "run", "setup": "exit 3", "run": "true", "exit-code": 3, "points": 4},
        {"name": "d", "type": "io", "setup": "false", "run": "true", "comparison": "exact"},
        {"name": "e", "type": "run", "run": "while :; do :; done", "timeout": 1},
    ]}));
    folder.write("tests/a.txt", "1\n").write("tests/b.txt", "1\r\n");
    assert_eq!(
        score(judged(&folder).gives("AC AC RE RE RE").says("its timeout of 1 s")),
        [5.0, 9.0]
    );
}

#[test]
fn students_see_nothing_of_the_bundle_or_of_a_test_without_details() {
    let mut quiet = printing("sh main.sh > said", "exact", "777001");
    (quiet["input"], quiet["failure-details"]) = ("777002".into(), "none".into());
    let folder = assignment(json!([
        {"name": "a", "type": "run", "run": "sh \"$CLASSROOM50_BUNDLE_DIR/tests/check.sh\""},
        printing("sh main.sh", "exact", "shown"),
        quiet,
        printing("cat said >&2", "exact", "repeats the quiet one"),
    ]));
    folder.write("tests/tests/check.sh", "echo 777003 | sh main.sh | grep -x 777003");
    judged(&folder).gives("AC WA WA WA");
    folder.write("class/a/main.sh", "find . -type f | xargs grep -h 77700[0-9] | tee /dev/stderr");
    folder.casejudge(&["grade", "tests", "class", "--out", "out"]).exits(0);
    let feedback = folder.read("out/feedback/a.txt");
    assert!(feedback.contains("shown"), "{feedback}");
    assert!(["777001", "777002", "777003"].iter().all(|it| !feedback.contains(it)), "{feedback}");
}

#[test]
fn each_test_that_the_command_names_has_a_share_of_the_points() {
    let run = "python -m pytest -q \"$CLASSROOM50_BUNDLE_DIR/test_a.py\"";
    let folder = assignment(json!([{"name": "p", "type": "python", "run": run, "points": 4}]));
    let tests =
        "from work import A\ndef test_a():\n    assert A\ndef test_b():\n    assert not A\n";
    folder.write("tests/test_a.py", tests);
    folder.write("tests/test_other.py", "def test_c():\n    pass\n");
    // A module of the student's that passes for pytest earns nothing.
    folder.write("work/pytest.py", "").write("work/work.py", "A = False");
    if has("pytest") {
        assert_eq!(score(judged(&folder).gives("WA AC").never_says("own copies")), [2.0, 4.0]);
    }
}

#[test]
fn a_test_that_its_runner_would_refuse_is_named() {
    for (test, named) in [
        (printing("true", "included", ""), "it expects nothing"),
        (printing("true", "contains", "a"), "must be exact, included or regex"),
        (json!({"type": "run", "run": "true", "expected": "a"}), "has no `expected`"),
        (json!({"type": "run", "run": "true", "output": "a"}), "its key `output`"),
        (
            json!({"type": "io", "run": "cat", "comparison": "exact", "input-file": "../x"}),
            "is missing",
        ),
        (json!({"type": "python", "run": "pytest"}), "copy the tests from the template"),
        (json!({"type": "python", "run": "pytest -k a"}), "which tests pytest runs"),
    ] {
        judged(&assignment(json!([test]))).exits(2).says(named);
    }
}
