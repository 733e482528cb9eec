use std::process::Command;

use serde_json::{Value, json};

use super::{fixture, report, results, saved};
use crate::support::{Said, has, skip};

const READ_JUNIT: &str = "
import json, sys, junitparser
print(json.dumps([
    [case.name, [[type(result).__name__, result.message, result.text] for result in case.result]]
    for suite in junitparser.JUnitXml.fromfile(sys.argv[1]) for case in suite]))";

/// Each case's name and outcomes, as a reader that we did not write sees them.
pub(super) fn read_junit(results: &Value) -> Option<Vec<Value>> {
    let python = |code: &str, path| Said::by(Command::new("python3").args(["-c", code]).arg(path));
    let folder = saved(results);
    let path = folder.path("r.xml");
    let is_there = || python("import junitparser", &path).code == Some(0);
    if !(has("python3") && (is_there() || skip("junitparser is not installed"))) {
        return None;
    }
    folder.casejudge(&["report", "r.json", "--junit", "r.xml"]);
    python(READ_JUNIT, &path).exits(0).json().as_array().cloned()
}

#[test]
fn junit_tells_failures_from_errors_and_skips() {
    let Some(cases) = read_junit(&fixture()) else { return };
    let count = |kind: Value| cases.iter().filter(|case| case[1][0][0] == kind).count();
    let kinds = [json!(null), json!("Failure"), json!("Error"), json!("Skipped")];
    assert_eq!(kinds.map(count), [3, 13, 2, 1]);
    assert_eq!(cases[1][1][0][1], "line 1: expected 3, got KAKTUS");
    assert!(cases[1][1][0][2].as_str().unwrap().contains("got 1 │ KAKTUS\n"));
    assert!(cases[11][1][0][2].as_str().unwrap().contains("expected ';'"));
}

#[test]
fn markdown_has_the_table_and_stays_short() {
    let text = report(&fixture(), &["--markdown", "-"]).stdout;
    assert!(
        text.contains("| **WA** | `sol.cpp` | `flood` | 2/5 (40%) | 2 AC, 2 WA, 1 RE | 35/80 |")
    );
    assert!(text.contains("got 1 │ KAKTUS") && text.contains("expected ';'"));
    let text = report(&results(&"WA ".repeat(3000)), &["--markdown", "-"]).stdout;
    assert!(text.len() < 5000 && text.contains("2975 more"), "{text}");
}

#[test]
fn github_gets_a_few_annotations_and_standard_output_stays_clean() {
    let folder = saved(&results(&"WA ".repeat(50)));
    let on_github = |flags: &[&str]| {
        Said::by(folder.command(&["report", "r.json"]).args(flags).env("GITHUB_ACTIONS", "true"))
    };
    let said = on_github(&["--json", "-"]);
    assert_eq!(said.json()["format"], 1);
    assert_eq!(said.stderr.matches("\n::error title=WA ").count(), 10);
    on_github(&["--baseline", "r.json"]).exits(0).says("::warning ").never_says("::error");
    folder.casejudge(&["report", "r.json"]).never_says("::error");
}

#[test]
fn gradescope_shows_only_the_score_of_a_hidden_group() {
    let mut one = json!({"format": 1, "runs": [fixture()["runs"][0]]});
    let text = report(&one, &["--gradescope", "-"]).stdout;
    let written: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&written["score"], &written["output_format"]), (&json!(35.0), &json!("text")));
    assert_eq!(
        (&written["tests"][2]["score"], &written["stdout_visibility"]),
        (&json!(25.0), &json!("hidden"))
    );
    assert!(text.contains("got 1 │ KAKTUS"));

    one["runs"][0]["message"] = json!("quotes a hidden case");
    one["runs"][0]["cases"][4] = json!({"name": "other", "verdict": "RE", "cpu_ms": 7, "wall_ms": 8,
        "message": "other", "score": 0.5, "group": "secret", "detail": {"rerun": "other"}});
    assert_eq!(report(&one, &["--gradescope", "-"]).stdout, text);
}

