//! The streaming comparison against a plain model that holds everything in memory.

mod other_judges;
mod searching;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::number::LONGEST_NUMBER;
use super::tolerance::Tolerance;
use super::*;
use crate::model::Mode;

const MODES: &[Mode] = &[Mode::Lines, Mode::Tokens, Mode::Exact, Mode::TokensAndSpaces];
const SPACES: &[char] = &[' ', '\t', '\n', '\x0b', '\x0c', '\r'];
/// Each is a group of pieces that some comparison takes as equal.
const PIECES: &[&[&str]] = &[
    &[" ", "  ", "\t", "\n", " \x0b\x0c"],
    &["\n", "\r\n", "\r", " \n", "\t \r\n", "\n\n"],
    &["a", "A"],
    &["가", "각", "\u{feff}", "\0", ""],
    &["1", "1.0", "1.25", "+1.5", "01", "1.", "1.51"],
    &[" 2 ", " 2.5 ", " -2 ", " .0 ", " -0 "],
];

fn model(answer: &str, output: &str, how: &Comparison) -> bool {
    if answer.contains('\0') {
        return answer == output;
    }
    let read = |text: &str| {
        let mut text = text.to_owned();
        if matches!(how.mode, Mode::Lines | Mode::Tokens) {
            text = text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n");
            text = text.replace('\r', "\n");
        }
        if how.ignore_case { text.to_ascii_lowercase() } else { text }
    };
    let (answer, output) = (read(answer), read(output));
    let lines = |text: &str| -> Vec<String> {
        let lines = text.trim_end_matches(SPACES).split('\n');
        lines.map(|line| line.trim_end_matches(SPACES).to_owned()).collect()
    };
    let tokens = |text: &str| -> Vec<String> {
        let counts = |token: &&str| how.mode == Mode::TokensAndSpaces || !token.is_empty();
        text.split(SPACES).filter(counts).map(str::to_owned).collect()
    };
    let close = |(wanted, got): (&String, &String)| {
        wanted == got || Tolerance::of(how).is_some_and(|t| t.admits(wanted.as_ref(), got.as_ref()))
    };
    let (wanted, got) = (tokens(&answer), tokens(&output));
    let same_tokens = wanted.len() == got.len() && wanted.iter().zip(&got).all(close);
    match how.mode {
        Mode::Exact => answer == output,
        Mode::Lines => lines(&answer) == lines(&output),
        Mode::Tokens => same_tokens,
        Mode::TokensAndSpaces => same_tokens && answer.matches(SPACES).eq(output.matches(SPACES)),
        mode => unreachable!("{mode:?} has a model of its own"),
    }
}

/// Two texts that are mostly the same, since unrelated ones would differ at the first byte.
fn similar_texts() -> impl Strategy<Value = (String, String)> {
    let piece = (select(PIECES), any::<Index>(), any::<Index>(), 0..100);
    let pieces = prop_oneof![vec(piece.clone(), 0..6), vec(piece, 0..90)];
    (pieces, select(&[2, 10, 60][..]), "[ \n1]{0,2}", "[ \n]{0,2}").prop_map(
        |(pieces, percent_changed, one_end, other_end)| {
            let (mut one, mut other) = (String::new(), String::new());
            for (group, first, second, dice) in pieces {
                one += *first.get(group);
                other += *if dice < percent_changed { second } else { first }.get(group);
            }
            if one.len() % 2 == 0 {
                (one + &one_end, other + &other_end)
            } else {
                (other + &other_end, one + &one_end)
            }
        },
    )
}

fn comparisons() -> impl Strategy<Value = Comparison> {
    (select(MODES), select(&[None, Some(0.0), Some(0.5)][..]), any::<bool>()).prop_map(
        |(mode, abs_tolerance, ignore_case)| Comparison {
            mode,
            abs_tolerance: abs_tolerance.filter(|_| !matches!(mode, Mode::Lines | Mode::Exact)),
            rel_tolerance: None,
            ignore_case,
        },
    )
}

