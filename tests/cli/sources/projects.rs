//! Projects, built by their own files.

use std::path::Path;
use std::process::Command;

use super::{C, JAVA_BODY, PYTHON, adding, grade, judge, scores};
use crate::machines::{Machine, each};
use crate::support::{Folder, Said, has, skip};

const LEVELS: &[&str] = &["full", "basic"];
/// It is right only if it is built with `-DSIGN=+`.
const SIGNED: &str = "#include <stdio.h>\n#ifndef SIGN\n#define SIGN -\n#endif\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a SIGN b); }\n";
const JUNIT: &str = "/usr/share/java/junit4.jar";

/// `run` gives each student of `class` their verdict, and `grade` the mark that goes with it.
#[track_caller]
fn agree(machine: &Machine, verdicts: &[(&str, &str)]) {
    let casejudge = |arguments: &[&str]| {
        let mut command = machine.as_user(&machine.path("casejudge"));
        command.env("PATH", format!("{}:/usr/bin:/bin", machine.path("rust/bin")));
        Said::by(command.env("CASEJUDGE_SANDBOX", machine.level).args(arguments).args(["-t", "20"]))
    };
    for (student, verdict) in verdicts {
        let said = casejudge(&["run", "suite", &format!("class/{student}"), "--json", "-"]);
        said.gives(verdict);
        assert!(*verdict != "AC" || said.json()["runs"][0]["sandbox"] == machine.level);
        assert!(*verdict != "JE" || said.stdout.contains("this machine lacks"), "{said:?}");
    }
    casejudge(&["grade", "suite", "class", "--out", "out"]);
    let marks = verdicts.iter().map(|&(_, verdict)| match verdict {
        "AC" => "100",
        "JE" => "-",
        _ => "0",
    });
    assert_eq!(scores(&machine.folder), Vec::from_iter(marks).join(" "));
}

/// Runs a shell line of the test's own in the folder.
fn shell(folder: &Folder, line: &str) {
    Said::by(Command::new("sh").args(["-ec", line]).current_dir(folder.path(""))).exits(0);
}

#[test]
fn a_makefile_builds_a_copy_and_its_old_products_do_not_count() {
    if !has("make") {
        return;
    }
    each(LEVELS, |machine| {
        let folder = machine.folder.case("suite/1", "1 2\n", "3\n");
        let makefile = "add: obj/add.o\n\t$(CC) -o $@ $<\n\tchmod 755 $@\n\ttouch $@\nobj/add.o: add.c\n\t$(CC) -DSIGN=+ -c -o $@ $<\n";
        folder.write("class/ada/Makefile", makefile).write("class/ada/add.c", SIGNED);
        folder.write("class/ada/obj/add.o", "old").write("class/ada/add", "\x7fELF old");
        folder.write("class/bob/Makefile", "a: a.c\n").write("class/bob/a.c", "#include <nolib.h>");
        folder.write("class/cy/Makefile", "a: a.c\n").write("class/cy/a.c", "broken");
        agree(machine, &[("ada", "AC"), ("bob", "CE"), ("cy", "CE")]);
        assert_eq!(folder.read("class/ada/obj/add.o"), "old");
    });
}

#[test]
fn plain_sources_stand_in_for_a_failed_build_only_in_grading() {
    if !has("gcc") || !has("make") || !has("python3") {
        return;
    }
    let folder = adding();
    folder.write("class/ada/Makefile", "a: a.c\n\tcl.exe a.c\n").write("class/ada/a.c", C);
    folder.write("class/bob/Makefile", "all:\n\techo hello\n").write("class/bob/a.c", C);
    folder.write("class/cy/Makefile", "all:\n\tpython3 a.py\n").write("class/cy/a.py", PYTHON);
    folder.write("class/di/Makefile", "all: a b\n").write("class/di/a.c", C);
    folder.write("class/di/b.c", "int main() {}");
    folder.write("class/ed/Makefile", "a: a.c lost.c\n").write("class/ed/a.c", C);
    judge(&folder, &["class/ed"]).exits(1).gives("CE").says("lost.c");
    folder.write("gen.py", "print(1, 2)").write("right.py", PYTHON);
    let stress =
        ["stress", "suite", "class/ed", "--generator", "gen.py", "--reference", "right.py"];
    folder.casejudge(&stress).says("lost.c").never_says("plain sources");
    judge(&folder, &["class/bob"]).gives("JE").says("make made no program");
    judge(&folder, &["class/cy"]).gives("AC").never_says("plain sources");
    judge(&folder, &["class/di"]).gives("JE").says("several programs: a, b");
    judge(&folder, &["class/di", "--run", "./a"]).gives("AC");
    for _ in ["judged", "stored"] {
        assert_eq!(grade(&folder, &[]), "100 100 100 - 100");
        assert_eq!(folder.read("out/grades.csv").matches("its plain sources").count(), 3);
    }
}

