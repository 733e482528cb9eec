use proptest::prelude::*;

use super::mistakes::{self, Mistake};
use super::*;
use crate::puzzles::test_support::{PuzzleTest, board};

const TEST: PuzzleTest<Mistake> = PuzzleTest {
    puzzle: PUZZLE,
    format: FORMAT,
    simulate: mistakes::simulate,
    wins: mistakes::wins,
};

fn explained(rows: &str) -> (String, Vec<String>) {
    let explanation = (PUZZLE.explain)(board(rows).as_bytes()).unwrap();
    (explanation.summary, explanation.frames.into_iter().map(|frame| frame.caption).collect())
}

#[test]
fn the_suite_catches_every_mistake_and_the_solvers_agree_on_it() {
    TEST.check_suite(mistakes::all());
}

#[test]
fn an_explanation_draws_each_tilt() {
    let explanation = (PUZZLE.explain)(board("##### #.O.# #RB.# #####").as_bytes()).unwrap();
    assert_eq!(explanation.summary, "Red falls in alone after 2 tilts: right, up.");
    let frames = explanation.frames.iter();
    let drawn: Vec<_> =
        frames.map(|f| format!("{} {}", f.caption, f.rows[1..3].concat())).collect();
    assert_eq!(drawn, ["start #.O.##RB.#", "1: right #.O.##.RB#", "2: up, red falls #.OB##...#"]);
}

#[test]
fn an_explanation_says_why_there_is_no_win() {
    for (rows, reason, last_caption) in [
        ("####### #O.#..# #B#R#.# #....## ##....# #######", "needs 11 tilts", "red falls"),
        ("##### #ORB# #####", "blue falls too", "1: left, both fall"),
        ("#### #.O# #RB# ####", "blue falls too", "red falls"),
        ("###### #RB#O# ######", "walls part them", "start"),
        ("####### #RB...# #.....# #..O..# #.....# #.....# #######", "no series of tilts", "start"),
    ] {
        let (summary, captions) = explained(rows);
        assert!(summary.starts_with("The answer is -1") && summary.contains(reason), "{summary}");
        assert!(captions.last().unwrap().ends_with(last_caption), "{captions:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn the_solvers_agree_and_their_plays_win(seed: u64) {
        TEST.check_solvers(&(PUZZLE.generate)(seed));
    }
}

proptest! {
    #![proptest_config(crate::seeded(5))]

    #[test]
    fn a_few_hundred_seeds_expose_every_mistake(first in 0..u64::MAX / 2) {
        let boards = (first..first + 300).map(PUZZLE.generate);
        prop_assert_eq!(TEST.unexposed(mistakes::all(), boards), []);
    }

    #[test]
    fn both_falling_shrinks_to_20_cells(seed in 0..u64::MAX / 2) {
        TEST.check_shrink_candidates(&(PUZZLE.generate)(seed));
        prop_assert!(TEST.shrunk(Mistake::BothFallWins, seed).cells.len() <= 20);
    }
}
