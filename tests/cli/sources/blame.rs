//! Whose fault a failed build is, and what students read of it.

use std::process::Command;

use super::{C, PYTHON, adding, grade, judge};
use crate::support::{BINARY, Folder, Said, has};

/// These stand only in the teacher's file.
const SECRETS: [&str; 3] = ["777001", "hidden words", "teachers_own"];

/// A driver with a hidden case in it, and submissions that it does not build with.
struct Exercise {
    tool: &'static str,
    driver: (&'static str, &'static str),
    file: &'static str,
    /// Each with what its author must be told.
    wrong: &'static [(&'static str, &'static str)],
    right: &'static str,
    /// The students' own build file.
    build_file: Option<(&'static str, &'static str)>,
}

const IN_C: Exercise = Exercise {
    tool: "gcc",
    driver: (
        "driver.c",
        "#include <stdio.h>\n#include \"sum.h\"\n#define CHECK(a) sum(a, \\\n  \"hidden words\")\n\
         static int teachers_own(void) { return CHECK(777001); }\n\
         int main(void) {\n  printf(\"%d\\n\", teachers_own()); }\n",
    ),
    file: "sum.h",
    wrong: &[
        ("static int sum(int a) { return a; }", "too many arguments"),
        ("int sum(int a, const char *b);", "undefined reference to `sum'"),
        ("static int sum(int a, const char *b) { return mistyped; }", "return mistyped;"),
    ],
    right: "static int sum(int a, const char *b) { return 3; }",
    build_file: Some(("Makefile", "a:\n\tcc -g -Wall -fdiagnostics-color=always -o a driver.c\n")),
};

const IN_CPP: Exercise = Exercise {
    tool: "g++",
    driver: (
        "driver.cpp",
        "#include <stdio.h>\n#include \"sum.h\"\n\
         static_assert(sum<0xBDB29>() == 3, \"hidden words\");\n\
         int main() {\n  printf(\"%d\\n\", sum<777001>()); }\n",
    ),
    file: "sum.h",
    wrong: &[
        ("template <int N> constexpr int sum() { return N; }", "static assertion failed"),
        ("template <int N> constexpr int sum() { return N.x; }", "return N.x;"),
    ],
    right: "template <int N> constexpr int sum() { return 3; }",
    build_file: Some(("CMakeLists.txt", "project(a CXX)\nadd_executable(a driver.cpp)\n")),
};

const IN_JAVA: Exercise = Exercise {
    tool: "javac",
    driver: (
        "driver.java",
        "public class Main { public static void main(String[] teachers_own) {\n\
         System.out.println(Sum.sum(777001, \"hidden words\")); } }\n",
    ),
    file: "Sum.java",
    wrong: &[
        ("class Sum { static int sum(int a) { return a; } }", "required: int"),
        ("class Sum { static int sum(int a, String b) { return mistyped; } }", "return mistyped;"),
    ],
    right: "class Sum { static int sum(int a, String b) { return 3; } }",
    build_file: None,
};

const IN_RUST: Exercise = Exercise {
    tool: "cargo",
    driver: (
        "main.rs",
        "mod sum;\nfn main() {\n    let teachers_own = 1;\n    \
         println!(\"{}\", sum::sum(777001, \"hidden words\"));\n}\n",
    ),
    file: "sum.rs",
    wrong: &[
        ("pub fn sum(a: i32) -> i32 { a }", "takes 1 argument"),
        ("pub fn sum(_: i32, _: &str) -> i32 { mistyped }", "{ mistyped }"),
    ],
    right: "pub fn sum(_: i32, _: &str) -> i32 { 3 }",
    build_file: Some((
        "Cargo.toml",
        "[package]\nname = 'a'\nversion = '1.0.0'\n[[bin]]\nname = 'a'\npath = 'main.rs'\n",
    )),
};

const IN_GO: Exercise = Exercise {
    tool: "go",
    driver: (
        "main.go",
        "package main\nimport \"fmt\"\nfunc main() {\n\
         fmt.Println(sum(777001, \"hidden words\") + 0)\n}\n",
    ),
    file: "sum.go",
    wrong: &[
        ("package main\nfunc sum(a string, b int) int { return b }", "in argument to sum"),
        ("package main\nfunc sum(a int, b string) string { return b }", "string"),
    ],
    right: "package main\nfunc sum(a int, b string) int { return 3 }",
    build_file: Some(("go.mod", "module a\ngo 1.18\n")),
};

const IN_KOTLIN: Exercise = Exercise {
    tool: "kotlinc",
    driver: ("Main.kt", "fun main() {\nprintln(sum(777001, \"hidden words\"))\n}\n"),
    file: "Sum.kt",
    wrong: &[("fun sum(a: Int) = a", "oo many arguments")],
    right: "",
    build_file: None,
};

