//! Mistakes, descriptions, marks by hand, `--reveal` and `--grace`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Folder, Said, has};

fn grade(folder: &Folder, flags: &[&str]) -> Said {
    folder.casejudge(&[&["grade", "lab", "class", "--out", "out"], flags].concat())
}

/// Returns each mistake's students, joined by spaces, and its case.
fn mistakes(folder: &Folder) -> Vec<(String, String)> {
    let results: Value = serde_json::from_str(&folder.read("out/results.json")).unwrap();
    let of_mistake = |mistake: &Value| {
        let ids = BTreeSet::from_iter(
            mistake["students"].as_array().unwrap().iter().map(|id| id.as_str().unwrap()),
        );
        (Vec::from_iter(ids).join(" "), mistake["case"].as_str().unwrap().to_owned())
    };
    results["mistakes"].as_array().unwrap().iter().map(of_mistake).collect()
}

/// Ways to print the mean of the positive numbers `xs`, rounded down, or 0 if there are none. Each
/// row is one mistake.
const MISTAKES: [[&str; 3]; 10] = [
    [
        "print('Enter numbers:', mean(pos))",
        "print('Please type them'); print(mean(pos))",
        "print(f'Numbers? {mean(pos)}')",
    ],
    [
        "print('debug', xs); print(mean(pos))",
        "print('total', sum(xs)); print(mean(pos))",
        "print(mean(pos)); print('n is', xs)",
    ],
    ["print(mean(xs))", "print(sum(xs) // len(xs))", "print(mean([x for x in xs if x or True]))"],
    [
        "print(mean([x for x in xs if x >= 0]))",
        "print(mean([x for x in xs if not x < 0]))",
        "print(mean([x for x in xs if x > -1]))",
    ],
    [
        "print(sum(pos) // len(pos))",
        "print(int(sum(pos) / len(pos)))",
        "print(divmod(sum(pos), len(pos))[0])",
    ],
    ["print(float(mean(pos)))", "print('%.2f' % mean(pos))", "print(mean(pos) * 1.0)"],
    [
        "print(sum(pos) // len(xs))",
        "print(int(sum(pos) / len(xs)))",
        "print(mean([max(x, 0) for x in xs]))",
    ],
    [
        "print(mean(pos[1:]))",
        "print(mean([pos[i] for i in range(1, len(pos))]))",
        "del pos[:1]; print(mean(pos))",
    ],
    ["print(mean(positive))", "print(average(pos))", "pritn(mean(pos))"],
    ["print(mean(pos)", "print((mean(pos))", "x = (mean(pos)"],
];

#[test]
fn a_class_of_200_falls_into_its_ten_mistakes() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.case("lab/long", "8 1 0 -4 12 3 -9\n", "6\n").case("lab/short", "4 9\n", "6\n");
    folder.case("lab/none", "-1 -8\n", "0\n").case("lab/hidden/zero", "0 7\n", "7\n");
    let start = "xs = [int(x) for x in input().split()]\npos = [x for x in xs if x > 0]\n\
                 mean = lambda ys: sum(ys) // len(ys) if ys else 0\n";
    let mut planted = vec![Vec::new(); MISTAKES.len()];
    for student in 100..300 {
        let line =
            MISTAKES.get(student % 12).map_or("print(mean(pos))", |ways| ways[student / 12 % 3]);
        folder.write(format!("class/{student}/main.py"), format!("{start}{line}\n"));
        planted.get_mut(student % 12).into_iter().for_each(|ids| ids.push(student.to_string()));
    }
    grade(&folder, &["--no-diagnose"])
        .exits(0)
        .says("The largest of 10 shared mistakes:\n  17 students: ");
    let found = mistakes(&folder);
    let examples = planted
        .iter()
        .map(|ids| found.iter().find(|(own, _)| *own == ids.join(" ")).map(|own| &*own.1));
    let expected =
        "short short none long none short long short short hidden/zero".split(' ').map(Some);
    assert_eq!(Vec::from_iter(examples)[..9], Vec::from_iter(expected)[..9], "{found:?}");
    assert!(found.iter().any(|(own, _)| *own == planted[9].join(" ")));
    assert!(found.is_sorted_by_key(|(ids, _)| std::cmp::Reverse(ids.len())));
    let again = folder.casejudge(&["report", "out/results.json", "--json", "-"]);
    assert_eq!(again.json()["mistakes"].as_array().unwrap().len(), 10);
}

#[test]
fn a_program_with_two_mistakes_is_in_both_groups() {
    let folder = Folder::new();
    (1..=3).for_each(|number| {
        _ = folder.case(&format!("lab/{number}"), format!("{number}\n"), format!("{number}\n"))
    });
    for (student, script) in
        [("a", "s/1/7/"), ("b", "y/1/7/"), ("c", "s/2/8/"), ("d", "y/2/8/"), ("e", "y/12/78/")]
    {
        folder.script(&format!("class/{student}.sh"), &format!("sed {script}"));
    }
    grade(&folder, &[]).exits(0);
    assert_eq!(mistakes(&folder), [("a b e".into(), "1".into()), ("c d e".into(), "2".into())]);
}

