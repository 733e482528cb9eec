//! `casejudge strengthen`, and the sanitizers of `verify`.

use crate::support::{Folder, Said, has};

/// It takes one number from 0 to 100.
const VALIDATOR: &str =
    "read mark; case $mark in [0-9]|[1-9][0-9]|100) ;; *) exit 1 ;; esac; ! read more";
const REFERENCES: [(&str, &str, &str); 4] = [
    (
        "gcc",
        "sol.c",
        "#include <stdio.h>\nint main(void) {\nint mark;\nscanf(\"%d\", &mark);\nputs(mark >= 50 ? \"pass\" : \"fail\");\n}\n",
    ),
    (
        "g++",
        "sol.cpp",
        "#include <cstdio>\nint main() {\nint mark;\nscanf(\"%d\", &mark);\nputs(mark >= 50 ? \"pass\" : \"fail\");\n}\n",
    ),
    ("python3", "sol.py", "mark = input()\nprint('pass' if eval(mark) >= 50 else 'fail')\n"),
    (
        "javac",
        "Main.java",
        "public class Main { public static void main(String[] a) {\nint mark = new java.util.Scanner(System.in).nextInt();\n\
         System.out.println(mark >= 50 ? \"pass\" : \"fail\");\n} }\n",
    ),
];

fn passing_from(mark: u32) -> String {
    format!("read mark; [ $mark -ge {mark} ] && echo pass || echo fail")
}

fn suite(reference: &str) -> Folder {
    let folder = Folder::new();
    folder
        .case("lab/1", "70\n", "pass\n")
        .case("lab/2", "20\n", "fail\n")
        .script("lab/valid.sh", VALIDATOR);
    folder
        .write("lab/problem.toml", format!("reference = '{reference}'\nvalidator = 'valid.sh'\n"));
    folder.script("lab/sol.sh", &passing_from(50));
    folder
}

/// The search ends long before its time, as there are only 101 inputs.
fn strengthen(folder: &Folder, arguments: &[&str]) -> Said {
    folder.casejudge(
        &[&["strengthen", "lab", "--seed", "1", "--search-time", "300"], arguments].concat(),
    )
}

#[test]
fn a_bound_that_no_case_touches_is_a_hole_in_each_language() {
    for (_, name, source) in REFERENCES.into_iter().filter(|row| has(row.0)) {
        let folder = suite(name);
        folder.write(format!("lab/{name}"), source).script("late.sh", &passing_from(51));
        folder.script("early.sh", &passing_from(49)).script("right.sh", &passing_from(50));
        strengthen(&folder, &["--save", "lab/found"]).exits(1).says(" > 50").says("100%");
        assert!(!folder.read("lab/found/hole-1.desc").contains("50"));
        for (program, code) in [("late.sh", 1), ("early.sh", 1), ("right.sh", 0)] {
            folder.judge(&["lab", program]).exits(code);
        }
        strengthen(&folder, &[]).exits(0).says("No hole was found");
    }
}

#[test]
fn nothing_is_written_unasked_or_replaced_and_a_seed_repeats() {
    let folder = suite("sol.sh");
    folder.script("wrong.sh", &passing_from(60)).write("lab/found/hole-1.desc", "mine");
    let inputs = |said: &Said| {
        Vec::from_iter(
            said.stdout
                .lines()
                .filter(|line| line.contains('│') || line.contains("valid input"))
                .map(str::to_owned),
        )
    };
    let [first, second] = ["-j1", "-j3"].map(|jobs| {
        inputs(
            strengthen(&folder, &["wrong.sh", jobs])
                .exits(1)
                .says("wrong.sh")
                .says("Nothing was written"),
        )
    });
    assert_eq!(first, second);
    assert_eq!(std::fs::read_dir(folder.path("lab/found")).unwrap().count(), 1);

    let grouped =
        folder.read("lab/problem.toml") + "[[group]]\nname = 'old'\ncases = '[12]'\npoints = 8\n";
    let said = strengthen(
        folder.write("lab/problem.toml", &grouped),
        &["wrong.sh", "--save", "lab/found"],
    );
    assert_eq!(
        [folder.read("lab/found/hole-1.desc"), folder.read("lab/found/hole-1-2.in")],
        ["mine", "50\n"]
    );
    let group = &said.says("count for nothing").stdout[said.stdout.find("[[group]]").unwrap()..];
    let json = folder.write("lab/problem.toml", grouped + group).judge(&["lab", "wrong.sh"]).json();
    assert_eq!([&json["runs"][0]["score"], &json["runs"][0]["max_score"]], [8.0, 10.0]);
}