#[test]
fn gradescope_shares_points_and_never_turns_a_judge_error_into_zero() {
    let written = report(&results("AC WA"), &["--gradescope", "-"]).json();
    let test = &written["tests"][1];
    assert_eq!(
        [&test["score"], &test["max_score"], &test["status"]],
        [&json!(0.0), &json!(50.0), &json!("failed")]
    );
    let written = report(&results("AC JE"), &["--gradescope", "-"]).exits(2).json();
    assert!(written.get("score").is_none());
    assert!(written["tests"].as_array().unwrap().iter().all(|test| test["max_score"] == 0.0));
    assert!(written["tests"][0]["output"].as_str().unwrap().contains("tell the course staff"));
}

#[test]
fn gradescope_shows_no_path_of_the_machine_and_refuses_two_programs_at_once() {
    let folder = crate::support::Folder::new();
    let path = folder.path("private/sol.sh").display().to_string();
    folder.case("s/1", "1\n", "2\n").script("private/sol.sh", &format!("echo {path} >&2; exit 1"));
    let text = folder.casejudge(&["run", "s", &path, "--gradescope", "-"]).stdout;
    assert!(text.contains("…/sol.sh") && !text.contains("private"), "{text}");
    let said = folder.casejudge(&["run", "s", &path, "-c", "cat", "--gradescope", "g.json"]);
    said.exits(2).says("one program").never_says("passed");
}

#[test]
fn gradescope_gets_a_file_whatever_goes_wrong() {
    let folder = crate::support::Folder::new();
    folder.case("s/1", "1\n", "1\n").script("right.sh", "cat").write("essay/a.pdf", "text");
    folder.case("bad/1", "1\n", "1\n").write("bad/problem.toml", "MARKER = 1");
    std::fs::create_dir(folder.path("linked")).unwrap();
    std::os::unix::fs::symlink("../right.sh", folder.path("linked/main.sh")).unwrap();
    for (arguments, for_student) in [
        (["run", "s", "sol.py"], "there is no sol.py"),
        (["run", "s", "essay"], "a.pdf"),
        (["run", "s", "linked"], "is a link"),
        (["run", "bad", "right.sh"], "tell the course staff"),
        (["run", "absent", "right.sh"], "tell the course staff"),
        (["report", "absent.json", "-q"], "tell the course staff"),
    ] {
        let written =
            folder.casejudge(&[&arguments[..], &["--gradescope", "-"]].concat()).exits(2).json();
        let (tests, output) =
            (written["tests"].as_array().unwrap(), written["output"].as_str().unwrap());
        assert!(written.get("score").is_none() && output.contains(for_student), "{written}");
        assert!(!tests.is_empty() && tests.iter().all(|test| test["score"] == 0.0), "{written}");
        let mut visible = tests.iter().filter(|test| test["visibility"] != "hidden");
        assert!(
            visible.all(|test| !test.to_string().contains("MARKER")) && !output.contains("MARKER")
        );
    }
}

#[test]
fn gradescope_scales_to_the_flag_then_the_suite_then_the_assignment() {
    let folder = crate::support::Folder::new();
    folder.case("s/1", "1\n", "1\n").case("s/2", "2\n", "3\n").write("a/results/stdout", "");
    let score = |flags: &[&str]| {
        let run = ["run", "s", "-c", "cat", "--gradescope", "a/results/results.json"];
        folder.casejudge(&[&run, flags].concat()).exits(1);
        let written: Value = serde_json::from_str(&folder.read("a/results/results.json")).unwrap();
        assert_eq!(written["tests"][0]["score"], written["score"]);
        written["score"].as_f64().unwrap()
    };
    assert_eq!(score(&[]), 50.0);
    folder.write("a/submission_metadata.json", r#"{"assignment": {"total_poi"#);
    let run = ["run", "s", "-c", "cat", "--gradescope", "a/results/results.json"];
    folder.casejudge(&run).says("submission_metadata.json is not used").says("--gradescope-max");
    folder.write("a/submission_metadata.json", r#"{"assignment": {"total_points": "20.0"}}"#);
    assert_eq!(score(&[]), 10.0);
    folder.write("s/problem.toml", "points = 15");
    assert_eq!((score(&[]), score(&["--gradescope-max", "8"])), (7.5, 4.0));
}
