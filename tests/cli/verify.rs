//! `casejudge verify`

mod setter;

use crate::support::{Folder, Said, has, repository};

const DOUBLES: &str = "read n; echo $((n * 2))";
const WRONG_ON_TWO: &str = "read n; [ $n = 2 ] && n=0; echo $((n * 2))";
const WRONG_THEN_CRASHES: &str = "read n; [ $n = 3 ] && exit 1; echo 2";

fn doubling() -> Folder {
    let folder = Folder::new();
    folder.case("s/1", "1\n", "2\n").case("s/2", "2\n", "4\n").case("s/3", "3\n", "6\n");
    folder
}

fn package(yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s/problem.yaml", format!("{yaml}\nlimits:\n  time_limit: 2\n"));
    for (name, n) in [("sample/1", 1), ("secret/1", 1), ("secret/2", 2), ("secret/3", 3)] {
        folder.write(format!("s/data/{name}.in"), format!("{n}\n"));
        folder.write(format!("s/data/{name}.ans"), format!("{}\n", 2 * n));
    }
    folder
}

fn verify(folder: &Folder, flags: &[&str]) -> Said {
    Said::by(folder.command(&[&["verify", "s"], flags].concat()).env("COLUMNS", "300"))
}

#[test]
fn what_cannot_be_checked_is_named() {
    let folder = doubling();
    folder.write("s/submissions/accepted/a.cobol", "").script("s/submissions/old/b.sh", DOUBLES);
    verify(&folder, &[])
        .exits(0)
        .says("not checked  inputs")
        .says("not checked  answers")
        .says("not checked  accepted/a.cobol")
        .says("not checked  old/b.sh")
        .says("No fault found, 4 not checked");
}

#[test]
fn unpaired_files_and_duplicates_are_faults() {
    for (file, fault) in
        [("s/4.in", "no answer for 4"), ("s/4.out", "not judged, for want of an input: s/4.out")]
    {
        verify(doubling().write(file, "4\n"), &[]).exits(1).says(&format!("files: {fault}"));
    }
    let folder = doubling();
    folder.case("s/more/1", "2\r\n", "4\n");
    verify(&folder, &[]).exits(1).says("2, more/1 have the same input");
    folder.write("s/problem.toml", "[[group]]\nname = 'more'\npoints = 1\n");
    verify(&folder, &[]).exits(0).says("1 input shared between groups");
}

#[test]
fn the_validator_and_the_reference_find_bad_cases() {
    let folder = doubling();
    folder.script("ref", DOUBLES).script("crash", "exit 3").script("hang", "sleep 9");
    folder.script("small", "read n; [ $n -le 3 ] || { echo too large >&2; exit 1; }");
    let flags = ["--reference", "ref", "--validator", "small"];
    verify(&folder, &flags).exits(0).says("agrees on 3 cases").never_says("not checked");
    folder.case("s/2", "2\n", "5\n").case("s/4", "4\n", "8\n");
    verify(&folder, &flags)
        .exits(1)
        .says("4 is invalid: the validator small refuses it (exit code 1): too large")
        .says("2: the reference ref disagrees")
        .says("2 faults found");
    verify(&folder, &["--reference", "ref", "--tolerance", "1"]).exits(0);
    verify(&folder, &["--reference", "crash"]).exits(2).says("exited with code 3");
    verify(&folder, &["--validator", "hang", "--checker-time-limit", "10ms", "--filter", "1"])
        .exits(2)
        .says("the validator hang was idle");
}

#[test]
fn a_puzzle_brings_its_rules_and_solvers() {
    let folder = Folder::new();
    folder.write("s/problem.toml", "puzzle = 'flood'").case("s/good", "1 2\nSD\n", "1\n");
    verify(&folder, &[]).exits(0).says("valid by the rules of flood");
    folder.case("s/no-den", "1 2\nS.\n", "1\n").case("s/wrong", "1 3\nS.D\n", "1\n");
    verify(&folder, &[]).exits(1).says("no-den is invalid").says("wrong: the reference builtin:");
}