fn in_chunks(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
    chunks: [usize; 2],
) -> Option<Mismatch> {
    let (answer, output) = (Content::Memory(answer.into()), Content::Memory(output.into()));
    let mut texts = Texts::new(&answer, &output);
    [texts.answer.chunk, texts.output.chunk] = chunks;
    mismatch(&texts, how).unwrap()
}

fn whole(answer: &str, output: &str, how: &Comparison) -> Option<Mismatch> {
    compare(&Content::Memory(answer.into()), &Content::Memory(output.into()), how).unwrap()
}

fn within(abs_tolerance: Option<f64>, rel_tolerance: Option<f64>) -> Comparison {
    Comparison { mode: Mode::Tokens, abs_tolerance, rel_tolerance, ignore_case: false }
}

/// `thousandths` / 1000 × 10^`power`, padded with `zeros` so that it may outgrow machine integers.
fn written(thousandths: i128, power: i32, zeros: usize) -> String {
    let (sign, size) = (if thousandths < 0 { "-" } else { "" }, thousandths.abs());
    let exponent = if power == 0 { String::new() } else { format!("e{power}") };
    format!("{sign}{}.{:03}{}{exponent}", size / 1000, size % 1000, "0".repeat(zeros))
}

/// The comparison with the flags that a hint names, as the command line would resolve them.
fn with_flags(mut how: Comparison, flags: &str) -> Comparison {
    let mut words = flags.split(' ');
    while let Some(flag) = words.next() {
        match (flag, words.next()) {
            ("--compare", Some(name)) => {
                how.mode = <Mode as crate::model::Choice>::of_word(name).unwrap()
            }
            ("--tolerance", Some(error)) => {
                (how.abs_tolerance, how.rel_tolerance) = (error.parse().ok(), error.parse().ok());
                how.mode = if how.mode == Mode::Lines { Mode::Tokens } else { how.mode };
            }
            ("--ignore-case", None) => how.ignore_case = true,
            other => panic!("{other:?} in {flags}"),
        }
    }
    how
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn agrees_with_the_model_wherever_chunks_end(
        (answer, output) in similar_texts(),
        how in comparisons(),
        chunks in [prop_oneof![1usize..5, 60usize..140], prop_oneof![1usize..5, 60usize..140]],
    ) {
        let found = whole(&answer, &output, &how);
        prop_assert_eq!(found.is_none(), model(&answer, &output, &how));
        prop_assert_eq!(&in_chunks(answer.as_ref(), output.as_ref(), &how, chunks), &found);
        let Some(Mismatch { message, diff }) = found else { return Ok(()) };
        let message = message.to_string();
        prop_assert_ne!(diff.expected.text, diff.actual.text);
        for hint in message.lines().filter_map(|line| line.strip_suffix(" would accept this output")) {
            let looser = with_flags(how, hint.rsplit("; ").next().unwrap());
            prop_assert!(whole(&answer, &output, &looser).is_none(), "{}", message);
            prop_assert!(!MODES.contains(&looser.mode) || model(&answer, &output, &looser), "{}", message);
        }
    }

    #[test]
    fn any_bytes_get_a_printable_message(
        texts in [0, 1].map(|_| vec(select(&b"\xff\xfe\xea\xb0\x80\x1b\0\r\n 1e-."[..]), 0..12)),
        how in comparisons(),
    ) {
        if let Some(Mismatch { message, .. }) = in_chunks(&texts[0], &texts[1], &how, [2, 3]) {
            let message = message.to_string();
            prop_assert!(message.starts_with("line "));
            prop_assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{:?}", message);
        }
    }

    #[test]
    fn tolerances_agree_with_integer_arithmetic_at_the_bound(
        wanted in prop_oneof![-50i128..50, -10i128.pow(17)..10i128.pow(17), -10i128.pow(30)..10i128.pow(30)],
        bound in 0i128..3000,
        relative in any::<bool>(),
        direction in select(&[-1i128, 1][..]),
        beyond in -1i128..=1,
        power in select(&[0, 0, -7, 30, -300][..]),
        zeros in [select(&[0usize, 2, 25][..]), select(&[0usize, 2, 25][..])],
    ) {
        let wanted = wanted * if wanted % 3 == 0 { 1000 } else { 1 };
        let allowed = if relative { wanted.abs() * bound / 1000 } else { bound };
        let got = wanted + direction * (allowed + beyond);
        let how = if relative {
            within(None, written(bound, 0, 0).parse().ok())
        } else {
            within(written(bound, power, 0).parse().ok(), None)
        };
        let (answer, output) = (written(wanted, power, zeros[0]), written(got, power, zeros[1]));
        prop_assert_eq!(whole(&answer, &output, &how).is_none(), (got - wanted).abs() <= allowed);
    }
}

