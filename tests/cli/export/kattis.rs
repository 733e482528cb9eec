//! `--to kattis`. A package is read back, and must judge programs as its suite does.

use super::{export, with_secrets};
use crate::support::{Folder, has, repository};

/// Returns each command's score, or its verdict if the problem is not scored.
fn outcomes(folder: &Folder, suite: &str, commands: &[&str], field: &str) -> String {
    let commands = commands.iter().flat_map(|command| ["-c", command]);
    let json = folder.judge(&Vec::from_iter([suite].into_iter().chain(commands))).json();
    let runs = json["runs"].as_array().unwrap().iter();
    Vec::from_iter(runs.map(|run| run[field].to_string().replace('"', ""))).join(" ")
}

#[track_caller]
fn both_give(folder: &Folder, commands: &[&str], field: &str, expected: &str) {
    let _ = std::fs::remove_dir_all(folder.path("p"));
    export(folder, "s", "kattis", "p").exits(0);
    for suite in ["s", "p"] {
        assert_eq!(outcomes(folder, suite, commands, field), expected, "{suite}");
    }
}

#[test]
fn comparisons_stay_as_strict_as_they_were() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.case("s/a case", "1.0 a\r\nb\r\n", "1.0 a\nb\n");
    let commands = ["cat", "sed 's/$/ /'", "xargs", "tac", "tr a A", "sed s/0/01/", "tr -d '\\r'"];
    for (settings, verdicts) in [
        ("compare = 'lines'", "AC AC WA WA WA WA AC"),
        ("compare = 'exact'", "WA WA WA WA WA WA AC"),
        ("compare = 'unordered'\nignore_case = true", "AC AC WA AC AC WA AC"),
        ("tolerance = 0.1", "AC AC AC WA WA AC AC"),
    ] {
        folder.write("s/problem.toml", settings);
        both_give(&folder, &commands, "verdict", verdicts);
    }
}

#[test]
fn a_binary_answer_stays_exact() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.case("s/1", "\0\r\n", "\0\r\n");
    both_give(&folder, &["cat", "tr -d '\\r'"], "verdict", "AC WA");
    folder.write("s/problem.toml", "compare = 'tokens'");
    folder.casejudge(&["export", "s", "--to", "kattis", "--out", "tokens"]).exits(2).says("binary");
}

#[test]
fn groups_give_the_same_scores() {
    let folder = Folder::new();
    with_secrets(&folder, "s", "compare = 'tokens'");
    folder.case("s/sample", "9\n", "9\n");
    both_give(&folder, &["cat", "echo 1", "tr 129 x", "true"], "score", "100.0 15.0 70.0 0.0");
    assert!(folder.path("p/data/sample/sample.ans").exists());
}

#[test]
fn shared_cases_and_required_groups_give_the_same_scores() {
    let folder = Folder::new();
    let groups = "compare = 'tokens'\n[[group]]\nname = '1'\npoints = 0\n\
        [[group]]\nname = '2'\npoints = 1\nrequires = ['1']\n\
        [[group]]\nname = 'late'\ncases = ['3', '4']\npoints = 10\nscoring = 'each'\nrequires = ['2']\n\
        [[group]]\nname = 'odd'\ncases = ['1', '3']\npoints = 100";
    folder.write("s/problem.toml", groups);
    for name in ["1", "2", "3", "4"] {
        folder.case(&format!("s/{name}"), format!("{name}\n"), format!("{name}\n"));
    }
    let commands = ["cat", "tr 1 x", "tr 2 x", "tr 3 x", "tr 4 x"];
    both_give(&folder, &commands, "score", "111.0 0.0 100.0 6.0 106.0");
    assert!(folder.path("p/data/sample/1.in").exists());
}

#[test]
fn provided_files_become_included_code() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("s/problem.toml", "provide = ['main.py']").case("s/1", "2\n", "4\n");
    folder.write("s/main.py", "import task\nprint(task.twice(int(input())))");
    folder.write("mine/task.py", "def twice(n): return 2 * n");
    export(&folder, "s", "kattis", "p").exits(0);
    folder.write("p/data/sample/1.in", "3\n").write("p/data/sample/1.ans", "6\n");
    folder.judge(&["p", "mine/task.py"]).gives("AC AC");
    export(&folder, "p", "handout", "h").exits(2).says("include");
    folder.casejudge(&["export", "p", "--to=handout", "--out=h", "--allow-shared"]).exits(0);
    folder.judge(&["h", "mine/task.py"]).gives("AC");
}

