use proptest::prelude::*;

use super::mistakes::{self, Mistake};
use super::*;
use crate::puzzles::test_support::{Trial, board};

const TRIAL: Trial<Mistake> =
    Trial { puzzle: PUZZLE, format: FORMAT, simulate: mistakes::simulate, wins: mistakes::wins };

fn explained(rows: &str) -> (String, Vec<String>) {
    let explanation = (PUZZLE.explain)(board(rows).as_bytes()).unwrap();
    (explanation.summary, explanation.frames.into_iter().map(|frame| frame.caption).collect())
}

#[test]
fn the_suite_catches_every_mistake() {
    assert_eq!(TRIAL.survivors(mistakes::all(), TRIAL.suite().into_iter()), []);
}

#[test]
fn the_solvers_agree_on_the_suite() {
    TRIAL.suite().iter().for_each(|board| TRIAL.check_solvers(board));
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
        TRIAL.check_solvers(&(PUZZLE.generate)(seed));
    }
}

proptest! {
    #![proptest_config(crate::seeded(5))]

    #[test]
    fn a_few_hundred_seeds_expose_every_mistake(first in 0..u64::MAX / 2) {
        let boards = (first..first + 300).map(PUZZLE.generate);
        prop_assert_eq!(TRIAL.survivors(mistakes::all(), boards), []);
    }

    #[test]
    fn both_falling_shrinks_to_20_cells(seed in 0..u64::MAX / 2) {
        TRIAL.check_smaller(&(PUZZLE.generate)(seed));
        prop_assert!(TRIAL.shrunk(Mistake::BothFallWins, seed).cells.len() <= 20);
    }
}
