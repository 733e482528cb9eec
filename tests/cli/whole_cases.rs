//! Cases with arguments, data files, a shell line, and expected exit code, stderr and files.

use crate::machines::{SANDBOXES, each};
use crate::support::{BINARY, Folder, Said, has, repository};

fn suite(files: &[(&str, &str)], program: &str) -> Folder {
    let folder = Folder::new();
    for (name, content) in files {
        folder.write(format!("tests/{name}"), content);
    }
    folder.script("tool", program);
    folder
}

fn judged(files: &[(&str, &str)], program: &str) -> Said {
    suite(files, program).judge(&["tests", "tool"])
}

#[test]
fn a_case_gets_its_arguments_and_files() {
    let files = [
        ("a.args", "-n 'two words' \"\"\r\n"),
        ("a.out", "[-v][-n][two words][]\n"),
        ("b.files/.rc", "hidden "),
        ("b.files/deep/1.in", "deep "),
        ("b.expected", "[-v]\nhidden deep shared"),
        ("words.in", "shared"),
        ("problem.toml", "args = '-v'\nfiles = ['words.in']"),
    ];
    let program = "printf '[%s]' \"$@\"; echo; [ ! -e .rc ] || cat .rc deep/1.in words.in";
    judged(&files, program).gives("AC AC").exits(0).never_says("warning");
    let said = judged(&files, "echo no");
    assert_eq!(
        said.json()["runs"][0]["cases"][0]["detail"]["command"],
        "./tool -v -n 'two words' ''"
    );
}

#[test]
fn exit_codes_are_expected_by_file_or_by_setting() {
    for (expected, program, verdict) in [
        ("3\n", "exit 3", "AC"),
        ("3", "exit 0", "WA"),
        ("3", "exit 4", "WA"),
        ("0", "exit 4", "RE"),
        ("nonzero", "exit 4", "AC"),
        ("nonzero", "exit 0", "WA"),
        ("any", "exit 9", "AC"),
        ("any", "kill -SEGV $$", "RE"),
        ("139", "kill -SEGV $$", "RE"),
        ("any", "echo MemoryError >&2; exit 1", "AC"),
        ("3", "echo chatter; exit 3", "WA"),
    ] {
        judged(&[("1.in", ""), ("1.rc", expected)], program).gives(verdict);
        let folder = suite(&[("1.in", ""), ("1.out", "")], program);
        folder.judge(&["tests", "tool", "--exit-code", expected]).gives(verdict);
        let line = ("1.run", "true; ./tool | cat; exit ${PIPESTATUS[0]}");
        judged(&[line, ("1.rc", expected)], program).gives(verdict);
    }
    judged(&[("1.in", ""), ("1.rc", "2")], "true").says("1.rc: exited with code 0, but code 2");
    judged(&[("1.in", ""), ("1.rc", "two")], "true").exits(2).says("tests/1.rc: give an exit code");
    suite(&[("1.args", "")], "true").judge(&["tests", "tool", "--exit-code", "any"]).gives("NA");
}

const ALL_WRONG: [(&str, &str); 6] = [
    ("1.args", "'<b>'"),
    ("1.out", "out-wanted\n"),
    ("1.err", "err-wanted\n"),
    ("1.rc", "2"),
    ("1.after/sub/made.txt", "file-wanted\n"),
    ("1.after/missing.txt", ""),
];

#[test]
fn every_report_shows_the_command_and_each_miss() {
    let folder = suite(&ALL_WRONG, "echo a; echo b >&2; mkdir sub; echo c > sub/made.txt");
    std::fs::create_dir(folder.path("class")).unwrap();
    std::fs::copy(folder.path("tool"), folder.path("class/a.sh")).unwrap();
    folder.casejudge(&["grade", "tests", "class", "--out", "graded"]).exits(0);
    let mut reports = vec![folder.read("graded/feedback/a.txt")];
    reports.push(folder.casejudge(&["run", "tests", "tool"]).exits(1).stdout.clone());
    for flag in ["--json", "--junit", "--markdown", "--html", "--gradescope"] {
        folder.casejudge(&["run", "tests", "tool", flag, "report"]).exits(1);
        reports.push(folder.read("report"));
    }
    for report in reports {
        for text in ["1.out", "1.err", "1.rc", "1.after/missing.txt", "./"] {
            assert!(report.contains(text), "{text} is not in\n{report}");
        }
        // Once in the message, and once in the diff.
        assert!(report.matches("wanted").count() >= 6, "a diff is not in\n{report}");
    }
}

