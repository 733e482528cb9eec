//! What BAPCtools adds to the format.

use super::{cat, package};
use crate::support::has;

#[test]
fn templates_and_disabled_programs_are_passed_over() {
    let folder = package("validation: custom", "secret/1");
    folder.script("p/output_validators/same.sh", "cmp -s - \"$2\" && exit 42; exit 43");
    folder
        .script("p/input_validators/any.sh", "exit 42")
        .script("p/submissions/accepted/a.sh", "cat");
    for folder_name in ["output_validators", "input_validators", "submissions/accepted"] {
        folder.script(&format!("p/{folder_name}/a.sh.template"), "exit 1");
        folder.script(&format!("p/{folder_name}/old.disabled/run"), "exit 1");
    }
    cat(&folder).gives("AC");
    folder.casejudge(&["verify", "p"]).exits(0).never_says("template").never_says("disabled");
}

#[test]
fn cases_that_were_not_generated_are_asked_for_whatever_the_limits() {
    for cases in ["", "sample/1"] {
        let folder = package("name: a", cases);
        folder
            .write("p/generators/generators.yaml", "data:\n  secret:\n    data:\n      a: g.py\n");
        let said = folder.judge(&["p", "-c", "cat", "-t", "1"]);
        said.exits(2).says("bt generate").never_says("state the limits");
    }
}

#[test]
fn a_contests_languages_choose_between_pypy_and_cpython() {
    if !has("pypy3") || !has("python3") {
        return;
    }
    let folder = package("", "secret/1");
    folder.write("a.py", "import sys\nprint(int(sys.implementation.name == 'pypy'))");
    for (priority, verdict) in [(850, "AC"), (800, "WA")] {
        let languages = format!(
            "python3: {{priority: {priority}, files: '*.py *.py3', run: 'pypy3 {{mainfile}}'}}\n\
             cpython3: {{priority: 849, files: '*.py', run: 'python3 {{mainfile}}'}}"
        );
        folder.write("languages.yaml", languages).judge(&["p", "a.py"]).gives(verdict);
    }
}

#[test]
fn a_validator_that_the_package_does_not_ask_for_is_refused() {
    let folder = package("name: a", "secret/1");
    cat(folder.script("p/output_validators/no.sh", "exit 43")).exits(2).says("validation: custom");
    cat(folder.write("p/problem.yaml", "validation: default")).gives("AC");
}

#[test]
fn a_source_in_a_language_that_the_package_leaves_out_is_refused() {
    if has("python3") {
        let folder = package("languages: [c, python3]", "secret/1");
        folder.write("a.py", "print(1)").judge(&["p", "a.py"]).gives("AC").never_says("languages");
        folder.write("p/problem.yaml", "languages: c cpp");
        folder.judge(&["p", "a.py"]).exits(2).says("takes only c, cpp");
        folder.case("h/1", "1\n", "1\n").write("h/config.yaml", "time: 9s\nlangs: [cc.cc17]");
        folder.judge(&["h", "a.py"]).exits(2).says("takes only cpp");
    }
}
