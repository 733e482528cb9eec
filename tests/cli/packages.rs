//! The packages of contest systems. In each, the task is to repeat the input.

mod cms;
mod dmoj;
mod hydro;
mod polygon;
mod tps;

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

/// Writes each file under `p`, holding the last digit of its name.
fn write_numbered(folder: &Folder, files: &str) {
    for file in files.split(' ') {
        let digit = file.chars().rfind(char::is_ascii_digit).unwrap();
        folder.write(format!("p/{file}"), format!("{digit}\n"));
    }
}

#[track_caller]
fn keeps_plain_names(folder: &Folder) {
    let plain = folder.judge(&["p", "-c", "cat", "--format", "plain"]);
    assert_eq!(names(&judge(folder, "cat")), names(&plain));
}

/// Changes a text in a file.
#[track_caller]
fn edit<'a>(folder: &'a Folder, file: &str, old: &str, new: &str) -> &'a Folder {
    let text = folder.read(file);
    assert!(text.contains(old), "{old:?} is not in {file}");
    folder.write(file, text.replace(old, new))
}
