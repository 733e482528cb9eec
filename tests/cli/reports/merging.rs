use serde_json::{Value, json};

use super::{fixture, results, run};
use crate::support::{Folder, Said};

fn part(whole: &Value, index: usize, count: usize) -> Value {
    let mut part = whole.clone();
    part["shard"] = json!({"index": index, "count": count});
    for run in part["runs"].as_array_mut().unwrap() {
        let cases = run["cases"].as_array().unwrap().clone();
        run["identity"] =
            json!({"suite": "s", "program": "p", "settings": "l", "cases": cases.len()});
        run["cases"] = cases.into_iter().skip(index - 1).step_by(count).collect();
        run["score"] = json!(null);
    }
    part
}

/// Reports on files named a.json, b.json and so on.
fn merge(files: &[&dyn ToString]) -> Said {
    let folder = Folder::new();
    let mut command = folder.command(&["report", "--json", "-"]);
    for (letter, file) in ('a'..).zip(files) {
        folder.write(format!("{letter}.json"), file.to_string());
        command.arg(format!("{letter}.json"));
    }
    Said::by(&mut command)
}

#[test]
fn parts_in_any_order_make_the_whole() {
    // With seven parts, some hold no case of a run.
    for count in [1, 2, 3, 7] {
        let parts: Vec<Value> =
            (1..=count).rev().map(|index| part(&fixture(), index, count)).collect();
        let files: Vec<&dyn ToString> =
            parts.iter().chain(&parts[..1]).map(|part| part as _).collect();
        assert_eq!(merge(&files).json(), fixture(), "{count} parts");
    }
}

#[test]
fn missing_parts_are_named() {
    merge(&[&part(&results("AC AC AC"), 2, 3)]).exits(2).says("missing parts 1/3, 3/3");
    merge(&[&part(&results("AC"), 1, usize::MAX)]).exits(2).says("and more");
}

#[test]
fn a_part_cut_short_needs_a_complete_copy() {
    let whole = results("AC AC AC WA");
    let (first, second) = (part(&whole, 1, 2), part(&whole, 2, 2));
    let mut interrupted = second.clone();
    interrupted["interrupted"] = json!(true);
    let mut short = second.clone();
    short["runs"][0]["cases"].as_array_mut().unwrap().pop();
    let truncated = r#"{"format":1,"shard":{"index":2,"count":2},"runs":[{"suite":"su"#;
    for cut in [&interrupted as &dyn ToString, &short, &truncated, &""] {
        merge(&[&first, cut]).exits(2).says("missing part 2/2").says("b.json").says("cut short");
        merge(&[&first, cut, &second]).exits(1).gives("AC AC AC WA").says("warning: b.json");
    }
    merge(&[&first, &second, &r#"{"format":1,"runs":["#]).exits(2).says("c.json");
}

#[test]
fn parts_of_other_work_are_refused() {
    let whole = results("AC AC");
    let first = part(&whole, 1, 2);
    for (field, words) in
        [("suite", "another suite"), ("program", "another program"), ("settings", "other limits")]
    {
        let mut second = part(&whole, 2, 2);
        second["runs"][0]["identity"][field] = json!("other");
        merge(&[&first, &second]).exits(2).says(words).says("a.json").says("b.json");
    }
    merge(&[&first, &part(&whole, 2, 3)]).exits(2).says("another number of shards");
    merge(&[&first, &whole]).exits(2).says("b.json holds whole results");
    merge(&[&part(&whole, 3, 2)]).exits(2).says("there is no part 3/2");
}

#[test]
fn a_retry_mends_a_judge_error_but_hides_no_failure() {
    let [passed, failed, broken] = ["AC", "WA", "JE"].map(|verdict| part(&results(verdict), 1, 1));
    merge(&[&broken, &passed]).exits(0);
    merge(&[&passed, &failed]).exits(1).says("b.json counts");
    merge(&[&failed, &passed]).exits(1);
}

#[test]
fn whole_results_stand_side_by_side() {
    let other = json!({"format": 1, "runs": [run("other.c", "WA")]});
    merge(&[&results("AC"), &other, &other]).exits(1).gives("AC WA").says("2 programs on sums");
    merge(&[&results("AC"), &results("WA")]).says("sol.py (a.json)").says("sol.py (b.json)");
}
