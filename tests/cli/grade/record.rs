//! A grading folder is one assignment's record, whatever a later run forgets or gets wrong.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{HALF, RIGHT, course, files, grade, rows};
use crate::support::{Folder, Said, eventually, repository};

const WRONG: &str = "#!/bin/sh\necho 0\n";

fn graded() -> Folder {
    let folder = course();
    folder.write("class/a.sh", RIGHT).write("class/b.sh", HALF);
    grade(&folder, &[]).exits(0);
    folder
}

/// Every output and its content.
fn outputs(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let names =
        files(folder, "out").into_iter().filter(|name| !name.starts_with("casejudge-state/judged"));
    names.map(|name| (name.clone(), fs::read(folder.path("out").join(name)).unwrap())).collect()
}

fn copy(from: &str, to: &str, folder: &Folder) {
    Said::by(Command::new("cp").args(["-r", from, to]).current_dir(folder.path(""))).exits(0);
}

#[test]
fn flags_are_kept_replaced_and_dropped() {
    let folder = Folder::new();
    folder.case("cases/1", "1\n", "2.0\n").write("class/a_LATE_11_1_s.sh", RIGHT);
    let score = |flags: &[&str]| {
        grade(&folder, flags).exits(0);
        rows(&folder, "score").concat()
    };
    assert_eq!(
        score(&[
            "--tolerance",
            "0",
            "--points",
            "20",
            "--late-penalty",
            "15",
            "--no-sandbox",
            "-j1"
        ]),
        "17"
    );
    grade(&folder, &[])
        .says("--late-penalty 15 --points 20 --tolerance 0")
        .never_says("--no-sandbox");
    assert_eq!(rows(&folder, "score"), ["17"]);
    assert_eq!(score(&["--points", "40"]), "34");
    assert_eq!(score(&["--compare", "exact"]), "0");
    assert_eq!(score(&["--abs-tolerance", "0"]), "34");
    // Neither a trial nor a mistake is remembered.
    assert_eq!(score(&[]), "34");
    grade(&folder, &["--checker", "nowhere"]).exits(2);
    assert_eq!(score(&[]), "34");
    grade(&folder, &["--reset-flags"]).never_says("Kept from").says("from 34/40 to 0/100");
    assert_eq!(score(&[]), "0");
}

#[test]
fn kept_paths_work_from_elsewhere_and_after_a_move() {
    let folder = Folder::new();
    folder.case("lab/cases/1", "1\n", "x\n").write("lab/class/11.sh", RIGHT);
    folder.script("lab/check", "grep -qx 2 $2").write("lab/sheet.csv", "id,Lab\n11,\n");
    let flags = "--checker check --protocol simple --gradebook sheet.csv --gradebook-column Lab --gradebook-max 5";
    let mut first = folder.command(&["grade", "cases", "class", "--out", "out"]);
    Said::by(first.args(flags.split(' ')).current_dir(folder.path("lab"))).exits(0);
    fs::rename(folder.path("lab"), folder.path("moved")).unwrap();
    folder.write("moved/sheet.csv", "id,Lab\n12,\n");
    let again =
        ["grade", "moved/cases", "moved/class", "--out", "moved/out", "--gradebook-max", "8"];
    folder.casejudge(&again).exits(0).says("sheet.csv has changed since");
    assert!(folder.read("moved/out/upload/marks.csv").contains("11,8"));
}

#[test]
fn the_flags_of_shards_reach_the_last_run() {
    let folder = course();
    folder.write("class/a.sh", RIGHT);
    grade(&folder, &["--shard", "1/1", "--points", "7"]).exits(0);
    grade(&folder, &[]).exits(0).says("0 to judge");
    assert_eq!(rows(&folder, "score"), ["7"]);
}

#[test]
fn another_assignment_is_refused() {
    let folder = graded();
    folder.write("sheet.csv", "id,score\na,0\n");
    let before = outputs(&folder);
    folder
        .case("lab2/1", "7\n", "49\n")
        .case("square/1", "1\n", "1\n")
        .case("square/2", "4\n", "16\n");
    folder.write("class2/a.sh", WRONG).write("class2/b.sh", WRONG);
    for (suite, class) in [("lab2", "class2"), ("lab2", "class"), ("square", "class2")] {
        let command =
            ["grade", suite, class, "--out", "out", "--points", "5", "--adjust", "sheet.csv"];
        folder.casejudge(&command).exits(2).says("another assignment");
    }
    // Next week's files in the place of this week's.
    folder.case("cases/1", "7\n", "49\n").case("cases/2", "8\n", "64\n");
    folder
        .casejudge(&["grade", "cases", "class2", "--out", "out"])
        .exits(2)
        .says("another assignment");
    assert!(outputs(&folder) == before);
}