#[test]
fn programs_must_get_the_verdict_of_their_folder() {
    let folder = doubling();
    folder.script("s/submissions/AC/right.sh", DOUBLES);
    for name in ["wa", "rejected", "partially_accepted"] {
        folder.script(&format!("s/submissions/{name}/two.sh"), WRONG_ON_TWO);
    }
    folder.script("s/submissions/run_time_error/both.sh", WRONG_THEN_CRASHES);
    folder.script("s/submissions/output_limit_exceeded/loud.sh", "head -c 2000000 /dev/zero");
    let flags = ["--output-limit", "1"];
    verify(&folder, &flags)
        .exits(0)
        .says("wa/two.sh: WA on 1 of 3 cases: 2")
        .says("the limit is 2 s, and AC/right.sh takes");
    verify(&folder, &["--output-limit", "1", "--filter", "1"]).exits(0).says("were left out");

    for (name, body, fault) in [
        ("accepted", WRONG_ON_TWO, "must not get WA; 2: line 1"),
        ("wrong_answer", DOUBLES, "no case gives it WA"),
        ("wrong_answer", WRONG_THEN_CRASHES, "must not get RE; 3"),
        ("time_limit_exceeded", WRONG_ON_TWO, "no case gives it TLE"),
        ("memory_limit_exceeded", "exit 1", "must not get RE"),
        ("compile_error", DOUBLES, "no case gives it CE"),
        ("brute_force", WRONG_THEN_CRASHES, "must not get WA"),
        ("partially_accepted", "echo 0", "must earn some points"),
    ] {
        let folder = doubling();
        folder.script(&format!("s/submissions/{name}/p.sh"), body);
        verify(&folder, &[]).exits(1).says(&format!("FAULT        {name}/p.sh: {fault}"));
    }
}

#[test]
fn compile_errors_are_faults_and_missing_compilers_are_errors() {
    let folder = doubling();
    let language = |compile: &str| {
        format!("[language.toy]\nextensions = ['toy']\ncompile = '{compile}'\nrun = 'sh {{main}}'")
    };
    folder.write("s/problem.toml", language("sh -n {main}"));
    folder.write("s/submissions/ce/a.toy", "if (");
    verify(&folder, &[]).exits(0).says("ce/a.toy: CE");
    folder.write("s/submissions/rejected/a.toy", "if (");
    verify(&folder, &[]).exits(1).says("rejected/a.toy: does not compile");
    folder.write("s/problem.toml", language("no-such-compiler {main}"));
    verify(&folder, &[]).exits(2).says("ce/a.toy: not checked").says("no-such-compiler");
}

#[test]
fn a_package_has_its_inputs_validated() {
    let folder = package("");
    folder.script("s/input_validators/v.sh", "read n; [ $n -le ${1:-9} ] && exit 42");
    folder.write("s/input_validators/v.viva", "<n>;");
    verify(&folder, &[]).exits(0).says("not checked  input_validators/v.viva").says("valid by");
    folder.write("s/data/secret/testdata.yaml", "input_validator_flags: 2");
    verify(&folder, &[]).exits(1).says("data/secret/3 is invalid").says("1 fault found");
    folder.script("s/input_validators/v.sh", "exit 0");
    verify(&folder, &[]).exits(1).says("accepts with 42");
}