#[test]
fn a_project_is_built_and_run_under_its_folders_name() {
    if !has("make") {
        return;
    }
    each(&["full", "basic", "user", "none"], |machine| {
        let folder = machine.folder.case("suite/1", "1 2\n", "3\n");
        shell(folder, "chmod 700 .");
        let makefile =
            "NAME = $(notdir $(CURDIR))\n$(NAME): $(NAME).c\n\t$(CC) -DSIGN=+ -o $@ $<\n";
        folder.write("leap/Makefile", makefile).write("leap/leap.c", SIGNED);
        machine.judge(&["suite", "leap"]).gives("AC");
        folder.write("leap/name.sh", "[ ${PWD##*/} = leap ] && echo 3");
        machine.judge(&["suite", "leap", "--run", "sh name.sh"]).gives("AC");
        shell(folder, "mkdir -p class/ada; cp -R leap class/ada; mv leap other");
        assert_eq!(Said::by(&mut machine.command(&["suite", "other"])).of_cases("verdict"), ["CE"]);
        if machine.level == "full" {
            assert_eq!(grade(folder, &[]), "100");
        }
    });
}

/// Judges `program`, and counts the parts of its build that were made before.
#[track_caller]
fn parts_reused(folder: &Folder, program: &str, verdict: &str) -> usize {
    let mut command = folder.command(&["run", "suite", program, "--json", "-"]);
    // The tests' common cache would hold the whole build from an earlier run of them.
    let said =
        Said::by(command.env("CASEJUDGE_LOG", "1").env("CASEJUDGE_CACHE", folder.path("cache")));
    said.gives(verdict).stderr.matches("reusing the part").count()
}

#[test]
fn make_compiles_only_what_an_edit_touches_even_if_the_makefile_forgets_a_header() {
    if !has("gcc") || !has("make") {
        return;
    }
    let folder = adding();
    let main = format!("int sum(int, int);\n{}", C.replace("a + b", "sum(a, b)"));
    folder.write("ada/Makefile", "add: main.o sum.o\n\t$(CC) -o $@ $^\n");
    folder.write("ada/main.c", &main).write("ada/sign.h", "#define SIGN +\n");
    folder.write("ada/sum.c", "#include \"sign.h\"\nint sum(int a, int b) { return a SIGN b; }");
    assert_eq!(parts_reused(&folder, "ada", "AC"), 0);
    assert_eq!(parts_reused(folder.write("ada/sign.h", "#define SIGN -\n"), "ada", "WA"), 1);

    // What a Makefile does to an object stays in its own build, and is never passed over.
    let mends = "add: main.o sum.o\n\t$(CC) -o $@ $^\nsum.o: sum.c\n\t$(CC) -c -o $@ $<\n\t\
                 sed -i s/-/+/ sign.h\n\t$(CC) -c -o $@ $<\n";
    shell(&folder, "cp -R ada bob");
    judge(folder.write("bob/Makefile", mends), &["bob"]).gives("AC");
    assert_eq!(parts_reused(folder.write("ada/notes.txt", ""), "ada", "WA"), 2);
}

