//! `casejudge run CASE.in PROGRAM`

use crate::support::Folder;

#[test]
fn one_case_is_judged_by_its_suite_and_shown_whole() {
    let folder = Folder::new();
    let answer = String::from_iter((1..=40).map(|line| format!("LINE {line}\n")));
    folder.case("s/a/1", "", &answer).case("s/a/2", "", "other\n").case("s/b/1", "", "other\n");
    folder.write("s/problem.toml", "ignore_case = true\ntime_limit = 7");
    folder.script("p.sh", "for i in $(seq 40); do echo line $i; echo debug $i >&2; done");
    let said = folder.casejudge(&["run", "s/a/1.in", "p.sh"]);
    said.exits(0).says("1/1 passed").says("time limit 7 s");
    for line in 1..=40 {
        said.says(&format!("line {line}\n")).says(&format!("debug {line}\n"));
    }
    folder.casejudge(&["run", "s/b/1.in", "p.sh"]).exits(1).says("b/1").says("line 40");
    folder.casejudge(&["run", "s/problem.toml", "p.sh"]).exits(2).says("is no file of a case");
}

#[test]
fn a_case_is_found_in_any_layout_and_its_transcript_is_shown() {
    let folder = Folder::new();
    folder.write("t/input/1.txt", "5\n").write("t/output/1.txt", "5\n");
    folder.judge(&["t/input/1.txt", "-c", "cat"]).exits(0).gives("AC");
    folder.write("s/1.in", "").write("s/2.in", "");
    folder.write("s/problem.toml", "interactor = \"ask.sh\"\nprotocol = \"kattis\"");
    folder.script("s/ask.sh", "for i in $(seq 30); do echo ask $i; read a; done; exit 42");
    folder.casejudge(&["run", "s/1.in", "-c", "cat"]).exits(0).says("ask 1\n").says("ask 30\n");
}