#[test]
fn only_decimal_numbers_get_a_tolerance() {
    let how = within(Some(1e300), Some(1.0));
    for word in ["nan", "inf", "-inf", "infinity", "0x1", "1_0", "1,0", "1e", "e1", ".", "-", "--1"]
    {
        assert!(whole("1.0", word, &how).is_some(), "{word}");
        assert!(whole(word, "1.0", &how).is_some(), "{word}");
        assert!(whole(word, &format!(" {word}"), &how).is_none(), "{word}");
    }
    for number in ["1", "+1.", "-.5", "1E+3", "007", "1e-9999"] {
        assert!(whole("1.0", number, &how).is_none(), "{number}");
    }
}

#[test]
fn numbers_beyond_f64_are_told_apart() {
    let differ = |answer, output, error| whole(answer, output, &within(error, error)).is_some();
    assert!(differ("9007199254740993", "9007199254740992", Some(0.0)));
    assert!(differ("18446744073709551617", "1", Some(1e-9)));
    assert!(differ("1e999", "2e999", Some(1e-6)));
    assert!(differ("1", "1e999", Some(1e-6)));
    assert!(differ("0", "1e-999", Some(0.0)));
    assert!(differ("1", "1e18446744073709551616", Some(1e-6)));
    assert!(!differ("1e999", "1.0000001e999", Some(1e-6)));
}

#[test]
fn the_tail_of_an_overlong_token_is_no_number() {
    let start = "7".repeat(LONGEST_NUMBER + 1);
    let how = within(Some(1.0), None);
    assert!(whole(&format!("{start}1.0 1"), &format!("{start}1.00 1"), &how).is_some());
    assert!(whole(&format!("{start}1.0 1"), &format!("{start}1.0 1.5"), &how).is_none());
}

#[test]
fn a_program_may_print_a_bom_and_cr_but_not_utf16() {
    let utf16 = b"\xff\xfe6\0\n\0";
    for mode in [Mode::Lines, Mode::Tokens] {
        let how = Comparison { mode, ..Comparison::default() };
        assert_eq!(in_chunks(utf16, b"\xef\xbb\xbf6\r\n", &how, [1, 1]), None);
        assert_eq!(in_chunks(utf16, utf16, &how, [1, 1]), None);
        let message = in_chunks(b"6\n", utf16, &how, [1, 1]).unwrap().message.to_string();
        assert!(message.ends_with("the output is in UTF-16; print UTF-8"), "{message}");
    }
}

#[test]
fn the_diff_holds_the_lines_around_the_difference() {
    let answer: String = (1..=30_000).map(|line| format!("{line}\n")).collect();
    let output = answer.replace("\n20000\n", "\nx\n");
    let diff = whole(&answer, &output, &Comparison::default()).unwrap().diff;
    assert_eq!((diff.expected.first_line, diff.actual.first_line), (19_997, 19_997));
    assert!(diff.actual.text.starts_with("19997\n19998\n19999\nx\n20001\n"));
    assert!(diff.expected.text.ends_with("\n20007\n") && diff.expected.cut);

    let diff = whole(&answer, &format!("\n\n{output}"), &within(None, None)).unwrap().diff;
    assert_eq!((diff.expected.first_line, diff.actual.first_line), (19_997, 19_999));
}