#[test]
fn cargo_builds_dependencies_once_and_the_project_every_time() {
    if !has("cargo") {
        return;
    }
    let folder = adding();
    let package =
        |name: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let config = "[source.crates-io]\nreplace-with = 'own'\n[source.own]\ndirectory = 'vendor'\n";
    folder.write("hw/Cargo.toml", package("h-w") + "[dependencies]\none = '1'\n");
    folder.write("hw/.cargo/config.toml", config).write("hw/vendor/one/Cargo.toml", package("one"));
    folder.write("hw/vendor/one/.cargo-checksum.json", "{\"files\": {}}");
    folder.write("hw/vendor/one/src/lib.rs", "pub const ONE: i32 = 1;");
    folder.write("hw/src/main.rs", "fn main() { println!(\"{}\", one::ONE + h_w::MORE) }");
    let more =
        |value: &str| folder.write("hw/src/lib.rs", format!("pub const MORE: i32 = {value};"));
    assert_eq!(parts_reused(more("2"), "hw", "AC"), 0);
    assert_eq!(parts_reused(more("1"), "hw", "WA"), 2);
    assert_eq!(parts_reused(more("broken"), "hw", "CE"), 2);
    folder.write("hw/vendor/one/src/lib.rs", "pub const ONE: i32 = 2;");
    assert_eq!(parts_reused(more("1"), "hw", "AC"), 0);
}

#[test]
fn a_build_sees_neither_answers_nor_credentials() {
    if !has("gcc") || !has("make") {
        return;
    }
    let folder = Folder::new();
    folder.case("own/cases/1", "", "./Makefile ./a.c ./words.txt\n").write("own/words.txt", "");
    folder.write("own/.env", "TOKEN=1").write("own/.git/config", "[remote]");
    folder.write("own/.cargo/credentials.toml", "token = '1'");
    folder.write("own/a.c", "#include <stdio.h>\nint main() { puts(SEEN); }");
    let line = "a:\n\t$(CC) -o a a.c '-DSEEN=\"$(sort $(shell find . -type f))\"'\n";
    folder.write("own/Makefile", line).judge(&["own/cases", "own"]).gives("AC");
}

#[test]
fn cmake_builds_with_the_teachers_shared_library() {
    if !has("cmake") {
        return;
    }
    each(LEVELS, |machine| {
        let folder = machine.folder.case("suite/1", "1 2\n", "3\n");
        let library = "add_library(sum SHARED sum.c)\nset_target_properties(sum PROPERTIES VERSION 1.2 SOVERSION 1)\ntarget_compile_definitions(sum PRIVATE SIGN=+)\n";
        folder
            .write("suite/problem.toml", "provide = 'lib'")
            .write("suite/lib/CMakeLists.txt", library);
        folder.write("suite/lib/sum.c", "int sum(int a, int b) { return a SIGN b; }");
        let project = "cmake_minimum_required(VERSION 3.10)\nproject(hw C)\nadd_subdirectory(lib)\nadd_executable(hw main.c)\ntarget_link_libraries(hw sum)\n";
        let main = format!("int sum(int, int);\n{}", C.replace("a + b", "sum(a, b)"));
        folder.write("class/ada/CMakeLists.txt", project).write("class/ada/main.c", main);
        folder.write("class/ada/lib/sum.c", "broken").write("class/ada/build/CMakeCache.txt", "");
        agree(machine, &[("ada", "AC")]);
    });
}

#[test]
fn cargo_finds_downloaded_and_vendored_crates_but_no_token() {
    if !has("cargo") {
        return;
    }
    each(LEVELS, |machine| {
        let folder = machine.folder.case("suite/1", "1 2\n", "3\n");
        // The toolchain may lie where the ordinary user cannot read it.
        shell(
            folder,
            "mkdir rust; from=$(rustc --print sysroot); cp -R \"$from/bin\" rust; mkdir rust/lib; cp -R \"$from\"/lib/*.so* \"$from/lib/rustlib\" rust/lib",
        );
        let package = |name: &str| {
            format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n")
        };
        for place in ["crates/sum", "class/bob/vendor/sum"] {
            folder.write(format!("{place}/Cargo.toml"), package("sum"));
            folder.write(format!("{place}/src/lib.rs"), "pub fn of(a: i32) -> i32 { a + 2 }");
            folder.write(format!("{place}/.cargo-checksum.json"), "{\"files\": {}}");
        }
        let replace = |with: &str| {
            format!(
                "[source.crates-io]\nreplace-with = 'own'\n[source.own]\ndirectory = '{with}'\n"
            )
        };
        folder.write(".cargo/config.toml", replace("crates") + "[registry]\ntoken = 'secret'\n");
        folder.write(".cargo/credentials.toml", "[registry]\ntoken = 'secret'\n");
        folder.write("class/bob/.cargo/config.toml", replace("vendor"));
        for (student, needs) in [("ada", "sum"), ("bob", "sum"), ("cy", "absent")] {
            let manifest = package("hw") + &format!("[dependencies]\n{needs} = '1'\n");
            folder.write(format!("class/{student}/Cargo.toml"), manifest);
            folder.write(format!("class/{student}/src/lib.rs"), format!("pub use {needs}::of;"));
            folder.write(
                format!("class/{student}/src/main.rs"),
                "fn main() { println!(\"{}\", hw::of(1)) }",
            );
        }
        let script = format!(
            "fn main() {{ for home in [env!(\"CARGO_HOME\"), {:?}] {{ for name in [\"config\", \"credentials\"] {{
                let text = std::fs::read_to_string(format!(\"{{home}}/{{name}}.toml\"));
                assert!(!text.unwrap_or_default().contains(\"secret\"));
            }} }} }}",
            machine.path(".cargo")
        );
        folder.write("class/ada/build.rs", script);
        agree(machine, &[("ada", "AC"), ("bob", "AC"), ("cy", "JE")]);
    });
}

