//! The best play tilt by tilt, or why there is none.

use super::bfs::{Marbles, TiltTable};
use super::{BLUE, FORMAT, HOLE, MOST_TILTS, NO_WIN, RED, WALL};
use crate::model::units::count;
use crate::model::{Explanation, Frame};
use crate::puzzles::grid::{EMPTY, Grid};
use crate::puzzles::{BoardError, Direction};

pub(super) fn explain(input: &[u8]) -> Result<Explanation, BoardError> {
    let grid = FORMAT.parse(input)?;
    let table = TiltTable::new(&grid);
    let (summary, play) = if let Some(play) = table.shortest_win(usize::MAX) {
        let tilts = count(play.len(), "tilt");
        let summary = if play.len() <= MOST_TILTS {
            let moves: Vec<_> = play.iter().map(Direction::to_string).collect();
            format!("Red falls in alone after {tilts}: {}.", moves.join(", "))
        } else {
            no_win(&format!("the best play needs {tilts}, and only {MOST_TILTS} are allowed"))
        };
        (summary, play)
    } else if let Some(play) = table.shortest_drop(usize::MAX, |_| true) {
        (no_win("in every play that drops red, blue falls too, as in this one"), play)
    } else if grid.distances(&[grid.find(RED)], &[WALL])[grid.find(HOLE)].is_none() {
        (no_win("red can never reach the hole, as walls part them"), Vec::new())
    } else {
        (no_win("red can never reach the hole, as no series of tilts rolls it there"), Vec::new())
    };
    Ok(Explanation { summary, frames: frames(&grid, &table, &play) })
}

fn no_win(reason: &str) -> String {
    format!("The answer is {NO_WIN}: {reason}.")
}

fn frames(grid: &Grid, table: &TiltTable, play: &[Direction]) -> Vec<Frame> {
    let mut frames = vec![grid.frame("start".to_owned())];
    let mut before = table.start;
    for (number, &direction) in (1..).zip(play) {
        let after = table.tilt(before, direction);
        let falls = |from, to| from != table.hole && to == table.hole;
        let event = match (falls(before.red, after.red), falls(before.blue, after.blue)) {
            (true, true) => ", both fall",
            (true, false) => ", red falls",
            (false, true) => ", blue falls",
            (false, false) => "",
        };
        frames.push(draw(grid, table, after).frame(format!("{number}: {direction}{event}")));
        before = after;
    }
    frames
}

fn draw(grid: &Grid, table: &TiltTable, marbles: Marbles) -> Grid {
    let mut drawn = grid.clone();
    let start = table.start;
    // The hole comes last, to cover the marbles that fell into it.
    let changes = [
        (start.red, EMPTY),
        (start.blue, EMPTY),
        (marbles.red, RED),
        (marbles.blue, BLUE),
        (table.hole, HOLE),
    ];
    changes.into_iter().for_each(|(cell, symbol)| drawn.cells[usize::from(cell)] = symbol);
    drawn
}
