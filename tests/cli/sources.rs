//! Source files and folders as programs, with real compilers in the sandbox.

mod blame;
mod cache;
mod compilers;
mod installed;
mod newest;
mod projects;
mod provided;
mod runtimes;
mod shortcuts;
mod siblings;

use std::fs;
use std::process::Stdio;

use crate::support::{Folder, Said, has};

const C: &str = "#include <stdio.h>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
const JAVA_BODY: &str = "public static void main(String[] x) { var s = new java.util.Scanner(System.in); System.out.println(s.nextInt() + s.nextInt()); }";
const PYTHON: &str = "print(sum(map(int, input().split())))\n";
/// `더하기` in CP949.
const CP949: &[u8] = b"\xb4\xf5\xc7\xcf\xb1\xe2";

fn adding() -> Folder {
    let folder = Folder::new();
    folder.case("suite/1", "1 2\n", "3\n");
    folder
}

/// With time to spare for a slow start on a busy machine.
fn judge(folder: &Folder, arguments: &[&str]) -> Said {
    folder.judge(&[&["suite", "-t", "10"], arguments].concat())
}

/// Grades the folder `class`, and returns the scores.
fn grade(folder: &Folder, arguments: &[&str]) -> String {
    folder
        .casejudge(&[&["grade", "suite", "class", "--out", "out", "-t", "10"], arguments].concat());
    scores(folder)
}

/// A blank mark is a dash.
fn scores(folder: &Folder) -> String {
    let mut table = csv::Reader::from_path(folder.path("out/grades.csv")).unwrap();
    let column = table.headers().unwrap().iter().position(|name| name == "score").unwrap();
    let scores = table.records().map(|row| row.unwrap()[column].to_owned());
    Vec::from_iter(scores.map(|score| if score.is_empty() { "-".into() } else { score })).join(" ")
}

/// A program in that language passes at 128 MiB, with or without namespaces, and a broken one is `CE`.
fn language_works(tool: &str, name: &str, source: &str) {
    if !has(tool) {
        return;
    }
    let folder = adding();
    let broken = format!("broken-{name}");
    folder.write(name, source).write(&broken, format!("{source}\n)("));
    judge(&folder, &[name, &broken, "-m", "128"]).exits(1).gives("AC CE");
    let mut command = folder.command(&["run", "suite", name, "-t", "10", "--json", "-"]);
    Said::by(
        command.env("CASEJUDGE_SANDBOX", "landlock").env("CASEJUDGE_CACHE", folder.path("cache")),
    )
    .gives("AC");
}

#[test]
fn c() {
    language_works("gcc", "sum.c", C);
}

#[test]
fn cpp() {
    language_works("g++", "두 수.cpp", C);
}

