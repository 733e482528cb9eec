//! Only the student can earn a zero.

use super::{HALF, RIGHT, course, files, grade, rows};
use crate::support::{Folder, has};

#[test]
fn nobody_is_graded_while_the_reference_fails() {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("cases/problem.toml", "reference = 'ref.sh'");
    for (reference, words) in
        [(HALF, "gets WA on case 2"), ("#!/bin/sh\necho no >&2; exit 1", "gets RE")]
    {
        grade(folder.write("cases/ref.sh", reference), &[]).exits(2).says(words);
        assert!(!folder.path("out/grades.csv").exists());
    }
    grade(folder.write("cases/ref.sh", RIGHT), &[]).exits(0);
    assert_eq!(rows(&folder, "score"), ["100"]);
}

#[test]
fn a_slow_reference_has_not_failed() {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("cases/problem.toml", "reference = 'ref.sh'");
    grade(folder.write("cases/ref.sh", "#!/bin/sh\nsleep 9"), &["--checker-time-limit", "0.1"])
        .exits(0);
    assert_eq!(rows(&folder, "score"), ["100"]);
}

#[test]
fn one_accepted_program_that_passes_clears_the_suite() {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("cases/problem.toml", "");
    grade(folder.write("cases/submissions/accepted/a.sh", HALF), &[])
        .exits(2)
        .says("a.sh of cases gets WA");
    grade(folder.write("cases/submissions/accepted/b.sh", RIGHT), &[]).exits(0);
}

#[test]
fn what_several_students_miss_alike_leaves_their_marks_blank() {
    for (tool, name, source) in [
        ("python3", "p.py", "import NAME"),
        ("gcc", "p.c", "#include <NAME.h>\nint main(void) {}"),
        ("node", "p.js", "require('NAME')"),
        ("javac", "P.java", "import NAME.*;\nclass P { public static void main(String[] a) {} }"),
        ("rustc", "p.rs", "use NAME::x;\nfn main() { x() }"),
        ("go", "p.go", "package main\nimport _ \"NAME\"\nfunc main() {}"),
        ("sh", "p.sh", "#!/bin/sh\nNAME"),
    ] {
        if !has(tool) {
            continue;
        }
        let folder = course();
        for (student, missed, end) in [("a", "plots", ""), ("b", "plots", "\n"), ("c", "tpyo", "")]
        {
            folder.write(format!("class/{student}/{name}"), source.replace("NAME", missed) + end);
        }
        grade(folder.write("class/d.sh", RIGHT), &[]).exits(2).says("2 students miss plots");
        assert_eq!(rows(&folder, "score"), ["", "", "0", "100"], "{name}");
        assert_eq!(files(&folder, "out/casejudge-state/judged").len(), 2);
        assert!(folder.read("out/feedback/a.txt").contains("no fault of yours"));
        if tool == "sh" {
            grade(folder.write("sheet.csv", "id,score\na,0\nb,0\n"), &["--adjust", "sheet.csv"])
                .exits(0);
        }
    }
}

#[test]
fn a_zero_is_taken_back_once_a_second_student_misses_the_same() {
    let folder = course();
    grade(folder.write("class/a.sh", "#!/bin/sh\nplots"), &[]).exits(0);
    grade(folder.write("class/b.sh", "#!/bin/sh\nplots"), &[])
        .exits(2)
        .says("a: from 0/100 to blank");
    assert_eq!(rows(&folder, "score"), ["", ""]);
}

fn with_driver(name: &str, driver: &str) -> Folder {
    let folder = course();
    folder
        .write("cases/problem.toml", format!("provide = '{name}'"))
        .write(format!("cases/{name}"), driver);
    folder
}

