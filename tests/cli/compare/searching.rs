//! `contains`, `regex` and `unordered`, and the comparison that a CPH suite brings.

use super::compare;
use crate::support::Folder;

/// Each row is an answer, an output that passes and one that fails.
fn check(flags: &str, rows: &[(&str, &str, &str)]) {
    for (answer, right, wrong) in rows {
        for (output, code) in [(right, 0), (wrong, 1)] {
            let said = compare(answer, output, flags);
            assert_eq!(said.code, Some(code), "{answer:?} {output:?} {flags}: {said:?}");
        }
    }
}

#[test]
fn contains_finds_each_line_in_order_and_never_inside_a_word_or_number() {
    let rows = [
        ("5\n", "Enter n: The sum is 5.\n", "15 -5 +5 5.2 2.5 .5 5e3 1e-5 5th x_5\n"),
        ("5\n", "15, then...5", "Enter a number-5"),
        ("even\n", "7? uneven, 8? even!", "uneven evening"),
        ("caf\n", "caf", "café"),
        ("5\n", "합은 5입니다", "합은 15입니다"),
        ("1\n\n2\n", "a=1 b=2", "b=2 a=1"),
        ("1\n1\n", "1\n1\n", "1\n"),
        ("a b \r\n", "> a b", "a\nb"),
        ("", " \n", "anything"),
    ];
    check("--compare contains", &rows);
    check("--compare contains --ignore-case", &[("Yes\n", "Well? YES", "eyes")]);
    let rows =
        [("Area: 3.14cm\n", "r? Area: 3.1416cm.", "r? Area: 3.2cm"), ("2\n", "is 2.0.", "is -2")];
    check("--compare contains --abs-tolerance 0.01", &rows);
}

#[test]
fn regex_must_match_the_whole_output() {
    let rows = [
        ("took \\d+ ms\n", "took 12 ms\r\n", "took 12 ms\nmore\n"),
        ("a|ab\n", "ab", "abc"),
        ("a\n", "a\n", "a\n\n"),
        ("a.*\n", "a é\n", "a\nb\n"),
        ("(\\d\\n)+", "1\n2\n", "x\n1\n"),
        ("1+1\n", "111\n", "1+1\n"),
        (".*\\bé\n", "a é\n", "aé\n"),
        ("", "", "a"),
    ];
    check("--compare regex", &rows);
    check("--compare regex --ignore-case", &[("y(es)?\n", "YES\n", "no\n")]);
    compare(".*: 5\n", b"caf\xe9: 5\n", "--compare regex").exits(0);
    compare("1", "1", "--compare regex --tolerance 1").exits(2).says("tolerance");
}

#[test]
fn unordered_wants_the_same_lines_as_often() {
    let rows = [
        ("a\nb\nb\n", "b \r\na\nb\n\n", "a\na\nb\n"),
        ("a b\nc\n", "c\na b", "b a\nc\n"),
        ("\na\n", "a\n\n", "a\n"),
    ];
    check("--compare unordered", &rows);
    check("--compare unordered --ignore-case", &[("a\nB\n", "b\nA\n", "b\nB\n")]);
    check("--compare unordered --abs-tolerance 1", &[("1 9\n2 7\n", "1 8\n2 9\n", "1 9\n2 9\n")]);
}

#[test]
fn the_first_line_says_what_is_missing_and_where() {
    for (mode, answer, output, line) in [
        ("contains", "6\n", "", "line 1: expected 6, got no output"),
        ("contains", "", "hi\n", "line 1: expected no more output, got hi"),
        ("contains", "6\n", "n? 7\n", r#"line 1 of the answer: "6" is not in the output"#),
        ("contains", "Sum: 6\n", "n?\nSum: 7\n", r#"the nearest is line 2, "Sum: 7""#),
        ("contains", "5\n", "n? 15\n", r#"part of a longer word or number in line 1, "n? 15""#),
        (
            "contains",
            "a\nb\n",
            "b a\n",
            r#""b" is in the output, but not after the lines before it"#,
        ),
        (
            "regex",
            "a\nn=\\d\n",
            "a\nn=x\n",
            r#"line 2, column 3: "n=x" does not match the pattern"#,
        ),
        ("regex", "a\nb\n", "a\n", "line 2: the output ended before the pattern did"),
        ("unordered", "a1\nb1\n", "b2\na1\n", "line 1 (line 2 of the answer): expected b1, got b2"),
        ("unordered", "a\nb\n", "b\n", r#"line 1 of the answer: "a" is not in the output"#),
        ("unordered", "a\nb\n", "b\na\nb\n", r#"line 3: "b" is in the output too many times"#),
    ] {
        let said = compare(answer, output, &format!("--compare {mode}"));
        assert!(said.exits(1).stdout.lines().next().unwrap().ends_with(line), "{said:?}");
    }
}

#[test]
fn a_wrong_answer_names_the_mode_that_would_accept_it() {
    for (answer, output, given, flags) in [
        ("6\n", "Enter n: 6\n", "", "--compare contains"),
        ("yes\n", "Prime? YES\n", "", "--compare contains --ignore-case"),
        ("6\n", "Enter n:Area is:6.0\n", "", "--compare contains --tolerance 0"),
        ("a\nb\n", "b\na\n", "", "--compare unordered"),
        ("took \\d+ ms\n", "took 12 ms\n", "", "--compare regex"),
        ("1+1\n", "1+1\n", "--compare regex", "--compare lines"),
    ] {
        let said = compare(answer, output, given);
        said.exits(1).says(&format!("; {flags} would accept")).never_says("standard error");
        compare(answer, output, flags).exits(0);
    }
    compare("5\n", "\x1b[32m5\n", "--compare contains").exits(1).says("used for colour");
    compare("1.5\n", "125\n", "").exits(1).never_says("hint");
    compare("6\n7\n", "Enter n: 6\n8\n", "").says("comes before").never_says("would accept");
}

#[test]
fn a_suite_chooses_the_mode_and_a_broken_pattern_is_the_judges_error() {
    let folder = Folder::new();
    folder.write("suite/problem.toml", "compare = \"regex\"");
    folder.case("suite/1", "12\n", "\\d+\n").case("suite/2", "x\n", "\\d+\n");
    folder.case("suite/3", "a\n(b\n", "a\n(b\n");
    folder.script("cat", "cat");
    let said = folder.judge(&["suite", "./cat"]);
    said.gives("AC WA JE").says("not a valid regular expression: line 2, column 1: unclosed group");
}

#[test]
fn a_cph_suite_trims_each_line_unless_it_names_a_checker() {
    let folder = Folder::new();
    let tests = r#"[{"input": "\n  1\n\t2 \n", "output": "1\n2"}, {"input": "1  2", "output": "1 2"},
        {"input": "1.0", "output": "1"}]"#;
    folder.write("a.prob", format!(r#"{{"tests": {tests}, "customCheckerPath": "check.py"}}"#));
    folder.write("b.prob", format!(r#"{{"tests": {tests}, "customCheckerPath": " "}}"#));
    folder.script("cat", "cat");
    let run = |flags: &[&str]| folder.judge(&[flags, &["./cat"]].concat());
    run(&["a.prob"]).exits(2).says("check.py");
    run(&["b.prob"]).gives("AC WA WA");
    run(&["b.prob", "--compare", "lines"]).gives("WA WA WA").never_says("checker");
    run(&["b.prob", "--tolerance", "0"]).gives("AC AC AC");
}
