//! One run split over several processes, and joined again.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{BINARY, Folder, Said, eventually, has};

const GROUPS: &str =
    "[[group]]\nname = 'a'\npoints = 30\n[[group]]\nname = 'b'\npoints = 70\nscoring = 'each'";

/// Two groups, and a program that fails one case of each. It takes its time while `slow` exists.
fn two_groups() -> Folder {
    let folder = Folder::new();
    for number in 0..10 {
        let answer = if number % 7 == 1 { 99 } else { number };
        folder.case(
            &format!("suite/{}/{number}", if number < 5 { "a" } else { "b" }),
            number.to_string(),
            answer.to_string(),
        );
    }
    let (slow, started) = (folder.path("slow"), folder.path("started"));
    folder.script("program", &format!("[ -e {slow:?} ] && touch {started:?} && sleep 9; cat"));
    folder.write("suite/problem.toml", GROUPS);
    folder
}

fn untimed(said: &Said) -> Value {
    let mut json = said.json();
    for case in json["runs"][0]["cases"].as_array_mut().unwrap() {
        for figure in ["cpu_ms", "wall_ms", "memory_kib"] {
            case[figure].take();
        }
    }
    json
}

#[test]
fn parts_run_by_gnu_parallel_merge_into_the_whole_even_after_a_kill() {
    if !has("parallel") {
        return;
    }
    let folder = two_groups();
    let run = ["run", "suite", "program", "--no-sandbox"];
    let in_parallel = |parts: &[&str]| {
        let mut command = Command::new("parallel");
        command.args(["--quote", BINARY]).args(run).args([
            "--shard",
            "{}/3",
            "--json",
            "part{}.json",
            ":::",
        ]);
        Said::by(command.args(parts).env("HOME", folder.path("")).current_dir(folder.path("")))
    };
    let merge = |parts: &[&str]| folder.casejudge(&[&["report", "--json", "-"], parts].concat());
    in_parallel(&["1", "3"]);

    let mut second = folder.write("slow", "").command(&run);
    let mut second = second
        .args(["--shard", "2/3", "--json", "part2.json"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| folder.path("started").exists());
    second.kill().and_then(|()| second.wait()).unwrap();
    assert!(!folder.path("part2.json").exists());
    merge(&["part1.json", "part3.json"]).exits(2).says("2/3");

    std::fs::remove_file(folder.path("slow")).unwrap();
    in_parallel(&["2"]);
    let merged = merge(&["part3.json", "part2.json", "part1.json", "part2.json"]);
    assert_eq!(untimed(merged.exits(1)), untimed(&folder.judge(&run[1..])));
    assert_eq!(merged.json()["runs"][0]["score"], 56.0);
}

#[test]
fn parts_belong_together_wherever_they_ran_and_only_if_nothing_changed() {
    let (here, there) = (two_groups(), two_groups());
    here.script("program", "cat").casejudge(&[
        "run",
        "suite",
        "program",
        "--shard",
        "1/2",
        "--json",
        "first.json",
    ]);
    let merge_with_second = |flags: &[&str]| {
        let (suite, program) = (there.path("suite"), there.path("program"));
        let run = [
            "run",
            suite.to_str().unwrap(),
            program.to_str().unwrap(),
            "--shard",
            "2/2",
            "--json",
            "second.json",
        ];
        here.casejudge(&[&run, flags].concat());
        here.casejudge(&["report", "first.json", "second.json"])
    };
    there.script("program", "cat");
    merge_with_second(&[]).exits(1).says("8/10");
    merge_with_second(&["-t", "3"]).exits(2).says("second.json");
    there.script("program", "cat -");
    merge_with_second(&[]).exits(2).says("program");
    there.script("program", "cat").write("suite/a/0.out", "1");
    merge_with_second(&[]).exits(2).says("suite");
}

/// Checks that `cat` gets `score` live, from saved results, from merged shards, and from `grade` both
/// anew and from its store. It leaves the grading folder in `out`.
pub(crate) fn scores_agree_everywhere(folder: &Folder, suite: &str, score: f64) {
    let run = |more: &[&str]| folder.casejudge(&[&["run", suite, "-c", "cat"], more].concat());
    let live = run(&["--json", "-"]);
    let expected = &live.json()["runs"][0];
    assert_eq!(expected["score"], score);
    folder.write("saved.json", &live.stdout).script("class/student", "cat");
    run(&["--shard", "1/2", "--json", "1.json"]);
    run(&["--shard", "2/2", "--json", "2.json"]);
    let grade = ["grade", suite, "class", "--out", "out"];
    for (before, files) in [
        (None, &["saved.json"][..]),
        (None, &["1.json", "2.json"]),
        (Some(grade), &["out/results.json"]),
        (Some(grade), &["out/results.json"]),
    ] {
        before.inspect(|grade| _ = folder.casejudge(grade).exits(0));
        let said = folder.casejudge(&[&["report", "--json", "-"], files].concat());
        let run = &said.json()["runs"][0];
        assert_eq!([&run["score"], &run["groups"]], [&expected["score"], &expected["groups"]]);
    }
}
