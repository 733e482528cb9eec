use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{fixture, report, results, run, saved};
use crate::support::Said;

#[test]
fn a_failure_shows_all_its_evidence() {
    let said = report(&fixture(), &["--verbose"]);
    for part in [
        "hint: the output differs in its first word",
        "  2 │ D.*",
        "expected 1 │ 3\n       got 1 │ KAKTUS\n             │ ^^^^^^\n",
        "7 │ queue is empty",
        "start            minute 1: left",
        "casejudge run flood sol.cpp --filter edge/narrow\n",
        "got 2 │ 3·4·↵",
        "13 │ > 9",
        "edge/두더지  close to the time limit",
    ] {
        said.says(part);
    }
    assert_eq!(said.stdout.matches("expected ';'").count(), 1);
}

#[test]
fn the_summary_has_rates_scores_times_and_memory() {
    let said = report(&fixture(), &["--quiet"]);
    said.says("edge/         1/3 (33.3%)").says("group secret  25/50 points");
    said.says("total 944 ms, median 1.5 ms, worst 940 ms").says("peak 1.4 MiB");
    said.says("slowest  940 ms  edge/두더지")
        .says("2/5 passed (40%); 2 AC, 2 WA, 1 RE; score 35/80");
    said.says("sum.py       sum.c").never_says("KAKTUS");
}

#[test]
fn many_failures_do_not_flood_the_screen() {
    let many = results(&format!("{} TLE AC RE", "WA AC ".repeat(500)));
    let said = report(&many, &[]);
    said.exits(1)
        .says("── WA 1 ")
        .says("── TLE 1001 ")
        .says("── RE 1003 ")
        .says("499 more failures");
    assert!(said.stdout.lines().count() < 45, "{}", said.stdout);
    assert_eq!(report(&many, &["-v"]).stdout.matches("── WA ").count(), 500);
}

#[test]
fn small_inputs_are_preferred_and_large_boards_wait_for_verbose() {
    let mut failures = results("WA WA WA WA");
    for (index, size) in [90, 80, 70, 60].into_iter().enumerate() {
        failures["runs"][0]["cases"][index]["detail"] = json!({
            "input": {"first_line": 1, "text": "x".repeat(size), "cut": false},
            "explanation": {"summary": "why", "frames": [{"caption": "start", "rows": vec!["D.S"; size]}]}});
    }
    report(&failures, &[]).says("── WA 4 ").never_says("── WA 1 ").says("why").never_says("D.S");
    report(&failures, &["-v"]).says("D.S");
}

#[test]
fn nearly_all_is_not_shown_as_all() {
    report(&results(&format!("{} WA", "AC ".repeat(2999))), &[]).says("(99.9%)");
}

#[test]
fn every_line_fits_the_terminal() {
    let mut wide = fixture();
    let long = "아주 긴 이름/".repeat(20);
    wide["runs"][0]["program"] = json!(long);
    let case = &mut wide["runs"][0]["cases"][1];
    case["name"] = json!(long);
    case["message"] = json!(format!("{long}\n{}", "x".repeat(300)));
    case["detail"]["input"]["text"] = json!(long);
    case["detail"]["rerun"] = json!(null);
    let others = (0..8).map(|index| run(&format!("{long}{index}"), "AC WA"));
    wide["runs"].as_array_mut().unwrap().extend(others);
    for width in [40, 80] {
        let folder = saved(&wide);
        let mut command = folder.command(&["report", "r.json", "-v", "--min-pass-rate=50"]);
        for line in Said::by(command.env("COLUMNS", width.to_string())).exits(2).stdout.lines() {
            assert!(line.width() <= width, "{line}");
        }
    }
}

#[test]
fn colour_is_only_for_those_who_ask() {
    let folder = saved(&fixture());
    let with = |names: &[&str]| {
        Said::by(folder.command(&["report", "r.json"]).envs(names.iter().map(|name| (name, "1"))))
    };
    with(&[]).never_says("\x1b");
    with(&["CLICOLOR_FORCE"]).says("\x1b[");
    with(&["CLICOLOR_FORCE", "NO_COLOR"]).never_says("\x1b");
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_files() {
    let folder = saved(&results("AC WA"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let said = Said::by(folder.command(&["report", "r.json", "--junit", "r.xml"]).stdout(writer));
    assert_eq!(said.exits(1).stderr, "");
    assert!(folder.read("r.xml").contains("</testsuites>"));
}