const IN_PYTHON: Exercise = Exercise {
    tool: "python3",
    driver: ("main.py", "from add import add\nprint(add(777001, 'hidden words'))\n"),
    file: "add.py",
    wrong: &[("def add(a, b) return 3", "def add(a, b) return 3")],
    right: "def add(a, b): return 3",
    build_file: None,
};

/// Node.js checks only the main file, so a student's error shows when it runs.
const IN_JAVASCRIPT: Exercise = Exercise {
    tool: "node",
    driver: ("main.js", "console.log(require('./add')(777001, 'hidden words'))\n"),
    file: "add.js",
    wrong: &[],
    right: "module.exports = () => 3",
    build_file: None,
};

impl Exercise {
    /// Hands `source` in as it is, and once more with a build file. Returns the students' names.
    fn hand_in(&self, folder: &Folder, name: &str, source: &str) -> Vec<String> {
        let mut students = vec![name.to_owned()];
        if let Some((file, text)) = self.build_file {
            students.push(format!("{name}-project"));
            folder.write(format!("class/{name}-project/{file}"), text);
        }
        students
            .iter()
            .for_each(|name| _ = folder.write(format!("class/{name}/{}", self.file), source));
        students
    }

    fn suite(&self, driver: &str) -> Folder {
        let (folder, name) = (adding(), self.driver.0);
        folder.write("suite/problem.toml", format!("provide = '{name}'"));
        folder.write(format!("suite/{name}"), driver);
        folder
    }

    /// Students read their own errors and nothing of the driver. A broken driver is nobody's zero.
    fn works(&self) {
        if !has(self.tool) {
            return;
        }
        let folder = self.suite(self.driver.1);
        for (number, (source, told)) in self.wrong.iter().enumerate() {
            let _ = std::fs::remove_dir_all(folder.path("class"));
            let students = self.hand_in(&folder, "ada", source);
            let out = format!("out{number}");
            folder.casejudge(&["grade", "suite", "class", "--out", &out]).exits(0);
            for student in students {
                let feedback = folder.read(&format!("{out}/feedback/{student}.txt"));
                assert!(feedback.contains(told) && feedback.contains("not compile"), "{feedback}");
                assert_keeps_secrets(&feedback);
            }
        }
        if self.right.is_empty() {
            return;
        }
        let (start, end) = self.driver.1.rsplit_once(')').unwrap();
        let folder = self.suite(&[start, end].concat());
        let students = self.hand_in(&folder, "ada", self.right);
        let marks = |mark| vec![mark; students.len()].join(" ");
        folder.casejudge(&["grade", "suite", "class", "--out", "out"]).exits(2);
        assert_eq!(super::scores(&folder), marks("-"));
        assert!(folder.read("out/grades.csv").contains("whatever is handed in"));
        students.iter().for_each(|name| {
            assert_keeps_secrets(&folder.read(&format!("out/feedback/{name}.txt")))
        });
        folder.write(format!("suite/{}", self.driver.0), self.driver.1);
        assert_eq!(grade(&folder, &[]), marks("100"));
    }
}

#[track_caller]
fn assert_keeps_secrets(feedback: &str) {
    assert!(!SECRETS.iter().any(|secret| feedback.contains(secret)), "{feedback}");
}

#[test]
fn a_driver_in_c() {
    IN_C.works();
}

#[test]
fn a_driver_in_cpp() {
    IN_CPP.works();
}

#[test]
fn a_driver_in_java() {
    IN_JAVA.works();
}

#[test]
fn a_driver_in_rust() {
    IN_RUST.works();
}

#[test]
fn a_driver_in_go() {
    IN_GO.works();
}

#[test]
fn a_driver_in_kotlin() {
    IN_KOTLIN.works();
}

#[test]
fn a_driver_in_python() {
    IN_PYTHON.works();
}

#[test]
fn a_driver_in_javascript() {
    IN_JAVASCRIPT.works();
}

#[test]
fn a_students_build_file_cannot_print_the_driver_but_the_teacher_reads_all() {
    if has("gcc") && has("make") {
        let folder = IN_C.suite(IN_C.driver.1);
        folder.write("class/ada/sum.h", IN_C.wrong[0].0);
        folder.write("class/ada/Makefile", "a:\n\tcat driver.c; grep -n 7 driver.c; false\n");
        assert_eq!(grade(&folder, &[]), "0");
        assert_keeps_secrets(&folder.read("out/feedback/ada.txt"));
        judge(&folder, &["class/ada"]).gives("CE").says("777001");
    }
}

#[test]
fn a_mistake_in_the_driver_that_only_the_whole_class_shows_stays_secret() {
    if has("javac") {
        let exercise = Exercise { driver: ("Main.java", ""), ..IN_JAVA };
        let folder = exercise.suite(&IN_JAVA.driver.1.replace("println", "printline"));
        IN_JAVA.hand_in(&folder, "ada", IN_JAVA.right);
        IN_JAVA.hand_in(&folder, "bob", &IN_JAVA.right.replace('3', "1 + 2"));
        // The second time, the results are stored ones.
        for _ in 0..2 {
            assert_eq!(grade(&folder, &[]), "- -");
            assert_keeps_secrets(&folder.read("out/feedback/ada.txt"));
        }
    }
}

