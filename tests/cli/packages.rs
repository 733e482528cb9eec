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

/// `stress` must find the fault of [`WRONG_ON_2`] and none in `cat`, and `grade` give it this `mark`.
#[track_caller]
fn stresses_and_grades(folder: &Folder, flags: &[&str], mark: &str) {
    folder.script("class/ann.sh", "cat").script("class/bob.sh", WRONG_ON_2);
    folder.script("digit.sh", "echo $(($1 % 2 + 2))").script("right.sh", "exec cat");
    for (program, code) in [("class/ann.sh", 0), ("class/bob.sh", 1)] {
        let stress = ["stress", "p", program, "--seed=1", "--runs=4"];
        folder.casejudge(&[&stress, flags].concat()).exits(code);
    }
    folder.casejudge(&["grade", "p", "class", "--out", "marks"]).exits(0);
    let grades = folder.read("marks/grades.csv");
    assert!(grades.lines().any(|it| it.contains("bob") && it.contains(mark)), "{grades}");
}

const OWN_TOOLS: &[&str] = &["--generator=digit.sh", "--reference=right.sh"];