#[test]
fn the_newer_format_is_stricter_and_can_be_told_more() {
    let (legacy, folder) = (package(""), package("problem_format_version: 2025-09"));
    let program = "s/submissions/run_time_error/p.sh";
    verify(legacy.script(program, WRONG_THEN_CRASHES), &[]).exits(0);
    verify(folder.script(program, WRONG_THEN_CRASHES), &[]).exits(1).says("must not get WA");
    let lenient = "run_time_error:\n  permitted: [AC, WA, RTE]\n";
    for (more, code, words) in [
        ("", 0, "No fault"),
        ("  sample: {permitted: [AC]}\n  secret/{2,3}: {required: [WA]}", 0, "No fault"),
        ("'*/p.*':\n  secret: {permitted: [AC, WA]}", 1, "must not get RE in secret"),
        ("  sample: {required: [WA]}", 1, "no case in sample gives it WA"),
        ("  sampel: {permitted: [AC]}", 1, "there is no case in sampel"),
        ("  score: [60, 70]", 1, "must score from 60 to 70, not 50"),
        ("  message: odd", 0, "`message` in submissions/submissions.yaml is not checked"),
        ("  required: [MLE]", 2, "`required`: give a list of AC, WA, TLE and RTE"),
        ("  permited: [AC]", 2, "unknown key `permited`"),
    ] {
        folder.write("s/submissions/submissions.yaml", format!("{lenient}{more}"));
        verify(&folder, &[]).exits(code).says(words);
    }
}

#[test]
fn the_built_in_suites_are_sound() {
    if ["gcc", "g++", "rustc", "python3", "node", "javac"].into_iter().all(has) {
        // Every program on every case takes far longer, and is left to `casejudge verify cases`.
        Folder::new()
            .casejudge(&[
                "verify",
                &repository("cases"),
                "--filter",
                "edge/{smallest-wide,both-fall-red-first}",
            ])
            .exits(0)
            .says("accepted/bfs.cpp: AC on 1 case")
            .says("both_fall.cpp: WA on 1 of 2 cases");
    }
}

#[test]
fn a_package_needs_its_secret_cases() {
    let folder = package("");
    let list = "data:\n  secret:\n    data:\n      - a: gen.py 1\n      - b: {generate: gen.py 2}\n      - c:\n          data: {d: gen.py 3}\n";
    verify(folder.write("s/generators/generators.yaml", list), &["--strict"]).exits(0);
    folder.write("s/generators/generators.yaml", format!("{list}      - ~: gen.py 4\n"));
    verify(&folder, &[]).exits(2).says("generators.yaml lists cases that the package lacks");

    for part in ["s/generators", "s/data/secret"] {
        std::fs::remove_dir_all(folder.path(part)).unwrap();
    }
    verify(&folder, &[]).exits(1).says("has no secret case");
    folder.script("a.sh", DOUBLES).judge(&["s", "a.sh"]).exits(0).says("has no secret case");
    folder.judge(&["s/data/sample", "a.sh", "--strict"]).exits(0);
}

#[test]
fn it_asks_for_an_answer_exactly_where_run_does() {
    for (tools, is_needed) in [
        ("", true),
        ("checker = 'ok.sh'", true),
        ("interactor = 'ok.sh'", false),
        ("interactor = 'ok.sh'\nchecker = 'ok.sh'", true),
    ] {
        let folder = Folder::new();
        folder.write("s/1.in", "1\n").script("s/ok.sh", "exit 0");
        folder.write("s/problem.toml", format!("protocol = 'simple'\n{tools}"));
        folder.judge(&["s", "-c", "true"]).gives(if is_needed { "NA" } else { "AC" });
        verify(&folder, &[]).exits(is_needed.into());
    }
}

#[test]
fn a_stray_file_among_validators_stops_nothing() {
    let folder = package("");
    folder.script("s/input_validators/small.sh", "read n; [ $n -lt 3 ] && exit 42");
    for name in ["README.md", "limits.h", "Makefile"] {
        folder.write(format!("s/input_validators/{name}"), "x");
    }
    verify(&folder, &[]).exits(1).says("secret/3 is invalid").never_says("input_validators/");
    if has("gcc") {
        folder.write("s/input_validators/helper.c", "int helper;");
        verify(&folder, &[]).exits(2).says("secret/3 is invalid").says("helper.c does not compile");
    }
}
