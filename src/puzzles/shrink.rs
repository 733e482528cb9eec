//! The boards to try in place of one that makes a program fail.

use std::collections::HashSet;
use std::ops::Range;

use super::format::BoardFormat;
use super::grid::{EMPTY, Grid};

/// The sizes, inside any border, at which every possible board is a candidate.
const TINY_SHAPES: [(usize, usize); 11] =
    [(1, 2), (2, 1), (1, 3), (3, 1), (1, 4), (4, 1), (2, 2), (1, 5), (5, 1), (2, 3), (3, 2)];

/// How many edits come before the tiny boards, which cost hundreds of runs if none fails.
const EDITS_BEFORE_TINY: usize = 100;

/// Valid boards that are simpler than `input`: big cuts, then single cells, then moved pieces.
///
/// Small edits can be slow, or stall far above the smallest failing board. So the largest edits are
/// followed by every tiny board of just the pieces and at most one `hazard`.
pub(super) fn candidates(format: &BoardFormat, hazard: Option<u8>, input: &[u8]) -> Vec<String> {
    let Ok(grid) = format.parse(input) else { return Vec::new() };
    let limit = complexity(format, &grid);
    let is_simpler = |other: &Grid| complexity(format, other) < limit;

    let mut edits = cuts(format, &grid);
    edits.extend(clearings(format, &grid));
    edits.sort_by_key(|&(halvings, _)| halvings);
    let mut boards: Vec<_> = edits.into_iter().map(|(_, edit)| edit).collect();
    boards.extend(piece_moves(format, &grid).into_iter().filter(is_simpler));
    let position = boards.len().min(EDITS_BEFORE_TINY);
    boards.splice(position..position, tiny_boards(format, hazard).into_iter().filter(is_simpler));

    let mut offered = HashSet::new();
    boards.iter().filter(|&board| offered.insert(board)).map(Grid::text).collect()
}

/// Compares boards by cells, then terrain, then the distances between the pieces. Every candidate
/// lowers it, so shrinking ends.
pub(super) fn complexity(format: &BoardFormat, grid: &Grid) -> (usize, usize, usize) {
    let pieces: Vec<_> =
        format.pieces.iter().map(|&(piece, _)| grid.coordinates(grid.find(piece))).collect();
    let distances = pieces
        .iter()
        .flat_map(|a| pieces.iter().map(move |b| a.0.abs_diff(b.0) + a.1.abs_diff(b.1)));
    (grid.cells.len(), grid.cells.iter().filter(|&&cell| cell != EMPTY).count(), distances.sum())
}

/// All of `0..length`, its halves, its quarters and so on down to single items, each with the
/// number of halvings that made it. Fewer halvings make a larger edit.
fn parts(length: usize) -> Vec<(u32, Range<usize>)> {
    let all_halvings = 0..=length.next_power_of_two().ilog2();
    let parts = all_halvings.flat_map(|halvings| {
        let size = length.div_ceil(1 << halvings).max(1);
        (0..length).step_by(size).map(move |start| (halvings, start..length.min(start + size)))
    });
    parts.collect()
}

/// The boards that lack one band of rows or of columns.
fn cuts(format: &BoardFormat, grid: &Grid) -> Vec<(u32, Grid)> {
    let margin = usize::from(format.border.is_some());
    let bands = |side: usize| {
        let inner = parts(side - 2 * margin).into_iter();
        inner.map(move |(halvings, band)| (halvings, band.start + margin..band.end + margin))
    };
    let rows = bands(grid.rows).map(|(halvings, band)| (halvings, band, 0..0));
    let columns = bands(grid.columns).map(|(halvings, band)| (halvings, 0..0, band));
    let cut = |(halvings, rows, columns)| Some((halvings, cut_out(format, grid, rows, columns)?));
    rows.chain(columns).filter_map(cut).collect()
}

/// A piece that stood in what is cut moves to the cell that closes the gap, unless another is there.
fn cut_out(
    format: &BoardFormat,
    grid: &Grid,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Option<Grid> {
    let (height, width) = (grid.rows - rows.len(), grid.columns - columns.len());
    if !format.sides.contains(&height) || !format.sides.contains(&width) {
        return None;
    }
    let old = |new, gap: &Range<usize>| if new < gap.start { new } else { new + gap.len() };
    let mut cut =
        Grid::from_fn(height, width, |row, column| grid.at(old(row, &rows), old(column, &columns)));
    let margin = usize::from(format.border.is_some());
    for &(piece, _) in format.pieces {
        let (row, column) = grid.coordinates(grid.find(piece));
        if rows.contains(&row) {
            cut.cells[rows.start.min(height - 1 - margin) * width + column] = piece;
        } else if columns.contains(&column) {
            cut.cells[row * width + columns.start.min(width - 1 - margin)] = piece;
        }
    }
    format.missing_piece(&cut).is_none().then_some(cut)
}

/// The boards in which some cells of one kind of terrain are made empty.
fn clearings(format: &BoardFormat, grid: &Grid) -> Vec<(u32, Grid)> {
    let mut boards = Vec::new();
    for &terrain in format.terrain {
        let mut cells = grid.find_all(terrain);
        cells.retain(|&cell| {
            let (row, column) = grid.coordinates(cell);
            format.border.is_none() || !grid.is_border(row, column)
        });
        // Past 64 parts go straight to single cells, or a crowded board's list would double.
        let is_offered = |(halvings, part): &(u32, Range<usize>)| *halvings <= 6 || part.len() == 1;
        for (halvings, part) in parts(cells.len()).into_iter().filter(is_offered) {
            boards.push((halvings, grid.with(&cells[part], EMPTY)));
        }
    }
    boards
}

/// The boards in which one piece has moved onto an empty cell beside it.
fn piece_moves(format: &BoardFormat, grid: &Grid) -> Vec<Grid> {
    let mut boards = Vec::new();
    for &(piece, _) in format.pieces {
        let from = grid.find(piece);
        for to in grid.neighbours(from).filter(|&to| grid.cells[to] == EMPTY) {
            let mut moved = grid.clone();
            moved.cells.swap(from, to);
            boards.push(moved);
        }
    }
    boards
}

fn tiny_boards(format: &BoardFormat, hazard: Option<u8>) -> Vec<Grid> {
    let border = if format.border.is_some() { 2 } else { 0 };
    let mut all = Vec::new();
    for (rows, columns) in TINY_SHAPES {
        let blank = vec![format.blank(rows + border, columns + border)];
        let boards =
            format.pieces.iter().fold(blank, |boards, &(piece, _)| placements(&boards, piece));
        let with_hazard = hazard.map(|hazard| placements(&boards, hazard)).unwrap_or_default();
        all.extend(boards.into_iter().chain(with_hazard));
    }
    all
}

/// Every way to put `symbol` on an empty cell of one of the boards.
fn placements(boards: &[Grid], symbol: u8) -> Vec<Grid> {
    let mut filled = Vec::new();
    for board in boards {
        filled.extend(board.find_all(EMPTY).into_iter().map(|cell| board.with(&[cell], symbol)));
    }
    filled
}
