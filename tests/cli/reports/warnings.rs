//! Warnings in every report, `--strict`, and what surrounds a run in CI.

use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{report, results};
use crate::support::{BINARY, Folder, Said, eventually};

/// `cat` passes `suite`, in which one answer has no input.
fn with_a_lone_answer() -> Folder {
    let folder = Folder::new();
    folder.case("suite/1", "1", "1").case("suite/2", "2", "2").write("suite/lone.out", "3");
    folder
}

fn run(folder: &Folder, flags: &[&str]) -> Command {
    folder.command(&[&["run", "suite", "-c", "cat"], flags].concat())
}

#[test]
fn every_format_has_them_fresh_and_saved() {
    let folder = with_a_lone_answer();
    Said::by(&mut run(&folder, &["--json", "r.json"])).exits(0);
    for format in ["--json", "--junit", "--markdown", "--html", "--gradescope"] {
        let fresh = Said::by(&mut run(&folder, &[format, "-"]));
        for said in [fresh, folder.casejudge(&["report", "r.json", format, "-"])] {
            assert!(said.exits(0).stdout.contains("suite/lone.out"), "{format}: {said:?}");
            assert!(said.stderr.contains("warning: not judged"), "{format}: {said:?}");
        }
    }
    Said::by(run(&folder, &[]).env("GITHUB_ACTIONS", "true"))
        .says("::warning title=casejudge::not");
}

#[test]
fn students_do_not_see_them_on_gradescope() {
    let mut json = Said::by(&mut run(&with_a_lone_answer(), &["--gradescope", "-"])).json();
    json["extra_data"] = Value::Null;
    json["tests"].as_array_mut().unwrap().retain(|test| test["visibility"] != "hidden");
    assert!(json["score"] == 100.0 && !json.to_string().contains("lone"), "{json}");
}

#[test]
fn they_stay_text() {
    let mut saved = results("AC");
    saved["warnings"] = json!(["<script>x</script> `a` \u{1b}[2J\n::error::b"]);
    for format in ["--json", "--junit", "--html", "--gradescope"] {
        let said = report(&saved, &[format, "-"]);
        assert!(!said.stdout.contains("<script>x"), "{format}");
        said.exits(0).never_says("\u{1b}[2J").never_says("\n::error");
    }
    report(&saved, &["--markdown", "-"]).says("- **Warning:** `` <script>x</script> `a` ");
}

#[test]
fn merged_parts_have_each_once() {
    let folder = with_a_lone_answer();
    Said::by(&mut run(&folder, &["--shard", "1/2", "--json", "1.json"])).exits(0);
    folder.write("suite/submissions/9.in", "");
    Said::by(&mut run(&folder, &["--shard", "2/2", "--json", "2.json"])).exits(0);
    let merged = folder.casejudge(&["report", "1.json", "2.json", "--json", "-"]).json();
    let times = |text| merged["warnings"].to_string().matches(text).count();
    assert_eq!([times("lone.out"), times("suite/submissions")], [1, 1]);
}

#[test]
fn strict_fails_on_them_and_still_writes_the_reports() {
    let folder = with_a_lone_answer();
    folder.script("class/a.sh", "cat").write("class/.hidden", "");
    Said::by(&mut run(&folder, &["--strict", "--json", "-"])).exits(2).gives("AC AC");
    folder.casejudge(&["verify", "suite", "--strict"]).exits(2).says("--strict fails on");
    let grade = ["grade", "suite", "class", "--out", "out", "--filter", "1"];
    folder.casejudge(&[&grade[..], &["--strict"]].concat()).exits(2);
    for file in ["out/results.json", "out/report.html"] {
        let has = |warning| folder.read(file).contains(warning);
        assert_eq!(["lone.out", ".hidden is hidden", "only 1 of 2"].map(has), [true; 3], "{file}");
    }
    assert!(!folder.read("out/feedback/a.txt").contains("lone.out"));
    folder.casejudge(&grade).exits(0);

    std::fs::remove_file(folder.path("suite/lone.out")).unwrap();
    let said = Said::by(&mut run(&folder, &["--strict", "--no-sandbox", "--json", "-"]));
    assert_eq!(said.exits(0).json().get("warnings"), None);
}

#[test]
fn a_warning_raised_while_judging_is_reported() {
    let said =
        Said::by(run(&with_a_lone_answer(), &["--json", "-"]).env("CASEJUDGE_SANDBOX", "none"));
    assert!(said.exits(0).json()["warnings"].to_string().contains("the sandbox level is"));
}

#[test]
fn gradescope_needs_a_sandbox() {
    let folder = with_a_lone_answer();
    let without = |flags: &[&str]| Said::by(run(&folder, flags).env("CASEJUDGE_SANDBOX", "none"));
    without(&["--gradescope", "r.json"]).exits(2).says("--no-sandbox");
    assert!(folder.read("r.json").contains("tell the course staff"));
    without(&["--gradescope", "r.json", "--no-sandbox"]).exits(0);
}

#[test]
fn the_step_summary_is_appended_to() {
    let folder = with_a_lone_answer();
    folder.write("summary", "Built.");
    for file in ["summary", "./summary", "other", "other"] {
        let mut command = run(&folder, &["--markdown", file]);
        Said::by(command.env("GITHUB_STEP_SUMMARY", folder.path("summary"))).exits(0);
    }
    assert!(folder.read("summary").starts_with("Built.\n## casejudge results"));
    let reports = |file| folder.read(file).matches("## casejudge results").count();
    assert_eq!(["summary", "other"].map(reports), [2, 1]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_hang_up_interrupts_unless_it_was_ignored() {
    for (disposition, code) in [("--default-signal=HUP", 130), ("--ignore-signal=HUP", 0)] {
        let folder = Folder::new();
        let (started, go) = (folder.path("started"), folder.path("go"));
        let wait = format!("touch {started:?}; while ! [ -e {go:?} ]; do sleep 0.05; done");
        folder.case("suite/1", "", "").script("wait.sh", &wait);
        let mut judge = Command::new("env");
        judge.args([disposition, BINARY, "run", "suite", "wait.sh", "--no-sandbox", "-t", "10"]);
        judge.args(["--json", "r.json"]).current_dir(folder.path("")).stdout(Stdio::null());
        let mut judge = judge.spawn().unwrap();
        eventually(|| started.exists());
        kill_process(Pid::from_child(&judge), Signal::HUP).unwrap();
        if code == 0 {
            folder.write("go", "");
        }
        assert_eq!(judge.wait().unwrap().code(), Some(code));
        assert_eq!(folder.read("r.json").contains("\"interrupted\":true"), code == 130);
    }
}
