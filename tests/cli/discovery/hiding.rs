//! Which cases students see.

use super::suite_of;
use crate::support::Folder;

/// Returns the names of the cases in the feedback of a student who fails them all.
fn seen_in(folder: &Folder, suite: &str) -> String {
    let out = tempfile::tempdir_in(folder.path("")).unwrap();
    folder.script("class/ann.sh", "echo wrong");
    folder.casejudge(&["grade", suite, "class", "--out", out.path().to_str().unwrap()]).exits(0);
    let feedback = std::fs::read_to_string(out.path().join("feedback/ann.txt")).unwrap();
    let names = feedback.lines().filter_map(|line| line.strip_suffix(": wrong answer"));
    Vec::from_iter(names.map(str::trim)).join(" ")
}

fn cases(names: &str) -> Folder {
    let files = names.split(' ').flat_map(|name| [format!("{name}.in"), format!("{name}.out")]);
    suite_of(&Vec::from_iter(files).join(", "))
}

#[test]
fn the_name_of_a_case_a_folder_or_a_file_hides() {
    let folder = cases("hidden/1 Hidden_Tests/2 a/secret3 privateCase4 secretary/5 open/6 open/7");
    folder.write("suite/open/7.files/secret.txt", "7");
    assert_eq!(seen_in(&folder, "suite"), "open/6 secretary/5");
    folder.write("suite/problem.toml", "hidden = false");
    assert_eq!(seen_in(&folder, "suite").split(' ').count(), 7);
}

#[test]
fn only_names_within_what_was_given_hide() {
    let folder = Folder::new();
    folder.case("private/lab/open/1", "1", "1").write("private/lab/open/problem.toml", "");
    folder.case("private/lab/secret/2", "2", "2").write("private/lab/secret/problem.toml", "");
    assert_eq!(seen_in(&folder, "private/lab/open"), "1");
    folder
        .casejudge(&["export", "private/lab", "--to=handout", "--out=h"])
        .says("see 1 of 2 cases");
}

#[test]
fn hidden_true_wins_and_hidden_false_shows() {
    let group =
        |name: &str, more: &str| format!("[[group]]\nname = '{name}'\npoints = 1\n{more}\n");
    let all = |more: &str| group("all", &format!("cases = '*'\n{more}"));
    for (toml, seen) in [
        (all(""), "a/1 b/2"),
        (all("") + &group("b", "hidden = true"), "a/1"),
        (all("hidden = false") + &group("b", "hidden = true"), "a/1 secret/3"),
        (all("hidden = true") + &group("a", "hidden = false"), ""),
        (all("") + &group("private part", "cases = 'b'"), "a/1"),
        (group("secret", "hidden = false"), "a/1 b/2 secret/3"),
        ("hidden = false\n".to_owned() + &group("a", "hidden = true"), "b/2 secret/3"),
        ("hidden = true\n".to_owned() + &group("a", "hidden = false"), "a/1"),
    ] {
        let folder = cases("a/1 b/2 secret/3");
        assert_eq!(seen_in(folder.write("suite/problem.toml", &toml), "suite"), seen, "{toml}");
    }
}

#[test]
fn a_package_of_a_judge_that_is_not_read_shows_only_its_samples() {
    let folder = cases("sample1 a2");
    folder.write("suite/problem.conf", "n_tests 1\n").write("suite/problem.toml", "");
    assert_eq!(seen_in(&folder, "suite"), "sample1");
}

#[test]
fn every_export_says_how_many_cases_students_see() {
    let folder = cases("1 hidden/2 hidden/3");
    for (to, count) in
        [("handout", "1 of 3 cases"), ("gradescope", "1 of 3 cases"), ("kattis", "1 of them")]
    {
        let said = folder.casejudge(&["export", "suite", "--to", to, "--out", to]);
        said.exits(0).says(&format!("Students will see {count}"));
    }
}

#[test]
fn a_handout_takes_no_file_whose_name_hides_it() {
    let folder = cases("1");
    folder.write("suite/problem.toml", "files = 'private'").write("suite/private/key", "k");
    let export =
        || folder.casejudge(&["export", "suite", "--to=handout", "--out=h", "--allow-shared"]);
    export().exits(2).says("private/key, which its name hides");
    folder.write("suite/problem.toml", "files = 'private'\nhidden = false");
    export().exits(0);
}
