//! What is right on the usual judges does not fail through the way that it is run here.

use super::{adding, judge};
use crate::support::{Folder, Said, has};

#[test]
fn the_heap_leaves_room_for_the_jvm() {
    if has("javac") {
        let source = "public class Main { public static void main(String[] a) {
            int[][] rows = new int[1024][];
            for (int i = 0; i < 4096; i++) java.util.Arrays.fill(rows[i % 1024] = new int[38400], 3);
            System.out.println(rows[0][0]); } }";
        let folder = adding();
        judge(folder.write("Main.java", source), &["Main.java", "-m", "256"]).gives("AC");
        judge(&folder, &["Main.java", "-m", "128"]).gives("MLE");
    }
}

#[test]
fn the_jvms_quick_start_stays_out_of_the_users_own_command() {
    if has("javac") {
        let source = r#"public class Main { public static void main(String[] a) {
            String all = "" + java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
            System.out.println(all.contains("ArchiveRelocationMode=0") ? 3 : 0); } }"#;
        let folder = adding();
        judge(folder.write("Main.java", source), &["Main.java"]).gives("AC");
        folder.write("suite/problem.toml", "[language.java]\nrun = 'java {jvm} -cp {out} {class}'");
        judge(&folder, &["Main.java"]).gives("WA");
    }
}

#[test]
fn the_heap_leaves_room_for_node() {
    if has("node") {
        let folder = adding();
        let source = |keep| {
            format!(
                "let a = []; for (let i = 0; i < 30; i++) a[{keep}] = new Array(2 << 20).fill(i); console.log(3)"
            )
        };
        folder.write("drops.js", source("0")).write("keeps.js", source("i"));
        judge(&folder, &["drops.js", "keeps.js", "-m", "128"]).gives("AC MLE");
    }
}

#[test]
fn node_loses_no_output_at_exit() {
    if !has("node") {
        return;
    }
    let folder = Folder::new();
    folder.case("suite/1", "", "x".repeat(3_000_000));
    let source = "console.log('x'.repeat(3e6)); process.exit()";
    folder.write("a.js", source).write("a.mjs", source);
    folder.executable("script", &format!("#!/usr/bin/env node\n{source}"));
    for flags in [&[][..], &["--no-sandbox"]] {
        let programs = ["a.js", "a.mjs", "script", "-c", "node a.js"];
        judge(&folder, &[&programs, flags].concat()).gives("AC AC AC AC");
    }
}

#[test]
fn node_talks_to_an_interactor() {
    if has("node") {
        let folder = adding();
        folder.script(
            "ask",
            "for n in 1 2 3; do echo $n; read m; [ $m = $((n * 2)) ] || exit 1; done",
        );
        let source = "require('readline').createInterface({ input: process.stdin })
            .on('line', n => { console.log(n * 2); if (n == 3) process.exit() })";
        let arguments = ["a.js", "--interactor", "ask", "--protocol", "testlib"];
        judge(folder.write("a.js", source), &arguments).gives("AC");
    }
}

#[test]
fn a_command_means_the_cases_files_and_not_stray_ones_of_their_names() {
    let folder = Folder::new();
    folder.case("suite/1", "5\n", "5\n").write("in.txt", "stray").write("out.txt", "stray");
    let files = ["--input-file", "in.txt", "--output-file", "out.txt"];
    let commands = ["-c", "cp in.txt out.txt", "-c", "cp ./in.txt ./out.txt"];
    for flags in [&[][..], &["--no-sandbox"]] {
        judge(&folder, &[&files, &commands, flags].concat()).gives("AC AC");
    }
    assert_eq!(folder.read("out.txt"), "stray");
}

#[test]
fn python_and_perl_order_their_sets_alike_however_they_are_started() {
    if !has("python3") || !has("pypy3") || !has("perl") {
        return;
    }
    let folder = Folder::new();
    let python = "print(*set('abcdefghijklmnop'), hash('a'))\n";
    folder.write("a.py", python).write("a.pypy", python).write("suite/1.in", "");
    folder.executable("script", &format!("#!/usr/bin/env python3\n{python}"));
    folder.script("shell", &format!("python3 -c \"{python}\""));
    folder.executable("perl", "#!/usr/bin/env perl\n%h = map { $_, 1 } a..z; print keys %h");
    let programs: [&[&str]; 7] = [
        &["a.py"],
        &["a.py", "--no-sandbox"],
        &["a.pypy"],
        &["-c", "python3 a.py"],
        &["script"],
        &["shell"],
        &["./perl"],
    ];
    for program in programs {
        folder.casejudge(&[&["run", "suite", "-t", "10", "--update"], program].concat());
        judge(&folder, program).gives("AC");
    }
    // A generator's cases, and a checker's view of them, are as steady.
    folder.casejudge(&["run", "suite", "a.py", "--update"]);
    let same = "import sys\nsys.exit(open(sys.argv[2]).read().split()[-1] != str(hash('a')))";
    folder.write("check.py", same);
    judge(&folder, &["a.py", "--checker", "check.py", "--protocol", "simple"]).gives("AC");
    let stress = ["stress", "suite", "-c", "cat", "--generator", "a.py", "--reference", "a.py"];
    folder.casejudge(&[&stress[..], &["--runs", "3"]].concat()).exits(0);
}

#[test]
fn a_line_that_names_python_2_is_not_run_by_python_3() {
    let folder = adding();
    folder.write("old.py", "#!/usr/bin/env python2\nprint(7 / 2)\n");
    let run = || {
        let mut command = folder.command(&["run", "suite", "old.py", "--json", "-"]);
        Said::by(command.env("PATH", folder.path("bin")))
    };
    folder.script("bin/python3", "echo 3.5");
    run().exits(2).says("python2 was not found");
    folder.script("bin/python2", "case $1 in -Esc) echo $0;; *) echo 3;; esac");
    run().gives("AC");
}
