//! Cases in several groups, and groups that require others.

use crate::shards::scores_agree_everywhere;
use crate::support::Folder;

fn group(name: &str, points: u32, more: &str) -> String {
    format!("[[group]]\nname = '{name}'\npoints = {points}\n{more}\n")
}

#[test]
fn a_case_counts_in_each_of_its_groups_and_requirements_carry_over() {
    let folder = Folder::new();
    for (name, answer) in [("a/1", "1"), ("a/2", "2"), ("b/1", "1"), ("c/1", "1"), ("d/1", "1")] {
        folder.case(&format!("s/{name}"), "1", answer);
    }
    let groups = [
        group("c", 1, "requires = 'b'"),
        group("b", 2, "requires = ['a', 'c']"),
        group("a", 4, "scoring = 'each'"),
        group("d", 8, "requires = 'firsts'"),
        group("firsts", 16, "cases = '*/1'"),
        group("all", 32, "cases = '*'"),
    ];
    folder.write("s/problem.toml", groups.concat());
    let said = folder.judge(&["s", "-c", "cat"]);
    assert_eq!(said.gives("AC WA AC AC AC").of_cases("group"), ["a", "a", "b", "c", "d"]);
    assert_eq!(
        said.json()["runs"][0]["cases"][0]["other_groups"],
        serde_json::json!(["firsts", "all"])
    );
    folder.casejudge(&["run", "s", "-c", "cat"]).says("0/1 points, requires b");
    scores_agree_everywhere(&folder, "s", 26.0);
}

#[test]
fn links_and_copies_in_other_groups_are_judged_once() {
    let folder = Folder::new();
    folder.case("s/a/1", "1", "1").case("s/b/copy", "1", "1").case("s/b/other", "1", "2");
    for end in ["in", "out"] {
        std::os::unix::fs::symlink(format!("../a/1.{end}"), folder.path(format!("s/b/link.{end}")))
            .unwrap();
    }
    // Each run prints something else, and a failure quotes it.
    folder.script("program", "echo run$(od -An -N8 -tu8 /dev/urandom | tr -d ' ')");
    let distinct_runs = || {
        let json = folder.judge(&["s", "program", "-j", "4"]).gives("WA WA WA WA").json();
        let cases = json["runs"][0]["cases"].as_array().unwrap().iter();
        let outputs = cases.map(|case| case["detail"]["diff"]["actual"]["text"].to_string());
        std::collections::HashSet::<_>::from_iter(outputs).len()
    };
    assert_eq!(distinct_runs(), 4);
    folder.write("s/problem.toml", group("a", 1, "") + &group("b", 1, ""));
    assert_eq!(distinct_runs(), 2);
}
