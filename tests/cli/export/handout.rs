//! `--to handout`

use std::fs;
use std::os::unix::fs::symlink;

use super::{MARKER, everything_in, export, with_secrets};
use crate::support::{Folder, has};

#[track_caller]
fn keeps_the_secret(folder: &Folder, out: &str) {
    let text = everything_in(&folder.path(out));
    assert!(!text.contains(MARKER), "{text}");
}

#[test]
fn it_runs_holds_no_secret_and_lists_what_it_left_out() {
    let folder = Folder::new();
    with_secrets(&folder, "all/one", "time_limit = 1.5\nmemory_limit = 64\ntolerance = 0.1");
    with_secrets(&folder, "all/two", "");
    let said = export(&folder, "all/one", "handout", "h");
    said.exits(0).says("1 hidden case: secret/1").says("reference: sol.sh").says("gen.sh");
    said.says("submissions/accepted/a.sh").says("1 other file: notes.md");
    keeps_the_secret(&folder, "h");
    let run = &folder.judge(&["h", "-c", "echo 1.05"]).gives("AC WA").json()["runs"][0];
    assert!(
        run["score"] == 15.0 && run["time_limit_ms"] == 1500.0 && run["memory_limit_kib"] == 65536
    );

    export(&folder, "all", "handout", "all.zip").exits(0).says("two: 1 hidden case");
    folder.judge(&["all.zip", "-c", "cat", "--strict"]).exits(0).gives("AC AC AC AC");
    export(&folder, "all.zip", "handout", "again").exits(0).never_says("Left out");
    keeps_the_secret(&folder, "again");
}

#[test]
fn a_visible_case_that_shares_with_a_hidden_one_is_left_out() {
    let folder = Folder::new();
    with_secrets(&folder, "s", "");
    folder.case("s/open/copy", format!("{MARKER}\r\n"), "x").write("s/open/link.out", "x");
    symlink("../secret/1.in", folder.path("s/open/link.in")).unwrap();
    folder.write("s/open/answer.in", "3\n").case("s/open/data", "4\n", "4\n");
    fs::hard_link(folder.path("s/secret/1.out"), folder.path("s/open/answer.out")).unwrap();
    symlink("../secret", folder.path("s/open/data.files")).unwrap();
    folder.write("s/open/line.run", "cat sol.sh").write("s/open/line.out", "x");
    let said = export(&folder, "s", "handout", "h");
    for case in ["copy", "link", "answer", "data", "line"] {
        said.exits(0).says(&format!("the case open/{case}: "));
    }
    keeps_the_secret(&folder, "h");
    folder.judge(&["h", "-c", "cat"]).gives("AC AC");

    let said = folder.casejudge(&["export", "s", "--to=handout", "--out=more", "--allow-shared"]);
    said.exits(0).says("with 6 cases").says("the case open/line: ");
}

#[test]
fn a_secret_that_every_case_would_get_is_refused() {
    for (settings, cause) in [
        ("files = ['sol.sh']", "the reference"),
        ("files = ['submissions']", "the example solution"),
        ("files = ['data']", "the hidden case secret/1"),
        ("checker = 'gen.sh'\nprotocol = 'simple'", "the generator"),
    ] {
        let folder = Folder::new();
        with_secrets(&folder, "s", settings);
        folder.write("s/data/words.txt", format!("{MARKER}\n"));
        export(&folder, "s", "handout", "h").exits(2).says(cause);
        assert!(!folder.path("h").exists());
    }
}

#[test]
fn data_that_lies_beside_shell_lines_is_not_handed_out_by_accident() {
    let folder = Folder::new();
    folder.write("s/problem.toml", "[[group]]\ncases = 'late*'\npoints = 1\nhidden = true");
    folder.write("s/early.run", "echo 1").write("s/early.out", "1\n").write("s/big.txt", MARKER);
    folder.write("s/late.run", "cat big.*").write("s/late.out", "x");
    export(&folder, "s", "handout", "h").exits(2).says("big.txt").says("--allow-shared");
}

