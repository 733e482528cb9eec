//! `casejudge make`, and suites that have a recipe in the place of cases.

use std::fs;

use crate::support::Folder;

const RECIPE: &str = "reference = \"double.sh\"\nvalidator = \"valid.sh\"\n
[[generate]]\nname = \"random/small\"\ncommand = \"gen.sh 10 {seed}\"\ncount = 3\n
[[generate]]\nname = \"large\"\ncommand = \"gen.sh 500 0\"\n";

fn suite() -> Folder {
    let folder = Folder::new();
    folder.write("s/problem.toml", RECIPE).write("s/typed.in", "7\n");
    folder.script("s/gen.sh", "echo $(($1 + $2))").script("s/valid.sh", "read n; [ $n -lt 1000 ]");
    folder.script("s/double.sh", "read n; echo $((n * 2))");
    folder.script("right.sh", "read n; echo $((n + n))");
    folder
}

fn made() -> Folder {
    let folder = suite();
    folder.casejudge(&["make", "s"]).exits(0);
    folder
}

fn files(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder.path("s")).sort_by_file_name().into_iter().flatten();
    let read = |it: walkdir::DirEntry| {
        (it.path().display().to_string(), fs::read(it.path()).unwrap_or_default())
    };
    entries.map(read).collect()
}

fn edit_recipe(folder: &Folder, old: &str, new: &str) {
    folder.write("s/problem.toml", folder.read("s/problem.toml").replace(old, new));
}

#[test]
fn a_recipe_is_judged_from_the_cache_and_nothing_changes() {
    let folder = suite();
    let before = files(&folder);
    let said = folder.judge(&["s", "right.sh"]);
    said.exits(0).gives("AC AC AC AC AC");
    assert_eq!(said.of_cases("name")[..3], ["large", "random/small-1", "random/small-2"]);
    folder.script("wrong.sh", "read n; [ $n = 12 ] || echo $((n + n))");
    folder.judge(&["s", "wrong.sh"]).exits(1).gives("AC AC WA AC AC");
    folder.casejudge(&["verify", "s"]).exits(0);
    folder.casejudge(&["run", "s", "right.sh", "--update"]).exits(2).says("casejudge make");
    assert!(files(&folder) == before);

    // What the cache holds is for these programs only.
    folder.script("s/double.sh", "read n; echo $((n * 3))");
    folder.judge(&["s", "right.sh", "--filter", "large"]).gives("WA");
    folder.script("s/gen.sh", "echo 0");
    folder.judge(&["s", "right.sh", "--filter", "large"]).gives("AC");
    folder.script("s/gen.sh", "exit 3");
    folder.judge(&["s", "right.sh"]).exits(2).says("cannot generate").says("gen.sh");
}

#[test]
fn programs_cannot_read_generated_answers() {
    let folder = suite();
    let cache = folder.path("open/cache");
    folder.write("open/note", "seen\n");
    let peek =
        format!("cd {}; cat note cache/*/*/*/large.out >&2; exit 1", folder.path("open").display());
    folder.script("peek.sh", &peek);
    let mut command = folder.command(&["run", "s", "peek.sh", "--allow-read", "open"]);
    command.args(["--filter", "large"]).env("CASEJUDGE_CACHE", &cache);
    let said = crate::support::Said::by(&mut command);
    let mut stored = walkdir::WalkDir::new(&cache).into_iter().flatten();
    assert!(stored.any(|it| it.file_name() == "large.out"));
    if !said.stderr.contains("sandbox level") {
        said.says("seen").never_says("1000");
    }
}

#[test]
fn it_makes_inputs_and_answers_and_then_only_what_changed() {
    let folder = suite();
    let before = files(&folder);
    folder.casejudge(&["make", "s", "--check"]).exits(1).says("9 files missing");
    assert!(files(&folder) == before);
    folder.casejudge(&["make", "s"]).exits(0).says("9 files added");
    let read = |name: &str| folder.read(&format!("s/{name}"));
    assert_eq!([read("random/small-3.in"), read("random/small-3.out")], ["13\n", "26\n"]);
    assert_eq!([read("large.out"), read("typed.out")], ["1000\n", "14\n"]);
    folder.casejudge(&["make", "s", "--check"]).exits(0);
    let mut again = folder.command(&["make", "s"]);
    crate::support::Said::by(again.env("CASEJUDGE_LOG", "debug")).exits(0).never_says(" ended: ");

    edit_recipe(&folder, "500 0", "400 0");
    folder.write("s/typed.in", "8\n");
    folder.casejudge(&["make", "s", "--check"]).exits(1).says("3 files out of date");
    folder.casejudge(&["make", "s"]).exits(0).says("3 files changed");
    assert_eq!([read("large.out"), read("typed.out")], ["800\n", "16\n"]);

    // Without its record, it knows its files by their bytes.
    fs::remove_file(folder.path("s/.casejudge-made.json")).unwrap();
    folder.casejudge(&["make", "s", "--check"]).exits(0);
}

