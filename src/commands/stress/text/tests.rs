//! Each common shape of input, shrunk against a strict validator.

use std::collections::HashSet;
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::commands::stress::tester::{Failure, TestInput, Tested};
use crate::exec::Cancel;
use crate::files::Content;
use crate::judge::{Options, OrderedMap, Worker};
use crate::model::{CaseResult, Verdict};

/// A validator and a program in one. It returns `None` for an invalid input, and otherwise whether
/// the program fails on it.
type Model = fn(&mut InputReader<'_>) -> Option<bool>;

struct InputReader<'a>(std::str::Lines<'a>);

impl InputReader<'_> {
    fn row(&mut self, length: i64) -> Option<Vec<i64>> {
        let row: Vec<i64> =
            self.0.next()?.split(' ').map(|token| token.parse().ok()).collect::<Option<_>>()?;
        (row.len() as i64 == length).then_some(row)
    }

    fn sizes<const N: usize>(&mut self) -> Option<[i64; N]> {
        self.row(N as i64).filter(|row| row.iter().all(|&size| size >= 1))?.try_into().ok()
    }

    fn array(&mut self) -> Option<Vec<i64>> {
        let [n] = self.sizes()?;
        self.row(n)
    }

    fn pairs(&mut self, count: i64, most: i64) -> Option<Vec<[i64; 2]>> {
        (0..count).map(|_| self.sizes().filter(|&[a, b]| a.max(b) <= most)).collect()
    }

    fn word(&mut self, length: i64) -> Option<&str> {
        self.0.next().filter(|word| word.len() as i64 == length)
    }
}

fn failure(input: Vec<u8>) -> Failure {
    let result = CaseResult::new("", Verdict::Wa, None);
    Failure { input, answer: Content::EMPTY.into(), result, seed: None, is_borderline: false }
}

fn shrunk_by(jobs: usize, input: &str, test: impl Fn(&str) -> Option<bool> + Sync) -> String {
    assert_eq!(test(input), Some(true), "the input must be valid and fail");
    let work = |_: &Worker<'_>, input| {
        let TestInput::Bytes(input) = input else { unreachable!() };
        Ok(match test(str::from_utf8(&input)?) {
            None => Tested::Invalid(String::new()),
            Some(false) => Tested::Passed(0),
            Some(true) => Tested::Failed(Box::new(failure(input))),
        })
    };
    let options = Options { jobs, ..Options::new(None, Cancel::default()) };
    let builder = crate::program::Builder::new(Default::default()).unwrap();
    let shrunk = OrderedMap::scope(&options, &builder, work, |workers| {
        let mut shrinker = Shrinker::new(workers, failure(input.into()), Duration::from_secs(600));
        shrink(&mut shrinker).map(|()| best_text(&shrinker))
    });
    shrunk.unwrap()
}

fn shrunk(input: &str, model: Model) -> String {
    let test = |text: &str| {
        let mut reader = InputReader(text.lines());
        model(&mut reader).filter(|_| reader.0.next().is_none())
    };
    let alone = shrunk_by(1, input, test);
    assert_eq!(shrunk_by(5, input, test), alone, "the number of workers must not matter");
    alone
}

fn joined(separator: &str, items: impl Iterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(separator)
}

fn repeats(row: &[i64]) -> bool {
    row.iter().collect::<HashSet<_>>().len() < row.len()
}

#[test]
fn an_array_keeps_only_its_repeated_value() {
    let values = (0..1000).map(|i| 1000 + 7919 * if i == 871 { 133 } else { i });
    let input = format!("1000\n{}\n", joined(" ", values.clone()));
    assert_eq!(shrunk(&input, |reader| Some(repeats(&reader.array()?))), "2\n0 0\n");
    let input = format!("1000\n{}\n", joined("\n", values.clone()));
    let one_to_a_line: Model = |reader| {
        let [n] = reader.sizes()?;
        Some(repeats(&(0..n).map(|_| Some(reader.sizes::<1>()?[0])).collect::<Option<Vec<_>>>()?))
    };
    assert_eq!(shrunk(&input, one_to_a_line), "2\n1\n1\n");
    let input = format!("1000 {} \r\n", joined(" ", values));
    let on_one_line = |text: &str| {
        let row = text.strip_suffix(" \r\n")?.split(' ').map(|token| token.parse().ok());
        let row: Vec<i64> = row.collect::<Option<_>>()?;
        (row[0] as usize + 1 == row.len()).then(|| repeats(&row[1..]))
    };
    assert_eq!(shrunk_by(2, &input, on_one_line), "2 0 0 \r\n");
}

