//! The checks that every puzzle must pass, given a plain simulation that can make mistakes.

use std::fmt::Debug;
use std::fs;

use super::format::Format;
use super::grid::{EMPTY, Grid};
use super::shrink::complexity;
use super::{Direction, Puzzle};

pub(super) struct Trial<Mistake> {
    pub puzzle: Puzzle,
    pub format: Format,
    /// The answer of a program that makes this mistake, or none. `None` is a lost game.
    pub simulate: fn(&Grid, Option<Mistake>) -> Option<usize>,
    /// Whether a play is legal and wins with its last move.
    pub wins: fn(&Grid, &[Direction]) -> bool,
}

impl<Mistake: Copy + Debug> Trial<Mistake> {
    fn parse(&self, board: &str) -> Grid {
        self.format.parse(board.as_bytes()).unwrap_or_else(|error| panic!("{error}:\n{board}"))
    }

    /// Keeps the mistakes that still give the right answer on this board.
    fn keep_unexposed(&self, mistakes: &mut Vec<Mistake>, board: &str) {
        let grid = self.parse(board);
        let right = (self.simulate)(&grid, None);
        mistakes.retain(|&mistake| (self.simulate)(&grid, Some(mistake)) == right);
    }

    fn exposes(&self, mistake: Mistake, board: &str) -> bool {
        let mut unexposed = vec![mistake];
        self.keep_unexposed(&mut unexposed, board);
        unexposed.is_empty()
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

    /// The boards of the puzzle's suite, smallest first.
    pub(super) fn suite(&self) -> Vec<String> {
        let folder = format!("{}/cases/{}", env!("CARGO_MANIFEST_DIR"), self.puzzle.name);
        let paths =
            walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
        let inputs = paths.filter(|path| path.extension().is_some_and(|end| end == "in"));
        let mut boards: Vec<_> = inputs.map(|path| fs::read_to_string(path).unwrap()).collect();
        boards.sort_by_key(String::len);
        boards
    }

    /// Those of `mistakes` that none of the boards exposes.
    pub(super) fn survivors(
        &self,
        mut mistakes: Vec<Mistake>,
        mut boards: impl Iterator<Item = String>,
    ) -> Vec<Mistake> {
        while !mistakes.is_empty()
            && let Some(board) = boards.next()
        {
            self.keep_unexposed(&mut mistakes, &board);
        }
        mistakes
    }

    /// Finds a board that exposes the mistake, from this seed on, and shrinks it greedily.
    pub(super) fn shrunk(&self, mistake: Mistake, seed: u64) -> Grid {
        let mut boards = (seed..seed + 2000).map(self.puzzle.generate);
        let mut board = boards.find(|board| self.exposes(mistake, board)).unwrap();
        while let Some(smaller) = (self.puzzle.smaller)(board.as_bytes())
            .into_iter()
            .find(|smaller| self.exposes(mistake, smaller))
        {
            board = smaller;
        }
        self.parse(&board)
    }

    /// What is offered is valid and simpler, and includes each valid board with one thing less.
    pub(super) fn check_smaller(&self, board: &str) {
        let (grid, offered) = (self.parse(board), (self.puzzle.smaller)(board.as_bytes()));
        let limit = complexity(&self.format, &grid);
        assert!(offered.iter().all(|other| complexity(&self.format, &self.parse(other)) < limit));

        let (rows, columns) = (grid.rows, grid.columns);
        let skip = |index: usize, gap: usize| index + usize::from(index >= gap);
        let no_row = |gap| Grid::from_fn(rows - 1, columns, |y, x| grid.at(skip(y, gap), x));
        let no_column = |gap| Grid::from_fn(rows, columns - 1, |y, x| grid.at(y, skip(x, gap)));
        let no_cell = |cell: usize| {
            let mut cleared = grid.clone();
            cleared.cells[cell] = EMPTY;
            cleared
        };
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
