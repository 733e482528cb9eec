//! `--reuse`

use crate::support::{Folder, Said};

const DOUBLES: &str = "read n; echo $((n * 2))";

fn doubling() -> Folder {
    let folder = Folder::new();
    folder.case("s/1", "1\n", "2\n").case("s/2", "2\n", "5\n").case("s/3", "3\n", "6\n");
    folder.script("p.sh", DOUBLES);
    folder
}

/// The tests share a cache, and must not find each other's results.
fn with_own_cache(folder: &Folder, arguments: &[&str]) -> Said {
    let mut command = folder.command(&[arguments, &["--reuse"]].concat());
    command.env("CASEJUDGE_CACHE", folder.path("cache")).env("COLUMNS", "300");
    Said::by(command.env("CASEJUDGE_LOG", "debug"))
}

/// Returns the verdicts, with a star after each that was reused.
fn run(folder: &Folder, flags: &[&str]) -> String {
    let said = with_own_cache(folder, &[&["run", "s", "p.sh", "--json", "-"], flags].concat());
    let results = said.json();
    let cases = results["runs"][0]["cases"].as_array().unwrap().iter().map(|case| {
        format!(
            "{}{}",
            case["verdict"].as_str().unwrap(),
            if case["reused"] == true { "*" } else { "" }
        )
    });
    Vec::from_iter(cases).join(" ")
}

#[test]
fn only_what_changed_is_judged_again() {
    let folder = doubling();
    assert_eq!(run(&folder, &[]), "AC WA AC");
    assert_eq!(run(&folder, &[]), "AC* WA* AC*");
    let said = with_own_cache(&folder, &["run", "s", "p.sh"]);
    said.exits(1).says("3 of 3 results").says("expected 5, got 4").never_says("starting [");
    folder.case("s/2", "2\n", "4\n").case("s/4", "4\n", "9\n");
    assert_eq!(run(&folder, &[]), "AC* AC AC* WA");
    assert_eq!(run(&folder, &["--tolerance", "1"]), "AC AC AC AC");
    folder.script("p.sh", "echo 2");
    assert_eq!(run(&folder, &["--shard", "2/2"]), "WA WA");
    assert_eq!(run(&folder, &["--fail-fast"]), "AC WA* SKIP WA*");
}

#[test]
fn nothing_is_reused_where_a_program_may_read_more() {
    let folder = doubling();
    for _ in 0..2 {
        assert_eq!(run(&folder, &["--no-sandbox"]), "AC WA AC");
    }
    assert_eq!(run(&folder, &[]), "AC WA AC");
}

#[test]
fn a_result_close_to_a_limit_is_judged_again() {
    let folder = doubling();
    run(&folder, &[]);
    let files = walkdir::WalkDir::new(folder.path("cache")).into_iter().flatten();
    let record =
        files.map(|it| it.into_path()).find(|it| it.extension().is_some_and(|it| it == "json"));
    let record = record.unwrap();
    let mut stored: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&record).unwrap()).unwrap();
    for case in stored["cases"].as_object_mut().unwrap().values_mut() {
        match case["name"].as_str().unwrap() {
            "1" => case["cpu_ms"] = 1900.into(),
            "2" => case["memory_kib"] = 250_000.into(),
            _ => {}
        }
    }
    std::fs::write(&record, stored.to_string()).unwrap();
    assert_eq!(run(&folder, &[]), "AC WA AC*");
    std::fs::write(&record, "{").unwrap();
    assert_eq!(run(&folder, &[]), "AC WA AC");
}

#[test]
fn verify_runs_only_the_solution_or_validator_that_changed() {
    let folder = doubling();
    folder.case("s/2", "2\n", "4\n").script("valid.sh", "read n");
    folder
        .script("s/submissions/accepted/a.sh", DOUBLES)
        .script("s/submissions/wrong_answer/b.sh", "echo 2");
    let verify = || with_own_cache(&folder, &["verify", "s", "--validator", "valid.sh"]);
    let starts = |said: &Said| said.stderr.matches("starting [").count();
    assert_eq!(starts(verify().exits(0).never_says("reused")), 9);
    assert_eq!(starts(verify().exits(0).says("(3 reused)")), 0);
    folder.script("s/submissions/wrong_answer/b.sh", "echo 4");
    assert_eq!(starts(verify().exits(0)), 3);
    folder.script("valid.sh", "read n; [ $n != 3 ]");
    for expected in [3, 1] {
        assert_eq!(starts(verify().exits(1).says("3 is invalid")), expected);
    }
}
