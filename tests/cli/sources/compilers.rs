//! When a compiler's "no" counts: standards, flags, and the machine's faults.

use super::{C, adding, judge};
use crate::support::{Folder, Said, has};

const CPP20: &str = "#include <cstdio>\n#include <set>\n\
    int main() { std::set<int> s{1}; printf(\"%d\\n\", 2 + s.contains(1)); }";
/// `concept` became a keyword in C++20.
const CPP17: &str =
    "#include <cstdio>\nint main() { int concept = 3; printf(\"%d\\n\", concept); }";

#[test]
fn a_newer_standard_is_tried_unless_flags_name_one() {
    if !has("g++") {
        return;
    }
    let (folder, note) = (adding(), "since it does not compile as C++17");
    folder.write("class/new.cpp", CPP20).write("old.cpp", CPP17);
    judge(&folder, &["old.cpp"]).gives("AC").never_says("built as");
    // The second time, the build is cached and the result is stored.
    for _ in 0..2 {
        folder.casejudge(&["run", "suite", "class/new.cpp"]).exits(0).says(note);
        folder.casejudge(&["grade", "suite", "class", "--out", "out"]).exits(0);
        assert!(folder.read("out/grades.csv").contains(note));
    }
    for (flags, verdict) in [("-O1", "AC"), ("-std=c++17", "CE")] {
        folder.write("suite/problem.toml", format!("[language.cpp]\nflags = '{flags}'"));
        judge(&folder, &["class/new.cpp"]).gives(verdict);
    }
}

#[test]
fn a_package_tries_the_newest_standard_first() {
    if !has("g++") {
        return;
    }
    let folder = Folder::new();
    let both = "#include <cstdio>\nint main() { puts(__cplusplus > 201703L ? \"3\" : \"0\"); }";
    folder.write("suite/problem.yaml", "name: sum").write("both.cpp", both).write("old.cpp", CPP17);
    folder.write("suite/data/secret/1.in", "1 2").write("suite/data/secret/1.ans", "3");
    judge(&folder, &["both.cpp"]).gives("AC").never_says("built as");
    judge(&folder, &["old.cpp"]).gives("AC").says("built as C++17");
}

#[test]
fn a_newer_edition_of_rust_is_tried() {
    if has("rustc") {
        let source = "fn main() { if let Some(n) = Some(3) && n > 0 { println!(\"{n}\") } }";
        judge(adding().write("a.rs", source), &["a.rs"]).gives("AC").says("built as Rust 2024");
    }
}

#[test]
fn setting_flags_keeps_online_judge() {
    if has("gcc") {
        let folder = adding();
        folder.write("a.c", format!("#ifndef ONLINE_JUDGE\n#error local\n#endif\n{C}"));
        for (flags, verdict) in [("-O1", "AC"), ("-UONLINE_JUDGE", "CE")] {
            folder.write("suite/problem.toml", format!("[language.c]\nflags = '{flags}'"));
            judge(&folder, &["a.c"]).gives(verdict);
        }
    }
}

/// Grades a right program with a `gcc` that first runs `prelude`, where `$n` counts its starts.
fn grade_with(folder: &Folder, prelude: &str) -> String {
    let count = folder.path("count").display().to_string();
    let script = format!("echo >> {count}; n=$(wc -l < {count})\n{prelude}\nexec gcc \"$@\"");
    let compiler = folder.script("cc", &script).write("count", "").path("cc");
    let compile = format!("{} -o {{binary}} {{sources}}", compiler.display());
    folder.write("suite/problem.toml", format!("[language.c]\ncompile = '{compile}'"));
    folder.write("class/sum.c", C);
    folder.casejudge(&["grade", "suite", "class", "--out", "out", "--no-sandbox"]);
    folder.read("out/grades.csv")
}

#[test]
fn a_compiler_that_fails_once_is_asked_again() {
    if has("gcc") {
        for failure in ["echo error >&2; exit 1", "kill -9 $$"] {
            let grades = grade_with(&adding(), &format!("if [ $n = 1 ]; then {failure}; fi"));
            assert!(grades.contains(",AC,"), "{grades}");
        }
    }
}

#[test]
fn the_machines_fault_in_a_build_gives_no_mark_and_is_not_stored() {
    if !has("gcc") {
        return;
    }
    let unless_trivial = |failure| format!("case \"$*\" in *sum.c*) {failure};; esac");
    for prelude in ["echo error >&2; exit 1".to_owned(), unless_trivial("kill -9 $$")] {
        let folder = adding();
        assert!(grade_with(&folder, &prelude).contains(",JE,"), "{prelude}");
        assert!(grade_with(&folder, "").contains(",AC,"), "{prelude}");
    }
    // A compiler that tells of a shortage is asked a third time.
    let twice = unless_trivial("[ $n -gt 3 ] || { echo cc1: out of memory; exit 1; }");
    assert!(grade_with(&adding(), &twice).contains(",AC,"));
    judge(adding().write("a.c", "#error No space left on device"), &["a.c"]).gives("CE");
}

#[test]
fn a_toolchain_may_need_the_library_path() {
    if !cfg!(target_os = "linux") || !has("gcc") {
        return;
    }
    let folder = adding();
    folder.write("three.c", "int three(void) { return 3; }");
    folder.write("libs/private.txt", "0").write("libs/private.dylib", "0");
    folder.write(
        "tool.c",
        "#include <stdio.h>\nint three(void);\n\
        int main(int n, char **v) { printf(\"%d\\n\", fopen(v[1], \"r\") || fopen(v[2], \"r\") ? 0 : three()); }",
    );
    let build =
        "gcc -shared -fPIC three.c -o libs/libthree.so && gcc tool.c -Llibs -lthree -o tool";
    let mut shell = std::process::Command::new("sh");
    Said::by(shell.args(["-c", build]).current_dir(folder.path(""))).exits(0);
    let run =
        format!("{0}/tool {0}/libs/private.txt {0}/libs/private.dylib", folder.path("").display());
    folder.write("suite/problem.toml", format!("[language.x]\nextensions = ['x']\nrun = '{run}'"));
    let mut command = folder.write("a.x", "x").command(&["run", "suite", "a.x", "--json", "-"]);
    Said::by(command.env("LD_LIBRARY_PATH", folder.path("libs"))).gives("AC");
}
