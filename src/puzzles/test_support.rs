//! The checks that every puzzle must pass, given a plain simulation that can make mistakes.

use std::fmt::Debug;
use std::fs;
use std::iter::once;

use super::format::BoardFormat;
use super::grid::{EMPTY, Grid};
use super::shrink::complexity;
use super::{Direction, Puzzle};

pub(super) struct PuzzleTest<Mistake> {
    pub puzzle: Puzzle,
    pub format: BoardFormat,
    /// The answer of a program that makes the given mistake, if any. It is `None` for a lost game.
    pub simulate: fn(&Grid, Option<Mistake>) -> Option<usize>,
    /// Whether a play is legal and wins with its last move.
    pub wins: fn(&Grid, &[Direction]) -> bool,
}

impl<Mistake: Copy + Debug + PartialEq> PuzzleTest<Mistake> {
    fn parse(&self, board: &str) -> Grid {
        self.format.parse(board.as_bytes()).unwrap_or_else(|error| panic!("{error}:\n{board}"))
    }

    /// Returns those of `mistakes` that none of the boards exposes.
    pub(super) fn unexposed(
        &self,
        mut mistakes: Vec<Mistake>,
        mut boards: impl Iterator<Item = String>,
    ) -> Vec<Mistake> {
        while !mistakes.is_empty()
            && let Some(board) = boards.next()
        {
            let grid = self.parse(&board);
            let right = (self.simulate)(&grid, None);
            mistakes.retain(|&mistake| (self.simulate)(&grid, Some(mistake)) == right);
        }
        mistakes
    }

    /// Every solver gives the simulation's answer, by a play that wins.
    pub(super) fn check_solvers(&self, board: &str) {
        let grid = self.parse(board);
        let right = (self.simulate)(&grid, None);
        for solver in self.puzzle.solvers {
            let solution = (solver.solve)(board.as_bytes()).unwrap();
            let (name, moves) = (solver.name, solution.moves());
            assert_eq!(solution.answer().parse().ok(), right, "{name}:\n{board}");
            assert_eq!(moves.len(), right.unwrap_or(0), "{name}:\n{board}");
            assert_eq!((self.wins)(&grid, moves), right.is_some(), "{name} {moves:?}:\n{board}");
        }
    }

    /// The solvers are right on every board of the puzzle's suite, which exposes each mistake.
    pub(super) fn check_suite(&self, mistakes: Vec<Mistake>) {
        let folder = format!("{}/cases/{}", env!("CARGO_MANIFEST_DIR"), self.puzzle.name);
        let paths =
            walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
        let inputs = paths.filter(|path| path.extension().is_some_and(|end| end == "in"));
        let mut boards: Vec<_> = inputs.map(|path| fs::read_to_string(path).unwrap()).collect();
        boards.sort_by_key(String::len);
        boards.iter().for_each(|board| self.check_solvers(board));
        assert_eq!(self.unexposed(mistakes, boards.into_iter()), []);
    }

    /// Finds a board that exposes the mistake, from this seed on, and shrinks it greedily.
    pub(super) fn shrunk(&self, mistake: Mistake, seed: u64) -> Grid {
        let exposes =
            |board: &String| self.unexposed(vec![mistake], once(board.clone())).is_empty();
        let mut board = (seed..seed + 2000).map(self.puzzle.generate).find(exposes).unwrap();
        while let Some(smaller) = (self.puzzle.shrink)(board.as_bytes()).into_iter().find(exposes) {
            board = smaller;
        }
        self.parse(&board)
    }

    /// The candidates are valid and simpler, and include each valid board with one thing less.
    pub(super) fn check_shrink_candidates(&self, board: &str) {
        let (grid, offered) = (self.parse(board), (self.puzzle.shrink)(board.as_bytes()));
        let limit = complexity(&self.format, &grid);
        assert!(offered.iter().all(|other| complexity(&self.format, &self.parse(other)) < limit));

        let (rows, columns) = (grid.rows, grid.columns);
        let skip = |index: usize, gap: usize| index + usize::from(index >= gap);
        let no_row = |gap| Grid::from_fn(rows - 1, columns, |y, x| grid.at(skip(y, gap), x));
        let no_column = |gap| Grid::from_fn(rows, columns - 1, |y, x| grid.at(y, skip(x, gap)));
        let no_cell = |cell| grid.with(&[cell], EMPTY);
        let edits = ((0..rows).map(no_row).chain((0..columns).map(no_column)))
            .chain((0..rows * columns).map(no_cell))
            .filter(|edit| !edit.cells.is_empty() && *edit != grid);
        for edit in edits.map(|edit| edit.text()) {
            let is_valid = self.format.parse(edit.as_bytes()).is_ok();
            assert!(!is_valid || offered.contains(&edit), "missing\n{edit}from\n{board}");
        }
    }
}

/// A board from its rows, with spaces between them.
pub(super) fn board(rows: &str) -> String {
    let rows: Vec<_> = rows.split(' ').collect();
    format!("{} {}\n{}\n", rows.len(), rows[0].len(), rows.join("\n"))
}
