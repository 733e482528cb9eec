//! What `verify` tells a problem's setter: time limits, tests of validators, tags and the page.

use super::{DOUBLES, WRONG_ON_TWO, doubling, package, verify};
use crate::support::{Folder, has};

const NEW: &str = "problem_format_version: 2025-09";
const SMALL: &str = "read n; [ $n -lt 10 ] && exit 42; exit 43";

/// Uses this much CPU time, however busy the machine is.
fn busy(seconds: f64) -> String {
    format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(2 * int(input()))\n")
}

fn one_case(yaml: &str) -> Folder {
    let folder = Folder::new();
    folder.write("s/problem.yaml", yaml).write("s/data/secret/1.in", "1\n");
    folder.write("s/data/secret/1.ans", "2\n");
    folder
}

#[test]
fn a_package_without_a_time_limit_gets_the_one_that_its_format_defines() {
    let folder = one_case(&format!("{NEW}\nlimits: {{time_resolution: 7}}"));
    folder.script("s/submissions/accepted/a.sh", DOUBLES);
    verify(&folder, &[]).exits(0).says("time limit: derived as 7 s: 2 times").says("limit is 7 s");
    verify(&folder, &["-t", "3"]).exits(0).says("-t auto would give 7 s").says("limit is 3 s");
    let said = folder.judge(&["s", "s/submissions/accepted/a.sh", "-t", "auto"]);
    said.exits(0).says("the time limit of s is 7 s").never_says("states no time limit");
    assert_eq!(said.json()["runs"][0]["time_limit_ms"], 7000.0);
}

#[test]
fn the_slowest_program_that_counts_sets_the_limit() {
    if !has("python3") {
        return;
    }
    let folder = one_case("limits: {time_multiplier: 10}");
    folder.script("s/submissions/accepted/a.sh", DOUBLES);
    folder.write("s/submissions/accepted/b.py", busy(0.31));
    verify(&folder, &[]).says("derived as 4 s: 10 times").says("of accepted/b.py");
    folder.write("s/submissions/submissions.yaml", "accepted/b.py: {use_for_time_limit: false}");
    verify(&folder, &[]).says("derived as 1 s");
}

#[test]
fn auto_takes_the_reference_and_never_guesses() {
    let folder = doubling();
    folder.script("s/right.sh", DOUBLES).script("class/ann/a.sh", DOUBLES);
    folder.judge(&["s", "s/right.sh", "-t", "auto"]).exits(2).says("no right program to time");
    folder.write("s/problem.toml", "reference = \"right.sh\"\ntime_limit = 9");
    let graded = folder.casejudge(&["grade", "s", "class", "--out", "marks", "-t", "auto"]);
    graded.says("the time limit of s is 1 s: 2 times").says("the reference right.sh");
    folder.script("s/right.sh", WRONG_ON_TWO);
    folder.judge(&["s", "s/right.sh", "-t", "auto"]).exits(2).says("is not timed, as it gets WA");
}

#[test]
fn a_program_that_is_only_just_too_slow_gets_a_warning() {
    if !has("python3") {
        return;
    }
    let folder = one_case("limits: {time_limit: 0.2, time_safety_margin: 4}");
    folder.write("s/submissions/time_limit_exceeded/near.py", busy(0.35));
    folder.write("s/submissions/time_limit_exceeded/far.py", busy(20.0));
    let said = verify(&folder, &["--wall-limit", "20", "--strict"]);
    said.exits(2).says("near.py: it is only just too slow").never_says("far.py: it is only");
}

