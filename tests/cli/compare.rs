//! `casejudge compare`: what passes, what the message says, and which hints come with it.

mod classroom;
mod searching;
mod vpl;

use std::io::Write;
use std::process::Stdio;

use crate::support::{Folder, Said};

fn compare(expected: impl AsRef<[u8]>, actual: impl AsRef<[u8]>, flags: &str) -> Said {
    let mut arguments = vec!["compare", "expected", "actual"];
    arguments.extend(flags.split_whitespace());
    Folder::new().write("expected", expected).write("actual", actual).casejudge(&arguments)
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn each_comparison_overlooks_what_it_should_and_no_more() {
    for (expected, actual, flags, code) in [
        ("1 2\n3\n", "1 2 \t\r\n3\n\n \n", "", 0),
        ("1\n", "1", "", 0),
        ("", "\n", "", 0),
        ("1 2\n", "1  2\n", "", 1),
        ("1\n", " 1\n", "", 1),
        ("1\n2\n", "1\n\n2\n", "", 1),
        ("1 2\n", "\n 1\n\n2", "--compare tokens", 0),
        ("1 2\n", "12\n", "--compare tokens", 1),
        ("1\n", "1.0\n", "--compare tokens", 1),
        ("1\r\n", "1\r\n", "--compare exact", 0),
        ("1\r\n", "1\n", "--compare exact", 1),
        ("Yes\n", "yES\n", "--ignore-case --compare exact", 0),
        ("É\n", "é\n", "--ignore-case", 1),
        ("1.0\n", "1.1\n", "--abs-tolerance 0.1", 0),
        ("1.0\n", "1.1000001\n", "--abs-tolerance 0.1", 1),
        ("100\n", "90\n", "--rel-tolerance 0.1", 0),
        ("90\n", "100\n", "--rel-tolerance 0.1", 1),
        ("0 1000\n", "0.01\n1010\n", "--tolerance 0.01", 0),
        ("0 1000\n", "0.01\n1010\n", "--tolerance 0.01 --rel-tolerance 0", 1),
        ("1.0\n", "nan\n", "--tolerance 1", 1),
    ] {
        let said = compare(expected, actual, flags);
        assert_eq!(said.code, Some(code), "{expected:?} {actual:?} {flags}: {said:?}");
        assert_eq!(said.stdout.is_empty(), code == 0);
    }
}

#[test]
fn both_files_are_cleaned_except_under_exact() {
    for saved in [utf16("가 1\r\n2"), "\u{feff}가 1\r2\r".into()] {
        for flags in ["", "--compare tokens"] {
            compare(&saved, "가 1\n2\n", flags).exits(0);
            compare("가 1\n2\n", &saved, flags).exits(0);
        }
        compare("가 1\n2\n", &saved, "--compare exact").exits(1);
    }
    compare(utf16(""), "", "").exits(0);
}

#[test]
fn the_first_line_says_where_and_what() {
    let many = "1 ".repeat(50);
    let long = "가".repeat(50);
    for (expected, actual, flags, line) in [
        ("6\n", "5\n", "", "line 1: expected 6, got 5"),
        ("0\n1 2\n", "0\n1 3\n", "", r#"line 2: expected "1 2", got "1 3""#),
        ("1\n2\n", "1\n\n2\n", "", "line 2: expected 2, got an empty line"),
        ("6\n", "", "", "line 1: expected 6, got no output"),
        ("6\n", " \n\n", "--compare tokens", "line 1: expected 6, got only white space"),
        ("1\n2\n", "1", "", "line 2: expected 2, but the output ended"),
        ("1\n", "1\n\n7\n", "", "line 3: expected no more output, got 7"),
        ("1\n", "1", "--compare exact", r#"line 1: expected "1\n", got "1""#),
        ("1 2\n", "1\n3\n", "--compare tokens", "line 2 (line 1 of the answer): expected 2, got 3"),
        (&format!("{many}6"), &format!("{many}5"), "", "line 1, token 51: expected 6, got 5"),
        (
            &format!("{long}각"),
            &format!("{long}간"),
            "",
            &format!("line 1, column 51: expected …{0}각, got …{0}간", "가".repeat(12)),
        ),
    ] {
        assert_eq!(compare(expected, actual, flags).exits(1).stdout.lines().next(), Some(line));
    }
}

#[test]
fn a_hint_names_the_cause_and_flags_that_do_accept_the_output() {
    for (expected, actual, given, cause, flags) in [
        ("1 2\n", "1\n2\n", "", "line breaks", "--compare tokens"),
        ("1 2\n", "1  2\n", "", "spacing", "--compare tokens"),
        ("1\n", "1 \n", "--compare exact", "white space at the line's end", "--compare lines"),
        ("1\n", "1\r\n", "--compare exact", "the output has a CR", "--compare lines"),
        ("1\n", "1", "--compare exact", "the output has no newline", "--compare lines"),
        ("\u{feff}1", "1", "--compare exact", "the answer starts with a byte", "--compare lines"),
        ("YES\n", "Yes\n", "", "letter case", "--ignore-case"),
        ("0.333333\n", "0.3333\n", "", "off by 3.3e-5", "--tolerance 1e-4"),
        ("0.5 0.6667", "0.50 0.667", "", "written differently", "--tolerance 0.001"),
        ("NO 1\n", "no\n1\n", "", "letter case", "--compare tokens --ignore-case"),
    ] {
        compare(expected, actual, given).says(cause).says(&format!("; {flags} would accept"));
        compare(expected, actual, flags).exits(0);
    }
}

#[test]
fn no_flag_is_promised_to_an_output_that_is_wrong_anyway() {
    compare("YES\n1\n", "yes\n2\n", "").says("letter case").never_says("--ignore-case");
    compare("1\n", "1.50001\n", "--tolerance 0.5").says("off by 0.50001").never_says("accept");
    for (expected, actual) in [("1 2 3", "1\n2\n4"), ("12", "1 2"), ("1000000", "1000001")] {
        compare(expected, actual, "").exits(1).never_says("hint");
    }
}

#[test]
fn what_looks_the_same_is_explained() {
    compare(b"\xb0\xa1\n", "가\n", "").exits(1).says("answer is in CP949").says("output in UTF-8");
    compare("café\n", b"caf\xe9\n", "").says("output is in Windows-1252");
    compare("가\n", "\u{1100}\u{1161}\n", "").says("answer is composed (NFC)");
    compare("a b\n", "a\u{a0}b\n", "").says("output has an invisible character here, U+00A0");
    compare("6\n", "Enter n: 6\n", "").says(r#""Enter n:" comes before the answer"#);
    compare("6\n7\n", "n = 2\n6\n7\n", "").says(r#""n = 2" comes before the answer"#);
    compare("1\n", utf16("1\n"), "--compare exact").says("output is in UTF-16");
}

#[test]
fn strange_bytes_are_shown_escaped() {
    let said = compare("6\n", b"\x1b[2J\xff\0\n", "");
    said.exits(1).says(r"got \x1B[2J\xFF\x00").never_says("\x1b");
    compare("6\n", "##[error]\n", "").exits(1).says("error]").never_says("##[");
}

#[test]
fn a_difference_at_the_end_of_a_large_file_gets_a_short_report() {
    for (separator, place) in [("\n", "line 40001:"), (" ", "line 1, token 40001:")] {
        let start = format!("1234567{separator}").repeat(40_000);
        for flags in ["", "--compare exact", "--compare tokens", "--tolerance 0.1"] {
            let said = compare(format!("{start}6\n"), format!("{start}5\n"), flags);
            said.exits(1).says(&format!("{place} expected 6, got 5"));
            assert!(said.stdout.len() < 600, "{}", said.stdout);
        }
    }
}

#[test]
fn either_file_may_be_a_pipe() {
    let folder = Folder::new();
    let text = "123456789\n".repeat(30_000);
    folder.write("file", &text);
    for (files, extra, code) in [(["file", "-"], "", 0), (["/dev/stdin", "file"], "1", 1)] {
        let mut command = folder.command(&["compare", files[0], files[1]]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(format!("{text}{extra}").as_bytes()).unwrap();
        Said::from(child.wait_with_output().unwrap()).exits(code);
    }
}

#[test]
fn misuse_is_an_error_that_names_the_cause() {
    let folder = Folder::new();
    folder.write("a", "1").write("folder/b", "1");
    folder.casejudge(&["compare", "a", "missing"]).exits(2).says("cannot read missing");
    folder.casejudge(&["compare", "folder", "a"]).exits(2).says("cannot read folder");
    folder.casejudge(&["compare", "-", "-"]).exits(2).says("only one");
    for error in ["-1", "-1e-6", "nan", "inf", "1e999", "1%"] {
        compare("1", "1", &format!("--tolerance {error}")).exits(2).says("zero or more");
    }
    for mode in ["lines", "exact"] {
        let flags = format!("--compare {mode} --rel-tolerance 1");
        compare("1", "1", &flags).exits(2).says("use --compare tokens");
    }
}