#[test]
fn a_class_shows_holes_and_outvotes_a_wrong_reference() {
    let folder = suite("sol.sh");
    for (student, from) in [("a", 50), ("b", 50), ("c", 50), ("d", 30)] {
        folder
            .script(&format!("class/{student}.sh"), &format!("{} # {student}", passing_from(from)));
    }
    folder.script("class/empty.sh", "").script("class/exits.sh", "exit 0");
    folder.casejudge(&["grade", "lab", "class", "--out", "graded"]).exits(0);
    strengthen(&folder, &["graded"])
        .exits(1)
        .says("passed by 4 of 6 programs")
        .says("fails here:\n    d\n")
        .says("catches 66%");

    folder.script("lab/sol.sh", &passing_from(60)).script("class/d.sh", &passing_from(50));
    folder.casejudge(&["grade", "lab", "class", "--out", "graded"]).exits(0);
    strengthen(&folder, &["graded", "--save", "found"])
        .exits(0)
        .says("The reference or the validator may be wrong")
        .says("4 of 4 programs");
    assert!(!folder.path("found").exists());
}

#[test]
fn a_small_suite_gets_further_cases_even_without_a_hole() {
    let folder = suite("sol.sh");
    folder.script("right.sh", &passing_from(50));
    strengthen(&folder, &["right.sh", "--save", "lab/found"]).exits(0).says("Saved 25 cases");
    strengthen(&folder, &["right.sh", "--save", "lab/found"]).exits(0).never_says("Saved");
    folder.judge(&["lab", "right.sh"]).exits(0);
}

#[test]
fn what_it_lacks_is_named_with_an_example() {
    let folder = suite("sol.sh");
    strengthen(&folder, &[]).exits(2).says("there is no suspect");
    strengthen(folder.write("lab/problem.toml", "reference = 'sol.sh'"), &[])
        .exits(2)
        .says("no validator")
        .says("assert ");
    strengthen(folder.write("lab/problem.toml", ""), &[])
        .exits(2)
        .says("no reference")
        .says("print(");
    strengthen(
        folder.script("wrong.sh", "echo pass"),
        &["--reference", "wrong.sh", "--validator", "lab/valid.sh"],
    )
    .exits(2)
    .says("gets WA on case 2");
}

#[test]
fn the_survivors_of_unit_tests_are_listed_as_unconfirmed() {
    let folder = Folder::new();
    let tests = "import unittest, m\nclass T(unittest.TestCase):\n    def test_a(self):\n        assert m.passes(70) and not m.passes(20)\n";
    folder
        .write("lab/test_m.py", tests)
        .write("m.py", "def passes(mark):\n    return mark >= 50\n");
    if has("python3") {
        let said = strengthen(&folder, &["--reference", "m.py"]);
        said.exits(0).says("Unconfirmed").says("return mark > 50").never_says("return mark == 50");
    }
}

#[test]
fn sanitizers_find_what_no_output_shows() {
    let source = |size: u32| {
        format!(
            "#include <stdio.h>\nint seen[{size}], after[200];\nint main(void) {{\nint mark;\nscanf(\"%d\", &mark);\nint old = seen[mark];\n\
                 puts(mark + (old == 12345) >= 50 ? \"pass\" : \"fail\");\nseen[0] = after[0] = 1;\n}}\n"
        )
    };
    let folder = suite("sol.sh");
    if has("gcc") {
        strengthen(folder.write("short.c", source(100)), &["short.c"])
            .exits(1)
            .says("under sanitizers")
            .says("short.c:6");
        folder
            .write("lab/submissions/accepted/own.c", source(101))
            .casejudge(&["verify", "lab"])
            .exits(0)
            .says("they find nothing in 1 program");
        let said = folder
            .write("lab/submissions/accepted/own.c", source(60))
            .casejudge(&["verify", "lab", "--strict"]);
        said.exits(2).says("own.c has undefined behaviour on 1").says("own.c:6");
    }
}