#[test]
fn the_validators_and_the_checker_are_tested() {
    let folder = package(NEW);
    folder
        .script("s/input_validators/small.sh", SMALL)
        .write("s/data/invalid_input/big.in", "11\n");
    let even = "read n < $1; read a; [ $((a % 2)) = 0 -a $a -gt $n ] && exit 42; exit 43";
    folder.script("s/answer_validators/even.sh", even);
    for (name, answer, output) in [
        ("invalid_answer/a", "3", ""),
        ("invalid_output/a", "2", "3"),
        ("valid_output/a", "2", " 2"),
    ] {
        folder
            .write(format!("s/data/{name}.in"), "1\n")
            .write(format!("s/data/{name}.ans"), answer);
        folder.write(format!("s/data/{name}.out"), output);
    }
    let said = verify(&folder, &[]);
    said.exits(0)
        .says("4 cases ruled on as expected")
        .says("answers: valid by the validator even.sh");

    folder.write("s/data/invalid_input/big.in", "1\n").write("s/data/invalid_answer/a.ans", "4");
    folder.write("s/data/invalid_output/a.out", "2").write("s/data/valid_output/a.out", "3");
    folder.write("s/data/secret/3.ans", "7\n");
    verify(&folder, &[])
        .exits(1)
        .says("data/invalid_input/big: no validator refuses this invalid input")
        .says("no validator refuses this invalid answer")
        .says("this wrong output is accepted")
        .says("this right output is rejected")
        .says("the answer of data/secret/3 is invalid");
}

#[test]
fn a_grammar_validates_with_the_constants_filled_in() {
    if !has("pyctd") {
        return;
    }
    let folder = package(&format!("{NEW}\nconstants: {{most: 2}}"));
    folder.write("s/input_validators/n.ctd", "INT(1, {{most}}) NEWLINE");
    folder.script("s/submissions/accepted/a.sh", &format!("{DOUBLES} # {{{{most}}}} {{{{mots}}}}"));
    verify(&folder, &[])
        .exits(1)
        .says("data/secret/3 is invalid: the validator n.ctd")
        .never_says("data/secret/2 is invalid")
        .says("not filled in: {{mots}} in submissions/accepted/a.sh\n");
}

#[test]
fn tags_and_entry_points_are_followed() {
    let folder = package(NEW);
    let tagged = |name: &str, tag: &str, body: &str| {
        folder.script(
            &format!("s/submissions/{name}"),
            &format!("# @EXPECTED_RESULTS@: {tag}\n{body}"),
        )
    };
    tagged("mixed/a.sh", "CORRECT, WRONG-ANSWER", WRONG_ON_TWO);
    tagged("mixed/b.sh", "TIMELIMIT", DOUBLES);
    tagged("mixed/c.sh", "FINE", DOUBLES);
    tagged("accepted/d.sh", "TIMELIMIT", DOUBLES);
    folder.script("s/submissions/accepted/two/main.sh", "exit 1");
    folder.script("s/submissions/accepted/two/real.sh", DOUBLES);
    folder.write("s/submissions/submissions.yaml", "accepted/two: {entrypoint: real.sh}");
    verify(&folder, &[])
        .says("ok           mixed/a.sh")
        .says("FAULT        mixed/b.sh: must get TLE, not AC")
        .says("not checked  mixed/c.sh")
        .says("ok           accepted/two")
        .says("1 fault found");
}

#[test]
fn the_page_shows_programs_against_groups() {
    let folder = doubling();
    let group =
        |name, cases| format!("[[group]]\nname = '{name}'\ncases = '{cases}'\npoints = 5\n");
    folder.write("s/problem.toml", group("<i>one", "1") + &group("rest", "[23]"));
    folder.script("s/submissions/wrong_answer/<b>.sh", WRONG_ON_TWO);
    verify(&folder, &["--html", "page.html"]).exits(0);
    let page = folder.read("page.html");
    assert!(
        !page.contains("<i>") && !page.contains("<b>.sh") && page.contains("i&#62;one"),
        "{page}"
    );
    let cell =
        |verdict, passed| page.find(&format!("<b>{verdict}</b> <small class=\"counts\">{passed}"));
    let (first, second) = (cell("AC", "1/1"), cell("WA", "1/2"));
    assert!(first.is_some() && first < second, "{page}");
}
