//! Unit tests are cases to every command and report.

use super::{ADD, PYTEST, everything_in, has_pytest, scores, verdicts};
use crate::support::Folder;

fn suite() -> Option<Folder> {
    let folder = has_pytest().then(Folder::new)?;
    folder
        .write("tests/test_add.py", PYTEST)
        .write("right.py", ADD)
        .write("wrong.py", "def add(a, b):\n    return a * b\n");
    Some(folder)
}

#[test]
fn gates_shards_and_reports_work() {
    let Some(folder) = suite() else { return };
    folder
        .casejudge(&[
            "run", "tests", "wrong.py", "--json", "old.json", "--junit", "r.xml", "--html",
            "r.html",
        ])
        .exits(1)
        .says("assert 2 == 3");
    assert!(
        folder.read("r.xml").contains("test_add/test_small")
            && folder.read("r.html").contains("assert 2 == 3")
    );
    folder.casejudge(&["run", "tests", "wrong.py", "--baseline", "old.json"]).exits(0);
    for shard in ["1", "2"] {
        folder.casejudge(&[
            "run",
            "tests",
            "wrong.py",
            "--shard",
            &format!("{shard}/2"),
            "--json",
            &format!("{shard}.json"),
        ]);
    }
    folder.casejudge(&["report", "1.json", "2.json", "--json", "-"]).gives("WA AC");
    folder.casejudge(&["run", "tests", "wrong.py", "--update"]).exits(2).says("unit tests");
}

#[test]
fn a_stored_result_lasts_until_a_test_changes() {
    let Some(folder) = suite() else { return };
    let reused =
        || folder.judge(&["tests", "right.py", "--reuse"]).json()["runs"][0]["cases"][0].clone();
    folder.write("right.py", format!("{ADD}# {}\n", folder.path("").display()));
    assert_eq!([reused(), reused()].map(|case| case["reused"] == true), [false, true]);
    folder.write("tests/test_add.py", PYTEST.replace("== 3", "== 4"));
    assert_eq!(reused()["verdict"], "WA");
}

#[test]
fn verify_holds_solutions_to_their_folders() {
    let Some(folder) = suite() else { return };
    folder
        .write("tests/submissions/accepted/plus.py", ADD)
        .write("tests/submissions/wrong_answer/times.py", folder.read("wrong.py"));
    folder.casejudge(&["verify", "tests"]).exits(0);
    folder
        .write("tests/submissions/wrong_answer/times.py", format!("{ADD}\n"))
        .casejudge(&["verify", "tests"])
        .exits(1)
        .says("times.py");
}

#[test]
fn groups_go_by_names_and_folders_and_other_cases_may_stand_beside() {
    let Some(folder) = suite() else { return };
    folder.case("tests/1", "1 2\n", "3\n").write(
        "tests/more/test_more.py",
        "from add import add\ndef test_a(): assert add(2, 2) == 4\n",
    );
    let main = "if __name__ == '__main__':\n    print(add(*map(int, input().split())))\n";
    folder
        .write("class/a/add.py", format!("{ADD}{main}"))
        .write("class/b/add.py", folder.read("wrong.py") + main);
    folder.judge(&["tests", "class/a"]).gives("AC").says("name them in `unit_tests`");
    let groups = [("1", 1), ("test_add", 2), ("more", 4)]
        .map(|(name, points)| format!("[[group]]\nname = '{name}'\npoints = {points}\n"));
    folder.write("tests/problem.toml", format!("unit_tests = 'test_*.py'\n{}", groups.concat()));
    assert_eq!(
        verdicts(&folder.judge(&["tests", "class/b"])),
        "1=WA test_add/test_small=WA test_add/test_zero=AC test_more/test_a=AC"
    );
    assert_eq!(scores(&folder), "7 4");
}

#[test]
fn the_autograder_installs_the_framework() {
    let Some(folder) = suite() else { return };
    folder.casejudge(&["export", "tests", "--to", "gradescope", "--out", "out"]).exits(0);
    assert!(folder.read("out/settings.sh").contains("frameworks=(python3-pytest)"));
    assert!(everything_in(&folder, "out/suite").contains("test_zero"));
}

#[test]
fn they_run_at_every_level_of_the_sandbox() {
    let Some(folder) = suite() else { return };
    folder.judge(&["tests", "wrong.py", "--no-sandbox"]).gives("WA AC");
    for level in ["landlock", "basic", "portable"] {
        let mut command = folder.command(&["run", "tests", "wrong.py", "--json", "-"]);
        crate::support::Said::by(command.env("CASEJUDGE_SANDBOX", level)).gives("WA AC");
    }
}