#[test]
fn numbers_fall_to_where_the_failure_begins() {
    let input = "3\n5 -9000000000 70\n";
    let overflows: Model =
        |reader| Some(reader.array()?.iter().any(|&number| i32::try_from(number).is_err()));
    assert_eq!(shrunk(input, overflows), "1\n2147483648\n");
    assert_eq!(
        shrunk(input, |reader| Some(reader.array()?.iter().any(|&number| number < -40))),
        "1\n-41\n"
    );
}

#[test]
fn parallel_arrays_and_matrices_lose_the_same_items() {
    let input = format!("50\n{}\n{}\n", joined(" ", 1..=50), joined(" ", (13..63).rev()));
    let parallel: Model = |reader| {
        let first = reader.array()?;
        Some(reader.row(first.len() as i64)?.iter().zip(first).any(|(b, a)| a > *b && *b > 0))
    };
    assert_eq!(shrunk(&input, parallel), "1\n2\n1\n");
    let row =
        |row| joined(" ", (0..20).map(|column| if (row, column) == (4, 15) { -8 } else { 9 }));
    let square: Model = |reader| {
        let [n] = reader.sizes()?;
        (0..n).try_fold(false, |fails, _| {
            Some(reader.row(n)?.iter().any(|&number| number < 0) || fails)
        })
    };
    assert_eq!(shrunk(&format!("20\n{}\n", joined("\n", (0..20).map(row))), square), "1\n-1\n");
}

#[test]
fn a_grid_loses_rows_and_columns() {
    let row = |row| if row == 17 { "#..#.#..###...#.#.#." } else { "#.#..#.#..#.#..#.#.#" };
    let input = format!("30 20\n{}\n", joined("\n", (0..30).map(row)));
    let three_walls: Model = |reader| {
        let [n, m] = reader.sizes()?;
        (0..n).try_fold(false, |fails, _| Some(reader.word(m)?.contains("###") || fails))
    };
    assert_eq!(shrunk(&input, three_walls), "1 3\n###\n");
}

#[test]
fn a_graph_loses_edges_and_vertices() {
    let edge = |i: i64| {
        if i == 40 { "77 77".to_owned() } else { format!("{} {}", i % 90 + 1, i % 7 + 91) }
    };
    let input = format!("100 150\n{}\n", joined("\n", (0..150).map(edge)));
    let has_loop: Model = |reader| {
        let [n, m] = reader.sizes()?;
        Some(reader.pairs(m, n)?.iter().any(|[a, b]| a == b))
    };
    assert_eq!(shrunk(&input, has_loop), "1 1\n1 1\n");
}

#[test]
fn trees_and_permutations_are_renumbered() {
    let label = |vertex: i64| vertex * 17 % 60 + 1;
    let edges = (1..60).map(|vertex| format!("{} {}", label(vertex), label((vertex - 1) / 2)));
    let forks: Model = |reader| {
        let [n] = reader.sizes()?;
        let (edges, mut parts) = (reader.pairs(n - 1, n)?, Vec::from_iter(0..=n));
        for &[a, b] in &edges {
            let (a, b) = Some((parts[a as usize], parts[b as usize])).filter(|(a, b)| a != b)?;
            parts.iter_mut().filter(|part| **part == a).for_each(|part| *part = b);
        }
        Some((1..=n).any(|vertex| edges.iter().filter(|edge| edge.contains(&vertex)).count() > 2))
    };
    let tree = shrunk(&format!("60\n{}\n", joined("\n", edges)), forks);
    assert!(tree.starts_with("4\n"), "{tree}");
    let descends: Model = |reader| {
        let is_permutation =
            |row: &Vec<i64>| (1..=row.len() as i64).all(|number| row.contains(&number));
        Some(
            reader
                .array()
                .filter(is_permutation)?
                .windows(3)
                .any(|three| three[0] > three[1] && three[1] > three[2]),
        )
    };
    let input = format!("101\n{}\n", joined(" ", (0..101).map(|i| i * 71 % 101 + 1)));
    assert_eq!(shrunk(&input, descends), "3\n3 2 1\n");
}