#[test]
fn go_builds_a_module_with_a_subpackage_and_a_downloaded_module() {
    if !has("go") || !has("python3") {
        return;
    }
    each(LEVELS, |machine| {
        let folder = machine.folder.case("suite/1", "1 2\n", "3\n");
        let (module, downloads) =
            ("module two.test/two\n", "go/pkg/mod/cache/download/two.test/two/@v");
        folder.write("two.test/two@v1.0.0/two.go", "package two\nconst Two = 2\n");
        folder.write(format!("{downloads}/v1.0.0.mod"), module);
        shell(
            folder,
            &format!(
                "python3 -c \"import zipfile; zipfile.ZipFile('{downloads}/v1.0.0.zip', 'w').write('two.test/two@v1.0.0/two.go')\""
            ),
        );
        for (student, version) in [("ada", "v1.0.0"), ("bob", "v1.1.0")] {
            let file =
                |name: &str, text: &str| _ = folder.write(format!("class/{student}/{name}"), text);
            file("go.mod", &format!("module hw\ngo 1.18\nrequire two.test/two {version}\n"));
            file(
                "sum/sum.go",
                "package sum\nimport \"two.test/two\"\nfunc Of(a int) int { return a + two.Two }\n",
            );
            file(
                "cmd/hw/main.go",
                "package main\nimport (\"fmt\"; \"hw/sum\")\nfunc main() { fmt.Println(sum.Of(1)) }\n",
            );
        }
        agree(machine, &[("ada", "AC"), ("bob", "JE")]);
    });
}

#[test]
fn maven_gradle_and_ide_projects_get_their_jars_and_resources() {
    if !has("javac") {
        return;
    }
    let library = Folder::new();
    library.write("One.java", "package one; public class One { public static int ONE = 1; }");
    shell(&library, "javac --release 11 -d . One.java; jar cf one.jar one");
    let jar = std::fs::read(library.path("one.jar")).unwrap();
    each(LEVELS, |machine| {
        let folder = machine.folder.case("suite/1", "1 2\n", "3\n");
        folder.write(".m2/repository/org/one/one/1.0/one-1.0.jar", &jar);
        let pom = |version: &str| {
            format!(
                "<project><properties><exec.mainClass>hw.App</exec.mainClass></properties><dependencies><dependency><groupId>org.one</groupId><artifactId>one</artifactId><version>{version}</version></dependency></dependencies></project>"
            )
        };
        let app = "package hw; import one.One; public class App { public static void main(String[] x) throws Exception { System.out.println(One.ONE + App.class.getResourceAsStream(\"/two.txt\").read() - '0'); } }";
        for student in ["ada", "bob", "cy"] {
            folder.write(format!("class/{student}/src/main/java/hw/App.java"), app);
            folder.write(format!("class/{student}/src/main/resources/two.txt"), "2");
        }
        folder.write("class/ada/pom.xml", pom("1.0")).write("class/bob/pom.xml", pom("2.0"));
        folder.write(
            "class/ada/src/main/java/hw/Main.java",
            format!("package hw; class Main {{ {} }}", JAVA_BODY.replace('+', "-")),
        );
        folder.write("class/ada/ci/deliver.sh", "ls").write("class/ada/ci/notes.py", "print(1)");
        folder.write("class/ada/src/test/java/hw/AppTest.java", "import org.junit.Test;");
        folder.write(
            "class/cy/build.gradle",
            "dependencies {\n  implementation 'org.one:one:1.0'\n}",
        );
        folder.write("class/di/src/hw/App.java", app).write("class/di/src/two.txt", "2");
        folder.write("class/di/lib/one.jar", &jar);
        agree(machine, &[("ada", "AC"), ("bob", "JE"), ("cy", "AC"), ("di", "AC")]);
    });
}

