//! A cell-by-cell simulation that shares nothing with the solvers, and the ways people get it wrong.

use std::collections::VecDeque;

use Mistake::*;

use super::{BLUE, HOLE, RED, WALL};
use crate::puzzles::Direction;
use crate::puzzles::grid::Grid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mistake {
    AllowsTilts(usize),
    CountsFromZero,
    BothFallWins,
    BothFallEndsSearch,
    RedPlugsHole,
    BlueFallWins,
    BlueFallIgnored,
    BlueFallEndsSearch,
    BlueRollsOverHole,
    FallsOnlyAtRest,
    Overlap,
    OverlapIn(Direction),
    SwapIn(Direction),
    SkipsCollisions,
    /// This marble rolls to its end before the other starts.
    RollsFirst(usize),
    /// A tilt that leaves this marble where it is gets skipped.
    MustMove(usize),
    StartCellsBlock,
    RollsAtMost(usize),
    NeverTilts(Direction),
    /// Only this marble's cell tells positions apart.
    SeenBy(usize),
    SeenSeparately,
    SeenUnordered,
    DepthFirstWithSeen,
    LosesLastRow,
    LosesLastColumn,
    SwapsRowsAndColumns,
}

#[rustfmt::skip]
pub(super) fn all() -> Vec<Mistake> {
    let mut all = vec![
        AllowsTilts(9), AllowsTilts(11), AllowsTilts(usize::MAX), CountsFromZero, BothFallWins,
        BothFallEndsSearch, RedPlugsHole, BlueFallWins, BlueFallIgnored, BlueFallEndsSearch,
        BlueRollsOverHole, FallsOnlyAtRest, Overlap, SkipsCollisions, StartCellsBlock,
        RollsAtMost(1), RollsAtMost(6), SeenSeparately, SeenUnordered, DepthFirstWithSeen,
        LosesLastRow, LosesLastColumn, SwapsRowsAndColumns,
    ];
    all.extend([0, 1].into_iter().flat_map(|which| [RollsFirst(which), MustMove(which), SeenBy(which)]));
    all.extend(Direction::ALL.into_iter().flat_map(|way| [OverlapIn(way), SwapIn(way), NeverTilts(way)]));
    all
}

/// The cells of red and blue.
type MarblePair = [usize; 2];
const FALLEN: usize = 100;

pub(super) fn wins(grid: &Grid, play: &[Direction]) -> bool {
    let start = [grid.find(RED), grid.find(BLUE)];
    let [red, blue] = play.iter().fold(start, |pair, &way| tilt(grid, pair, way, None));
    red == FALLEN && blue != FALLEN
}

pub(super) fn simulate(grid: &Grid, mistake: Option<Mistake>) -> Option<usize> {
    let is = |wanted| mistake == Some(wanted);
    let swapped = Grid { rows: grid.columns, columns: grid.rows, cells: grid.cells.clone() };
    let grid = if is(SwapsRowsAndColumns) { &swapped } else { grid };
    let limit = if let Some(AllowsTilts(limit)) = mistake { limit } else { 10 };
    let mut seen = vec![[false; FALLEN + 1]; FALLEN + 1];
    let mut is_new = |[red, blue]: MarblePair| {
        let mut mark = |a: usize, b: usize| !std::mem::replace(&mut seen[a][b], true);
        match mistake {
            Some(SeenBy(which)) => mark([red, blue][which], 0),
            Some(SeenSeparately) => mark(red, 0) | mark(0, blue),
            Some(SeenUnordered) => mark(red.min(blue), red.max(blue)),
            _ => mark(red, blue),
        }
    };
    let start = [grid.find(RED), grid.find(BLUE)];
    is_new(start);
    let mut queue = VecDeque::from([(start, 1)]);
    while let Some((from, tilts)) = queue.pop_front() {
        for way in Direction::ALL.into_iter().filter(|&way| !is(NeverTilts(way))) {
            let to = tilt(grid, from, way, mistake);
            let is_skipped = match mistake {
                Some(MustMove(which)) => to[which] == from[which] && to[0] != FALLEN,
                Some(SkipsCollisions) => to != tilt(grid, from, way, Some(Overlap)),
                _ => false,
            };
            match to.map(|cell| cell == FALLEN) {
                _ if is_skipped => {}
                [true, false] => return Some(tilts - usize::from(is(CountsFromZero))),
                [true, true] if is(BothFallWins) || from[1] == FALLEN => return Some(tilts),
                [true, true] if is(BothFallEndsSearch) => return None,
                [false, true] if is(BlueFallWins) => return Some(tilts),
                [false, true] if is(BlueFallEndsSearch) => return None,
                [red_fell, true] if red_fell || !is(BlueFallIgnored) => {}
                _ if tilts == limit || !is_new(to) => {}
                _ if is(DepthFirstWithSeen) => queue.push_front((to, tilts + 1)),
                _ => queue.push_back((to, tilts + 1)),
            }
        }
    }
    None
}

fn tilt(grid: &Grid, from: MarblePair, way: Direction, mistake: Option<Mistake>) -> MarblePair {
    let is = |wanted| mistake == Some(wanted);
    let ahead = |cell| {
        grid.step(cell, way).filter(|&next| match mistake {
            _ if grid.cells[next] == WALL => false,
            Some(StartCellsBlock) => !matches!(grid.cells[next], RED | BLUE),
            Some(LosesLastRow) => grid.coordinates(next).0 < 8,
            Some(LosesLastColumn) => grid.coordinates(next).1 < 8,
            _ => true,
        })
    };
    let (mut pair, mut rolled) = (from, [0; 2]);
    // Moves one marble by one cell, if it can move.
    let mut nudge = |which: usize| {
        let (cell, other) = (pair[which], pair[1 - which]);
        let Some(next) = Some(cell).filter(|&cell| cell != FALLEN).and_then(ahead) else {
            return false;
        };
        let is_hole = grid.cells[next] == HOLE;
        if (next == other && !is(Overlap) && !is(OverlapIn(way)))
            || (is_hole && other == FALLEN && is(RedPlugsHole) && which == 1)
            || is(RollsAtMost(rolled[which]))
        {
            return false;
        }
        let rolls_over =
            (is(BlueRollsOverHole) && which == 1) || (is(FallsOnlyAtRest) && ahead(next).is_some());
        pair[which] = if is_hole && !rolls_over { FALLEN } else { next };
        rolled[which] += 1;
        true
    };
    if let Some(RollsFirst(which)) = mistake {
        [which, 1 - which].into_iter().for_each(|which| while nudge(which) {});
    } else {
        while nudge(0) | nudge(1) {}
    }
    if is(SwapIn(way)) && pair != tilt(grid, from, way, Some(Overlap)) {
        pair.reverse();
    }
    pair
}
