//! The verdicts that CPH, GitHub Classroom and Moodle VPL give.

use super::*;
use crate::model::ClassroomGrader::{Json, Workflow};
use crate::model::ClassroomMethod::{Contains, Exact, Regex};

fn judge(mode: Mode, answer: &str, output: &str) -> io::Result<Option<Mismatch>> {
    let [answer, output] = [answer, output].map(|text| Content::Memory(text.into()));
    compare(&answer, &output, &Comparison { mode, ..Comparison::default() })
}

/// Each row is an answer, an output that passes and one that fails.
fn check(mode: Mode, rows: &[(&str, &str, &str)]) {
    for (answer, right, wrong) in rows {
        assert_eq!(judge(mode, answer, right).unwrap(), None, "{answer:?} {right:?}");
        assert!(judge(mode, answer, wrong).unwrap().is_some(), "{answer:?} {wrong:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn cph_trims_the_text_and_each_line((answer, output) in similar_texts()) {
        let trim = |text: &str| text.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}').to_owned();
        let lines = |text: &str| Vec::from_iter(trim(text).split('\n').map(trim));
        let found = judge(Mode::TrimmedLines, &answer, &output).unwrap();
        let is_equal = if answer.contains('\0') { answer == output } else { lines(&answer) == lines(&output) };
        prop_assert_eq!(found.is_none(), is_equal);
    }
}

#[test]
fn classroom_trims_the_whole_and_only_the_older_grader_converts_line_ends() {
    check(Mode::Classroom(Json, Exact), &[("a\r\nb\n", "\n a\nb", "a \nb"), ("", " \n", "a")]);
    check(Mode::Classroom(Workflow, Exact), &[("a\nb\n", " a\nb\r\n", "a\r\nb")]);
    check(Mode::Classroom(Json, Contains), &[(" 5\n", "150", "6"), ("a\nb", "xa\r\nby", "a\n\nb")]);
    check(Mode::Classroom(Workflow, Contains), &[("a\nb", "xa\nby", "a\r\nb")]);
    check(Mode::Classroom(Json, Regex), &[("a\n", "a\r\nb", "a\n")]);
    check(Mode::Classroom(Workflow, Regex), &[(" ^a$\n", " a\n", "a\nb")]);
}

#[test]
fn classroom_patterns_are_javascripts() {
    let rows = [
        (r"^\d\w$", "1_", "1é"),
        (r"a.b", "xa by", "a\rb"),
        (r"^a{,2}\e\<$", "a{,2}e<", "aae"),
        (r"^..$", "😀", "é"),
        (r"\bé|[]", "aé", " é"),
        (r"^[^][\d-x[]+?$", "\n1-x[", "\nw"),
        (r"^(?<n>\x41\u00e9){2}\s$|^b", "b", "a\nb"),
    ];
    check(Mode::Classroom(Workflow, Regex), &rows);
}

#[test]
fn vpl_chooses_the_comparison_from_the_answer() {
    let rows = [
        ("3 -4", "x=3, y=-4!", "1 3 -4"),
        ("* 3 4", "1 2 3 4", "3 4 5"),
        ("5", "is 5", "is 5."),
        ("1 0 2", "1 - 2", "1 2"),
        ("2.0", "2.0001", "2.0003"),
        ("0.0", "0.00009", "1"),
        ("", "no numbers", "1"),
        ("end", "end", &format!("{} end", "x".repeat(256 * 1024))),
        ("Hello, world", "Say: HELLO\nworld!\n", "hello world again"),
        ("\"a b\"", "a b\r\n", "a b \n"),
        ("\"a\n\"", "a\n", "a"),
        ("*\"a b\"", "xa b\n", "a bx"),
        ("/^a.b$/", "a\nb", "a\nb\n"),
        ("/^[a-c]+$/ im", "x\nAb\n", "x\nAd\n"),
        (r"/\d[\n]/", "dn", "1\n"),
        ("/^[[:digit:]]{,2}+?x)/", "123x)", "ax)"),
        (&["\"yes\"", "/^y/", "1"].join(Mode::VPL_SEPARATOR), "got 1", "no"),
    ];
    check(Mode::Vpl, &rows);
}

#[test]
fn what_cannot_be_honoured_is_an_error() {
    let classroom = Mode::Classroom(Json, Regex);
    for (mode, answer, cause) in [
        (classroom, "(?<=a)b", "look-behind"),
        (classroom, r"(a)\1", "backreference"),
        (classroom, "a**", "nothing to repeat"),
        (classroom, "(a", "unclosed group"),
        (Mode::Vpl, r"/(a)\1/", "backreference"),
        (Mode::Vpl, "/a/g", "only be i and m"),
        (Mode::Vpl, "/a$.b/", "without the m flag"),
    ] {
        let error = judge(mode, answer, "a\nb").unwrap_err().to_string();
        assert!(error.contains(cause), "{answer}: {error}");
    }
}

#[test]
fn messages_say_what_was_looked_for() {
    for (mode, answer, output, headline) in [
        (Mode::TrimmedLines, "1\n2", "\n 1\n3", "line 3 (line 2 of the answer): expected 2, got 3"),
        (Mode::TrimmedLines, "1\n2", "1", "line 2: expected 2, but the output ended"),
        (Mode::Classroom(Json, Exact), "1\n2", "1\n", "line 2: expected 2, but the output ended"),
        (Mode::Classroom(Json, Exact), "12", "1\n", "line 1: expected 12, got 1"),
        (
            Mode::Classroom(Json, Regex),
            "a+",
            "b",
            r#"expected a match of the pattern "a+", got none"#,
        ),
        (Mode::Vpl, "1 2", "1\nx=3", "line 2: expected the number 2, got 3"),
        (
            Mode::Vpl,
            "1\x002",
            "",
            "expected 1 number in the output, got 0 (the first of 2 possible answers)",
        ),
    ] {
        assert_eq!(judge(mode, answer, output).unwrap().unwrap().message.headline(), headline);
    }
}
