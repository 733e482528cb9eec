//! `casejudge export`

mod autograder;
mod handout;
mod kattis;
mod secrecy;

use std::path::Path;

use crate::support::{Folder, Said};

/// It stands in everything that students must not get.
const MARKER: &str = "TOPSECRET";

fn export(folder: &Folder, suite: &str, to: &str, out: &str) -> Said {
    folder.casejudge(&["export", suite, "--to", to, "--out", out])
}

/// Returns the name and the content of every file below a folder, as one text.
fn everything_in(folder: &Path) -> String {
    let files = walkdir::WalkDir::new(folder).follow_links(true).into_iter().map(Result::unwrap);
    let text = |entry: walkdir::DirEntry| {
        let content = std::fs::read(entry.path()).unwrap_or_default();
        format!("{}\n{}\n", entry.path().display(), String::from_utf8_lossy(&content))
    };
    files.map(text).collect()
}

/// Writes a suite for `cat`, with a marker in its hidden cases and in all its programs.
fn with_secrets(folder: &Folder, name: &str, settings: &str) {
    let groups = "[[group]]\nname = 'open'\npoints = 30\nscoring = 'each'\n\
        [[group]]\nname = 'secret'\npoints = 70\nhidden = true\n";
    let toml = format!("reference = 'sol.sh'\ngenerator = 'gen.sh'\n{settings}\n{groups}");
    folder.write(format!("{name}/problem.toml"), toml);
    folder.case(&format!("{name}/open/1"), "1\n", "1\n").case(
        &format!("{name}/open/2"),
        "2\n",
        "2\n",
    );
    folder.case(&format!("{name}/secret/1"), format!("{MARKER}\n"), format!("{MARKER}\n"));
    folder.script(&format!("{name}/sol.sh"), &format!("cat # {MARKER}"));
    folder.script(&format!("{name}/gen.sh"), &format!("echo {MARKER}"));
    folder.script(&format!("{name}/submissions/accepted/a.sh"), &format!("cat - # {MARKER}"));
    folder.write(format!("{name}/notes.md"), MARKER);
}

#[test]
fn nothing_is_overwritten_and_a_failure_leaves_nothing() {
    let folder = Folder::new();
    folder.case("s/1", "1\n", "1\n").write("mine/a", "mine").write("mine.zip", "mine");
    std::os::unix::fs::symlink("nowhere", folder.path("link")).unwrap();
    for out in ["mine", "mine.zip", "link", "s"] {
        export(&folder, "s", "handout", out).exits(2).says("already exists");
    }
    export(&folder, "s", "handout", "s/inside").exits(2).says("part of the suite");
    export(&folder, "s", "handout", "no/such").exits(2).says("no folder");
    std::fs::remove_file(folder.path("link")).unwrap();
    let before = everything_in(&folder.path(""));
    folder.write("s/1.args", "-v");
    export(&folder, "s", "kattis", "out").exits(2);
    std::fs::remove_file(folder.path("s/1.args")).unwrap();
    assert_eq!(everything_in(&folder.path("")).len(), before.len());

    std::fs::create_dir(folder.path("empty")).unwrap();
    export(&folder, "s", "handout", "empty").exits(0);
    folder.judge(&["empty", "-c", "cat"]).gives("AC");
}

#[test]
fn a_broken_exercise_stops_the_export() {
    let folder = Folder::new();
    folder.case("all/a/1", "1\n", "1\n").write("all/a/problem.toml", "");
    folder.case("all/b/1", "1\n", "1\n").write("all/b/problem.toml", "nonsense = 1");
    for to in ["handout", "gradescope", "kattis"] {
        export(&folder, "all", to, "out").exits(2).says("nonsense").says("nothing was written");
    }
}
