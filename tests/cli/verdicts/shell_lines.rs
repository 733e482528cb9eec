//! A crash counts wherever it happens in a shell line.

use crate::support::{Folder, has};

/// It prints 3, and then does as its argument says.
const PROGRAM: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int n, char **v) {
    puts("3"); fflush(0);
    switch (n > 1 ? v[1][0] : 'a') {
    case 'a': abort();
    case 'e': fputs("no\n", stderr); return 1;
    case 'n': puts(v[0]); break;
    case 's': sleep(3); break;
    case 'y': for (int i = 0; i < 9000000; i++) puts("3");
    }
}"#;

fn judge(name: &str, source: &str, lines: &[(&str, &str)], verdict: &str) {
    let folder = Folder::new();
    for (number, (line, answer)) in lines.iter().enumerate() {
        folder.write(format!("t/{number}.run"), line).write(format!("t/{number}.out"), answer);
    }
    let said = folder.write(name, source).judge(&["t", name, "--no-diagnose", "-t", "20"]);
    said.gives(&vec![verdict; lines.len()].join(" ")).never_says("casejudge-ending");
}

#[test]
fn a_crash_that_the_line_overlooks_is_a_crash() {
    let lines = [
        "./p | sort",
        "./p 2>&1 | sort; true",
        "./p > f; cat f",
        "./p 2>/dev/null\ntrue",
        "echo $(./p)",
        "echo \"$(./p)\"",
        "cat <(./p)",
        "X=1 timeout 9 ./p | sort",
        "for a in a; do ./p $a | sort; done",
        "./p | sort; [ $? = 0 ]",
        "if ./p | grep -q 3; then echo 3; fi",
        "./p ok >/dev/null || echo; ./p a | sort",
        "./p & wait",
        "[ \"$(./p)\" = 3 ] && echo 3",
        "[ $(./p) = 3 ] && echo 3",
        "eval './p | sort'",
        "echo a | xargs ./p | sort",
    ];
    judge("p.c", PROGRAM, &lines.map(|line| (line, "3")), "RE");
}

#[test]
fn an_ending_that_the_line_reads_or_causes_is_none() {
    let lines = [
        ("./p 2>&1; echo $?", "3\n134"),
        ("./p || echo failed", "3\nfailed"),
        ("if ./p; then echo well; fi; true", "3"),
        ("! ./p", "3"),
        ("x=$(./p); echo $?", "134"),
        ("{ ./p; } >f; echo $?", "134"),
        ("./p | sort; echo ${PIPESTATUS[0]}", "3\n134"),
        ("set -o pipefail; ./p | sort; echo $?", "3\n134"),
        ("./p y | head -1", "3"),
        ("timeout -s KILL 0.5 ./p s >/dev/null; echo done", "done"),
        ("./p s >/dev/null & kill -SEGV $!; wait; echo done", "done"),
        ("./p e 2>&1 | sort; ls -A", "3\nno\np"),
        ("./p n | cat", "3\n./p"),
        ("printf -v name ./p; $name o | cat", "3"),
        ("ulimit -n 20; ./p o | cat", "3"),
        ("cat <<END\n./p | sort\nEND", "./p | sort"),
    ];
    judge("p.c", PROGRAM, &lines, "AC");
}

#[test]
fn a_crash_counts_within_a_classroom_command_too() {
    let folder = Folder::new();
    let test = |run| serde_json::json!({"name": "t", "setup": "gcc p.c -o p", "run": run, "output": "3", "comparison": "included"});
    let lines = [
        "./p | sort",
        "./p > o; cat o",
        "echo $(./p)",
        "./p || true",
        "./p o | sort",
        "./p e | sort",
        "cd . && X=3 printenv X",
    ];
    let tests = serde_json::json!({"tests": lines.map(test)}).to_string();
    folder.write("t/.github/classroom/autograding.json", tests).write("p/p.c", PROGRAM);
    folder.judge(&["t", "p"]).gives("RE RE RE AC AC AC AC").never_says("casejudge-ending");
}

#[test]
fn an_uncaught_error_is_a_crash_in_every_language() {
    for (tool, name, source) in [
        ("python3", "p.py", "print(3, flush=True)\n1 // 0"),
        ("node", "p.js", "console.log(3); null.x"),
        (
            "javac",
            "p.java",
            "class p { public static void main(String[] a) { System.out.println(3); a[0].trim(); } }",
        ),
        ("rustc", "p.rs", "fn main() { println!(\"3\"); panic!() }"),
        ("go", "p.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(3); panic(1) }"),
    ] {
        if has(tool) {
            judge(name, source, &[("./p | sort", "3")], "RE");
            judge(name, source, &[("./p || true", "3")], "AC");
        }
    }
    if has("python3") {
        judge("p.py", "print(3)\n1 // 0", &[("python3 p.py | sort", "3")], "RE");
        judge("p.py", "for _ in range(900000): print(3)", &[("./p | head -1", "3")], "AC");
    }
}

#[test]
fn update_takes_nothing_from_a_crash() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("t/1.run", "./p | sort").write("t/2.run", "./p 2>&1 | sort");
    folder.write("t/4.run", "./p 2>/dev/null | sort").write("t/5.run", "./p > o && cat o; rm o");
    folder.write("t/6.run", "echo a | xargs ./p | sort");
    folder.write("t/3.args", "").write("t/3.rc", "any");
    for source in ["import os\nos.abort()", "print(4)\n1 // 0"] {
        let answers = ["t/1.out", "t/2.out", "t/3.out", "t/4.out", "t/5.out", "t/6.out"];
        answers.iter().for_each(|answer| _ = folder.write(answer, "3\n"));
        folder.write("p.py", source).casejudge(&["run", "t", "p.py", "--update"]).exits(1);
        assert_eq!(answers.map(|answer| folder.read(answer)), ["3\n"; 6]);
    }
}
