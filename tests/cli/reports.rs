//! `casejudge report`, which renders saved results just as `run` renders fresh ones.

mod browser;
mod escaping;
mod files;
mod formats;
mod gates;
mod merging;
mod page;
mod review;
mod terminal;
mod warnings;

use serde_json::{Value, json};

use crate::support::{Folder, Said, repository};

/// Results that every version must open.
fn fixture() -> Value {
    let text = std::fs::read_to_string(repository("tests/fixtures/format-1.json")).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// The least that a run must hold, with cases named 1, 2 and so on. It claims a pass, as a forged file would.
fn run(program: &str, verdicts: &str) -> Value {
    let case = |(index, verdict): (usize, &str)| {
        json!({"name": (index + 1).to_string(), "verdict": verdict, "cpu_ms": 1.0, "wall_ms": 2.0,
               "memory_kib": 1400, "message": null})
    };
    let cases: Vec<Value> = verdicts.split_whitespace().enumerate().map(case).collect();
    json!({"suite": "sums", "program": program, "verdict": "AC", "passed": cases.len(),
           "total": cases.len(), "score": 100.0, "max_score": 100.0, "cases": cases})
}

fn results(verdicts: &str) -> Value {
    json!({"format": 1, "runs": [run("sol.py", verdicts)]})
}

/// A folder that holds `results` as `r.json`.
fn saved(results: &Value) -> Folder {
    let folder = Folder::new();
    folder.write("r.json", results.to_string());
    folder
}

fn report(results: &Value, flags: &[&str]) -> Said {
    saved(results).casejudge(&[&["report", "r.json"], flags].concat())
}
