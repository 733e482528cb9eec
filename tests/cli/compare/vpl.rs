//! Moodle VPL's `vpl_evaluate.cases`.

use crate::support::{Folder, Said, has};

/// A suite of `cases`, and `p.sh`, which runs `body`.
fn suite(cases: &str, body: &str) -> Folder {
    let folder = Folder::new();
    folder.write("suite/vpl_evaluate.cases", cases).script("p.sh", body);
    folder
}

fn judge(folder: &Folder) -> Said {
    folder.judge(&["suite", "p.sh"])
}

#[test]
fn cases_run_in_the_order_of_the_file_with_each_form_of_answer() {
    let cases = "A comment\r\nCASE = words/lines\r\nInput=a\r\nb\r\noutput = A, B\r\n\
                 case=either\ninput=2.00001\noutput=7\noutput=2.0\n\
                 case=exact\ninput=x\noutput=\"X\"\n\
                 case=pattern\nprogram arguments = 'a  b' $c\noutput=/^a  b,[$]c/\n\
                 case=file\nprogram arguments = data.txt\noutput=*\"held\"\n";
    let folder =
        suite(cases, "cat; [ -z \"$1\" ] || cat \"$1\" 2>&- || echo \"$1,$2\" >&2; exit 1");
    let said = judge(folder.write("suite/data.txt", "held"));
    said.gives("AC AC WA AC AC");
    assert_eq!(said.of_cases("name")[0], "1 words lines");
}

#[test]
fn both_streams_are_output_in_the_order_of_writing() {
    if has("gcc") && has("stdbuf") {
        let folder = suite("case=a\noutput=\"one two\"\n", "");
        folder.write(
            "p.c",
            "#include <stdio.h>\nint main() { printf(\"one \"); fputs(\"two\", stderr); }",
        );
        folder.judge(&["suite", "p.c"]).gives("AC");
    }
}

#[test]
fn the_exit_code_or_the_output_suffices_but_a_crash_never_does() {
    let case = |code, output| format!("case=\nexpected exit code={code}\n{output}\n");
    let cases =
        [case(3, ""), case(4, ""), case(3, "output=9"), case(4, "output=1"), case(4, "output=9")];
    judge(&suite(&cases.concat(), "printf 1; exit 3")).gives("AC WA AC AC WA");
    judge(&suite(&cases[3], "printf 1; kill -SEGV $$")).gives("RE");
    judge(&suite(&case(0, "output=9"), "")).gives("WA");
    judge(&suite(&case(0, "output=9"), "echo 9; exit 1")).gives("AC");
}

#[test]
fn reductions_are_taken_off_the_full_grade() {
    for (failed, passed, toml, expected) in [
        ("30%", "70%", "", (70.0, 100.0)),
        ("2.5", "7.5", "", (7.5, 10.0)),
        ("10%", "20%", "", (90.0, 100.0)),
        ("100%", "100%", "", (0.0, 100.0)),
        ("100%", "30%", "", (0.0, 100.0)),
        ("30%", "100%", "", (70.0, 100.0)),
        ("1", "50%", "points = 20", (19.0, 20.0)),
    ] {
        let cases = format!(
            "case=a\ngrade reduction={failed}\noutput=2\ncase=b\ngrade reduction={passed}\noutput=1"
        );
        let json = judge(suite(&cases, "echo 1").write("suite/problem.toml", toml)).json();
        let number = |key: &str| json["runs"][0][key].as_f64().unwrap();
        assert_eq!((number("score"), number("max_score")), expected, "{failed} {passed}");
    }
}

#[test]
fn a_variation_must_be_chosen() {
    let folder = suite(
        "case=a\noutput=1\ncase=b\nvariation=X\noutput=1\ncase=c\nvariation=y\noutput=2",
        "echo 1",
    );
    judge(&folder).exits(2).says("variations x, y");
    let mut command = folder.command(&["run", "suite", "p.sh", "--json", "-"]);
    Said::by(command.env("VPL_VARIATION", "Y")).gives("AC WA");
}