#[test]
fn a_wrapped_checker_gives_the_same_credit() {
    if !has("python3") {
        return;
    }
    let groups = "[[group]]\nname = 'a'\npoints = 8\nscoring = 'each'\n[[group]]\nname = 'b'\n\
        points = 20\nscoring = 'min'\n[[group]]\nname = 'c'\npoints = 100";
    for (protocol, script, scores) in [
        ("testlib", "echo points $(cat $2) >&2; exit 7", "128.0 14.0 0.0"),
        ("cms", "cat $3", "128.0 14.0 0.0"),
        ("kattis", "cat >$3/score.txt; exit 42", "128.0 14.0 0.0"),
        ("simple", "cmp $2 $3", "128.0 0.0 0.0"),
    ] {
        let folder = Folder::new();
        for case in ["s/a/1", "s/a/2", "s/b/1", "s/c/1"] {
            folder.case(case, "1\n", "1\n");
        }
        folder.write(
            "s/problem.toml",
            format!("checker = 'c.sh'\nprotocol = '{protocol}'\n{groups}"),
        );
        folder.script("s/c.sh", script);
        both_give(&folder, &["cat", "echo 0.5", "echo 0"], "score", scores);
    }
}

#[test]
fn a_wrapped_interactor_gives_the_same_verdicts() {
    if !has("python3") {
        return;
    }
    for (protocol, script) in [
        ("simple", "cat $1; read -r line; [ \"$line\" = 7 ]"),
        ("cms", "cat >$2; read -r line <$1; [ \"$line\" = 7 ] && echo 1 || echo 0"),
    ] {
        let folder = Folder::new();
        folder.write("s/problem.toml", format!("interactor = 'i.sh'\nprotocol = '{protocol}'"));
        folder.write("s/1.in", "7\n").script("s/i.sh", script);
        both_give(&folder, &["head -n1", "sed s/7/8/;q"], "verdict", "AC WA");
    }
}

#[test]
fn a_compiled_checker_and_a_validator_are_wrapped_with_their_files() {
    if !has("python3") || !has("gcc") {
        return;
    }
    let folder = Folder::new();
    folder.write("s/problem.toml", "checker = 'c.c'\nprotocol = 'simple'\nvalidator = 'v.sh'");
    folder.write("s/rule.h", "#define RIGHT '7'\n").script("s/v.sh", "grep -q 7");
    let checker = "#include <stdio.h>\n#include \"rule.h\"\n\
        int main(int n, char **a) { return fgetc(fopen(a[2], \"r\")) != RIGHT; }";
    folder.write("s/c.c", checker).case("s/good", "7\n", "7\n").case("s/bad", "77 8\n", "7\n");
    both_give(&folder, &["cat", "echo 8"], "verdict", "AC WA");
    folder.casejudge(&["verify", "p"]).never_says("refuses it");
    folder.write("p/data/secret/bad.in", "8\n");
    folder.casejudge(&["verify", "p"]).exits(1).says("refuses it");
}

#[test]
fn the_puzzles_become_a_package_each() {
    if !has("python3") || !has("g++") {
        return;
    }
    let folder = Folder::new();
    export(&folder, &repository("cases"), "kattis", "all.zip").exits(0).says("no validator");
    export(&folder, &repository("cases/flood"), "kattis", "flood").exits(0);
    let solution = "flood/submissions/accepted/bfs.cpp";
    folder.judge(&["all.zip", solution, "--filter", "flood/data/secret/edge-tallest"]).gives("AC");
    assert!(folder.path("flood/submissions/wrong_answer/steps_into_flood.py").exists());
    assert_eq!(folder.read("flood/.timelimit"), "1\n");
}

#[test]
fn what_the_format_lacks_is_refused_by_name() {
    for (file, content, name) in [
        ("problem.toml", "compare = 'regex'", "the comparison `regex`"),
        ("problem.toml", "input_file = 'a.txt'", "the setting `input_file`"),
        ("problem.toml", "args = '-v'", "the setting `args`"),
        ("problem.toml", "build = 'make'", "the setting `build`"),
        ("1.run", "true", "the shell line of the case 1"),
        ("1.rc", "3", "the exit code of the case 1"),
        ("1.err", "", "standard error of the case 1"),
        ("2.in", "", "the missing answer of the case 2"),
    ] {
        let folder = Folder::new();
        folder.case("s/1", "1\n", "1\n").write(format!("s/{file}"), content);
        export(&folder, "s", "kattis", "p").exits(2).says(name);
    }
}

#[test]
fn a_generator_that_is_left_out_goes_by_its_name_in_the_suite() {
    let folder = Folder::new();
    let files = [
        ("problem.toml", "generator = 'g.sh'"),
        ("g.sh", "#!/bin/sh"),
        ("1.in", ""),
        ("1.out", ""),
    ];
    crate::discovery::write_zip(&folder, "s.zip", &files);
    export(&folder, "s.zip", "kattis", "p").exits(0).says("the generator g.sh");
}

#[test]
fn an_example_that_scores_nothing_passes_verify() {
    if has("python3") {
        let folder = Folder::new();
        folder.write("s/problem.toml", "[[group]]\nname = '1'\npoints = 5").case("s/1", "1", "1");
        folder.write("s/submissions/accepted/a.py", "print(1)");
        folder.write("s/submissions/wrong_answer/b.py", "print(2)");
        export(&folder, "s", "kattis", "p").exits(0);
        folder.casejudge(&["verify", "p"]).says("partially_accepted/b.py").never_says("must earn");
    }
}
