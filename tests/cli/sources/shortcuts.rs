//! Work that builds share makes them quicker, and changes nothing else.

use super::{C, JAVA_BODY, adding};
use crate::support::{Folder, Said, has};

/// Judges the programs one by one with the folder's own cache, and logs how they were built.
fn judge(folder: &Folder, programs: &[&str]) -> Said {
    let mut command = folder.command(&["run", "suite", "-t", "10", "-j", "1", "--json", "-"]);
    command.env("CASEJUDGE_CACHE", folder.path("cache")).env("CASEJUDGE_LOG", "1");
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    Said::by(command.arg("--no-diagnose").args(programs).env("PATH", path))
}

fn times(said: &Said, text: &str) -> usize {
    said.stderr.matches(text).count()
}

#[test]
fn a_precompiled_header_changes_no_sources_meaning() {
    if !has("g++") {
        return;
    }
    let folder = adding();
    let with = |before: &str, inside: &str| {
        format!("{before}\n{}", C.replace("int a, b;", &format!("int a, b; {inside}")))
    };
    folder
        .write("first.cpp", with("// x\n#include <iostream>", ""))
        .write("later.cpp", with("#include <cassert>\n#include <iostream>", "assert(0);"))
        .write("clash.cpp", with("#include <iostream>\nusing namespace std; int sort;", "sort++;"))
        .write("lacks.cpp", with("#include <iostream>", "std::vector<int> v;"))
        .write("macro.cpp", with("#define iostream_wanted\n#include <iostream>", ""))
        .write("own/main.cpp", with("#include <iostream>", ""))
        .write("own/wchar.h", "#error the program's own header\n");
    let programs = ["first.cpp", "later.cpp", "clash.cpp", "lacks.cpp", "macro.cpp", "own"];
    let said = judge(&folder, &programs);
    said.gives("AC RE AC CE AC CE").says("the program's own header");
    assert_eq!(times(&said, "built with the header"), 3);
    assert!(!said.stdout.contains("standard.h"));
}

#[test]
fn a_header_that_cannot_be_made_is_tried_once() {
    if !has("g++") {
        return;
    }
    let folder = adding();
    let refusing = "case \"$*\" in *c++-header*) exit 1;; esac; PATH=/usr/bin:/bin exec g++ \"$@\"";
    folder.script("bin/g++", refusing);
    let programs = ["a.cpp", "b.cpp", "c.cpp", "d.cpp", "e.cpp"];
    programs.iter().for_each(|it| _ = folder.write(it, format!("#include <iostream>\n{C}// {it}")));
    assert_eq!(times(judge(&folder, &programs[..4]).gives("AC AC AC AC"), "going on without"), 1);
    judge(&folder, &programs[4..]).gives("AC").never_says("going on without");
}

#[test]
fn java_programs_that_share_a_compiler_stay_apart() {
    if !has("javac") {
        return;
    }
    let folder = adding();
    let main = "public class Main { public static void main(String[] x) { Help.main2(x); } }";
    let help = |body: &str| format!("class Help {{ {} }}", body.replace("main", "main2"));
    let nested = format!("{}1{}", "(".repeat(400), ")".repeat(400));
    folder
        .write("right/Main.java", main)
        .write("right/Help.java", help(JAVA_BODY))
        .write("lacks/Main.java", main)
        .write("wrong/Main.java", main)
        .write("wrong/Help.java", help(&JAVA_BODY.replace('+', "-")))
        .write("Deep.java", format!("public class Deep {{ int a = {nested}; {JAVA_BODY} }}"))
        .write("Sum.java", format!("package a.b; public class Sum {{ {JAVA_BODY} }}"));
    let said = judge(&folder, &["right", "lacks", "wrong", "Deep.java", "Sum.java"]);
    said.gives("AC CE WA AC AC").says("compiled a batch of 5 java programs");
    assert!(times(&said, "reusing the build") >= 3, "{}", said.stderr);
    assert!(said.stdout.contains("./Main.java:1: error: cannot find symbol"), "{}", said.stdout);
}

#[test]
fn python_programs_that_share_a_check_stay_apart() {
    if !has("python3") {
        return;
    }
    let folder = adding();
    let right = "print(sum(map(int, input().split())))\n";
    folder
        .write("right.py", right)
        .write("broken/main.py", format!("import helper\n{right}"))
        .write("broken/helper.py", "def f(:\n")
        .write("wrong.py", "print(-1)\n")
        .write("warned.py", format!("x = 1 is 1\n{right}"))
        .write("two/main.py", "import helper\n")
        .write("two/helper.py", right);
    let said = judge(&folder, &["right.py", "broken", "wrong.py", "warned.py", "two"]);
    said.gives("AC CE WA AC AC").says("compiled a batch of 5 python programs");
    assert_eq!(times(&said, "reusing the build"), 3, "{}", said.stderr);
    assert!(said.stdout.contains(r#"File \"./helper.py\", line 1"#), "{}", said.stdout);
}
