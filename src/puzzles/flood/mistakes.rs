//! A cell-by-cell simulation that shares nothing with the solvers, and the ways people get it wrong.

use std::collections::VecDeque;

use Mistake::*;
use Mover::*;

use super::{DEN, HEDGEHOG, ROCK, WATER};
use crate::puzzles::Direction;
use crate::puzzles::grid::Grid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mover {
    Hedgehog,
    Water,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mistake {
    StepsIntoFlood,
    /// The hedgehog drowns if the cell that it is leaving floods.
    DrownsWhileLeaving,
    WaterEntersDen,
    /// Water flows through the den, yet the hedgehog may still enter.
    WaterPassesDen,
    FirstSources(usize),
    LastSourceOnly,
    NeedsWater,
    /// A cell that water never reaches keeps the time 0.
    UnreachedIsWet,
    GivesUpWhenWaterStops,
    WaterStopsAfter(usize),
    /// Updating the map in place lets water run right and down within one minute.
    WaterRunsWithScan,
    /// Water spreads for each cell that the search takes up, not once a minute.
    WaterSpreadsPerCell,
    GivesUpAfter(usize),
    CountsFromZero,
    DepthFirst,
    CrossesRock(Mover),
    Diagonal(Mover),
    WrapsAroundRows(Mover),
    Never(Mover, Direction),
    /// Arrays end one short of the largest size.
    LosesRow50(Mover),
    LosesColumn50(Mover),
    SkipsFirstRow(Mover),
    SkipsFirstColumn(Mover),
    SwapsRowsAndColumns,
}

#[rustfmt::skip]
pub(super) fn all() -> Vec<Mistake> {
    let mut all = vec![
        StepsIntoFlood, DrownsWhileLeaving, WaterEntersDen, WaterPassesDen, FirstSources(0),
        FirstSources(1), FirstSources(2), LastSourceOnly, NeedsWater, UnreachedIsWet,
        GivesUpWhenWaterStops, WaterRunsWithScan, WaterSpreadsPerCell, CountsFromZero, DepthFirst,
        SwapsRowsAndColumns,
    ];
    all.extend([0, 1, 100, 255].map(WaterStopsAfter));
    all.extend([50, 100, 255, 1000, 1500].map(GivesUpAfter));
    for mover in [Hedgehog, Water] {
        all.extend([CrossesRock, Diagonal, WrapsAroundRows, LosesRow50, LosesColumn50].map(|make| make(mover)));
        all.extend([SkipsFirstRow(mover), SkipsFirstColumn(mover)]);
        all.extend(Direction::ALL.map(|way| Never(mover, way)));
    }
    all
}

pub(super) fn wins(grid: &Grid, play: &[Direction]) -> bool {
    let floods_at = flood_times(grid, None);
    let end = (1..).zip(play).try_fold(grid.find(HEDGEHOG), |cell, (minute, &way)| {
        grid.step(cell, way).filter(|&next| grid.cells[next] != ROCK && floods_at[next] > minute)
    });
    end == Some(grid.find(DEN))
}

pub(super) fn simulate(grid: &Grid, mistake: Option<Mistake>) -> Option<usize> {
    let is = |wanted| mistake == Some(wanted);
    let swapped = Grid { rows: grid.columns, columns: grid.rows, cells: grid.cells.clone() };
    let grid = if is(SwapsRowsAndColumns) { &swapped } else { grid };
    let floods_at = flood_times(grid, mistake);
    let last_minute = match mistake {
        Some(NeedsWater) if !grid.cells.contains(&WATER) => 0,
        Some(GivesUpAfter(minute)) => minute,
        Some(GivesUpWhenWaterStops) => {
            floods_at.iter().filter_map(|minute| minute.checked_add(1)).max().unwrap_or(usize::MAX)
        }
        _ => usize::MAX,
    };
    let mut seen: Vec<_> = grid.cells.iter().map(|&symbol| symbol == HEDGEHOG).collect();
    let mut queue = VecDeque::from([(grid.find(HEDGEHOG), 1)]);
    let mut cells_taken = 0;
    while let Some((cell, minute)) = queue.pop_front() {
        cells_taken += 1;
        if minute > last_minute || (is(DrownsWhileLeaving) && floods_at[cell] <= minute) {
            continue;
        }
        for next in steps(grid, cell, Hedgehog, mistake) {
            let is_den = grid.cells[next] == DEN;
            let is_wet = match mistake {
                Some(StepsIntoFlood) => floods_at[next] < minute,
                Some(WaterPassesDen) if is_den => false,
                Some(UnreachedIsWet) if !is_den && floods_at[next] == usize::MAX => true,
                Some(WaterSpreadsPerCell) => floods_at[next] <= cells_taken,
                _ => floods_at[next] <= minute,
            };
            if is_wet || std::mem::replace(&mut seen[next], true) {
                continue;
            } else if is_den {
                return Some(minute - usize::from(is(CountsFromZero)));
            } else if is(DepthFirst) {
                queue.push_front((next, minute + 1));
            } else {
                queue.push_back((next, minute + 1));
            }
        }
    }
    None
}

/// The minute in which each cell floods, or `usize::MAX`.
fn flood_times(grid: &Grid, mistake: Option<Mistake>) -> Vec<usize> {
    let is = |wanted| mistake == Some(wanted);
    let mut floods_at = vec![usize::MAX; grid.cells.len()];
    let mut sources = grid.find_all(WATER);
    sources.iter().for_each(|&source| floods_at[source] = 0);
    match mistake {
        Some(FirstSources(kept)) => sources.truncate(kept),
        Some(LastSourceOnly) => sources = Vec::from_iter(sources.pop()),
        _ => {}
    }
    let mut queue = VecDeque::from(sources);
    while let Some(cell) = queue.pop_front()
        && !is(WaterStopsAfter(floods_at[cell]))
    {
        for next in steps(grid, cell, Water, mistake) {
            let runs_on = is(WaterRunsWithScan) && floods_at[cell] > 0 && next > cell;
            let minute = floods_at[cell] + usize::from(!runs_on);
            let may_enter = grid.cells[next] != DEN || is(WaterEntersDen) || is(WaterPassesDen);
            if may_enter && minute < floods_at[next] {
                floods_at[next] = minute;
                queue.push_back(next);
            }
        }
    }
    floods_at
}

fn steps(grid: &Grid, cell: usize, mover: Mover, mistake: Option<Mistake>) -> Vec<usize> {
    let is = |wanted| mistake == Some(wanted);
    let mut cells = Vec::with_capacity(8);
    for way in Direction::ALL {
        cells.extend(grid.step(cell, way).filter(|_| !is(Never(mover, way))));
    }
    if is(Diagonal(mover)) {
        for beside in [Direction::Left, Direction::Right].map(|way| grid.step(cell, way)) {
            let corners = [Direction::Up, Direction::Down].map(|way| grid.step(beside?, way));
            cells.extend(corners.into_iter().flatten());
        }
    } else if is(WrapsAroundRows(mover)) {
        cells.extend([cell.saturating_sub(1), (cell + 1).min(grid.cells.len() - 1)]);
    }
    cells.retain(|&next| match mistake {
        _ if grid.cells[next] == ROCK => is(CrossesRock(mover)),
        Some(LosesRow50(who)) if who == mover => grid.coordinates(next).0 < 49,
        Some(LosesColumn50(who)) if who == mover => grid.coordinates(next).1 < 49,
        Some(SkipsFirstRow(who)) if who == mover => grid.coordinates(next).0 > 0,
        Some(SkipsFirstColumn(who)) if who == mover => grid.coordinates(next).1 > 0,
        _ => true,
    });
    cells
}
