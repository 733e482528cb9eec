//! The teacher's own code: `program`, `provide`, `build` and `run`.

use super::{C, PYTHON, adding, grade, judge};
use crate::support::has;

const DRIVER: &str = "#include <stdio.h>\n#include \"add.h\"\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", add(a, b)); }\n";
const ADD: &str = "#include \"add.h\"\nint add(int a, int b) { return a + b; }\n";

#[test]
fn a_student_hands_in_only_a_function() {
    if !has("gcc") {
        return;
    }
    let folder = adding();
    folder.write("suite/problem.toml", "provide = ['main.c', 'lib/']\nreference = 'right.c'\n");
    folder.write("suite/main.c", DRIVER).write("suite/lib/add.h", "int add(int, int);\n");
    folder.write("suite/right.c", ADD).write("class/ada.c", ADD);
    folder.write("class/bob/add.c", ADD.replace('+', "-")).write("class/bob/main.c", C);
    folder.write("class/cy/src/add.c", ADD).write("class/cy/src/try.c", "int main() {}");
    // Its own Makefile would build its own `main`, and the function would go untested.
    folder.write("class/di/add.c", ADD.replace('+', "*")).write("class/di/try.c", C);
    folder.write("class/di/Makefile", "try: try.c\n").write("class/ed/main.c", C);
    for (program, verdict) in [("ada.c", "AC"), ("bob", "WA"), ("cy", "AC"), ("di", "WA")] {
        judge(&folder, &[&format!("class/{program}")]).gives(verdict);
    }
    assert_eq!(grade(&folder, &[]), "100 0 100 0 -");
    assert!(folder.read("out/grades.csv").contains("replaces all that was handed in"));
    let written = walkdir::WalkDir::new(folder.path("out")).into_iter().flatten();
    let mut texts = written.filter_map(|file| std::fs::read_to_string(file.path()).ok());
    assert!(!texts.any(|text| text.contains("add(a, b)") || text.contains("int add(int, int)")));

    folder.casejudge(&["verify", "suite"]).exits(0).says("agrees on 1 case");
    // The generator has a `main`, so it would not build if it were given the driver too.
    folder.write("gen.c", "#include <stdio.h>\nint main() { puts(\"5 3\"); }");
    folder.casejudge(&["stress", "suite", "class/bob", "--generator", "gen.c"]).exits(1).says("WA");

    folder.write("suite/main.c", DRIVER.replace("a, b))", "a, 0))"));
    folder.casejudge(&["grade", "suite", "class", "--out", "out"]).exits(2).says("reference");
    assert_eq!(super::scores(&folder), "100 0 100 0 -");
}

#[test]
fn a_header_alone_is_a_submission() {
    if has("gcc") {
        let folder = adding();
        folder.write("main.c", DRIVER).write("class/ada/add.h", "#define add(a, b) (a + b)\n");
        judge(&folder, &["class/ada/add.h", "--provide", "main.c"]).gives("AC");
        assert_eq!(grade(&folder, &["--provide", "main.c"]), "100");
    }
}

#[test]
fn program_picks_one_exercise_with_what_it_imports() {
    if !has("python3") {
        return;
    }
    let folder = adding();
    folder.write("class/ada/Ex4.py", "import util").write("class/ada/util.py", PYTHON);
    folder.write("class/ada/main.py", "print(input())").write("class/ada/ex5.c", "broken");
    folder.write("class/bob/ex3.py", PYTHON);
    folder.write("class/cy/old/ex4.py", "print(0)").write("class/cy/new/ex4.py", PYTHON);
    judge(&folder, &["class/ada", "--program", "ex4.*"]).gives("AC");
    judge(&folder, &["class/cy", "--program", "NEW"]).gives("AC");
    judge(&folder, &["class/bob", "--program", "ex4.py"]).exits(2).says("it has ex3.py");
    judge(&folder, &["class/bob/ex3.py", "--program", "ex4.py"]).gives("AC");
    assert_eq!(grade(&folder, &["--program", "ex4.py"]), "100 - -");
}

#[test]
fn a_driver_imports_the_program_by_its_stated_name() {
    if !has("python3") {
        return;
    }
    let folder = adding();
    folder.write("suite/problem.toml", "program = 'ex4.py'\nprovide = 'teacher/.'\n");
    folder.write("suite/teacher/try.py", "import ex4\nprint(ex4.add(*map(int, input().split())))");
    folder.write("class/ada/EX4.py", "def add(a, b): return a + b\n");
    folder.write("mine.py", "def add(a, b): return a + b\n");
    judge(&folder, &["mine.py"]).gives("AC");
    assert_eq!(grade(&folder, &[]), "100");
}

#[test]
fn build_and_run_say_how_a_folder_becomes_a_program() {
    if !has("gcc") || !has("make") {
        return;
    }
    let folder = adding();
    folder.write("suite/problem.toml", "build = 'make add'\nrun = './add'\n");
    folder.write("suite/2.run", "echo 2 2 | ./add").write("suite/2.out", "4\n");
    folder.write("class/ada/hw/add.c", C).write("class/ada/hw/other.c", "int main() {}");
    folder.write("class/ada/report.pdf", "%PDF").write("class/bob/add.c", "broken");
    judge(&folder, &["class/ada"]).gives("AC AC");
    judge(&folder, &["class/ada/hw/add.c"]).gives("AC AC");
    judge(&folder, &["class/ada", "--run", "./sum"]).gives("JE JE").says("made no ./sum, but add");
    assert_eq!(grade(&folder, &[]), "100 0");
}

#[test]
fn mistakes_in_the_settings_are_named_and_mark_nobody() {
    if !has("python3") {
        return;
    }
    let folder = adding();
    folder.write("a.py", PYTHON).write("test_a.py", "def test_a(): assert False\n");
    for (flag, value, said) in [
        ("--provide", "absent.c", "provide: cannot read"),
        ("--provide", "suite", "would give programs the answer"),
        ("--provide", "test_a.py", "set `run`"),
        ("--program", "[", "is not a glob"),
        ("--run", "./a | cat", "no shell reads it"),
        ("--run", "no-such-tool a.py", "no-such-tool was not found"),
        ("--run", "python3 -m no_such_module", "this machine lacks"),
    ] {
        let said = judge(&folder, &["a.py", flag, value]).exits(2).says(said).stdout.clone();
        assert!(!said.contains("\"AC\""));
    }
}