#[test]
fn what_cannot_be_honoured_is_named() {
    for (cases, named) in [
        ("case=a\nprogram to run=/bin/x\noutput=1", "cases:1: `program to run`"),
        ("case=a\nmemory = 2\noutput=1", "cases:2: `memory =` is no key"),
        ("input end=\ncase=a\ninput=1\nvariation=b\noutput=1", "cases:4: VPL takes this line"),
        ("case=a\ninput=1", "no program can pass"),
        ("case=a\ngrade reduction=1,5\noutput=1", "`1,5` must be like"),
        ("case=a\ngrade reduction=3\noutput=1", "`points = N`"),
        ("nothing", "has no case"),
    ] {
        judge(&suite(cases, "")).exits(2).says(named);
    }
    let folder = suite("case=a\ninput=1\nexpected exit code=3\noutput=1", "echo 1");
    judge(&folder).gives("AC");
    judge(folder.write("suite/vpl_run.sh", "make")).exits(2).says("vpl_run.sh changes how");
}

#[test]
fn grade_hides_a_case_that_has_a_fail_message_and_verify_judges_the_examples() {
    let folder = suite("case=a\nfail message=No\ninput=1\noutput=confidential", "");
    folder.script("class/ann.sh", "echo wrong");
    folder.casejudge(&["grade", "suite", "class", "--out", "out"]).says("not shown the message");
    assert!(!folder.read("out/feedback/ann.txt").contains("confidential"));
    folder.script("suite/submissions/accepted/a.sh", "echo confidential");
    folder.casejudge(&["verify", "suite"]).exits(0);
    folder.script("suite/submissions/accepted/a.sh", "echo wrong");
    folder.casejudge(&["verify", "suite"]).exits(1);
}

#[test]
fn beside_plain_cases_the_format_must_be_named() {
    let folder = suite("case=a\noutput=2", "echo 1");
    folder.write("suite/week/vpl_evaluate.cases", "case=a\noutput=2");
    judge(folder.write("suite/requirements.in", "")).gives("WA");
    std::fs::remove_file(folder.path("suite/requirements.in")).unwrap();
    folder.write("suite/tests/1.in", "").write("suite/tests/1.out", "1");
    judge(&folder).exits(2).says("suite/week/vpl_evaluate.cases").says("--format vpl");
    folder.judge(&["suite", "p.sh", "--format", "plain"]).gives("AC");
    folder.judge(&["suite/tests", "p.sh", "--strict"]).gives("AC").exits(0);
    folder.judge(&["suite", "p.sh", "--format", "vpl"]).gives("WA");
}

#[test]
fn the_space_after_the_sign_is_input_only_to_the_older_evaluator() {
    let cases = "case = a\ninput = x\noutput = \"x\"\n";
    judge(&suite(cases, "cat")).gives("AC");
    judge(&suite(&format!("input end =\n{cases}"), "cat")).gives("WA");
}

#[test]
fn the_newer_evaluator_has_escapes_defaults_and_keys_of_its_own() {
    judge(&suite("case = a\noutput = /^1\\n2/\n", "echo 1; echo 2")).gives("AC");

    let cases = "grade reduction = 10%\ncase = a\noutput = 1\ncase = b\noutput = 2\n\
                 case = c\ngrade reduction = 80%\noutput = 1\n";
    assert_eq!(judge(&suite(cases, "echo 1")).json()["runs"][0]["score"], 90.0);

    let cases = "# case = unused\nexpected exit code = -3\npass message = Well\ndone\n\
                 case = a\nmultiline end = END\ninput = case = 1\nEND\noutput = case 1\n\
                 case = b\ninput = 2\noutput = 1\n\
                 case = c\ninput = 1\noutput = 1\nexpected exit code = -4\n";
    judge(&suite(cases, "cat; exit 3")).gives("AC WA WA");
    judge(&suite("time limit = 0.1\ncase = a\noutput = 1\n", "while :; do :; done")).gives("TLE");
}
