//! Hydro.

use super::{
    OWN_TOOLS, WRONG_ON_2, judge, keeps_plain_names, scores, stresses_and_grades, write_numbered,
};
use crate::discovery::write_zip;
use crate::support::{Folder, has};

fn problem(settings: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p/testdata/config.yaml", format!("time: 7000\nmemory: 256m\n{settings}\n"));
    for number in 1..=3 {
        write_numbered(&folder, &format!("testdata/a{number}.in testdata/a{number}.out"));
    }
    folder
}

#[test]
fn cases_that_are_not_listed_share_whole_points() {
    let folder = problem("");
    let said = judge(&folder, WRONG_ON_2);
    scores(said.never_says("warning:"), 67.0, 100.0);
    assert_eq!(said.json()["runs"][0]["time_limit_ms"], 7000.0);
    keeps_plain_names(&folder);
}

#[test]
fn names_make_subtasks_also_in_a_zip() {
    let folder = Folder::new();
    let mut entries = vec![("config.yaml", "time: 7s\n")];
    entries.extend([("1-1.in", "1"), ("1-1.out", "1"), ("1-2.in", "2"), ("1-2.out", "2")]);
    entries.extend([("2-1.in", "3"), ("2-1.out", "3")]);
    write_zip(&folder, "p.zip", &entries);
    scores(&folder.judge(&["p.zip", "-c", WRONG_ON_2]), 50.0, 100.0);
}

#[test]
fn subtasks_have_types_and_conditions() {
    let cases = "cases: [{input: a1.in, output: a1.out}, {input: a2.in, output: a2.out}]";
    let last = "cases: [{input: a3.in, output: a3.out}]";
    for (first, second, score) in
        [("min", "[]", 60.0), ("sum", "[]", 80.0), ("max", "[]", 100.0), ("sum", "[1]", 20.0)]
    {
        let subtasks = format!(
            "subtasks:\n- {{score: 40, type: {first}, {cases}}}\n- {{if: {second}, {last}}}"
        );
        scores(&judge(&problem(&subtasks), WRONG_ON_2), score, 100.0);
    }
}

#[test]
fn checkers_get_the_arguments_of_their_type() {
    for (kind, output, answer) in [("testlib", 2, 3), ("hustoj", 3, 2), ("qduoj", 2, 1)] {
        let folder = problem(&format!("filename: a\nchecker_type: {kind}\nchecker: c.sh"));
        let checker = format!(r#"[ "$(cat "${output}")" = "$(cat "${answer}")!" ]"#);
        folder.script("p/testdata/c.sh", &checker);
        judge(&folder, "sh -c 'sed /[13]/s/$/!/ a.in >a.out'").gives("AC WA AC");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (key, cause) in [
        ("type: objective", "the type objective"),
        ("checker_type: lemon", "the checker_type lemon"),
        ("user_extra_files: [compile.sh]", "compile.sh in `user_extra_files`"),
        ("cases: [{input: a1.in}, {input: a2.in, memory: 1g}]", "unless -m sets one"),
        ("cases: [{input: a9.in}]", "a9.in is missing"),
    ] {
        judge(&problem(key), "cat").exits(2).says("config.yaml").says(cause);
    }
}

#[test]
fn stress_and_grade_work() {
    stresses_and_grades(&problem(""), OWN_TOOLS, ",67,100");
}

#[test]
fn the_nearest_testlib_above_stands_in_for_hydros() {
    if has("gcc") {
        let folder = problem("checker_type: testlib\nchecker: c.c");
        folder.write("p/testdata/c.c", "#include \"testlib.h\"\nint main() { return CODE; }\n");
        judge(&folder, "cat").exits(2).says("testlib.h");
        judge(folder.write("testlib.h", "#define CODE 1\n"), "cat").gives("WA WA WA");
        judge(folder.write("p/testlib.h", "#define CODE 0\n"), "cat").gives("AC AC AC");
    }
}

#[test]
fn a_key_that_is_not_read_is_refused() {
    for (key, settings) in [
        ("redirect", "redirect: other"),
        ("scroe", "subtasks: [{scroe: 5, cases: [{input: a1.in}]}]"),
        ("ouptut", "subtasks: [{cases: [{input: a1.in, ouptut: a1.out}]}]"),
    ] {
        judge(&problem(settings), "cat").exits(2).says(&format!("`{key}` is not read"));
    }
}

#[test]
fn a_checker_needs_its_type() {
    judge(&problem("checker: c.cc"), "cat").exits(2).says("checker_type: testlib");
    judge(&problem("checker: c.cc\nchecker_type: default"), "cat").gives("AC AC AC");
}

#[test]
fn a_checker_scores_in_fractions_percentages_and_points() {
    for (line, code, score) in [
        ("points 0.25", 7, 10.0),
        ("points 50", 7, 20.0),
        ("points 100", 7, 40.0),
        ("wrong answer score(30) nearly", 1, 30.0),
        ("wrong answer status(1) score(40)", 1, 40.0),
        ("ok status(2)", 0, 0.0),
        ("wrong answer found score(40)", 1, 0.0),
    ] {
        let case = "subtasks: [{score: 40, cases: [{input: a1.in, output: a1.out}]}]";
        let folder = problem(&format!("checker_type: testlib\nchecker: c.sh\n{case}"));
        folder.script(
            "p/testdata/c.sh",
            &format!("cmp -s $2 $3 || exit 1; echo '{line}' >&2; exit {code}"),
        );
        scores(&judge(&folder, "cat"), score, 40.0);
        folder.casejudge(&["export", "p", "--to=kattis", "--out=k"]).exits(0);
        if has("python3") {
            scores(&folder.judge(&["k", "-c", "cat"]), score, 40.0);
        }
    }
}

#[test]
fn a_language_has_its_rates() {
    if has("python3") {
        let folder = problem("time_limit_rate: {py.py3: 2, py: 1.5, pas: 9}");
        let said = folder.write("a.py", "print(input())").judge(&["p", "a.py"]);
        assert_eq!(said.gives("AC AC AC").json()["runs"][0]["time_limit_ms"], 14000.0);
    }
}
