//! Nested groups, dependencies, graders and points without a bound.

use super::{NEW, case, cat, package, score};
use crate::shards::scores_agree_everywhere;
use crate::support::Folder;

fn settings(folder: &Folder, file: &str, all: &[(&str, &str)]) {
    for (name, yaml) in all {
        folder.write(format!("p/data/{name}/{file}.yaml"), yaml);
    }
}

#[test]
fn a_rejected_folder_hands_on_its_points_as_in_problemtools() {
    let folder = package("type: scoring", "sample/1 secret/a/1 secret/a/2! secret/a/3 secret/b/1");
    let all = [
        (".", "on_reject: continue\ngrader_flags: ignore_sample"),
        ("secret", "grader_flags: always_accept"),
        ("secret/a", "on_reject: break\naccept_score: 10\ngrader_flags: sum"),
        ("secret/b", "accept_score: 70\ngrader_flags: min"),
    ];
    settings(&folder, "testdata", &all);
    assert_eq!(score(&folder), "80.0 of 100.0");
    folder.casejudge(&["run", "p", "-c", "cat"]).says("group secret/a").says("10/30 points");
    scores_agree_everywhere(&folder, "p", 80.0);
    let feedback = folder.read("out/feedback/student.txt");
    assert!(feedback.contains("1 of 1 visible case") && !feedback.contains("2!"), "{feedback}");
}

#[test]
fn require_pass_bars_a_group() {
    let folder =
        package(&format!("{NEW}type: scoring"), "sample/1 secret/a/1! secret/b/1 secret/c/1");
    let all = [
        ("secret", "require_pass: sample"),
        ("secret/a", "max_score: 10"),
        ("secret/b", "max_score: 30\nrequire_pass: [secret/a]"),
        ("secret/c", "max_score: 60"),
    ];
    settings(&folder, "test_group", &all);
    assert_eq!(score(&folder), "60.0 of 100.0");
    case(&folder, "sample/1", "1", "2");
    assert_eq!(score(&folder), "0.0 of 100.0");
}

#[test]
fn groups_nest_under_min_and_sum() {
    let folder = package(&format!("{NEW}type: scoring"), "secret/a/x/1 secret/a/y/1! secret/b/1");
    let all = [
        ("secret", "score_aggregation: min"),
        ("secret/a", "max_score: 100\nscore_aggregation: sum"),
        ("secret/a/x", "max_score: 35"),
        ("secret/a/y", "max_score: 65"),
        ("secret/b", "max_score: 100"),
    ];
    settings(&folder, "test_group", &all);
    assert_eq!(score(&folder), "35.0 of 100.0");
}

#[test]
fn a_custom_grader_scores_each_folder() {
    let folder = package("type: scoring", "secret/1 secret/2! secret/3");
    let all = [
        (".", "range: 0 50\non_reject: continue"),
        ("secret", "grading: custom\ngrader_flags: 7\naccept_score: 2"),
    ];
    settings(&folder, "testdata", &all);
    folder.script("p/graders/grade", "echo AC $(($1 * $(grep -c '^AC 2.0$')))");
    assert_eq!(score(&folder), "14.0 of 50.0");
    folder.write("saved.json", cat(&folder).stdout);
    let saved = folder.casejudge(&["report", "saved.json", "--json", "-"]);
    assert_eq!(saved.json()["runs"][0]["score"], 14.0);

    // Merging runs no program, so it cannot know the score.
    for part in ["1", "2"] {
        let shard = format!("{part}/2");
        folder.casejudge(&["run", "p", "-c", "cat", "--shard", &shard, "--json", part]);
    }
    let merged = folder.casejudge(&["report", "1", "2", "--json", "-"]);
    assert!(merged.exits(2).says("without --shard").json()["runs"][0]["score"].is_null());

    // Stored verdicts are scored by the grader as it is now.
    folder.script("class/student", "cat");
    for (grader, mark) in
        [("echo AC 14", ",14,50,"), ("echo AC 9", ",9,50,"), ("echo WA 9", ",0,50,")]
    {
        folder.script("p/graders/grade", grader);
        folder.casejudge(&["grade", "p", "class", "--out", "out"]).exits(0);
        assert!(folder.read("out/grades.csv").contains(mark));
    }
    for (grader, cause) in [("echo JE 0", "\\\"JE 0"), ("echo AC 5; exit 1", "exited with code 1")]
    {
        let said = cat(folder.script("p/graders/grade", grader));
        assert!(said.exits(2).says(cause).json()["runs"][0]["score"].is_null());
    }
}

#[test]
fn a_validators_points_need_no_bound() {
    let folder = package("type: scoring\nvalidation: custom score", "");
    case(&folder, "secret/1", "12.5\n", "");
    case(&folder, "secret/2", "200\n", "");
    folder.script("p/output_validators/check", "grep '^[0-9]' > $3/score.txt && exit 42; exit 43");
    cat(&folder).gives("AC AC").says("no upper bound");
    assert_eq!(score(&folder), "212.5 of 100.0");
    scores_agree_everywhere(&folder, "p", 212.5);
    cat(folder.script("p/output_validators/check", "exit 42")).gives("JE JE").says("no score.txt");
}