#[test]
fn a_stray_file_names_what_turns_it_off() {
    let folder = suite(&[("1.in", ""), ("1.out", ""), ("1.err", "old\n")], "true");
    folder.judge(&["tests", "tool"]).gives("WA").says("ignore_stderr");
    folder.judge(&["tests", "tool", "--ignore-stderr"]).gives("AC");
    folder.write("tests/problem.toml", "ignore_stderr = true").write("tests/1.rc", "1");
    folder.judge(&["tests", "tool"]).gives("WA").says("ignore_files = \\\"*.rc\\\"");
    folder.judge(&["tests", "tool", "--ignore-files", "*.rc"]).gives("AC");
}

#[test]
fn the_other_spellings_pair_and_expected_wins() {
    let files = [
        ("a.stdin", "1"),
        ("a.stdout", "1"),
        ("b.input", "2"),
        ("b.output", "2"),
        ("b.stderr", ""),
        ("c.in", "3"),
        ("c.expected", "3"),
        ("c.out", "999"),
        ("d.in", "4"),
        ("d.out", "4"),
        ("d.output", "999"),
    ];
    judged(&files, "cat").gives("AC AC AC AC").says("tests/c.out").says("tests/d.output");
}

#[test]
fn any_file_can_be_an_input_and_be_passed_by_name() {
    let toml = ("problem.toml", "inputs = '*.lox'\nargs = 'run {input}'");
    let files = [toml, ("x/a.lox", "A"), ("x/a.expected", "run a.lox A\n"), ("b.lox", "B")];
    let folder = suite(&files, "echo $1 $2 $(cat $2 -)");
    folder.judge(&["tests", "tool"]).gives("NA AC");
    folder.write("tests/b.lox.out", "run b.lox B\n").judge(&["tests", "tool"]).gives("AC AC");
    folder.judge(&["tests", "tool", "--inputs", "*.lisp"]).exits(2).says("*.lisp");
}

#[test]
fn a_shell_line_finds_the_program_and_the_data_but_no_answer() {
    let files = [
        ("1.run", "./wcat tests/1.in tests/extra.in | tr a-z A-Z; ls tests\n"),
        ("1.in", "one\n"),
        ("1.out", "ONE\nEXTRA\n1.in\nextra.in\nshared.txt\n"),
        ("2.pre", "echo noise; cp tests/2.in tests-out/copy"),
        ("2.run", "./wcat tests-out/copy > tests-out/2.other; cat"),
        ("2.in", "two\n"),
        ("2.other", "two\n"),
        ("3.run", "./wcat"),
        ("3.in", "three\n"),
        ("3.out", "three\n"),
        ("extra.in", "extra\n"),
        ("shared.txt", ""),
        ("solution.c", ""),
    ];
    let folder = suite(&files, "cat \"$@\"");
    for place in ["tests", "."] {
        folder.judge(&[place, "tool"]).gives("AC AC AC").never_says("warning");
    }
    folder.judge(&["tests", "-c", "cat"]).gives("AC AC AC");
    folder.judge(&["tests", "-c", "true"]).gives("WA WA WA").says("./wcat tests/1.in");
    let files = [("1.run", "./tool | diff - 1.out"), ("1.out", "x")];
    judged(&files, "echo x").gives("RE").says("names the answer tests/1.out");
    judged(&[("1.run", "./a; ./b"), ("1.rc", "0")], "true").gives("JE").says("./a and ./b");
}

#[test]
fn a_shell_line_may_name_the_source() {
    if has("python3") {
        let folder = suite(&[("1.run", "python3 sol.py 1; ./sol 2"), ("1.out", "1\n2\n")], "");
        folder
            .write("sol.py", "import sys\nprint(sys.argv[1])")
            .judge(&["tests", "sol.py"])
            .gives("AC");
    }
}