#[test]
fn a_description_reaches_students_and_the_rest_of_a_hidden_case_only_when_revealed() {
    let folder = Folder::new();
    folder.case("lab/open", "1\n", "2\n").write("lab/open.desc", "Small\nnumbers");
    folder.case("lab/hidden/x", "777001\n", "777002\n").write("lab/hidden/x.desc", "Large numbers");
    folder.case("lab/hidden/same", "5\n", "5\n").write("lab/hidden/same.desc", "Passes");
    folder.script("class/a.sh", "cat");
    for (flags, is_revealed) in [(&[][..], false), (&["--reveal"], true), (&[], false)] {
        grade(&folder, flags).exits(0);
        let feedback = folder.read("out/feedback/a.txt");
        assert!(
            feedback.contains("tests: Small numbers") && feedback.contains("Large numbers"),
            "{feedback}"
        );
        assert!(
            !feedback.contains("Passes") && feedback.contains("777002") == is_revealed,
            "{feedback}"
        );
    }
    folder.casejudge(&["export", "lab", "--to", "handout", "--out", "handout"]).exits(0);
    let readme = folder.read("handout/README.md");
    assert!(readme.contains("casejudge run") && readme.contains("2 hidden cases"), "{readme}");
    folder.casejudge(&["run", "handout", "class/a.sh"]).says("tests: Small numbers");
}

#[test]
fn a_description_changes_no_verdict() {
    let folder = Folder::new();
    folder.case("lab/1", "a\n", "b \n").write("lab/1.run", "./tool").write("lab/1.desc", "Copies");
    folder.script("tool", "tr a b").judge(&["lab", "tool"]).gives("AC");
}

#[test]
fn only_a_visible_unit_tests_docstring_describes_it() {
    let test = |name: &str, text: &str| {
        format!("    def test_{name}(self):\n        '''{text}'''\n        assert m.X\n")
    };
    let tests = format!(
        "import m, unittest\nclass T(unittest.TestCase):\n{}{}",
        test("a", "Is true"),
        test("hidden", "777001")
    );
    let folder = Folder::new();
    folder.write("lab/test_m.py", tests).write("class/a/m.py", "X = 0");
    if has("python3") {
        grade(&folder, &[]).exits(0);
        let feedback = folder.read("out/feedback/a.txt");
        assert!(feedback.contains("tests: Is true") && !feedback.contains("777001"), "{feedback}");
    }
}

#[test]
fn a_manual_exercise_is_blank_until_it_is_given_a_mark() {
    let folder = Folder::new();
    folder.case("lab/code/1", "1\n", "1\n").write("lab/code/problem.toml", "points = 7.5");
    folder
        .write("lab/style/problem.toml", "manual = true\npoints = 2.5")
        .script("class/a.sh", "cat");
    grade(&folder, &[]).exits(0).says("1 student to mark by hand");
    assert!(folder.read("out/grades.csv").contains("a,a,,10,AC,"));
    grade(folder.write("marks.csv", "id,exercise,score\na,style,2"), &["--adjust", "marks.csv"])
        .exits(0);
    assert!(folder.read("out/grades.csv").contains("a,a,9.5,10,AC,"));
    assert!(folder.read("out/feedback/a.txt").contains("style: 2/2.5"));
    folder.judge(&["lab", "class/a.sh"]).exits(0).gives("AC");
    folder.judge(&["lab/style", "class/a.sh"]).exits(2).says("is marked by hand");
    grade(folder.case("lab/style/1", "", ""), &[]).exits(2).says("has no cases");
    grade(folder.write("lab/style/problem.toml", "manual = true"), &[]).exits(2).says("points = 5");
}

#[test]
fn lateness_within_the_grace_is_none() {
    let folder = Folder::new();
    folder.case("lab/1", "1\n", "1\n");
    for (student, minute) in [("a", 15), ("b", 16)] {
        folder.script(
            &format!("class/Lab_{student}_attempt_2026-03-02-12-{minute}-00_main.sh"),
            "cat",
        );
    }
    let flags = ["--due", "2026-03-02 12:00", "--late-penalty", "10", "--grace", "15m"];
    for flags in [&flags[..], &[]] {
        grade(&folder, flags).exits(0).says("Up to 15m late is on time");
        let table = folder.read("out/grades.csv");
        assert!(table.contains(",a,100,") && table.contains(",b,90,"), "{table}");
    }
    grade(&folder, &["--grace", "15"]).exits(2).says("such as 15m");
}
