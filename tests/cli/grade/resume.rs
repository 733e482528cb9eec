//! What is judged again, and what is not.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use super::{HALF, RIGHT, course, files, grade, rows};
use crate::support::{Folder, Said};

const JUDGED: &str = "out/casejudge-state/judged";
/// Wrong, and in other words each time that it runs.
const FICKLE: &str = "#!/bin/sh\nod -An -N8 -tx8 /dev/urandom\n";

fn messages(folder: &Folder) -> Vec<Value> {
    let results: Value = serde_json::from_str(&folder.read("out/results.json")).unwrap();
    let cases = results["runs"][0]["cases"].as_array().unwrap();
    cases.iter().map(|case| case["message"].clone()).collect()
}

#[test]
fn only_what_changed_is_judged_again() {
    let folder = course();
    folder.write("class/a.sh", FICKLE).write("class/b.sh", HALF);
    grade(&folder, &[]).exits(0).says("2 to judge");
    let first = messages(&folder);
    let stamp = |name: &String| folder.path("out").join(name).metadata().unwrap().ino();
    let stamps = || Vec::from_iter(files(&folder, "out").iter().map(stamp));
    let before = stamps();
    grade(&folder, &[]).exits(0).says("0 to judge");
    assert_eq!(stamps(), before);

    grade(folder.write("class/late.sh", RIGHT), &[]).exits(0).says("1 to judge");
    folder.write("cases/problem.toml", "[[group]]\nname = 'one'\ncases = '1'\npoints = 7");
    grade(&folder, &[]).exits(0).says("0 to judge");
    assert_eq!(rows(&folder, "score|group one"), ["0|0", "7|7", "7|7"]);
    assert_eq!(messages(&folder), first);

    grade(folder.write("cases/1.out", "3\n"), &[]).exits(0).says("3 to judge");
    assert_eq!(rows(&folder, "score"), ["0", "0", "0"]);
    assert!(messages(&folder)[0] != first[0] && messages(&folder)[1] == first[1]);
    grade(&folder, &["-t", "3"]).exits(0).says("3 to judge");
}

#[test]
fn results_made_without_the_sandbox_serve_no_sandboxed_run() {
    let folder = course();
    folder.write("class/a.sh", RIGHT);
    grade(&folder, &["--no-sandbox"]).exits(0).says("1 to judge");
    grade(&folder, &[]).exits(0).says("1 to judge");
}

#[test]
fn the_judges_own_failure_is_no_zero_and_is_tried_again() {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("class/b.zz", "2").write("class/c.sh", HALF);
    let language = "[language.zz]\nextensions = ['zz']\nrun = 'no-such-tool {main}'";
    grade(folder.write("cases/problem.toml", language), &[]).exits(2).says("no-such-tool");
    assert_eq!(rows(&folder, "score|verdict"), ["100|AC", "|JE", "50|WA"]);

    std::fs::remove_file(folder.path("class/b.zz")).unwrap();
    folder.write("class/c.sh", format!("{HALF}\n"));
    folder.script("check", "cmp -s \"$2\" \"$3\" || kill -SEGV $$");
    for waiting in ["2 to judge", "1 to judge"] {
        grade(&folder, &["--checker", "check", "--protocol", "simple"]).exits(2).says(waiting);
        assert_eq!(rows(&folder, "score|verdict"), ["100|AC", "|JE"]);
    }
    assert!(folder.read("out/feedback/c.txt").contains("no fault of yours"));
}

