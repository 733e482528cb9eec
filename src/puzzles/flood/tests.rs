use proptest::prelude::*;

use super::mistakes::{self, Mistake};
use super::*;
use crate::model::Explanation;
use crate::puzzles::grid::Grid;
use crate::puzzles::test_support::{PuzzleTest, board};

const TEST: PuzzleTest<Mistake> = PuzzleTest {
    puzzle: PUZZLE,
    format: FORMAT,
    simulate: mistakes::simulate,
    wins: mistakes::wins,
};

/// The summary, and each frame on one line.
fn explained(rows: &str) -> (String, Vec<String>) {
    let Explanation { summary, frames } = (PUZZLE.explain)(board(rows).as_bytes()).unwrap();
    (summary, frames.iter().map(|f| format!("{} {}", f.caption, f.rows.join(" "))).collect())
}

#[test]
fn the_suite_catches_every_mistake_and_the_solvers_agree_on_it() {
    TEST.check_suite(mistakes::all());
}

#[test]
fn a_few_hundred_seeds_expose_every_mistake() {
    for first in [0, 1_000_000] {
        let boards = (first..first + 500).map(PUZZLE.generate);
        assert_eq!(TEST.unexposed(mistakes::all(), boards), []);
    }
}

#[test]
fn an_explanation_draws_each_minute() {
    let (summary, frames) = explained("*S.D");
    assert_eq!(summary, "The hedgehog reaches the den in 2 minutes.");
    assert_eq!(frames, ["start *S.D", "1: right **SD", "2: right, home ***S"]);
}

#[test]
fn an_explanation_says_why_there_is_no_escape() {
    for (rows, reason, last_frame) in [
        ("S*XD", "rock walls the hedgehog off", "start S*XD"),
        ("S*D", "minute 1, when the next cell (row 1, column 2) is already", "flooded S*D"),
        (
            "S..D XX.X XX*X",
            "minute 2, when the next cell (row 1, column 3) floods in",
            ".S*D XX*X XX*X",
        ),
    ] {
        let (summary, frames) = explained(rows);
        assert!(summary.starts_with("The answer is KAKTUS"), "{summary}");
        assert!(summary.contains(reason), "{summary}");
        assert!(frames.last().unwrap().ends_with(last_frame), "{frames:?}");
    }
}

#[test]
fn a_long_explanation_names_the_minutes_left_out() {
    let (summary, frames) = explained(&format!("S{}D", ".".repeat(48)));
    assert!(summary.ends_with("49 minutes. Minutes 8 to 41 are left out."), "{summary}");
    assert_eq!((frames.len(), &frames[7][..2], &frames[8][..3]), (16, "7:", "42:"));
}

#[test]
fn the_most_crowded_board_offers_a_few_thousand_smaller_ones() {
    let mut grid = Grid::from_fn(50, 50, |row, column| [ROCK, WATER][(row + column) % 2]);
    (grid.cells[60], grid.cells[2400]) = (HEDGEHOG, DEN);
    assert!((2498..4000).contains(&(PUZZLE.shrink)(grid.text().as_bytes()).len()));
}

/// Unlike the generator's boards, these favour nothing.
fn any_board() -> impl Strategy<Value = String> {
    (1..8usize, 2..8usize).prop_flat_map(|(rows, columns)| {
        let cells =
            prop::collection::vec(prop::sample::select(&b".......XX*"[..]), rows * columns - 2);
        let cells = cells.prop_map(|cells| [cells, vec![HEDGEHOG, DEN]].concat()).prop_shuffle();
        cells.prop_map(move |cells| Grid { rows, columns, cells }.text())
    })
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn the_solvers_agree_and_their_plays_win(seed: u64, board in any_board()) {
        for board in [(PUZZLE.generate)(seed), board] {
            TEST.check_solvers(&board);
            let summary = (PUZZLE.explain)(board.as_bytes()).unwrap().summary;
            prop_assert!(summary.contains(bits::solve(board.as_bytes()).unwrap().answer()));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(6))]

    #[test]
    fn common_mistakes_shrink_to_8_cells(seed in 0..u64::MAX / 2, board in any_board()) {
        TEST.check_shrink_candidates(&board);
        for mistake in [Mistake::StepsIntoFlood, Mistake::WaterEntersDen] {
            prop_assert!(TEST.shrunk(mistake, seed).cells.len() <= 8);
        }
    }
}