#[test]
fn a_corrected_suite_is_the_same_assignment() {
    let folder = graded();
    folder.case("cases/1", "5\n", "10\n").case("cases/2", "6\n", "12\n");
    grade(&folder, &[]).exits(0).says("Marks that changed (1)").says("b: from 50/100 to 0/100");
    copy("cases", "v2", &folder);
    folder.case("v2/3", "1\n", "2\n").write("class/a.sh", HALF).write("class/b.sh", RIGHT);
    folder.casejudge(&["grade", "v2", "class", "--out", "out"]).exits(0);
    assert_eq!(rows(&folder, "score"), ["33.33", "100"]);
}

#[test]
fn a_part_of_the_suite_or_another_download_replaces_no_marks() {
    let folder = course();
    folder.case("cases/more/1", "2\n", "4\n").case("cases/more/2", "3\n", "6\n").case(
        "cases/more/3",
        "5\n",
        "10\n",
    );
    for name in ["a", "b", "c"] {
        folder.write(format!("class/{name}.sh"), RIGHT).write(format!("class2/{name}.sh"), HALF);
    }
    grade(&folder, &[]).exits(0);
    for (name, input) in [("1", 1), ("2", 4), ("more/1", 2), ("more/2", 3), ("more/3", 5)] {
        folder.case(
            &format!("squares/{name}"),
            format!("{input}\n"),
            format!("{}\n", input * input),
        );
    }
    folder.casejudge(&["grade", "squares", "class", "--out", "out"]).exits(2).says("lose half");
    folder.casejudge(&["grade", "cases/more", "class", "--out", "out"]).exits(2).says("--filter");
    folder
        .casejudge(&["grade", "cases", "class2", "--out", "out", "--points", "5"])
        .exits(2)
        .says("another assignment's download");
    grade(&folder, &[]).exits(0);
    assert_eq!(rows(&folder, "score|total"), ["100|5"; 3]);
}

#[test]
fn a_partial_download_drops_nobody_unless_that_is_asked_for() {
    let folder = graded();
    grade(folder.write("sheet.csv", "id,add\nb,1\n"), &["--adjust", "sheet.csv"]).exits(0);
    let before = outputs(&folder);
    grade(folder.write("class/b.sh", ""), &[]).exits(2).says("--drop-missing");
    fs::remove_file(folder.path("class/b.sh")).unwrap();
    grade(folder.write("class/c.sh", HALF), &[]).exits(2).says("1 student with a mark: b");
    assert!(outputs(&folder) == before);
    grade(&folder, &["--drop-missing"]).exits(0).says("b: from 51/100 to none");
    grade(&folder, &[]).exits(0);
    // The adjustment waits for the student to come back.
    grade(folder.write("class/b.sh", HALF), &[]).exits(0);
    assert_eq!(rows(&folder, "id|score"), ["a|100", "b|51", "c|50"]);
}

#[test]
fn a_download_of_one_exercise_zeroes_no_other() {
    let folder = Folder::new();
    for name in ["one", "two"] {
        folder
            .case(&format!("cases/{name}/1"), "1\n", "2\n")
            .write(format!("class/a/{name}.sh"), RIGHT);
        folder.write(format!("cases/{name}/problem.toml"), format!("program = '{name}.sh'"));
    }
    grade(&folder, &[]).exits(0);
    fs::remove_file(folder.path("class/a/one.sh")).unwrap();
    grade(&folder, &[]).exits(2).says("a (one)");
    assert_eq!(rows(&folder, "score"), ["200"]);
}

#[test]
fn a_trial_goes_beside_the_final_marks_and_leaves_no_trace() {
    let folder = graded();
    let before = outputs(&folder);
    folder.write("sheet.csv", "id,score\na,1\n");
    grade(&folder, &["--filter", "1", "--points", "3", "--adjust", "sheet.csv"])
        .exits(0)
        .says("In out/trial");
    assert!(folder.read("out/trial/grades.csv").contains("b,b,3,3"));
    assert_eq!(rows(&folder, "score"), ["100", "50"]);
    grade(&folder, &[]).exits(0);
    assert!(outputs(&folder) == before && !folder.path("out/trial").exists());
}

