//! The packages of contest systems. In each, the task is to repeat the input.

mod polygon;

use crate::support::{Folder, Said};

/// Repeats its input, but is wrong where that is `2`.
const WRONG_ON_2: &str = "sed s/2/0/";

/// Judges a command on the package in `p`.
fn judge(folder: &Folder, command: &str) -> Said {
    folder.judge(&["p", "-c", command])
}

fn names(said: &Said) -> String {
    said.of_cases("name").join(", ")
}

#[track_caller]
fn scores(said: &Said, score: f64, out_of: f64) {
    let run = &said.json()["runs"][0];
    assert_eq!([&run["score"], &run["max_score"]], [score, out_of], "{said:?}");
}

/// Changes a text in a file.
#[track_caller]
fn edit<'a>(folder: &'a Folder, file: &str, old: &str, new: &str) -> &'a Folder {
    let text = folder.read(file);
    assert!(text.contains(old), "{old:?} is not in {file}");
    folder.write(file, text.replace(old, new))
}