#[test]
fn queries_follow_the_items_that_they_point_at() {
    let values = joined(" ", (1..=80).map(|i| if i == 61 { -5 } else { i + 100 }));
    let input =
        format!("80\n{values}\n70\n{}\n", joined("\n", (1..=70).map(|i| format!("{i} {}", i + 9))));
    let starts_negative: Model = |reader| {
        let (row, [q]) = (reader.array()?, reader.sizes()?);
        Some(reader.pairs(q, row.len() as i64)?.iter().any(|&[l, _]| row[l as usize - 1] < 0))
    };
    assert_eq!(shrunk(&input, starts_negative), "1\n-1\n1\n1 1\n");
}

#[test]
fn only_the_failing_test_of_many_is_kept() {
    let test =
        |i: i64| format!("{}\n{} {}", i + 3, joined(" ", 0..i + 2), if i == 11 { 4 } else { 99 });
    let arrays: Model = |reader| {
        (0..reader.sizes::<1>()?[0])
            .try_fold(false, |fails, _| Some(repeats(&reader.array()?) || fails))
    };
    let input = format!("30\n{}\n", joined("\n", (0..30).map(test)));
    assert_eq!(shrunk(&input, arrays), "1\n2\n0 0\n");
    let graph = |i: i64| {
        let edge = |j| format!("9 {}", if (i, j) == (13, 2) { 9 } else { j + 1 });
        format!("9 {}\n{}", i % 5 + 1, joined("\n", (0..=i % 5).map(edge)))
    };
    let input = format!("20\n{}\n", joined("\n", (0..20).map(graph)));
    let graphs: Model = |reader| {
        (0..reader.sizes::<1>()?[0]).try_fold(false, |fails, _| {
            let [n, m] = reader.sizes()?;
            Some(reader.pairs(m, n)?.iter().any(|[a, b]| a == b) || fails)
        })
    };
    assert_eq!(shrunk(&input, graphs), "1\n1 1\n1 1\n");
}

#[test]
fn strings_get_shorter_and_plainer() {
    let word = format!("{}zz{}", "qwerty".repeat(40), "uiop".repeat(30));
    let doubled = |word: &str| word.as_bytes().windows(2).any(|bytes| bytes[0] == bytes[1]);
    assert_eq!(shrunk_by(2, &format!("{word}\n"), |text| Some(doubled(text.trim()))), "aa\n");
    let counted: Model = |reader| {
        let [n] = reader.sizes()?;
        Some(reader.word(n)?.contains("zz"))
    };
    assert_eq!(shrunk(&format!("{}\n{word}\n", word.len()), counted), "2\nzz\n");
    assert_eq!(shrunk_by(2, "가나다 라마바\n", |text| Some(text.contains('마'))), "마\n");
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn any_text_shrinks_without_a_panic(text in "([0-4 \n]|[0-4][ \n]|[-a가\r\t]){0,30}", salt in 0u64..3) {
        let input = TokenLines::parse(&text);
        prop_assert_eq!(&input.text(), &text);
        for list in guess::lists(&input) {
            for (start, end) in (0..=list.len).flat_map(|end| (0..end).map(move |start| (start, end))).take(50) {
                list.without(&input, start..end);
            }
        }
        let fails = |candidate: &str| candidate == text || crate::commands::stress::tester::digest(candidate.as_bytes()) % 9 == salt;
        let result = shrunk_by(1, &text, |candidate| Some(fails(candidate)));
        prop_assert!(fails(&result) && result.len() <= text.len());
    }
}
