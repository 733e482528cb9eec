//! `contains`, `unordered` and `regex` against models that try every possibility.

use super::*;

fn in_mode(mode: Mode, abs_tolerance: Option<f64>) -> Comparison {
    Comparison { mode, abs_tolerance, ..Comparison::default() }
}

/// Words and numbers, of which many are parts of others.
const ATOMS: &[&str] = &["5", "15", "-5", "5.2", ".5", "5e-5", "2", "a", "ab", "é", "aé", "a5"];

fn lines_of(
    atoms: &'static [&str],
    width: usize,
    height: usize,
) -> impl Strategy<Value = Vec<Vec<&'static str>>> {
    vec(vec(select(atoms), 1..=width), 1..=height)
}

fn joined(lines: &[Vec<&str>], between: &str) -> String {
    lines.iter().map(|line| line.join(between) + "\n").collect()
}

fn are_close(wanted: &[&str], got: &[&str], how: &Comparison) -> bool {
    let close = |(wanted, got): (&&str, &&str)| {
        wanted == got
            || Tolerance::of(how)
                .is_some_and(|tolerance| tolerance.admits(wanted.as_ref(), got.as_ref()))
    };
    wanted.len() == got.len() && wanted.iter().zip(got).all(close)
}

fn is_contained(wanted: &[Vec<&str>], got: &[&str], how: &Comparison) -> bool {
    let Some((line, rest)) = wanted.split_first() else { return true };
    got.windows(line.len()).enumerate().any(|(start, window)| {
        are_close(line, window, how) && is_contained(rest, &got[start + line.len()..], how)
    })
}

fn can_be_paired(wanted: &[Vec<&str>], got: &[Vec<&str>], how: &Comparison) -> bool {
    let Some((line, rest)) = wanted.split_first() else { return got.is_empty() };
    (0..got.len()).any(|index| {
        are_close(line, &got[index], how)
            && can_be_paired(rest, &[&got[..index], &got[index + 1..]].concat(), how)
    })
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn contains_finds_whole_words_and_numbers_in_order(
        wanted in lines_of(ATOMS, 2, 2),
        got in lines_of(ATOMS, 16, 4),
        between in select(&[" ", ", ", ":", ". ", "="][..]),
        tolerance in select(&[None, Some(0.5), Some(3.0)][..]),
    ) {
        let how = in_mode(Mode::Contains, tolerance);
        let found = whole(&joined(&wanted, between), &joined(&got, between), &how);
        prop_assert_eq!(found.is_none(), is_contained(&wanted, &got.join(&"\n"), &how));
    }

    #[test]
    fn unordered_finds_a_pairing_if_there_is_one(
        wanted in lines_of(&["0", "1", "2", "3", "2.0", "x"], 2, 7),
        changes in vec((any::<Index>(), select(&["0", "1", "2", "3"][..])), 0..5),
        order in vec(any::<u8>(), 8),
        length in select(&[0, 0, 0, 0, 0, 1, -1][..]),
        errors in select(&[(None, None), (Some(1.0), None), (None, Some(0.4)), (None, Some(1.0))][..]),
    ) {
        let how = Comparison { rel_tolerance: errors.1, ..in_mode(Mode::Unordered, errors.0) };
        let mut got = Vec::from_iter(order.iter().zip(wanted.iter().cycle().cloned()));
        got.truncate(wanted.len().saturating_add_signed(length));
        got.sort();
        let mut got = Vec::from_iter(got.into_iter().map(|(_, line)| line));
        for (line, atom) in changes.iter().filter(|_| length == 0) {
            line.get_mut(&mut got)[0] = atom;
        }
        let found = whole(&joined(&wanted, " "), &joined(&got, " "), &how);
        prop_assert_eq!(found.is_none(), can_be_paired(&wanted, &got, &how));
    }

    #[test]
    fn regex_matches_the_whole_output(answer in "[ab.]{0,3}(\n[ab.]{1,2})?", output in "[abé]{0,3}(\n[ab]{1,2})?", end in "\r?\n|") {
        let fits = |(wanted, got)| wanted == got || wanted == '.' && got != '\n';
        let is_match = answer.chars().count() == output.chars().count() && answer.chars().zip(output.chars()).all(fits);
        let found = whole(&format!("{answer}\n"), &format!("{output}{end}"), &in_mode(Mode::Regex, None));
        prop_assert_eq!(found.is_none(), is_match);
    }

    #[test]
    fn what_lines_accepts_passes_and_every_hint_is_true(
        (answer, output) in similar_texts(),
        mode in select(&[Mode::Contains, Mode::Unordered][..]),
        tolerance in select(&[None, Some(0.5)][..]),
    ) {
        let how = in_mode(mode, tolerance);
        let Some(Mismatch { message, .. }) = whole(&answer, &output, &how) else { return Ok(()) };
        let message = message.to_string();
        prop_assert!(!model(&answer, &output, &Comparison::default()), "{}", message);
        prop_assert!(message.starts_with("line "));
        prop_assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{:?}", message);
        for hint in message.lines().filter_map(|line| line.strip_suffix(" would accept this output")) {
            let looser = with_flags(how, hint.rsplit("; ").next().unwrap());
            prop_assert!(whole(&answer, &output, &looser).is_none(), "{}", message);
        }
    }
}

/// Each would take hours if its search were quadratic or backtracked.
#[test]
fn repetitive_texts_get_a_verdict() {
    let is_accepted = |answer: &str, output: &str, mode, error| {
        whole(answer, output, &in_mode(mode, error)).is_none()
    };
    let (short, long) = ("a".repeat(100_000), "a".repeat(300_000));
    assert!(is_accepted(&short, &format!("{long} {short}"), Mode::Contains, None));
    assert!(!is_accepted("(a+)+b", &long, Mode::Regex, None));
    let zeros = "0 ".repeat(30_000);
    assert!(!is_accepted(&format!("{zeros}7"), &format!("{zeros}0\n0"), Mode::Contains, Some(0.1)));
    let zeros = "0\n".repeat(20_000);
    assert!(!is_accepted(
        &format!("{zeros}7"),
        &format!("0.0\n{zeros}"),
        Mode::Unordered,
        Some(0.1)
    ));
}

#[test]
fn comparisons_keep_their_form_in_stored_keys() {
    let modes = serde_json::to_string(MODES).unwrap();
    assert_eq!(modes, r#"["lines","tokens","exact","tokensandspaces"]"#);
    assert_eq!(
        serde_json::to_string(&within(Some(0.5), None)).unwrap(),
        r#"{"mode":"tokens","abs_tolerance":0.5,"rel_tolerance":null,"ignore_case":false}"#
    );
}
