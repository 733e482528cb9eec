//! What must hold of each parser for any bytes at all. `scripts/fuzz` searches for exceptions.

use crate::check::compare::compare;
use crate::check::trace::{OwnFile, TraceFormat, TraceReader};
use crate::commands::{grade, receive};
use crate::files::{Content, clean, shell_words};
use crate::model::units::{parse_duration, parse_size, show_duration, show_size};
use crate::model::{ClassroomGrader, ClassroomMethod, Comparison, Mode};
use crate::{formats, puzzles, report};

type FuzzTarget = fn(&[u8]);

pub(crate) const TARGETS: [(&str, FuzzTarget); 12] = [
    ("boards", boards),
    ("comparison", comparison),
    ("units", units),
    ("names", names),
    ("packages", packages),
    ("settings", formats::check_settings),
    ("shell", shell),
    ("sheets", sheets),
    ("git", grade::check_git_objects),
    ("requests", requests),
    ("traces", traces),
    ("dependencies", |bytes| crate::program::check_dependencies(&String::from_utf8_lossy(bytes))),
];

/// The validator and both solvers agree on what is a board, and on its answer.
fn boards(bytes: &[u8]) {
    for name in ["marbles", "flood"] {
        let puzzle = puzzles::puzzle(name).expect("a built-in puzzle");
        let is_valid = (puzzle.validate)(bytes).is_ok();
        let answer = |solver: &puzzles::Solver| {
            (solver.solve)(bytes).ok().map(|solution| solution.answer().to_owned())
        };
        let answers: Vec<_> = puzzle.solvers.iter().map(answer).collect();
        assert_eq!(answers[0].is_some(), is_valid);
        assert_eq!(answers[0], answers[1]);
        assert_eq!((puzzle.explain)(bytes).is_ok(), is_valid);
    }
}

/// The first byte chooses the flags; `|` parts the answer from the output.
fn comparison(bytes: &[u8]) {
    let Some((&flags, texts)) = bytes.split_first() else { return };
    let Some(middle) = memchr::memchr(b'|', texts) else { return };
    let (answer, output) = (&texts[..middle], &texts[middle + 1..]);
    let is_accepted = |mode, tolerance: Option<f64>| {
        let how = Comparison {
            mode,
            abs_tolerance: tolerance,
            rel_tolerance: tolerance.filter(|_| flags & 1 != 0),
            ignore_case: flags & 2 != 0,
        };
        let mismatch =
            compare(&Content::Memory(answer.into()), &Content::Memory(output.into()), &how);
        let drawn = mismatch
            .expect("memory can be read")
            .map(|mismatch| report::draw_diff(&mismatch.diff, 80));
        drawn
            .inspect(|drawn| {
                assert!(
                    !report::unstyled(drawn)
                        .contains(|character: char| character.is_control() && character != '\n')
                )
            })
            .is_none()
    };
    let tolerance = Some([0.0, 1e-9, 0.1, 1e300][usize::from(flags >> 6)]);
    let (exact, lines, tokens) = (
        is_accepted(Mode::Exact, None),
        is_accepted(Mode::Lines, None),
        is_accepted(Mode::Tokens, None),
    );
    // Each mode accepts all that a stricter one does.
    let by_line =
        [Mode::TokensByLine, Mode::TokensByFilledLine].map(|mode| is_accepted(mode, None));
    assert!([lines, by_line[0], by_line[1], tokens].is_sorted());
    assert!(is_accepted(Mode::Tokens, tolerance) || !tokens);
    assert!(is_accepted(Mode::TokensAndSpaces, tolerance) || !exact);

    for mode in [Mode::Contains, Mode::Unordered] {
        let is_plainly_accepted = is_accepted(mode, None);
        assert!(is_plainly_accepted || !lines || answer == output);
        // Only a search that is too long may fail, and texts as short as these cannot cause one.
        assert!(bytes.len() > 200 || is_accepted(mode, tolerance) || !is_plainly_accepted);
    }
    // An answer may be no valid pattern, but that must be an error and never a panic.
    let classroom = |method| Mode::Classroom(ClassroomGrader::Json, method);
    let methods = [ClassroomMethod::Exact, ClassroomMethod::Contains, ClassroomMethod::Regex];
    for mode in
        [Mode::Regex, Mode::TrimmedLines, Mode::Vpl].into_iter().chain(methods.map(classroom))
    {
        let how = Comparison { mode, ignore_case: flags & 2 != 0, ..Comparison::default() };
        let texts = [answer, output].map(|text| Content::Memory(text.into()));
        assert!(compare(&texts[0], &texts[1], &how).is_ok() || mode.answers_are_patterns());
    }

    // Nothing is accepted that differs in more than white space and letter case.
    let letters = |text: &[u8]| {
        Vec::from_iter(
            text.iter()
                .filter(|byte| !b" \t\n\x0b\x0c\r".contains(byte))
                .map(u8::to_ascii_lowercase),
        )
    };
    let without_bom = output.strip_prefix("\u{feff}".as_bytes()).unwrap_or(output);
    assert!(!tokens || answer == output || letters(&clean(answer)) == letters(without_bom));
    assert!(!exact || answer.eq_ignore_ascii_case(output));
}