#[test]
fn what_the_suite_or_the_machine_lacks_is_shown_by_a_control() {
    if !has("gcc") || !has("make") {
        return;
    }
    let folder = adding();
    folder.write("ada/sum.c", C).write("Makefile", "sum: sum.c\n    cc -o sum sum.c\n");
    folder.write("needs.c", "#include <no_such_library.h>\nint helper;\n");
    for (flags, cause) in [
        (["--provide", "Makefile"], "the suite's own Makefile does not build"),
        (["--provide", "needs.c"], "the suite's own needs.c does not build"),
        (["--build", "cd . && no-such-cc sum.c"], "lacks: the command no-such-cc"),
    ] {
        judge(&folder, &[&["ada"], &flags[..]].concat()).exits(2).gives("JE").says(cause);
    }
    judge(&folder, &["ada", "--build", "cd . && ./build.sh"]).gives("CE");
    folder.write("ada/Makefile", "sum: sum.c\n").script("bin/make", "echo damaged >&2; exit 1");
    let with_path = |path: String| {
        Said::by(folder.command(&["run", "suite", "ada", "--json", "-"]).env("PATH", path))
    };
    let own = folder.path("bin").display().to_string();
    with_path(format!("{own}:/usr/bin")).gives("JE").says("make fails even on an empty program");
    with_path(own).gives("JE").says("gcc was not found");
}

#[test]
fn a_tool_that_is_older_than_a_project_asks_for_is_the_machines_lack() {
    let manifest = "[package]\nname = 'a'\nversion = '1.0.0'\nrust-version = 'VERSION'\n";
    let lists = "cmake_minimum_required(VERSION VERSION)\nproject(a C)\nadd_executable(a a.c)\n";
    for (tool, (name, text), source, old, new) in [
        ("cargo", ("Cargo.toml", manifest), "src/main.rs", "1.60", "1.999"),
        ("go", ("go.mod", "module a\ngo VERSION\n"), "a.go", "1.16", "1.999"),
        ("cmake", ("CMakeLists.txt", lists), "a.c", "3.10", "99.1"),
    ] {
        if has(tool) {
            let (folder, (start, end)) = (adding(), text.rsplit_once("VERSION").unwrap());
            folder.write(format!("a/{source}"), "package main\nfunc main() { newer() }\n");
            let asking =
                |version| folder.write(format!("a/{name}"), [start, version, end].concat());
            judge(asking(old), &["a"]).gives("CE");
            judge(asking(new), &["a"]).gives("JE").says(&format!("lacks: {tool} {new}"));
        }
    }
}

#[test]
fn what_a_build_prints_is_only_a_hint() {
    if !has("gcc") || !has("make") {
        return;
    }
    let folder = adding();
    let typo = |name: &str| format!("#include <stdoi{name}.h>\nint main() {{}}\n");
    folder.write("class/ada/a.c", typo("a")).write("class/bob/a.c", typo("b"));
    folder.write("class/bob/Makefile", "a: a.c\n");
    assert_eq!(grade(&folder, &[]), "0 0");
    judge(&folder, &["class/bob"]).gives("CE").says("if that name is right");
    folder.write("class/bob/Makefile", "a:\n\techo out of  memory; false\n");
    judge(&folder, &["class/bob"]).gives("CE").says("did not find on this machine");
    // The same words count once the machine is measured to be short.
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -v 8000000; exec \"$0\" run suite class/bob --json -", BINARY]);
    limited.current_dir(folder.path("")).env("CASEJUDGE_CACHE", folder.path("cache"));
    Said::by(&mut limited).gives("JE").says("ulimit -v");
}

#[test]
fn a_stray_script_beside_the_program_blanks_no_mark() {
    if !has("python3") {
        return;
    }
    let folder = adding();
    let strays = [
        ("deploy.sh", "#!/bin/sh\ncp sum.py \"$1\"\n"),
        ("deploy.py", "import subprocess\nsubprocess.run(['scp', 'sum.py', 'host:'])\n"),
        ("go.sh", "python3 sum.py\n"),
        ("push", "#!/bin/bash\nread -p Message: text\ngit commit -am \"$text\"\n"),
        // This one may well be the solution.
        ("sum.sh", "read a b; echo $((a + b))\n"),
    ];
    for (number, (name, text)) in strays.iter().enumerate() {
        folder.write(format!("class/s{number}/sum.py"), PYTHON);
        folder.write(format!("class/s{number}/{name}"), text);
    }
    assert_eq!(grade(&folder, &[]), "100 100 100 100 -");
}