#[test]
fn a_replaced_sheet_of_adjustments_is_still_there() {
    let folder = graded();
    grade(folder.write("sheet.csv", "id,add\na,1\n"), &["--adjust", "sheet.csv"]).exits(0);
    let said = grade(folder.write("sheet.csv", "id,add\nb,2\n"), &["--adjust", "sheet.csv"]);
    said.says("a: from 101/100 to 100/100").says("adjustments-1.csv");
    assert!(folder.read("out/casejudge-state/adjustments-1.csv").contains("a,1"));
}

#[test]
fn an_interruption_or_a_kill_replaces_no_mark_and_leaves_nothing_for_long() {
    for signal in ["-TERM", "-KILL"] {
        let folder = graded();
        let before = outputs(&folder);
        fs::create_dir(folder.path("tmp")).unwrap();
        let started = folder.path("started");
        folder.write("class/b.sh", format!("#!/bin/sh\ntouch {}; sleep 9\n", started.display()));
        let command = |flags: &[&str]| {
            let mut command = folder.command(&["grade", "cases", "class", "--out", "out"]);
            command.args(flags).env("TMPDIR", folder.path("tmp"));
            command
        };
        let quiet = std::process::Stdio::null;
        let mut judge = command(&["--no-sandbox"]).stdout(quiet()).stderr(quiet()).spawn().unwrap();
        eventually(|| started.exists());
        Said::by(Command::new("kill").args([signal, &judge.id().to_string()])).exits(0);
        judge.wait().unwrap();
        assert!(outputs(&folder) == before);
        folder.write("class/b.sh", HALF).write("out/feedback/.casejudge-a1B2c3", "half a file");
        Said::by(&mut command(&[])).exits(0);
        assert!(outputs(&folder) == before);
        eventually(|| fs::read_dir(folder.path("tmp")).unwrap().count() == 0);
    }
}

#[test]
fn outputs_that_cannot_all_be_written_stay_as_they_were() {
    let folder = graded();
    let before = outputs(&folder);
    // The page is larger than this, and the table is not.
    let mut limited = Command::new("bash");
    let plain = folder.command(&["grade", "cases", "class", "--out", "out"]);
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "bash"]).arg(plain.get_program());
    limited
        .args(plain.get_args())
        .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    folder.write("cases/problem.toml", "points = 7");
    Said::by(limited.current_dir(folder.path(""))).exits(2).says("report.html");
    assert!(outputs(&folder) == before);
}

#[test]
fn a_mark_is_not_replaced_by_the_judges_own_failure() {
    let folder = graded();
    grade(folder.write("cases/3.in", "3\n"), &[])
        .exits(2)
        .says("earlier marks are kept")
        .says("no answer");
    assert_eq!(rows(&folder, "score"), ["100", "50"]);
}

#[test]
fn saved_results_keep_the_final_marks() {
    let folder = graded();
    grade(folder.write("sheet.csv", "id,add,comment\na,-1,Late\n"), &["--adjust", "sheet.csv"])
        .exits(0);
    let saved: Value = serde_json::from_str(&folder.read("out/results.json")).unwrap();
    assert_eq!(saved["students"][0]["score"], 99.0);
    assert_eq!(folder.casejudge(&["report", "out/results.json", "--json", "-"]).json(), saved);
}

/// It was graded with `--tolerance 0 --points 20 --late-penalty 15 --adjust`, by version 0.1.0.
#[test]
fn a_flag_that_an_old_folder_did_not_keep_is_asked_for() {
    for without in [None, Some("grades.csv"), Some("results.json")] {
        let folder = Folder::new();
        copy(&repository("tests/fixtures/graded-1-flags/."), ".", &folder);
        without.iter().for_each(|name| fs::remove_file(folder.path("out").join(name)).unwrap());
        // Work that was handed in again must not hide the flag's absence.
        for (name, program) in [("right_LATE_11_1_s.sh", RIGHT), ("half_12_2_s.sh", HALF)] {
            folder
                .write(format!("class/{name}"), program.to_owned() + without.map_or("\n", |_| ""));
        }
        for flags in [&[][..], &["--points", "20"], &["--tolerance", "0"]] {
            grade(&folder, flags).exits(2).says("earlier marks are kept").says("--reset-flags");
        }
        grade(&folder, &["--tolerance", "0", "--points", "20"]).exits(0).never_says("changed");
        grade(&folder, &[]).exits(0);
        assert_eq!(rows(&folder, "id|score"), ["12|11", "11|17"]);
    }
}
