//! The quickest escape minute by minute, or why there is none.

use super::bits::shortest_escape;
use super::{DEN, FORMAT, HEDGEHOG, HOPELESS, ROCK, WATER};
use crate::model::units::count;
use crate::model::{Explanation, Frame};
use crate::puzzles::grid::{EMPTY, Grid};
use crate::puzzles::{BoardError, Direction};

/// A longer play is drawn only at its start and its end.
const MOST_FRAMES: usize = 16;
/// Large boards get fewer frames, so that a play stays within a few screens.
const MOST_CELLS_DRAWN: usize = 5000;
const FEWEST_FRAMES: usize = 4;

pub(super) fn explain(input: &[u8]) -> Result<Explanation, BoardError> {
    let grid = FORMAT.parse(input)?;
    let scene = Scene { floods_at: grid.distances(&grid.all(WATER), &[ROCK, DEN]), grid };
    if let Some(play) = shortest_escape(&scene.grid) {
        let summary = format!("The hedgehog reaches the den in {}.", count(play.len(), "minute"));
        return Ok(scene.show(summary, &play, false));
    }

    let mut dry = scene.grid.clone();
    dry.all(WATER).into_iter().for_each(|cell| dry.cells[cell] = EMPTY);
    let Some(play) = shortest_escape(&dry) else {
        let summary =
            format!("The answer is {HOPELESS}: rock walls the hedgehog off from the den.");
        return Ok(scene.show(summary, &[], false));
    };
    let route = scene.route(&play);
    let minute = (0..route.len())
        .find(|&minute| scene.is_wet(route[minute], minute))
        .expect("a way that stays dry would be an escape");
    let (row, column) = dry.place(route[minute]);
    let state = match scene.floods_at[route[minute]] {
        Some(flooded) if flooded == minute => "floods in that same minute",
        _ => "is already under water",
    };
    let summary = format!(
        "The answer is {HOPELESS}: water cuts every way to the den. It cuts this shortest one at \
         minute {minute}, when the next cell (row {}, column {}) {state}.",
        row + 1,
        column + 1,
    );
    Ok(scene.show(summary, &play[..minute], true))
}

struct Scene {
    grid: Grid,
    /// The minute in which each cell floods, if it ever does.
    floods_at: Vec<Option<usize>>,
}

impl Scene {
    fn is_wet(&self, cell: usize, minute: usize) -> bool {
        self.floods_at[cell].is_some_and(|flooded| flooded <= minute)
    }

    /// The hedgehog's cell in each minute, from minute 0.
    fn route(&self, play: &[Direction]) -> Vec<usize> {
        let mut route = vec![self.grid.find(HEDGEHOG)];
        for (minute, direction) in play.iter().enumerate() {
            route.push(route[minute].wrapping_add_signed(direction.stride(self.grid.columns)));
        }
        route
    }

    /// With `is_cut`, the last step of `play` is the one that the water forbids.
    fn show(&self, mut summary: String, play: &[Direction], is_cut: bool) -> Explanation {
        let (route, last) = (self.route(play), play.len());
        let room = (MOST_CELLS_DRAWN / self.grid.cells.len()).clamp(FEWEST_FRAMES, MOST_FRAMES);
        let mut minutes: Vec<_> = (0..=last).collect();
        if minutes.len() > room + 1 {
            let (from, to) = (room / 2, last - room / 2);
            summary += &format!(" Minutes {from} to {to} are left out.");
            minutes.drain(from..=to);
        }
        let frames = minutes.into_iter().map(|minute| {
            let Some(step) = minute.checked_sub(1) else {
                return self.grid.frame("start".to_owned());
            };
            let (cell, event) = match (minute == last, is_cut) {
                (true, true) => (route[step], " is flooded"),
                (true, false) => (route[minute], ", home"),
                (false, _) => (route[minute], ""),
            };
            self.draw(minute, cell, format!("{minute}: {}{event}", play[step]))
        });
        Explanation { summary, frames: frames.collect() }
    }

    fn draw(&self, minute: usize, hedgehog: usize, caption: String) -> Frame {
        let mut drawn = self.grid.clone();
        drawn.cells[self.grid.find(HEDGEHOG)] = EMPTY;
        for (cell, symbol) in drawn.cells.iter_mut().enumerate() {
            if self.is_wet(cell, minute) {
                *symbol = WATER;
            }
        }
        drawn.cells[hedgehog] = HEDGEHOG;
        drawn.frame(caption)
    }
}
