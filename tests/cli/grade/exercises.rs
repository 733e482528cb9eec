//! Assignments of several exercises.

use serde_json::{Value, json};

use super::{HALF, RIGHT, files, grade, rows};
use crate::support::Folder;

/// The exercises `one`, worth 10, and `two`, worth 30. Both ask for twice a number.
pub(super) fn assignment() -> Folder {
    let folder = Folder::new();
    for (name, points) in [("one", 10), ("two", 30)] {
        let settings = format!("program = '{name}.sh'\npoints = {points}");
        folder.write(format!("cases/{name}/problem.toml"), settings);
        folder.case(&format!("cases/{name}/1"), "1\n", "2\n");
        folder.case(&format!("cases/{name}/2"), "4\n", "8\n");
    }
    folder
}

#[test]
fn each_student_has_one_row_one_total_and_one_feedback() {
    let folder = assignment();
    folder.write("class/all/one.sh", RIGHT).write("class/all/hw/Two.sh", HALF);
    folder.write("class/part/one.sh", HALF).write("class/part/report.pdf", "%PDF");
    folder.write("class/renamed/one.sh", RIGHT).write("class/renamed/second.sh", RIGHT);
    folder.write("class/text/one.sh", RIGHT).write("class/text/two.txt", "echo 2");
    folder.write("class/wrong/essay.pdf", "%PDF");
    grade(&folder, &[]).exits(0).says("two: two.sh was not handed in").says("second.sh");
    let expected = [
        "all|25|40|10|15|WA",
        "part|5|40|5|0|WA",
        "renamed||40|10||SKIP",
        "text||40|10||SKIP",
        "wrong||40|||SKIP",
    ];
    assert_eq!(rows(&folder, "id|score|max_score|one|two|verdict"), expected);
    assert_eq!(files(&folder, "out/feedback").len(), 5);
    assert_eq!(files(&folder, "out/sources/part"), ["one/one.sh"]);
    let text = folder.read("out/feedback/part.txt");
    for part in ["Score: 5/40", "two: 0/30 (not handed in)", "== one: 5/10 ==", "Passed 1 of 2"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    let results: Value = serde_json::from_str(&folder.read("out/results.json")).unwrap();
    assert_eq!([&results["format"], &results["students"][1]["score"]], [&json!(1), &json!(5.0)]);
    folder.casejudge(&["report", "out/results.json"]).never_says("cannot read");
    grade(&folder, &["--points", "1"]).exits(0).says("0 to judge");
    assert_eq!(rows(&folder, "score|max_score")[0], "1.5|2");
}

#[test]
fn feedback_says_what_a_group_requires() {
    let folder = super::course();
    let groups =
        "[[group]]\nname = '1'\npoints = 1\nrequires = ['2']\n[[group]]\nname = '2'\npoints = 1";
    grade(folder.write("cases/problem.toml", groups).write("class/a.sh", HALF), &[]).exits(0);
    let text = folder.read("out/feedback/a.txt");
    assert!(text.contains("1: 0/1 (it counts only if every case of 2 passes)"), "{text}");
}

#[test]
fn folders_with_files_of_one_name_are_told_apart() {
    let folder = assignment();
    for name in ["one", "two"] {
        folder.write(format!("cases/{name}/problem.toml"), format!("program = '{name}'"));
    }
    folder.write("class/a/one/main.sh", RIGHT).write("class/a/2/main.sh", RIGHT);
    grade(folder.write("class/b/one/main.sh", RIGHT), &[]).exits(0).says("may be a/2/main.sh");
    assert_eq!(rows(&folder, "id|score|max_score"), ["a||200", "b|100|200"]);
}

#[test]
fn an_exercise_that_only_an_earlier_attempt_has_is_no_zero() {
    let folder = assignment();
    folder.write("class/7-1 - A Student - Mar 1, 2026 905 AM/one.sh", RIGHT);
    folder.write("class/7-1 - A Student - Mar 2, 2026 905 AM/two.sh", RIGHT);
    grade(&folder, &[]).exits(0).says("an earlier attempt has it");
    assert_eq!(rows(&folder, "score|one|two"), ["||30"]);
}

#[test]
fn exercises_that_judge_one_program_keep_each_others_results() {
    let folder = Folder::new();
    folder.write("cases/a/problem.toml", "").case("cases/a/1", "1\n", "2\n");
    folder.write("cases/score/problem.toml", "").case("cases/score/1", "4\n", "8\n");
    grade(folder.write("class/x.sh", HALF), &[]).exits(0).says("1 to judge");
    grade(&folder, &[]).exits(0).says("0 to judge");
    assert_eq!(rows(&folder, "score|a|exercise score"), ["100|100|0"]);
    grade(folder.write("cases/a/problem.toml", "time_limit = []"), &[]).exits(2).says("no total");
}

#[test]
fn run_reports_the_other_exercises_where_one_is_not_there() {
    let folder = assignment();
    folder.write("part/two.sh", HALF).write("all/one.sh", HALF).write("all/two.sh", RIGHT);
    let said = folder.judge(&["cases", "part", "all"]);
    said.exits(2).gives("AC WA AC WA AC AC").says("SKIP  part on one").says("one.sh");
    let runs = said.json()["runs"].clone();
    assert_eq!(runs[0]["rerun"]["command"], "casejudge run cases all");
    assert_eq!(runs[1]["rerun"]["command"], "casejudge run cases part");
    assert_eq!([&runs[3]["verdict"], &runs[3]["score"]], [&json!("SKIP"), &Value::Null]);

    // What is missing is never a pass, whatever the gate, and however the run is split.
    folder.write("part/two.sh", RIGHT);
    folder.judge(&["cases", "part", "--min-pass-rate=1"]).exits(2).gives("AC AC");
    folder.casejudge(&["run", "cases", "part", "--shard=1/1", "--json=part.json"]);
    folder.casejudge(&["report", "part.json"]).exits(2).says("SKIP  part on one");
    folder.judge(&["cases/one", "part"]).exits(2).says("error: ");
}
