//! Polygon.

use super::{WRONG_ON_2, edit, judge, names, scores};
use crate::support::Folder;

const XML: &str = "p/problem.xml";
const PROBLEM: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="echo">
  <judging input-file="" output-file="">
    <testset name="tests">
      <time-limit>7500</time-limit>
      <memory-limit>536870912</memory-limit>
      <test-count>4</test-count>
      <input-path-pattern>tests/%02d</input-path-pattern>
      <answer-path-pattern>tests/%02d.a</answer-path-pattern>
      <tests>
        <test method="manual" sample="true" group="a" points="10"/>
        <test method="generated" cmd="gen 2" group="b" points="5"/>
        <test method="generated" cmd="many" from-file="3" group="b" points="15"/>
        <test method="generated" cmd="many" from-file="4" group="c" points="0"/>
      </tests>
      <groups>
        <group name="a" points-policy="complete-group"/>
        <group name="b" points-policy="each-test"/>
        <group name="c" points="70" points-policy="complete-group">
          <dependencies><dependency group="b"/></dependencies>
        </group>
      </groups>
    </testset>
  </judging>
  <files><executables>
    <executable><source path="files/gen.sh"/></executable>
    <executable><source path="files/many.sh"/></executable>
  </executables></files>
  <assets>
    <checker type="testlib"><source path="files/check.sh"/></checker>
    <validators><validator><source path="files/valid.sh"/></validator></validators>
    <solutions>
      <solution tag="main"><source path="solutions/main.sh"/></solution>
      <solution tag="wrong-answer"><source path="solutions/wa.sh"/>
        <extra-tags><extra-tag group="a" tag="accepted"/></extra-tags>
      </solution>
    </solutions>
  </assets>
</problem>"#;