#[test]
fn a_pom_that_cannot_be_read_is_named_and_earns_no_zero() {
    if !has("javac") {
        return;
    }
    let folder = adding();
    let main = format!("import one.One; class Main {{ {JAVA_BODY} }}");
    folder.write("hw/src/main/java/Main.java", main);
    for pom in
        ["", "<project><dependencies>", &format!("<project>{}</project>", " ".repeat(1 << 20))]
    {
        judge(folder.write("hw/pom.xml", pom), &["hw"]).gives("JE").says("pom.xml was not read");
    }
    judge(folder.write("hw/pom.xml", "<project/>"), &["hw"]).gives("CE").never_says("not read");
}

#[test]
fn the_teachers_pytest_and_junit_files_test_a_function() {
    if !has("pytest-3") || !has("javac") || !(Path::new(JUNIT).exists() || skip("no JUnit")) {
        return;
    }
    let pytest = (
        "run = 'python3 -m pytest -q test_add.py'".to_owned(),
        ("test_add.py", "from add import add\ndef test_add(): assert add(1, 2) == 3\n"),
        ("add.py", "def add(a, b): return a + b\n"),
        "1 passed",
    );
    let junit = (
        format!(
            "build = 'javac -cp {JUNIT} *.java'\nrun = 'java -cp .:{JUNIT} org.junit.runner.JUnitCore AddTest'"
        ),
        (
            "AddTest.java",
            "public class AddTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(3, Add.add(1, 2)); } }",
        ),
        ("Add.java", "class Add { static int add(int a, int b) { return a + b; } }"),
        "OK (1 test)",
    );
    for (commands, (test, checks), (name, source), answer) in [pytest, junit] {
        each(LEVELS, |machine| {
            let folder = machine.folder.case("suite/1", "", answer);
            folder.write(
                "suite/problem.toml",
                format!("compare = 'contains'\nprovide = '{test}'\n{commands}"),
            );
            folder
                .write(format!("suite/{test}"), checks)
                .write(format!("class/ada/{name}"), source);
            folder.write(format!("class/bob/{name}"), source.replace('+', "-"));
            folder.write(format!("class/bob/{test}"), checks.replace('3', "-1"));
            agree(machine, &[("ada", "AC"), ("bob", "RE")]);
        });
    }
}

#[test]
fn a_submissions_data_is_in_its_working_folder_unless_the_suite_has_that_name() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.case("suite/1", "", "own\n").case("suite/2", "", "suite's\n");
    folder.write("suite/2.files/words.txt", "suite's\n").write("class/ada/words.txt", "own\n");
    folder.write("class/ada/src/a.py", "print(open('words.txt').read(), end='')");
    judge(&folder, &["class/ada"]).gives("AC AC");
    assert_eq!(grade(&folder, &[]), "100");
    folder.write("class/ada/words.txt", "changed\n");
    assert_eq!(grade(&folder, &[]), "50");

    // A sample does not take the place of the input, nor an old result that of the output.
    let folder = adding();
    let prefers = "import os, sys\nif os.path.exists('input.txt'): sys.stdin = open('input.txt')\n";
    folder.write("one/a.py", [prefers, PYTHON].concat()).write("one/input.txt", "5 5\n");
    judge(&folder, &["one"]).gives("AC");
    folder.write("two/a.py", "name = 'sum.txt'").write("two/sum.txt", "3\n");
    judge(&folder, &["two", "--output-file", "sum.txt"]).gives("WA");
}
