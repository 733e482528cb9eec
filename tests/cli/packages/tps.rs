//! TPS.

use super::{
    WRONG_ON_2, edit, judge, keeps_plain_names, names, scores, stresses_and_grades, write_numbered,
};
use crate::support::{Folder, has};

const JSON: &str = "p/problem.json";

fn task() -> Folder {
    let folder = Folder::new();
    let subtasks = r#"{"subtask_sensitive_validators": ["named.sh {subtask}"], "subtasks": {
        "samples": {"score": 0}, "small": {"score": 20, "validators": ["small.sh"]},
        "big": {"score": 30}, "full": {"score": 50}}}"#;
    let solutions = r#"{"model.sh": {"verdict": "model_solution"},
        "wa.sh": {"verdict": "incorrect", "except": {"big": "correct"}}}"#;
    let data = "@subtask samples\nmanual a.in\n@subtask small\n# a comment\ngen 2\n\
                @subtask big\ngen 3\n@subtask full\n@include small big\n";
    folder
        .write(JSON, r#"{"name": "echo", "type": "Batch", "time_limit": 7, "has_grader": false, "has_checker": false}"#)
        .write("p/subtasks.json", subtasks)
        .write("p/solutions.json", solutions)
        .write("p/gen/data", data)
        .write("p/gen/manual/a.in", "1\n")
        .script("p/gen/gen.sh", "echo $1")
        .script("p/validator/small.sh", "grep -q 2")
        .script("p/validator/named.sh", "case $1 in samples) grep -q 1 ;; *) grep -q '^[23]$' ;; esac")
        .script("p/solution/model.sh", "cat")
        .script("p/solution/wa.sh", WRONG_ON_2);
    folder
}

#[test]
fn subtasks_include_each_other() {
    let said = judge(&task(), WRONG_ON_2);
    scores(said.gives("AC WA AC").never_says("warning:"), 30.0, 100.0);
    assert_eq!(names(&said), "tests/0-01, tests/1-01, tests/2-01");
}

#[test]
fn tests_that_are_there_are_used() {
    let folder = task();
    for name in ["0-01", "1-01", "2-01"] {
        write_numbered(&folder, &format!("tests/{name}.in tests/{name}.out"));
    }
    std::fs::remove_dir_all(folder.path("p/gen/manual")).unwrap();
    judge(&folder, WRONG_ON_2).gives("AC AC AC");
    keeps_plain_names(&folder);
}

#[test]
fn verify_checks_each_subtasks_validators_and_verdicts() {
    let folder = task();
    folder.casejudge(&["verify", "p"]).exits(0);
    edit(&folder, "p/solutions.json", r#""big""#, r#""full""#);
    folder.casejudge(&["verify", "p"]).exits(1).says("must not get WA in full");
    edit(
        &folder,
        "p/subtasks.json",
        r#""score": 50"#,
        r#""score": 50, "validators": ["small.sh"]"#,
    );
    folder.casejudge(&["verify", "p"]).exits(1).says("small.sh refuses it");
}

#[test]
fn two_steps_pass_on_a_file() {
    let folder = task();
    edit(&folder, JSON, "Batch", "TwoSteps");
    folder.script("p/solution/model.sh", r#"if [ $1 = 0 ]; then cat >"$2"; else cat "$2"; fi"#);
    folder.judge(&["p", "p/solution/model.sh"]).exits(0).says("both steps run in one folder");
    // The second step does not get the input.
    let said = folder.script("peek.sh", "[ $1 = 0 ] || cat").judge(&["p", "peek.sh"]);
    assert!(said.gives("WA WA WA").of_cases("message")[1].starts_with("1-01.out: "), "{said:?}");
    folder.script("right.sh", r#"[ $1 = 0 ] && cat >"$2" || cat "$2""#);
    for (program, code) in [("right.sh", 0), ("peek.sh", 1)] {
        folder.casejudge(&["stress", "p", program, "--runs=2"]).exits(code);
    }
}

#[test]
fn a_checker_judges_what_a_manager_prints() {
    if has("g++") {
        let folder = task();
        edit(&folder, JSON, "Batch", "Communication");
        edit(&folder, JSON, r#", "has_checker": false"#, "");
        let manager = r#"#include <stdio.h>
            int main(int, char **argv) {
                FILE *to = fopen(argv[2], "w"), *from = fopen(argv[1], "r");
                fprintf(to, "%c\n", getchar()), fflush(to);
                printf("said %c\n", fgetc(from));
            }"#;
        let checker = r#"#include <stdio.h>
            int main(int, char **argv) {
                char answer[9] = "a", output[9] = "b";
                fscanf(fopen(argv[2], "r"), "said %1s", answer), fscanf(fopen(argv[3], "r"), "said %1s", output);
                printf("%d\n", *answer == *output);
            }"#;
        folder.write("p/grader/manager.cpp", manager).write("p/checker/checker.cpp", checker);
        folder.script("p/solution/model.sh", r#"head -n1 "$1" >"$2""#);
        folder.script("wa.sh", &format!(r#"head -n1 "$1" | {WRONG_ON_2} >"$2""#));
        folder.judge(&["p", "wa.sh"]).gives("AC WA AC");
        folder.casejudge(&["stress", "p", "wa.sh", "--runs=2"]).exits(1);
    }
}

#[test]
fn faults_are_named() {
    for (file, old, new, cause) in [
        (JSON, "Batch", "Notice", "Notice"),
        (JSON, r#""has_grader": false"#, r#""has_grader": true"#, "p/grader holds no grader"),
        ("p/gen/data", "small big", "small huge", r#"line 9: "huge" is no testset"#),
        ("p/gen/data", "gen 3", "other 3", "p/tests/2-01.in is missing"),
        ("p/subtasks.json", r#""big""#, r#""large""#, r#"lacks the subtask "big""#),
    ] {
        judge(edit(&task(), file, old, new), "cat").exits(2).says(cause);
    }
}

#[test]
fn stress_and_grade_work() {
    stresses_and_grades(&task(), &[], ",30,100");
}
