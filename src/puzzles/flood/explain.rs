//! The quickest escape minute by minute, or why there is none.

use super::bits::shortest_escape;
use super::{DEN, FORMAT, HEDGEHOG, NO_ESCAPE, ROCK, WATER};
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
    let timeline =
        Timeline { floods_at: grid.distances(&grid.find_all(WATER), &[ROCK, DEN]), grid };
    if let Some(play) = shortest_escape(&timeline.grid) {
        let summary = format!("The hedgehog reaches the den in {}.", count(play.len(), "minute"));
        return Ok(timeline.show(summary, &play));
    }

    let dry = timeline.grid.with(&timeline.grid.find_all(WATER), EMPTY);
    let Some(play) = shortest_escape(&dry) else {
        let summary =
            format!("The answer is {NO_ESCAPE}: rock walls the hedgehog off from the den.");
        return Ok(timeline.show(summary, &[]));
    };
    let route = timeline.route(&play);
    let minute = (0..route.len())
        .find(|&minute| timeline.is_wet(route[minute], minute))
        .expect("a way that stays dry would be an escape");
    let (row, column) = dry.coordinates(route[minute]);
    let state = match timeline.floods_at[route[minute]] {
        Some(flooded) if flooded == minute => "floods in that same minute",
        _ => "is already under water",
    };
    let summary = format!(
        "The answer is {NO_ESCAPE}: water cuts every way to the den. It cuts this shortest one at \
         minute {minute}, when the next cell (row {}, column {}) {state}.",
        row + 1,
        column + 1,
    );
    Ok(timeline.show(summary, &play[..minute]))
}

struct Timeline {
    grid: Grid,
    /// The minute in which each cell floods, if it ever does.
    floods_at: Vec<Option<usize>>,
}

impl Timeline {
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

    /// Draws `play`, whose last step leads either into the den or into water.
    fn show(&self, mut summary: String, play: &[Direction]) -> Explanation {
        let (route, last) = (self.route(play), play.len());
        let most_frames =
            (MOST_CELLS_DRAWN / self.grid.cells.len()).clamp(FEWEST_FRAMES, MOST_FRAMES);
        let mut minutes: Vec<_> = (0..=last).collect();
        if minutes.len() > most_frames + 1 {
            let (from, to) = (most_frames / 2, last - most_frames / 2);
            summary += &format!(" Minutes {from} to {to} are left out.");
            minutes.drain(from..=to);
        }
        let frames = minutes.into_iter().map(|minute| {
            let Some(step) = minute.checked_sub(1) else {
                return self.grid.frame("start".to_owned());
            };
            let (cell, event) = match route[minute] {
                cell if minute < last => (cell, ""),
                cell if self.is_wet(cell, minute) => (route[step], " is flooded"),
                den => (den, ", home"),
            };
            self.draw(minute, cell, format!("{minute}: {}{event}", play[step]))
        });
        Explanation { summary, frames: frames.collect() }
    }

    fn draw(&self, minute: usize, hedgehog: usize, caption: String) -> Frame {
        let mut drawn = self.grid.with(&[self.grid.find(HEDGEHOG)], EMPTY);
        for (cell, symbol) in drawn.cells.iter_mut().enumerate() {
            if self.is_wet(cell, minute) {
                *symbol = WATER;
            }
        }
        drawn.cells[hedgehog] = HEDGEHOG;
        drawn.frame(caption)
    }
}
