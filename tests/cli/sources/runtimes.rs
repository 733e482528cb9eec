//! What is right on the usual judges does not fail through the way that it is run here.

use super::{adding, judge};
use crate::support::{Folder, has};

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