#[test]
fn whole_cases_are_judged_alike() {
    let folder = Folder::new();
    folder.write("s/problem.toml", "inputs = '*.lox'\nfiles = ['lib']\nexit_code = 'any'");
    folder.write("s/lib/deep/words", "w\n").write("s/a.lox", "lox\n").write("s/a.args", "{input}");
    folder.write("s/a.expected", "a.lox\nlox\n").write("s/b.args", "lib/deep/words 'x y'");
    folder.write("s/b.files/x y", "z\n").write("s/b.out", "lib/deep/words\nw\nz\n");
    folder.write("s/c.args", "absent").write("s/c.rc", "nonzero").write("s/c.out", "absent\n");
    folder.write("s/c.err", "cat: absent: No such file or directory\n");
    folder.write("s/t/1.run", "./show t/1.in >made; cat before").write("s/t/1.in", "in\n");
    folder.write("s/t/1.pre", "echo b >before").write("s/t/1.out", "b\n");
    folder.write("s/t/1.after/made", "t/1.in\nin\n").script("show", "echo \"$1\"; cat \"$@\"");
    export(&folder, "s", "handout", "h.zip").exits(0);
    for suite in ["s", "h.zip"] {
        folder.judge(&[suite, "show", "--strict"]).exits(0).gives("AC AC AC AC");
        folder.judge(&[suite, "-c", "true"]).gives("WA WA WA WA");
    }
}

#[test]
fn a_checker_and_an_interactor_come_with_the_files_that_they_use() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    with_secrets(
        &folder,
        "s",
        "checker = '../tools/check.py'\ninteractor = '../talk'\nprotocol = 'simple'",
    );
    folder.write("tools/check.py", "import sys, rule\nsys.exit(rule.judge(*sys.argv[2:]))");
    folder.write("tools/rule.py", "def judge(a, b): return open(a).read() != open(b).read()");
    folder.write("tools/solve.py", MARKER);
    folder.script("talk/run", "cat \"$1\"; read -r line; echo \"$line\" >\"$2\"");
    export(&folder, "s", "handout", "h").exits(0).says("students can read");
    keeps_the_secret(&folder, "h");
    fs::remove_dir_all(folder.path("tools")).unwrap();
    folder.judge(&["h", "-c", "head -n1", "-c", "sed s/2/3/;q"]).gives("AC AC AC WA");
}

