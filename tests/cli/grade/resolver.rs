//! A folder is the same program to every command.

use super::{C, PYTHON, RIGHT, course, grade, rows, zipped};
use crate::support::{Folder, has};

const WRONG: &str = "print(input())\n";

/// Each student's verdict from `grade`, which `run` must give too. `SKIP` stands for a refusal.
#[track_caller]
fn verdicts(folder: &Folder) -> String {
    grade(folder, &[]).exits(0);
    let graded = rows(folder, "student|verdict");
    for (student, verdict) in graded.iter().filter_map(|row| row.split_once('|')) {
        let said = folder.judge(&["cases", &format!("class/{student}")]);
        match verdict {
            "SKIP" => _ = said.exits(2).says("ambiguous"),
            _ => assert_eq!(said.json()["runs"][0]["verdict"], verdict, "{student}"),
        }
    }
    graded.join(" ")
}

#[test]
fn run_and_grade_choose_the_same_sources() {
    if !has("gcc") || !has("python3") {
        return;
    }
    let folder = course();
    folder
        .write("class/ide/src/main.c", format!("#include \"two.h\"\n{}", C.replace("* 2", "* TWO")))
        .write("class/ide/include/two.h", "#define TWO 2")
        .write("class/ide/tests/test_it.c", "int main() {}")
        .write("class/imports/b.py", format!("import sys, util\n{PYTHON}"))
        .write("class/imports/util.py", "import bisect")
        .write("class/mains/a.c", C)
        .write("class/mains/b.c", "int main() {}")
        .write("class/named/main.py", PYTHON)
        .write("class/named/gen.py", "print(7)")
        .write("class/script/solve.sh", RIGHT)
        .write("class/template/main.py", "print('hi')")
        .write("class/template/sol.py", PYTHON)
        .write("class/twins/a/__init__.py", "ONE = 1")
        .write("class/twins/b/__init__.py", "ONE = 1")
        .write("class/twins/sol.py", "import a, b\nprint(int(input()) * (a.ONE + b.ONE))")
        .write("class/zipped/hw.zip", zipped(&[("hw/sol.py", WRONG.as_bytes())]));
    let expected =
        "ide|AC imports|AC mains|SKIP named|AC script|AC template|SKIP twins|AC zipped|WA";
    assert_eq!(verdicts(&folder), expected);
    folder.judge(&["cases", "class/ide"]).says("left out tests/test_it.c");

    folder.write("cases/problem.toml", "reference = '../class/imports'");
    folder.script("seed", "echo $(($1 % 100))");
    folder
        .casejudge(&["stress", "cases", "class/ide", "--generator", "seed", "--runs", "3"])
        .exits(0);
    std::fs::create_dir_all(folder.path("cases/submissions/accepted")).unwrap();
    std::fs::rename(folder.path("class/ide"), folder.path("cases/submissions/accepted/ide"))
        .unwrap();
    folder.casejudge(&["verify", "cases"]).exits(0).says("accepted/ide: AC");
}

#[test]
fn a_folders_own_scripts_run_it_unless_they_are_shortcuts() {
    if !has("gcc") {
        return;
    }
    let folder = course();
    let needs_flag = C.replace("* 2", "* TWO");
    folder
        .write("class/built/sol.c", &needs_flag)
        .script("class/built/build", "gcc -DTWO=2 sol.c -o sol")
        .script("class/built/run", "exec \"$(dirname \"$0\")/sol\"")
        .write("class/made/sol.c", &needs_flag)
        .script("class/made/build", "gcc -DTWO=2 sol.c -o run")
        .write("class/ready/factor", "2")
        .script("class/ready/run", "read n; echo $((n * $(cat \"${0%/*}/factor\")))")
        .write("class/shortcut/sol.c", C)
        .script("class/shortcut/build", "gcc sol.c -o sol")
        .script("class/shortcut/run", "./sol < input.txt");
    assert_eq!(verdicts(&folder), "built|AC made|AC ready|AC shortcut|AC");
}

#[test]
fn data_beside_the_sources_is_part_of_the_program_but_a_report_is_not() {
    if !has("python3") {
        return;
    }
    let folder = course();
    let reads =
        "import os\nprint(int(input()) * int(open(os.path.dirname(__file__) + '/n').read()))";
    folder.write("class/a/sol.py", reads).write("class/a/n", "2");
    folder.write("class/b/sol.py", PYTHON).write("class/b/report.txt", "first draft");
    assert_eq!(verdicts(&folder), "a|AC b|AC");
    grade(folder.write("class/a/n", "3").write("class/b/report.txt", "second"), &[])
        .says("1 to judge");
    assert_eq!(rows(&folder, "verdict"), ["WA", "AC"]);
}

#[test]
fn a_choice_by_name_alone_is_warned_of_and_gives_no_mark() {
    if !has("python3") {
        return;
    }
    let folder = course();
    folder.write("class/a/main.py", PYTHON).write("class/a/old.py", WRONG);
    folder.judge(&["cases", "class/a"]).gives("AC AC").says("ambiguous").says("old.py");
    grade(&folder, &[]).exits(0).says("ambiguous");
    assert_eq!(rows(&folder, "score"), [""]);
}

#[test]
fn only_canvass_own_renaming_is_undone() {
    if !has("gcc") {
        return;
    }
    let (folder, header) = (course(), "#define TWO 2");
    let main = |header| format!("#include \"{header}\"\n{}", C.replace("* 2", "* TWO"));
    folder
        .write("class/a_11_901_main-7.c", main("two.h"))
        .write("class/a_11_800_two-7.h", "#define TWO 3")
        .write("class/a_11_902_two-7d2f6b0a-1c34-4a8e-8a61-2b9e5d4c3f22.h", header)
        .write("class/b_12_903_main.c", main("lab-2.h"))
        .write("class/b_12_904_lab-2.h", header)
        .write("class/c_13_905_part-1.c", C)
        .write("class/c_13_906_part-2.c", "int main() {}")
        .write("class/d_14_907_main-1.c", main("lab-2.h"))
        .write("class/d_14_801_lab-2.h", "#define TWO 3")
        .write("class/d_14_908_lab-2-1.h", header)
        .write("class/e_15_909_hw-12.c", C);
    grade(&folder, &[]).exits(0).says("part-1.c and part-2.c may be two parts");
    assert_eq!(rows(&folder, "score"), ["100", "100", "", "100", "100"]);
    assert_eq!(rows(&folder, "files")[4], "hw-12.c");
}
