//! Kattis problem packages.

mod bapctools;
mod kinds;
mod scoring;

use crate::support::{Folder, Said};

const NEW: &str = "problem_format_version: 2025-09\n";

/// A package in `p/`, with cases that `cat` passes unless their name ends in `!`.
fn package(yaml: &str, cases: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p/problem.yaml", yaml);
    for name in cases.split_whitespace() {
        case(&folder, name, "1\n", if name.ends_with('!') { "2\n" } else { "1\n" });
    }
    folder
}

fn case(folder: &Folder, name: &str, input: &str, answer: &str) {
    folder.write(format!("p/data/{name}.in"), input).write(format!("p/data/{name}.ans"), answer);
}

fn cat(folder: &Folder) -> Said {
    folder.judge(&["p", "-c", "cat"])
}

fn score(folder: &Folder) -> String {
    let run = &cat(folder).json()["runs"][0];
    format!("{} of {}", run["score"], run["max_score"])
}

#[test]
fn only_samples_and_secret_cases_are_judged() {
    let folder = package("", "sample/1 secret/a/2 invalid_output/3! stray!");
    folder.write("p/data/sample/1.out", "2").case("p/attachments/1", "1", "2");
    let said = cat(&folder);
    said.exits(0).says("p/data/stray!.in");
    assert_eq!(said.of_cases("name"), ["data/sample/1", "data/secret/a/2"]);
    folder.judge(&[".", "-c", "cat"]).exits(0).gives("AC AC");
    folder.judge(&["p/data/secret", "-c", "cat"]).exits(0).gives("AC");
}

#[test]
fn limits_come_from_any_of_their_places() {
    let folder = package("", "secret/1");
    let limits = |said: &Said| {
        let run = &said.json()["runs"][0];
        format!("{} ms, {} KiB", run["time_limit_ms"], run["memory_limit_kib"])
    };
    assert_eq!(limits(cat(&folder).says("states no time limit")), "2000.0 ms, 2097152 KiB");
    for (file, text, expected) in [
        ("domjudge-problem.ini", "name = x\ntimelimit = '3'\n", "3000.0 ms, 2097152 KiB"),
        (".timelimit", "4.5\n", "4500.0 ms, 2097152 KiB"),
        ("problem.yaml", "limits: {time_limit: 5, memory: 64}", "5000.0 ms, 65536 KiB"),
        ("problem.toml", "time_limit = 6", "6000.0 ms, 65536 KiB"),
    ] {
        let said = cat(folder.write(format!("p/{file}"), text));
        assert_eq!(limits(said.never_says("warning")), expected);
    }
}

#[test]
fn legacy_flags_add_up_and_are_inherited() {
    let folder = package("validator_flags: float_tolerance 0.1", "");
    for name in ["sample/1", "secret/a/1", "secret/b/1"] {
        case(&folder, name, "YES\n1.05", "yes 1");
    }
    folder.write("p/data/secret/testdata.yaml", "output_validator_flags: case_sensitive");
    folder.write("p/data/secret/b/testdata.yaml", "output_validator_flags: ''");
    cat(&folder).gives("AC WA AC");
}

#[test]
fn a_case_can_have_flags_of_its_own() {
    let folder = package(NEW, "");
    case(&folder, "secret/1", "1.05 2", "1\n2");
    case(&folder, "secret/2", "1.05 2", "1\n2");
    folder
        .write("p/data/secret/test_group.yaml", "output_validator_args: [space_change_sensitive]");
    folder.write("p/data/secret/2.yaml", "output_validator_args: [float_absolute_tolerance, 0.1]");
    cat(&folder).gives("WA AC");
}

#[test]
fn input_is_not_cleaned() {
    let folder = package("", "");
    case(&folder, "secret/1", "a\r\n", "3");
    folder.judge(&["p", "-c", "wc -c"]).exits(0);
}

#[test]
fn legacy_subtasks_are_groups() {
    let folder = package(
        "type: scoring",
        "sample/1! secret/a/1 secret/a/2! secret/b/1 secret/c/1 secret/c/2!",
    );
    for (name, yaml) in [
        (".", "on_reject: continue\ngrader_flags: ignore_sample"),
        ("secret", "grader_flags: first_error accept_if_any_accepted"),
        ("secret/a", "on_reject: break\naccept_score: 30\ngrader_flags: min"),
        ("secret/b", "on_reject: break\naccept_score: 50\ngrader_flags: min"),
        ("secret/c", "on_reject: continue\naccept_score: 20\ngrader_flags: avg always_accept"),
    ] {
        folder.write(format!("p/data/{name}/testdata.yaml"), yaml);
    }
    assert_eq!(score(&folder), "60.0 of 100.0");

    // Now a failure in one group costs the next its points.
    folder.write("p/data/secret/testdata.yaml", "on_reject: break\ngrader_flags: always_accept");
    assert_eq!(score(&folder), "0.0 of 100.0");
    folder.write("p/problem.toml", "[[group]]\nname = 'data/secret/b'\npoints = 7");
    assert_eq!(score(&folder), "7.0 of 7.0");
}

#[test]
fn by_default_a_legacy_package_scores_all_or_nothing() {
    assert_eq!(score(&package("type: scoring", "sample/1 secret/1 secret/2")), "3.0 of 3.0");
    assert_eq!(score(&package("type: scoring", "sample/1 secret/1 secret/2!")), "0.0 of 3.0");
}