#[test]
fn other_formats_keep_their_way_of_judging_or_are_refused() {
    let folder = Folder::new();
    folder
        .write("p/problem.yaml", "validator_flags: float_tolerance 0.1")
        .write("p/.timelimit", "1");
    folder.write("p/data/sample/1.in", "1.05 A\n").write("p/data/sample/1.ans", "1 a\n");
    folder.write("p/data/secret/1.in", MARKER).write("p/data/secret/1.ans", MARKER);
    export(&folder, "p", "handout", "h").exits(0);
    folder.judge(&["h", "-c", "cat", "-c", "echo 2 a"]).gives("AC WA");

    folder.write("p/problem.yaml", "validation: custom\nvalidator_flags: 1.05");
    folder.script("p/output_validators/v/run", "grep -q \"$4\" && exit 42; exit 43");
    export(&folder, "p", "handout", "custom").exits(0);
    folder.judge(&["custom", "-c", "cat", "-c", "echo 1 a"]).gives("AC WA");
    keeps_the_secret(&folder, "h");
    keeps_the_secret(&folder, "custom");

    folder.write("c/.cph/a.prob", r#"{"tests": [{"input": "1", "output": "1"}]}"#);
    export(&folder, "c", "handout", "cph").exits(2).says("own comparison");
    folder.write("c/problem.toml", "compare = 'tokens'");
    export(&folder, "c", "handout", "cph").exits(0);
    folder.judge(&["cph", "-c", "cat"]).gives("AC");
}

#[test]
fn provided_files_are_handed_out_only_on_purpose() {
    let folder = Folder::new();
    with_secrets(&folder, "s", "provide = ['main.sh', 'more/.']");
    folder
        .script("s/main.sh", ". \"$(dirname \"$0\")/lib/rule.sh\"")
        .write("s/more/lib/rule.sh", "cat");
    export(&folder, "s", "handout", "h").exits(2).says("main.sh").says("--allow-shared");
    let said = folder.casejudge(&["export", "s", "--to=handout", "--out=h", "--allow-shared"]);
    said.exits(0).says("adds to submissions");
    keeps_the_secret(&folder, "h");
    folder
        .write("h/problem.toml", format!("run = 'sh main.sh'\n{}", folder.read("h/problem.toml")));
    folder.write("mine/own.sh", "true").judge(&["h", "mine", "--strict"]).gives("AC AC");
}

#[test]
fn groups_keep_their_shared_cases_and_what_they_require() {
    let folder = Folder::new();
    let groups = "[[group]]\nname = 'all'\ncases = '3'\npoints = 50\nhidden = true\n\
        [[group]]\nname = '1'\npoints = 1\nhidden = false\n\
        [[group]]\nname = '2'\npoints = 2\nhidden = false\nrequires = ['1', 'all']\n\
        [[group]]\nname = 'both'\ncases = ['1', '2']\npoints = 8\nscoring = 'each'\nhidden = false";
    folder.write("s/problem.toml", groups).case("s/3", MARKER, MARKER);
    folder.case("s/1", "1\n", "1\n").case("s/2", "2\n", "2\n");
    export(&folder, "s", "handout", "h").exits(0).says("that the group 2 requires all");
    keeps_the_secret(&folder, "h");
    let runs = &folder.judge(&["h", "-c", "cat", "-c", "echo 2", "--strict"]).json()["runs"];
    assert_eq!([&runs[0]["score"], &runs[0]["max_score"], &runs[1]["score"]], [11.0, 11.0, 4.0]);
}

#[test]
fn a_manager_is_kept_and_other_procedures_are_refused_by_name() {
    let folder = Folder::new();
    let settings = "interactor = 'm.sh'\nprotocol = 'cms'\n[manager]\nprocesses = 2";
    folder.write("s/problem.toml", settings).write("s/1.in", "7\n").script("s/m.sh", "echo 1");
    export(&folder, "s", "handout", "h").exits(0);
    assert!(folder.read("h/problem.toml").contains("processes = 2"));
    export(&folder, "s", "kattis", "out").exits(2).says("a manager of processes");

    let tests = r#"{"tests": [{"name": "a", "run": "true", "timeout": 1}]}"#;
    folder.write("repository/.github/classroom/autograding.json", tests);
    folder.write("p/problem.yaml", "problem_format_version: 2023-07-draft\ntype: multi-pass");
    folder.write("p/data/sample/1.in", "1\n").write("p/data/sample/1.ans", "1\n");
    folder.script("p/output_validator/run", "exit 42");
    for to in ["handout", "kattis"] {
        export(&folder, "repository", to, "out").exits(2).says("a student's own repository");
        export(&folder, "p", to, "out").exits(2).says("several passes");
    }
}

#[test]
fn the_generators_of_a_recipe_stay_out_though_their_visible_cases_go_in() {
    let folder = Folder::new();
    folder.write(
        "s/problem.toml",
        format!(
            "reference = 'sol.sh'\n[[generate]]\nname = 'open/a'\ncommand = 'tools/small.sh 7'\n\
             [[generate]]\nname = 'secret/a'\ncommand = 'tools/large.sh {MARKER}'\n\
             [[group]]\nname = 'open'\npoints = 1\n\
             [[group]]\nname = 'secret'\npoints = 1\nhidden = true\n"
        ),
    );
    folder.script("s/sol.sh", &format!("cat # {MARKER}"));
    folder.script("s/tools/small.sh", &format!("echo \"$1\" # {MARKER}"));
    folder.script("s/tools/large.sh", &format!("echo \"$1$1\" # {MARKER}"));
    export(&folder, "s", "handout", "out").exits(0).says("2 generators");
    keeps_the_secret(&folder, "out");
    assert_eq!(folder.read("out/open/a.in"), "7\n");
    folder.judge(&["out", "-c", "cat"]).gives("AC");

    // Nor does one get out as a data file of every case.
    folder.write("s/problem.toml", format!("files = 'tools'\n{}", folder.read("s/problem.toml")));
    export(&folder, "s", "handout", "other").exits(2).says("is also part of the generator");
}