#[test]
fn rust() {
    let source = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();
        println!(\"{}\", text.split_whitespace().map(|n| n.parse::<i32>().unwrap()).sum::<i32>()); }";
    language_works("rustc", "두 수.rs", source);
}

#[test]
fn python() {
    language_works("python3", "sum.py", PYTHON);
}

#[test]
fn java() {
    language_works("javac", "13460.java", &format!("public class Main {{ {JAVA_BODY} }}"));
}

#[test]
fn javascript() {
    let source =
        "const [a, b] = require('fs').readFileSync('/dev/stdin', 'utf8').split(' ').map(Number);
        const deep = n => n && 1 + deep(n - 1); console.log(a + b + deep(100000) - 100000);";
    language_works("node", "sum.js", source);
}

#[test]
fn pypy_serves_python_files_once_a_row_says_so() {
    if has("pypy3") {
        let folder = adding();
        folder
            .write("sum.py", format!("import __pypy__\n{PYTHON}"))
            .write("suite/problem.toml", "[language.pypy]\nextensions = ['py']");
        judge(&folder, &["sum.py"]).gives("AC");
    }
}

#[test]
fn go() {
    if has("go") {
        let source = "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }";
        judge(adding().write("sum.go", source), &["sum.go", "-m", "128"]).gives("AC");
    }
}

#[test]
fn kotlin() {
    if has("kotlinc") {
        let source = "fun main() = println(readLine()!!.split(' ').map { it.toInt() }.sum())";
        judge(adding().write("sum.kt", source), &["sum.kt", "-m", "128"]).gives("AC");
    }
}

#[test]
fn java_classes_may_have_any_name_and_package() {
    if has("javac") {
        let folder = adding();
        folder.write(
            "a.java",
            format!(
                "\u{feff}package boj.p1000;\nclass Help {{}}\npublic class Sum {{ {JAVA_BODY} }}"
            ),
        );
        folder.write(
            "b.java",
            [b"// ", CP949, format!("\nclass Other {{ {JAVA_BODY} }}").as_bytes()].concat(),
        );
        judge(&folder, &["a.java", "b.java"]).gives("AC AC");
    }
}

#[test]
fn sources_may_be_in_cp949_or_utf16() {
    if has("g++") && has("python3") {
        let folder = adding();
        folder
            .write("a.cpp", [b"// ", CP949, b"\n", C.as_bytes()].concat())
            .write("b.py", [b"# ", CP949, b"\n", PYTHON.as_bytes()].concat());
        folder.write(
            "c.c",
            Vec::from_iter(format!("\u{feff}{C}").encode_utf16().flat_map(u16::to_le_bytes)),
        );
        judge(&folder, &["a.cpp", "b.py", "c.c"]).gives("AC AC AC");
    }
}

#[test]
fn a_folder_of_sources_is_one_program() {
    if has("gcc") && has("python3") {
        let folder = adding();
        folder
            .write("c/lib/add.h", "int add(int, int);")
            .write("c/lib/add.c", "int add(int a, int b) { return a + b; }");
        folder.write(
            "c/sum.c",
            format!("#include \"lib/add.h\"\n{}", C.replace("a + b", "add(a, b)")),
        );
        folder
            .write("py/add.py", "total = sum")
            .write("py/start.py", format!("import add\n{}", PYTHON.replace("sum", "add.total")));
        judge(&folder, &["c", "py"]).gives("AC AC");
        folder
            .write("py/extra.c", C)
            .casejudge(&["run", "suite", "py"])
            .exits(2)
            .says("several languages");
    }
}

#[test]
fn a_compile_error_shows_the_compilers_words_and_passes_no_gate() {
    if has("gcc") {
        let folder = adding();
        folder.write("bad.c", "int main() { return mistyped; }");
        let said = judge(&folder, &["bad.c", "--min-pass-rate", "0"]);
        assert!(said.exits(1).gives("CE").stderr.contains("mistyped"));
    }
}

#[test]
fn a_source_cannot_include_the_answer() {
    if has("gcc") {
        let folder = adding();
        let cheat = |path: &str| {
            format!("#include <stdio.h>\nint main() {{ printf(\"%d\",\n#include \"{path}\"\n); }}")
        };
        folder
            .write("far.c", cheat(&folder.path("suite/1.out").display().to_string()))
            .write("suite/near.c", cheat("1.out"));
        judge(&folder, &["far.c", "suite/near.c", "--no-sandbox"]).gives("AC AC");
        judge(&folder, &["far.c", "suite/near.c"]).gives("CE CE");
    }
}

#[test]
fn a_missing_or_broken_compiler_is_not_the_programs_fault() {
    let folder = adding();
    folder.write("sum.c", C);
    Said::by(folder.command(&["run", "suite", "sum.c"]).env("PATH", "/nowhere"))
        .exits(2)
        .says("install GCC")
        .never_says("CE");
    if has("gcc") {
        folder.write("suite/problem.toml", "[language.c]\nflags = '--no-such-flag'");
        judge(&folder, &["sum.c"]).exits(2).gives("JE").says("even on an empty program");
    }
}

#[test]
fn a_freopen_left_in_is_hinted_at() {
    if has("gcc") {
        let folder = adding();
        folder.write(
            "sum.c",
            C.replace("int a, b;", "int a = 0, b = 0; freopen(\"input.txt\", \"r\", stdin);"),
        );
        judge(&folder, &["sum.c"]).gives("WA").says("--input-file input.txt");
        judge(&folder, &["sum.c", "--input-file", "input.txt"]).gives("AC");
    }
}

#[test]
fn instrumented_builds_run_under_the_memory_limit() {
    if has("gcc") {
        let folder = adding();
        folder.write("suite/problem.toml", "[language.c]\nflags = '-fsanitize=address,undefined'");
        folder.write("sum.c", C).write(
            "bad.c",
            C.replace("int a, b;", "int a, b, c[1]; volatile int i = 1; c[i] = 0;"),
        );
        judge(&folder, &["sum.c", "bad.c", "-m", "128"]).gives("AC RE").says("buffer-overflow");
    }
}

#[test]
fn a_refused_allocation_is_out_of_memory() {
    if has("g++") {
        let folder = adding();
        folder.write("big.cpp", "char *volatile p; int main() { p = new char[1L << 50]; }");
        judge(&folder, &["big.cpp"]).gives("MLE");
    }
}

#[test]
fn the_allowance_is_off_until_asked_for() {
    if has("python3") {
        let folder = adding();
        folder.write("sum.py", PYTHON);
        let limits = |flags: &[&str]| {
            let json = judge(&folder, &[&["sum.py", "-m", "100"], flags].concat()).json();
            (
                json["runs"][0]["time_limit_ms"].as_f64().unwrap(),
                json["runs"][0]["memory_limit_kib"].as_u64().unwrap() / 1024,
            )
        };
        assert_eq!(limits(&[]), (10_000.0, 100));
        assert_eq!(limits(&["--allowance", "baekjoon"]), (32_000.0, 232));
        folder.write(".config/casejudge/languages.toml", "[language.python]\ntime_factor = 1.5");
        assert_eq!(limits(&[]), (15_000.0, 100));
    }
}

#[test]
fn doctor_lists_only_the_extensions_that_a_language_has() {
    let folder = Folder::new();
    let own = "[language.bare]\nextensions = []\nrun = 'cat'\n\
               [language.own]\nextensions = ['x', 'y']\nrun = 'cat'";
    let said = folder.write(".config/casejudge/languages.toml", own).casejudge(&["doctor"]);
    let words = |name| {
        let line = said.stdout.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
        Vec::from_iter(line.split_whitespace().filter(|word| word.starts_with('.')))
    };
    assert_eq!((words("bare "), words("own ")), (vec![], vec![".x", ".y"]));
}

/// A language of the user's own, whose compiler stamps each build with a random number.
fn stamping() -> Folder {
    let folder = adding();
    let compiler = folder.path("stamp").display().to_string();
    folder.script("stamp", "printf '#!/bin/sh\\necho %s\\n' \"$(od -An -N8 -tu8 /dev/urandom)\" > $1; head -c 9000 /dev/zero > $1.padding");
    folder.write(
        "suite/problem.toml",
        format!(
            "[language.stamp]\nextensions = ['st']\ncompile = '{compiler} {{binary}} {{flags}}'"
        ),
    );
    folder.write("a.st", "one");
    folder
}

fn stamp(folder: &Folder) -> std::process::Command {
    let mut command = folder.command(&["run", "suite", "a.st", "--json", "-"]);
    command.env("CASEJUDGE_CACHE", folder.path("cache"));
    command
}

#[test]
fn a_build_is_reused_until_its_source_flags_or_compiler_change() {
    let folder = stamping();
    let build = || Said::by(&mut stamp(&folder)).gives("WA").of_cases("message");
    let mut last = build();
    for changed in ["a.st", "stamp", "suite/problem.toml"] {
        assert_eq!(build(), last);
        let more = if changed.ends_with("toml") { "\nflags = '-x'" } else { "\n" };
        folder.write(changed, folder.read(changed) + more);
        assert_ne!(std::mem::replace(&mut last, build()), last, "{changed}");
    }
}

#[test]
fn concurrent_runs_share_one_build() {
    let folder = stamping();
    let judges =
        Vec::from_iter((0..6).map(|_| {
            stamp(&folder).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        }));
    let mut builds = Vec::from_iter(judges.into_iter().map(|judge| {
        Said::from(judge.wait_with_output().unwrap()).gives("WA").of_cases("message")
    }));
    builds.dedup();
    assert_eq!(builds.len(), 1);
}

#[test]
fn the_cache_is_bounded() {
    let folder = stamping();
    for number in 0..8 {
        Said::by(
            stamp(folder.write("a.st", number.to_string())).env("CASEJUDGE_CACHE_LIMIT", "30K"),
        )
        .gives("WA");
    }
    assert!(
        (1..=3).contains(&fs::read_dir(folder.path("cache/casejudge-builds")).unwrap().count())
    );
}

#[test]
fn a_library_outside_the_sources_is_never_served_stale() {
    if has("gcc") {
        let folder = adding();
        folder.write(
            "suite/problem.toml",
            format!("[language.c]\nflags = '-I{}'", folder.path("inc").display()),
        );
        folder
            .write("sum.c", format!("#include <extra.h>\n{}", C.replace("a + b", "a + b + EXTRA")));
        for flags in [&["--allow-read", "inc"][..], &["--no-sandbox"]] {
            for (extra, verdict) in [(0, "AC"), (1, "WA")] {
                judge(
                    folder.write("inc/extra.h", format!("#define EXTRA {extra}")),
                    &[&["sum.c"], flags].concat(),
                )
                .gives(verdict);
            }
        }
    }
}

#[test]
fn a_header_cannot_be_a_link_to_the_answer() {
    if has("gcc") {
        let folder = adding();
        folder
            .write(
                "c/m.c",
                "#include <stdio.h>\nint main() { printf(\"%d\",\n#include \"a.h\"\n); }",
            )
            .write("shared.h", "3");
        for (target, verdicts) in [("../suite/1.out", "CE CE"), ("../shared.h", "AC AC")] {
            let _ = fs::remove_file(folder.path("c/a.h"));
            std::os::unix::fs::symlink(target, folder.path("c/a.h")).unwrap();
            judge(&folder, &["c/m.c", "c"]).gives(verdicts);
        }
    }
}

#[test]
fn what_lies_around_in_a_folder_is_not_taken_for_the_program() {
    if has("gcc") && has("python3") {
        let folder = adding();
        folder.write("py/sol.py", PYTHON).write("py/test_sol.py", "import sol; print('tested')");
        folder
            .write("c/add.c", "int add(int a, int b) { return a + b; }")
            .executable("c/run", "\x7fELF");
        folder.write("c/sum.c", format!("#include \"add.c\"\n{}", C.replace("a + b", "add(a, b)")));
        folder.write("suite/main.py", "import part").write("suite/part.py", PYTHON);
        judge(&folder, &["py", "c", "suite"]).gives("AC AC AC");
    }
}

#[test]
fn how_a_script_was_saved_does_not_change_its_verdict() {
    if has("python3") {
        let folder = adding();
        for start in ["", "\u{feff}"] {
            judge(folder.write("same.py", format!("{start}{PYTHON}")), &["same.py"]).gives("AC");
        }
        judge(&folder, &["-c", "python3 sane.py"]).exits(2).says("sane.py does not exist");
        judge(folder.executable("bad.py", "#!/usr/bin/env python3\n)("), &["bad.py"]).gives("CE");
    }
}

#[test]
fn a_notebook_may_be_the_program_that_is_missing() {
    let folder = adding();
    folder.write("suite/problem.toml", "program = 'two.py'");
    folder.write("work/one.py", PYTHON).write("work/one.ipynb", "{}").write("work/ex2.ipynb", "{}");
    judge(&folder, &["work"]).exits(2).says("ex2.ipynb").never_says("one.ipynb");
}
