//! Nothing that is out of date judges a program, and nothing that got worse passes a gate.

use std::os::unix::fs::symlink;

use crate::support::{Folder, repository};

const SUM: &str = "read a b; echo $((a + b))";

fn made() -> Folder {
    let folder = Folder::new();
    folder.write("t/problem.toml", "reference = 'ref'").write("t/1.in", "1 2\n");
    folder.script("t/ref", SUM).script("p", SUM).script("class/a.sh", SUM);
    folder.casejudge(&["make", "t"]).exits(0);
    folder
}

#[test]
fn an_answer_that_the_reference_no_longer_gives_judges_nobody_else() {
    for (file, edit) in [("t/ref", "#!/bin/sh\necho 4\n"), ("t/1.in", "2 2\n")] {
        let folder = made();
        folder.write(file, edit);
        for command in [
            &["run", "t", "p"][..],
            &["run", "t", "t/ref", "p"],
            &["grade", "t", "class", "--out", "g"],
            &["export", "t", "--to", "handout", "--out", "h"],
        ] {
            folder.casejudge(command).exits(2).says("1.out").says("casejudge make");
        }
        folder.judge(&["t", "./t/ref"]).gives("WA");
        assert_eq!(folder.read("t/1.out"), "3\n");
        folder.casejudge(&["make", "t"]).exits(0);
        folder.judge(&["t", "-c", "echo 4"]).gives("AC");
    }
}

#[test]
fn an_answer_stands_if_the_reference_still_gives_it_or_a_person_wrote_it() {
    let folder = made();
    folder.script("t/ref", "echo '3 '").judge(&["t", "p"]).gives("AC");
    folder.script("t/ref", "exit 1").judge(&["t", "p"]).exits(2).says("casejudge make");
    folder.write("t/1.out", "3\n\n").judge(&["t", "p"]).gives("AC");
}

#[test]
fn a_checkout_with_other_line_ends_is_no_edit() {
    let folder = made();
    folder.write("t/1.out", "3\r\n").judge(&["t", "p"]).gives("AC");
    folder.script("t/ref", "echo 4").judge(&["t", "p"]).exits(2).says("casejudge make");
    folder.casejudge(&["make", "t"]).exits(0).says("1 file changed");
}

#[test]
fn an_edited_input_is_noticed_without_the_reference() {
    let folder = Folder::new();
    folder.write("t/1.in", "1 2\n").script("p", SUM);
    folder.casejudge(&["make", "t", "--reference", "p"]).exits(0);
    folder.judge(&["t", "p"]).gives("AC");
    folder.write("t/1.in", "2 2\n").judge(&["t", "p"]).exits(2).says("casejudge make");
}

#[test]
fn the_released_ledger_still_tells_which_files_were_made() {
    let folder = Folder::new();
    let fixture = repository("tests/fixtures/made-1");
    assert!(
        std::process::Command::new("cp")
            .args(["-r", &fixture])
            .arg(folder.path("t"))
            .status()
            .unwrap()
            .success()
    );
    folder.script("p", SUM).judge(&["t", "p"]).gives("AC AC AC");
    folder.casejudge(&["make", "t", "--check"]).exits(0);
    folder.script("t/sum.sh", "echo 0").judge(&["t", "p"]).exits(2);
    folder.casejudge(&["make", "t"]).exits(0).says("3 files changed");
}

#[test]
fn make_answers_a_suite_that_compares_with_contains() {
    let folder = made();
    folder
        .write("t/problem.toml", "reference = 'ref'\ncompare = 'contains'")
        .write("t/2.in", "2 2\n");
    folder.casejudge(&["make", "t"]).exits(0).says("2.out");
    folder.judge(&["t", "-c", "echo The sum is 4."]).gives("WA AC");
}

#[test]
fn a_gate_that_failed_fails_again() {
    let folder = Folder::new();
    folder.case("t/1", "", "3\n").script("check", "cat $3");
    let gated = |program: &str| {
        let flags =
            ["--checker", "check", "--protocol", "cms", "--baseline", "b.json", "--json", "b.json"];
        folder.script("p", program).casejudge(&[&["run", "t", "p"], &flags[..]].concat())
    };
    folder.casejudge(&["run", "t", "-c", "false", "--json", "b.json"]).exits(1);
    gated("echo 0.5").exits(0);
    for _ in 0..2 {
        gated("echo 0.25").exits(1).says("earns 0.25, was 0.5").says("b.json is kept");
        gated("exit 1").exits(1).says("RE, was WA");
    }
    gated("echo 0.75").exits(0);
    gated("echo 0.5").exits(1);
}

#[test]
fn update_changes_no_other_case_through_a_link() {
    for (link, target, flags) in [
        ("t/b.out", "a.out", &[][..]),
        ("t/b.out", "a.out", &["--filter", "b"]),
        ("t/b.out", "b.in", &[]),
        ("t/b.out", "../other/1.out", &[]),
        ("t/c.out", "b.out", &[]),
    ] {
        let folder = Folder::new();
        folder.case("t/a", "1 2\n", "3\n").case("t/b", "2 2\n", "3\n").case("t/c", "2 1\n", "3\n");
        folder.case("other/1", "1 2\n", "3\n").script("p", SUM);
        std::fs::remove_file(folder.path(link)).unwrap();
        symlink(target, folder.path(link)).unwrap();
        let said = folder.casejudge(&[&["run", "t", "p", "--update"], flags].concat());
        said.exits(1).says("wrote nothing for b").says("a copy");
        let kept = ["t/a.out", "t/c.out", "other/1.out", "t/b.in"].map(|name| folder.read(name));
        assert_eq!(kept, ["3\n", "3\n", "3\n", "2 2\n"]);
    }
    // Cases that share a file and agree on its new content keep their link.
    let folder = Folder::new();
    folder.case("t/a", "1 2\n", "0\n").write("t/b.in", "2 1\n").script("p", SUM);
    symlink("a.out", folder.path("t/b.out")).unwrap();
    folder.casejudge(&["run", "t", "p", "--update"]).exits(0);
    assert!(folder.path("t/b.out").is_symlink() && folder.read("t/a.out") == "3\n");
}