#[test]
fn shards_add_up_in_one_folder_or_copied_together() {
    let folder = course();
    for (name, program) in [("a", RIGHT), ("b", HALF), ("c", RIGHT), ("d", ""), ("e", HALF)] {
        folder.write(format!("class/{name}.sh"), program);
    }
    let start = |(shard, out)| {
        let mut command =
            folder.command(&["grade", "cases", "class", "--out", out, "--shard", shard]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for shard in [("1/3", "out"), ("2/3", "out"), ("3/3", "apart")].map(start) {
        Said::from(shard.wait_with_output().unwrap()).exits(0).says("without --shard");
    }
    assert!(!folder.path("out/grades.csv").exists());
    grade(&folder, &["--shard", "2/3"]).exits(0).says("0 to judge");
    Said::by(Command::new("cp").args(["-r", "apart/.", "out"]).current_dir(folder.path("")))
        .exits(0);
    grade(&folder, &[]).exits(0).says("0 to judge");
    assert_eq!(rows(&folder, "score"), ["100", "50", "100", "", "50"]);
}

#[test]
fn an_interruption_keeps_what_is_finished_and_marks_nobody_else() {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("class/b.sh", "#!/bin/sh\nsleep 10\n");
    let mut command =
        folder.command(&["grade", "cases", "class", "--out", "out", "--wall-limit", "20"]);
    let child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let child = child.unwrap();
    for _ in 0..2000 {
        if files(&folder, JUDGED).iter().any(|name| name.ends_with(".json")) {
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    // As Ctrl-C does.
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    Said::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(rows(&folder, "score|verdict"), ["100|AC", "|SKIP"]);
    assert_eq!(files(&folder, JUDGED).len(), 1);

    grade(folder.write("class/b.sh", HALF), &["--wall-limit", "20"]).exits(0).says("1 to judge");
    assert_eq!(rows(&folder, "score"), ["100", "50"]);
}

#[test]
fn format_1_is_read_a_damaged_record_is_redone_and_a_later_format_is_left_alone() {
    let folder = course();
    grade(folder.write("class/a.sh", RIGHT), &[]).exits(0);
    let record = format!("{JUDGED}/{}", files(&folder, JUDGED)[0]);
    let mut stored: Value = serde_json::from_str(&folder.read(&record)).unwrap();
    for case in stored["cases"].as_object_mut().unwrap().values_mut() {
        *case = json!({"name": "x", "verdict": "WA", "cpu_ms": 1.0, "wall_ms": 1.0,
                       "memory_kib": 1, "message": "partly", "score": 0.25});
    }
    let format_1 = json!({"compile_error": null, "sandbox": "full", "cases": stored["cases"]});
    grade(folder.write(&record, format_1.to_string()), &[]).exits(0);
    assert_eq!(rows(&folder, "score"), ["25"]);

    grade(folder.write(&record, "{\"cases\": {"), &[]).exits(0).says("1 to judge");
    assert_eq!(rows(&folder, "score"), ["100"]);
    grade(folder.write("out/casejudge-state/format", "2\n"), &[]).exits(2).says("upgrade");
}

#[test]
fn a_compiler_that_was_killed_gets_another_try() {
    let folder = course();
    let language = "[language.x]\nextensions = ['x']\ncompile = 'sh {main}'\nrun = 'cat'";
    folder.write("cases/problem.toml", language);
    folder.write("class/killed.x", "kill -9 $$").write("class/wrong.x", "echo bad >&2; exit 1");
    grade(&folder, &[]).exits(2).says("2 to judge");
    assert_eq!(rows(&folder, "verdict"), ["JE", "CE"]);
    grade(&folder, &[]).exits(2).says("1 to judge");
}

#[test]
fn a_grading_folder_of_format_1_is_carried_on_with_its_marks() {
    let folder = Folder::new();
    let fixture = crate::support::repository("tests/fixtures/graded-1");
    for entry in
        walkdir::WalkDir::new(&fixture).into_iter().flatten().filter(|entry| entry.path().is_file())
    {
        folder.write(
            entry.path().strip_prefix(&fixture).unwrap(),
            std::fs::read(entry.path()).unwrap(),
        );
    }
    let marks = folder.read("out/grades.csv");
    // No result of the earlier rules is reused.
    grade(&folder, &[]).exits(0).says("2 to judge");
    assert_eq!(folder.read("out/grades.csv"), marks);
    assert!(folder.read("out/feedback/half.txt").contains("expected 8, got 2"));
}
