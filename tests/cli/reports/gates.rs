use serde_json::{Value, json};

use super::{report, results, run, saved};
use crate::support::Said;

fn against(old: &Value, new: &Value) -> Said {
    saved(new).write("old.json", old.to_string()).casejudge(&[
        "report",
        "r.json",
        "--baseline=old.json",
    ])
}

#[test]
fn without_a_gate_only_all_accepted_is_a_pass() {
    for (verdicts, code) in
        [("AC AC", 0), ("AC WA", 1), ("AC SKIP", 1), ("CE", 1), ("WA NA", 2), ("AC JE", 2), ("", 2)]
    {
        report(&results(verdicts), &[]).exits(code);
    }
    let mut interrupted = results("AC JE SKIP");
    interrupted["interrupted"] = json!(true);
    report(&interrupted, &["--min-pass-rate=0"]).exits(130).says("Interrupted");
}

#[test]
fn the_pass_rate_must_hold_for_every_run() {
    for (verdicts, least, code) in [
        ("AC AC AC WA", "75%", 0),
        ("AC AC AC WA", "75.1", 1),
        ("AC SKIP", "51", 1),
        ("CE", "0", 1),
        ("AC NA", "0", 2),
        ("AC", "101", 2),
        ("AC", "nan", 2),
    ] {
        report(&results(verdicts), &["--min-pass-rate", least]).exits(code);
    }
    let two = json!({"format": 1, "runs": [run("a", "AC AC"), run("b", "AC WA")]});
    report(&two, &["--min-pass-rate=70"]).exits(1).says("b on sums: 50% is below");
}

#[test]
fn a_baseline_allows_only_the_failures_it_had() {
    for (old, new, code, words) in [
        ("AC WA RE", "AC TLE WA", 0, "no new failures"),
        ("AC WA", "AC RE", 1, "2: RE, was WA"),
        ("WA WA", "AC WA", 0, "1: was WA"),
        ("AC WA", "WA AC", 1, "1: WA, was AC"),
        ("AC", "AC WA", 1, "2: WA, a new case"),
        ("AC SKIP", "AC WA", 1, "2: WA, was SKIP"),
        ("WA AC", "WA SKIP", 1, "1 case not run"),
        ("AC WA", "AC", 1, "1 case of the baseline missing"),
        ("CE", "CE", 1, "passes no gate"),
        ("CE", "WA", 1, "1: WA, was CE"),
        ("JE", "JE", 2, "JE"),
    ] {
        against(&results(old), &results(new)).exits(code).says(words);
    }
}

#[test]
fn runs_are_matched_by_suite_and_then_by_program() {
    let of = |runs: &[Value]| json!({"format": 1, "runs": runs});
    against(&results("WA"), &of(&[run("renamed", "WA")])).exits(0);
    against(&of(&[run("a", "WA"), run("b", "AC")]), &of(&[run("b", "WA")])).exits(1);
    let mut other = run("sol.py", "AC");
    other["suite"] = json!("other");
    against(&of(&[run("sol.py", "AC"), other]), &results("AC")).exits(1).says("the suite other");
}

#[test]
fn clearly_slower_is_listed_but_passes() {
    let mut new = results("AC AC");
    new["runs"][0]["cases"][0]["cpu_ms"] = json!(5);
    new["runs"][0]["cases"][1]["cpu_ms"] = json!(80);
    against(&results("AC AC"), &new)
        .exits(0)
        .says("1 case clearly slower")
        .says("2: 80 ms, was 1 ms");
}

#[test]
fn the_baseline_is_read_before_json_replaces_it() {
    let folder = saved(&results("WA"));
    folder.write("last.json", results("AC").to_string());
    let flags = ["report", "r.json", "--baseline=last.json", "--json=last.json", "--markdown=-"];
    assert!(folder.casejudge(&flags).exits(1).stdout.contains("1 case newly failing"));
    assert!(!folder.read("last.json").contains("WA"));
    folder.write("last.json", results("TLE").to_string()).casejudge(&flags).exits(0);
    assert!(folder.read("last.json").contains("WA"));
}