#[test]
fn it_removes_only_what_it_made() {
    let folder = made();
    folder.case("s/random/own", "1\n", "any\n").write("s/random/small-2.in", "40\n");
    fs::remove_file(folder.path("s/typed.in")).unwrap();
    edit_recipe(&folder, "count = 3", "count = 1");
    folder.casejudge(&["make", "s", "--check"]).exits(1).says("3 files left over");
    folder.casejudge(&["make", "s"]).exits(0).says("3 files removed").says("small-2.in was edited");
    for gone in ["typed.out", "random/small-3.in", "random/small-3.out"] {
        assert!(!folder.path("s").join(gone).exists(), "{gone}");
    }
    assert_eq!(folder.read("s/random/own.out"), "any\n");
    assert_eq!(folder.read("s/random/small-2.out"), "80\n");
    folder.casejudge(&["make", "s", "--check"]).exits(0);
}

#[test]
fn it_overwrites_nothing_that_a_person_edited() {
    let folder = made();
    folder.write("s/large.in", "3\n").write("s/random/small-1.out", "mine\n");
    folder.write("s/typed.out", "mine\n").script("s/gen.sh", "echo $(($1 + $2 + 1))");
    folder.casejudge(&["make", "s"]).exits(1).says("by hand: large.in, random/small-1.out");
    let read = |name: &str| folder.read(&format!("s/{name}"));
    assert_eq!([read("large.in"), read("large.out"), read("typed.out")], ["3\n", "6\n", "mine\n"]);
    // The edited answer keeps the input that it is for.
    assert_eq!([read("random/small-1.in"), read("random/small-2.in")], ["11\n", "13\n"]);
    folder.casejudge(&["make", "s", "--check"]).exits(1);
}

#[test]
fn a_failure_leaves_each_case_whole() {
    let folder = made();
    edit_recipe(&folder, "500 0", "5000 0");
    folder.casejudge(&["make", "s"]).exits(1).says("large.in is invalid");
    edit_recipe(&folder, "5000 0", "600 0");
    folder.script("s/double.sh", "read n; [ $n != 600 ] && echo $((n * 2))");
    folder.casejudge(&["make", "s"]).exits(2).says("cannot make large.out: the reference");
    assert_eq!([folder.read("s/large.in"), folder.read("s/large.out")], ["500\n", "1000\n"]);
    folder.script("s/valid.sh", "read n; [ $n != 7 ]");
    folder.casejudge(&["make", "s", "--filter", "typed"]).exits(1).says("typed.in is invalid");
}

#[test]
fn it_changes_nothing_outside_the_suite() {
    let folder = suite();
    folder.write("elsewhere/note", "");
    std::os::unix::fs::symlink("../elsewhere", folder.path("s/random")).unwrap();
    folder.casejudge(&["make", "s"]).exits(2).says("out of the suite");
    assert_eq!(fs::read_dir(folder.path("elsewhere")).unwrap().count(), 1);
    let record = r#"{"files": {"../right.sh": {"content": "", "from": ""}}}"#;
    folder.write("s/.casejudge-made.json", record);
    folder.casejudge(&["make", "s"]).exits(2).says("is damaged");
}

#[test]
fn a_faulty_recipe_is_refused_by_its_line() {
    for (old, new, error) in [
        ("\"large\"", "\"../large\"", "line 10: `name`: give a path within"),
        ("\"large\"", "\"random/small-2\"", "makes random/small-2.in too"),
        ("gen.sh 500", "gone.sh 500", "\"gone.sh\" does not exist"),
        ("10 {seed}", "10 1", "would all be alike"),
        ("count = 3", "count = 20000", "at most 10000"),
        ("count = 3", "cuont = 3", "nearest known key is `count`"),
        ("500 0", "500 0 > x", "no shell reads it"),
    ] {
        let folder = suite();
        edit_recipe(&folder, old, new);
        folder.casejudge(&["make", "s"]).exits(2).says(error);
    }
}

#[test]
fn a_package_takes_a_recipe_too() {
    let folder = suite();
    folder.write("s/problem.yaml", "limits: {time_limit: 5}\n").write("s/data/sample/1.in", "1\n");
    folder.write("s/data/sample/1.ans", "2\n");
    edit_recipe(&folder, "random/small", "data/secret/small");
    folder.judge(&["s", "right.sh", "--filter", "data"]).exits(0).gives("AC AC AC AC");
    folder.casejudge(&["make", "s"]).exits(0);
    assert_eq!(folder.read("s/data/secret/small-1.ans"), "22\n");
}

#[test]
fn stress_takes_the_recipes_generator_or_one_with_arguments() {
    let folder = suite();
    folder.script("wrong.sh", "read n; [ $n = 13 ] || echo $((n + n))");
    let stress = |more: &[&str]| {
        let arguments = ["stress", "s", "wrong.sh", "--seed", "1", "--runs", "4"];
        folder.casejudge(&[&arguments, more].concat())
    };
    stress(&[]).exits(1).says("s-seed-3.in");
    stress(&["--generator", "s/gen.sh {seed} 11"]).exits(1).says("s-seed-2.in");
    stress(&["--generator", "s/gen.sh 9"]).exits(1).says("s-seed-4.in");
    edit_recipe(&folder, "reference", "generator = \"gen.sh 100\"\nreference");
    stress(&[]).exits(0);
}