#[test]
fn a_driver_in_which_every_program_fails_alike_gives_no_zeros() {
    if !has("python3") {
        return;
    }
    let folder =
        with_driver("driver.py", "from twice import twice\nprint(twice(int(input().strp())))");
    folder
        .write("class/a/twice.py", "twice = lambda n: n * 2")
        .write("class/b/twice.py", "twice = abs")
        .write("class/c/twice.py", "def (");
    grade(&folder, &[]).exits(2).says("suite's own files").says("strp");
    assert_eq!(rows(&folder, "score"), ["", "", "0"]);

    let folder = with_driver("driver.c", "int twcie(int);\nint main(void) { return twcie(0); }");
    folder
        .write("class/a/t.c", "int twice(int n) { return n * 2; }")
        .write("class/b/t.c", "int twice(int n) { return n; }");
    grade(&folder, &[]).exits(2).says("twcie");
    assert_eq!(rows(&folder, "score"), ["", ""]);

    if has("javac") {
        let main = "public class Driver { public static void main(String[] a) { T.twcie(1); } }";
        let folder = with_driver("tests.java", main);
        folder.write("class/a/T.java", "class T { static int twice(int n) { return n * 2; } }");
        grade(folder.write("class/b/T.java", "class T {}"), &[]).exits(2).says("suite's own files");
        assert_eq!(rows(&folder, "score"), ["", ""]);
    }

    // One program that passes shows that the driver works.
    let folder = with_driver("driver.py", "from twice import twice\nprint(twice(int(input())))");
    folder.write("class/a/twice.py", "x = 1").write("class/b/twice.py", "y = 1");
    grade(folder.write("class/c/twice.py", "twice = lambda n: n * 2"), &[]).exits(0);
    assert_eq!(rows(&folder, "score"), ["0", "0", "100"]);

    // So does the reference.
    std::fs::rename(folder.path("class/c"), folder.path("cases/right")).unwrap();
    folder.write("cases/problem.toml", "provide = 'driver.py'\nreference = 'right'");
    grade(&folder, &["--drop-missing"]).exits(0);
    assert_eq!(rows(&folder, "score"), ["0", "0"]);
}

#[test]
fn a_shell_line_that_nobody_can_pass_gives_no_zeros() {
    for line in ["./p < data.txt", "./p \"a"] {
        let folder = course();
        folder.write("cases/3.run", line).write("cases/3.out", "2\n");
        grade(folder.write("class/a.sh", RIGHT).write("class/b.sh", HALF), &[])
            .exits(2)
            .says("sh: ");
        assert_eq!(rows(&folder, "score"), ["", ""]);
    }
}

#[test]
fn a_test_that_repeats_a_hidden_one_is_hidden_too() {
    let folder = Folder::new();
    let test = |name, run| serde_json::json!({"name": name, "run": run, "output": "1", "comparison": "exact"});
    let tests = [
        test("first", "sh p.sh 5"),
        test("hidden", "sh p.sh 777001 > o"),
        test("last", "sh p.sh 6"),
    ];
    folder.write(
        "cases/.github/classroom/autograding.json",
        serde_json::json!({"tests": tests}).to_string(),
    );
    grade(folder.write("class/a/p.sh", "echo seen $1 >&2"), &[]).exits(0).says("will see 1 of 3");
    let feedback = folder.read("out/feedback/a.txt");
    assert!(feedback.contains("seen 5") && !feedback.contains("777001"), "{feedback}");
}

#[test]
fn a_suite_that_is_only_called_hidden_is_hidden() {
    for (name, seen) in
        [("hidden", 0), ("secret_tests", 0), ("secret_santa", 1), ("private/lab", 1)]
    {
        let folder = Folder::new();
        folder.case(&format!("{name}/1"), "1\n", "2\n").write("class/a.sh", RIGHT);
        folder
            .casejudge(&["grade", name, "class", "--out", "out"])
            .says(&format!("will see {seen} of 1"));
    }
}

#[test]
fn a_trace_quotes_no_line_of_the_teachers_file() {
    for (tool, driver_name, driver, name, source) in [
        (
            "python3",
            "d.py",
            "from t import f\nprint(f(777001))",
            "t.py",
            "def f(n):\n    return own_slip",
        ),
        ("python3", "d.py", "from t import f\nassert f(1) == 777001", "t.py", "def f(n): return 0"),
        ("node", "d.js", "console.log(require('./t.js').f(777001))", "t.js", "exports.g = 1"),
        (
            "gcc",
            "d.c",
            "#include <assert.h>\nint f(int);\nint main(void) { assert(f(1) == 777001); }",
            "t.c",
            "int f(int n) { return 0; }",
        ),
        (
            "rustc",
            "main.rs",
            "mod t;\nfn main() { assert!(t::f(1) == 777001) }",
            "t.rs",
            "pub fn f(_: i32) -> i32 { 0 }",
        ),
    ] {
        if !has(tool) {
            continue;
        }
        let folder = with_driver(driver_name, driver);
        grade(folder.write(format!("class/a/{name}"), source), &[]).exits(0);
        let feedback = folder.read("out/feedback/a.txt");
        assert!(feedback.contains("runtime error") && !feedback.contains("777001"), "{feedback}");
        assert_eq!(feedback.contains("return own_slip"), source.contains("own_slip"), "{feedback}");
        // Node.js quotes the line above the part of its trace that is kept.
        assert!(tool == "node" || folder.read("out/results.json").contains("777001"), "{tool}");
        folder.casejudge(&["run", "cases", "class/a", "--gradescope", "g.json"]).exits(1);
        assert!(!folder.read("g.json").contains("777001"));
    }
}