#[test]
fn groups_of_2025_give_the_points() {
    let folder = package(
        &format!("{NEW}type: [scoring]"),
        "sample/1! secret/a/1 secret/a/2! secret/b/1 secret/b/c/2!",
    );
    assert_eq!(score(&folder), "50.0 of 100.0");
    folder.write("p/data/secret/a/test_group.yaml", "max_score: 40");
    folder.write("p/data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: sum");
    assert_eq!(score(&folder), "30.0 of 100.0");
    folder.write("p/data/secret/test_group.yaml", "score_aggregation: pass-fail");
    assert_eq!(score(&folder), "0.0 of 100.0");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let scoring = &format!("{NEW}type: scoring");
    let group = "data/secret/test_group.yaml";
    for (yaml, file, text, name) in [
        ("type: [multi-pass]", "x", "", "has none"),
        ("type: submit-answer interactive", "x", "", "submit-answer"),
        ("problem_format_version: 2099-01", "x", "", "2099-01"),
        ("constants: {most: {tex: 5}}", "x", "", "`value`"),
        ("validator_flag: case_sensitive", "x", "", "`validator_flags`"),
        ("validator_flags: float_tolerance", "x", "", "needs a number"),
        ("validator_flags: ignore_case", "x", "", "no flag \"ignore_case\""),
        ("validation: custom", "x", "", "has none"),
        ("limits: [", "x", "", "not valid YAML"),
        ("", "domjudge-problem.ini", "special_compare = float", "`special_compare`"),
        ("type: scoring", "data/testdata.yaml", "grading: custom", "custom grader"),
        ("type: scoring", "data/testdata.yaml", "reject_score: -1", "`reject_score`"),
        ("type: scoring\ngrading: {objective: min}", "x", "", "`objective`"),
        (NEW, "data/secret/2.files/map.txt", "", "`.files`"),
        (NEW, "static_validator/check.py", "", "static validator"),
        (scoring, group, "require_pass: secret/a", "`require_pass`"),
        (scoring, group, "max_score: unbounded", "`max_score`"),
    ] {
        cat(package(yaml, "secret/1").write(format!("p/{file}"), text)).exits(2).says(name);
    }
    let folder = package("validation: custom", "secret/1");
    folder.write("p/output_validators/a.py", "").write("p/output_validators/b.py", "");
    cat(&folder).exits(2).says("several output validators");
}

#[test]
fn secret_cases_stay_out_of_students_feedback() {
    let folder = package("", "sample/shown! secret/1 secret/unseen!");
    folder
        .script("class/student", "cat")
        .casejudge(&["grade", "p", "class", "--out", "out"])
        .exits(0);
    let feedback = folder.read("out/feedback/student.txt");
    assert!(feedback.contains("shown!") && !feedback.contains("unseen!"), "{feedback}");
    assert!(folder.read("out/grades.csv").contains(",33.33,100,"));
}

#[test]
fn secret_cases_are_hidden_unless_a_group_says_otherwise() {
    let folder = package("", "sample/shown! secret/1 secret/unseen!");
    folder.script("class/student", "cat");
    let group = |name: &str| format!("[[group]]\nname = 'data/{name}'\npoints = 1\n");
    for (groups, is_shown) in [
        (String::new(), false),
        (group("sample"), false),
        (group("secret"), false),
        (group("secret") + "hidden = false", true),
    ] {
        folder.write("p/problem.toml", &groups);
        folder.casejudge(&["grade", "p", "class", "--out", "out"]).exits(0);
        let said = folder.casejudge(&["run", "p", "-c", "cat", "--gradescope", "-"]);
        if groups.is_empty() {
            assert_eq!(said.json()["tests"][1]["name"], "hidden cases");
        }
        for text in [folder.read("out/feedback/student.txt"), said.stdout] {
            assert!(text.contains("shown!") && text.contains("unseen!") == is_shown, "{text}");
        }
    }
}

#[test]
fn students_read_the_team_message_and_never_the_judges() {
    let folder = package("validation: custom", "sample/1 sample/2! secret/1");
    let checker = "echo ERRORS >&2; echo JUDGES > $3/judgemessage.txt\n\
                   grep -q 2 $2 && echo TEAM > $3/teammessage.txt; exit 43";
    folder.script("p/output_validators/check", checker).script("class/student", "cat");
    let feedback = || {
        folder.casejudge(&["grade", "p", "class", "--out", "out"]).exits(0);
        folder.read("out/feedback/student.txt")
    };
    let is_screened = |text: &str| {
        text.contains("did not accept") && !text.contains("JUDGES") && !text.contains("ERRORS")
    };
    let said = cat(&folder);
    assert_eq!(said.of_cases("message"), ["JUDGES"; 3]);
    folder.write("new.json", &said.stdout);
    let gradescope = |file| folder.casejudge(&["report", file, "--gradescope", "-"]).stdout;
    for text in [feedback(), gradescope("new.json")] {
        assert!(is_screened(&text) && text.contains("TEAM"), "{text}");
    }

    // The first release stored the judges' message alone.
    let as_first_release = |text: String| {
        text.replace("\"student_message\"", "\"a\"").replace("\"screened\"", "\"b\"")
    };
    folder.write("old.json", as_first_release(said.stdout));
    for record in std::fs::read_dir(folder.path("out/casejudge-state/judged")).unwrap() {
        let record = record.unwrap().path();
        folder.write(&record, as_first_release(std::fs::read_to_string(&record).unwrap()));
    }
    for text in [feedback(), gradescope("old.json")] {
        assert!(is_screened(&text) && !text.contains("TEAM"), "{text}");
    }
}