fn standard_package() -> Folder {
    let folder = Folder::new();
    folder
        .write(XML, PROBLEM)
        .write("p/tests/01", "1\n")
        .script("p/files/gen.sh", "echo $1")
        .script("p/files/many.sh", "echo 3 >3; echo 4 >4")
        .script("p/files/check.sh", r#"[ "$(cat "$2")" = "$(cat "$3")" ]"#)
        .script(
            "p/files/valid.sh",
            r#"[ "$1 $2 $3" = "--testset tests --group" ] && grep -q '^[1-4]$'"#,
        )
        .script("p/solutions/main.sh", "cat")
        .script("p/solutions/wa.sh", WRONG_ON_2);
    folder
}

fn full_package() -> Folder {
    let folder = standard_package();
    for number in 1..=4 {
        folder.write(format!("p/tests/0{number}"), format!("{number}\n"));
        folder.write(format!("p/tests/0{number}.a"), format!("{number}\n"));
    }
    folder
}

#[test]
fn limits_groups_and_dependencies_are_read() {
    let said = judge(&full_package(), WRONG_ON_2);
    said.gives("AC WA AC AC").never_says("warning:");
    scores(&said, 25.0, 100.0);
    assert_eq!(said.json()["runs"][0]["time_limit_ms"], 7500.0);
}

#[test]
fn cases_keep_the_names_of_a_plain_suite() {
    let folder = full_package();
    for suite in ["p", "p/tests"] {
        let plain = folder.judge(&[suite, "-c", "cat", "--format", "plain"]);
        let own = folder.judge(&[suite, "-c", "cat"]);
        assert_eq!(names(&own), names(&plain));
        scores(&own, 100.0, 100.0);
    }
}

#[test]
fn verify_checks_tags_and_runs_validators() {
    let folder = full_package();
    folder.casejudge(&["verify", "p"]).exits(0).says("solutions/wa.sh").says("valid.sh");
    edit(&folder, XML, r#"extra-tag group="a""#, r#"extra-tag group="b""#);
    folder.casejudge(&["verify", "p"]).exits(1).says("must not get WA in b");
}

#[test]
fn a_checkers_points_are_the_tests_or_a_percentage() {
    let folder = full_package();
    folder.script("p/files/check.sh", r#"grep -q 2 "$1" || exit 0; echo points 4 >&2; exit 7"#);
    scores(&judge(&folder, "cat"), 29.0, 100.0);
    edit(&folder, XML, "<judging", r#"<judging treat-points-from-checker-as-percent="true""#);
    scores(&judge(&folder, "cat"), 25.2, 100.0);
}

#[test]
fn a_standard_package_is_generated_and_left_as_it_is() {
    let folder = standard_package();
    judge(&folder, WRONG_ON_2).gives("AC WA AC AC");
    assert_eq!(folder.path("p/tests").read_dir().unwrap().count(), 1);
}

#[test]
fn stress_and_grade_take_its_generator_and_groups() {
    let folder = full_package();
    folder.script("class/ann.sh", "cat").script("class/bob.sh", WRONG_ON_2);
    folder.casejudge(&["grade", "p", "class", "--out", "marks"]).exits(0);
    let marks = folder.read("marks/grades.csv");
    assert!(marks.lines().any(|it| it.starts_with("bob") && it.contains(",25,")), "{marks}");
    folder.casejudge(&["stress", "p", "class/bob.sh", "--runs", "3"]).exits(1).says("WA");
}

#[test]
fn programs_use_the_files_that_it_names() {
    let folder = full_package();
    edit(
        &folder,
        XML,
        r#"input-file="" output-file="""#,
        r#"input-file="a.in" output-file="a.out""#,
    );
    judge(&folder, "cp a.in a.out").exits(0);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (old, new, cause) in [
        ("<judging", r#"<judging run-count="2""#, "running a solution 2 times"),
        ("each-test", "best-test", "the points-policy best-test"),
        (r#"group="b"/>"#, r#"group="z"/>"#, r#"depends on "z""#),
        ("files/check.sh", "../check.sh", "no path within the package"),
        ("tests/%02d<", "data/%02d<", "p/data/01 is missing"),
        ("</assets>", "", "not valid XML"),
        (">4<", ">5<", "but 4 are listed"),
    ] {
        judge(edit(&full_package(), XML, old, new), "cat").exits(2).says(XML).says(cause);
    }
}

#[test]
fn a_test_that_is_not_listed_is_named() {
    judge(full_package().write("p/tests/05", ""), "cat").says("not judged: p/tests/05");
}

/// Gives 10 points for the answer, and 0 for anything else.
const TEN_POINTS: &str = r#"cmp -s "$2" "$3" && n=10 || n=0; echo "points $n" >&2; exit 7"#;

#[test]
fn a_test_without_points_takes_a_checkers_points() {
    let folder = full_package();
    folder.script("p/files/check.sh", TEN_POINTS);
    for (old, new) in [("\"5\"", "\"0.0\""), ("\"15\"", "\"10\""), ("\"70\"", "\"0\"")] {
        edit(&folder, XML, &format!("points={old}"), &format!("points={new}"));
    }
    scores(judge(&folder, "cat").gives("AC AC AC AC"), 20.0, 20.0);
    judge(&folder, "sed s/4/0/").gives("AC AC AC WA");
    folder.casejudge(&["export", "p", "--to=handout", "--out=h"]).exits(0);
    folder.judge(&["h", "-c", "cat"]).gives("AC");

    edit(&folder, XML, "points=\"10\"", "points=\"0.0\"");
    scores(judge(&folder, "cat").gives("AC AC AC AC"), 40.0, 100.0);
    scores(&judge(&folder, WRONG_ON_2), 30.0, 100.0);
}

#[test]
fn an_asset_that_is_not_read_is_refused() {
    let scorer = "<assets><scorer><source path='files/scorer.cpp'/></scorer>";
    judge(edit(&full_package(), XML, "<assets>", scorer), "cat").exits(2).says("<scorer>");
}