/// Whatever is accepted is above zero, and is shown in a form that reads back.
fn units(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(time) = parse_duration(&text) {
        assert!(!time.is_zero() && parse_duration(&show_duration(time)).is_ok());
    }
    if let Ok(size) = parse_size(&text) {
        assert!(size > 0 && parse_size(&show_size(size)).is_ok());
    }
}

/// Each line is a file in a course download.
fn names(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let names = text
        .lines()
        .filter(|name| !name.contains(['/', '\0']) && !name.trim_matches('.').is_empty());
    grade::check_names(names.map(str::to_owned).collect());
}

/// The text is each contest format's list of cases.
fn packages(bytes: &[u8]) {
    formats::check_lists_of_cases(&String::from_utf8_lossy(bytes));
}

/// No word of a shell line is empty.
fn shell(bytes: &[u8]) {
    assert!(shell_words(&String::from_utf8_lossy(bytes)).iter().all(|word| !word.text.is_empty()));
}

/// The text is a sheet of adjustments, a roster, and a time in one of their cells.
fn sheets(bytes: &[u8]) {
    grade::check_adjustments(bytes);
    let _ = (grade::Roster::parse(bytes), String::from_utf8_lossy(bytes).parse::<grade::Time>());
}

/// The text is a request to `receive`, and the problem that one carries.
fn requests(bytes: &[u8]) {
    receive::check_request(bytes);
    let parent = tempfile::tempdir().expect("a scratch folder");
    if let Ok(saved) = receive::save(bytes, parent.path()) {
        assert_eq!(saved.folder.parent(), Some(parent.path()));
    }
}

/// The text is what a failed program printed.
fn traces(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for format in [
        TraceFormat::Sanitizer,
        TraceFormat::Rust,
        TraceFormat::Go,
        TraceFormat::Python,
        TraceFormat::Jvm,
        TraceFormat::Node,
    ] {
        let files = vec![OwnFile { built_as: "a", name: "a", text: b"one\ntwo" }];
        let reader = TraceReader { format, files };
        let _ = (reader.fault(&text), reader.slow_lines(&text), reader.warnings(&text, &[""]));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn no_parser_is_upset_by_noise(text in "(1 3\n|3 5\n|#####\n|#ORB#\n|S.D|[0-9.|* \r\n]|ms|G|_|\u{feff}|\\PC){0,12}") {
            TARGETS.iter().for_each(|(_, target)| target(text.as_bytes()));
        }

        #[test]
        fn no_list_of_cases_is_upset(text in "((#ST: 5|#STNAME: [ab]|#STDEP: [ab*]|#COPY: x|@subtask [ab]|@testset c|@include [abc]|gen [1'#]|</?a>|)\n){0,12}") {
            packages(text.as_bytes());
        }
    }
}