#[test]
fn osteps_tests_are_compared_byte_for_byte() {
    let files = [("1.run", "./tool"), ("1.desc", "a line"), ("1.out", "a\n"), ("1.rc", "0")];
    judged(&files, "printf a").gives("WA");
    judged(&files, "echo a").gives("AC");

    let folder = Folder::new();
    folder.write("grep/tests/1.run", "./grep tests/1.in").write("grep/tests/1.desc", "");
    folder.write("grep/tests/2.run", "./grep").write("grep/tests/2.rc", "0");
    folder.case("grep/tests/1", "a\n", "a\n").write("grep/tests/1.stdin", "unused");
    folder
        .script("tool", "cat \"$@\" -")
        .judge(&["grep", "tool"])
        .gives("AC AC")
        .never_says("warning");
}

#[test]
fn expected_files_cannot_be_read_or_linked_to() {
    each(SANDBOXES, |machine| {
        let expected = machine.path("suite/1.after/made");
        machine.folder.write("suite/1.args", "").write("suite/1.after/made", "secret\n");
        for deed in [format!("cat {expected} > made"), format!("ln -s {expected} made")] {
            machine.folder.script("cheat", &format!("{deed}; true"));
            machine.judge(&["suite", "cheat"]).gives("WA");
        }
        machine.folder.script("honest", "echo secret > made");
        machine.judge(&["suite", "honest"]).gives("AC");
        machine.folder.write("suite/2.run", "./honest && cat made").write("suite/2.out", "secret");
        machine.judge(&["suite", "honest"]).gives("AC AC");
    });
}

#[test]
fn checkers_and_interactors_judge_the_answer_and_the_rest_still_counts() {
    let folder = suite(&[("1.args", "5"), ("1.out", "x"), ("1.err", "5")], "echo 5; echo $1 >&2");
    folder.script("five", "grep -q 5 $2").script("hear", "read n; [ $n = 5 ]");
    for tool in [["--checker", "five"], ["--interactor", "hear"]] {
        let arguments = [&["tests", "tool", "--protocol", "simple"], &tool[..]].concat();
        folder.write("tests/1.err", "5").judge(&arguments).gives("AC");
        folder.write("tests/1.err", "6").judge(&arguments).gives("WA").says("1.err");
    }
}

#[test]
fn a_change_to_any_part_is_judged_again() {
    let folder = suite(&[("1.args", "a"), ("1.out", "a")], "");
    folder.script("class/a.sh", "echo $1");
    let grade = || folder.casejudge(&["grade", "tests", "class", "--out", "graded"]);
    grade().says("1 to judge");
    for (file, content) in [
        ("1.args", "b"),
        ("1.rc", "1"),
        ("1.err", ""),
        ("1.files/x", ""),
        ("1.after/x", ""),
        ("data", ""),
        ("problem.toml", "files = 'data'"),
        ("data", "more"),
        ("problem.toml", "args = '-v'"),
        ("problem.toml", "exit_code = 3"),
    ] {
        folder.write(format!("tests/{file}"), content);
        let is_used = file != "data" || !content.is_empty();
        grade().says(if is_used { "1 to judge" } else { "0 to judge" });
        grade().says("0 to judge");
    }
}

#[test]
fn verify_tells_cases_apart_by_all_that_they_are_given() {
    let files = [("1.args", "a"), ("1.out", "a"), ("2.args", "b"), ("2.out", "b")];
    let folder = suite(&files, "echo $1");
    folder.casejudge(&["verify", "tests", "--reference", "tool"]).exits(0);
    folder.write("tests/3.args", "b").write("tests/3.out", "b");
    folder.casejudge(&["verify", "tests"]).exits(1).says("2, 3 have the same input");
}

/// The judge judges its own command line. It makes sandboxes of its own, so it runs outside one.
#[test]
fn casejudge_passes_its_own_suite() {
    let suite = repository("tests/command_line");
    Folder::new().casejudge(&["run", &suite, BINARY, "--no-sandbox", "--strict"]).exits(0);
    let said = Folder::new().judge(&[&suite, "-c", "true"]);
    // Only `compare-equal` expects no more than silence.
    assert_eq!(said.json()["runs"][0]["passed"], 1);
}
