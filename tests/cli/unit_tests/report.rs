//! Any other framework, through JUnit XML.

use super::{everything_in, scores, verdicts};
use crate::support::Folder;

/// A framework of three lines: each `*_test.sh` prints a `testcase` for each of its checks.
fn suite() -> Folder {
    let folder = Folder::new();
    folder.write(
        "tests/problem.toml",
        "run = 'sh run_tests.sh'\ntest_report = 'out/*.xml'\nreference = 'solution'\n",
    );
    folder.write("tests/solution/add.sh", "add() { echo $(($1 + $2)); }\n").write(
        "tests/run_tests.sh",
        r#". ./add.sh
check() { got=$(add $2 $3); echo "<testcase classname='add' name='$1'>"; [ "$got" = $4 ] || echo "<failure message='$got is not $4'/>"; echo '</testcase>'; }
mkdir -p out; { echo '<testsuite>'; for file in *_test.sh; do . ./$file; done; echo '</testsuite>'; } >out/all.xml; exit 1"#,
    );
    folder.write(
        "tests/add_test.sh",
        "check small 1 2 3; check zero 0 0 0; echo \"<testcase name='off'><skipped/></testcase>\"",
    );
    folder.write("class/a/add.sh", "#!/bin/sh\nadd() { echo $(($1 + $2)); }\n");
    folder.write("class/b/add.sh", "#!/bin/sh\nadd() { echo $(($1 * $2)); }\n");
    folder.write("class/c/add.sh", "#!/bin/sh\nexit 0\n");
    folder.write(
        "class/c/out/all.xml",
        "<testsuite><testcase classname='add' name='small'/></testsuite>",
    );
    folder
}

#[test]
fn the_tests_are_those_that_the_reference_reports() {
    let folder = suite();
    assert_eq!(
        verdicts(folder.judge(&["tests", "class/b"]).says("2 is not 3")),
        "add/small=WA add/zero=AC"
    );
    folder.judge(&["tests", "class/c"]).gives("RE RE");
    assert_eq!(scores(&folder), "100 50 0");
    folder.write("tests/problem.toml", "run = 'sh run_tests.sh'\ntest_report = 'out/*.xml'\n");
    folder.judge(&["tests", "class/a"]).exits(2).says("needs a `reference`");
    folder
        .judge(&["tests", "class/a", "--test-report", "other.xml", "--settings-from", "tests"])
        .exits(2);
}

#[test]
fn a_hidden_file_is_absent_while_the_visible_tests_run() {
    let folder = suite();
    folder.write("tests/hidden_test.sh", "check large 777001 0 777001");
    folder.write("class/d/add.sh", "#!/bin/sh\nadd() { cat *_test.sh | tr -cd '0-9'; }\n");
    assert_eq!(scores(&folder), "100 33.33 0 0");
    let feedback = everything_in(&folder, "graded/feedback");
    assert!(feedback.contains("123000 is not 3") && !feedback.contains("7770"), "{feedback}");
}

#[test]
fn the_tests_are_the_suites_own_whatever_they_are_called() {
    let folder = Folder::new();
    let check = "[ $(sh f.sh) = 1 ] || bad='<failure/>'\necho \"<testsuite><testcase name='a'>$bad</testcase></testsuite>\" >r.xml";
    let settings =
        |name| format!("run = 'sh {name}'\ntest_report = 'r.xml'\nreference = 'solution'");
    for name in ["f.spec.sh", "check.sh"] {
        folder
            .write(format!("{name}/problem.toml"), settings(name))
            .write(format!("{name}/{name}"), check);
        folder
            .write(format!("{name}/solution/f.sh"), "echo 1")
            .write(format!("{name}/solution/{name}"), check);
        folder
            .write(format!("work/{name}"), check.replace("= 1", "= 2"))
            .write("work/f.sh", "echo 2");
    }
    folder.judge(&["f.spec.sh", "work"]).gives("WA");
    folder.judge(&["check.sh", "work"]).exits(2).says("name yours in `unit_tests`");
}
