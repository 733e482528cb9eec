//! A play, drawn board by board.

use unicode_width::UnicodeWidthStr;

use super::layout::{clip, pad, wrap};
use super::style::{BOLD, DIM, paint};
use crate::model::{Explanation, Frame};

const GAP: &str = "   ";
/// A longer caption is wrapped rather than pushing the boards apart.
const WIDEST_CAPTION: usize = 22;

/// The summary, then the frames side by side as far as `width` allows.
pub(crate) fn draw_explanation(explanation: &Explanation, width: usize) -> String {
    let summary = explanation.summary.lines().flat_map(|line| wrap(line, width));
    let mut drawing: String = summary.map(|line| line + "\n").collect();
    let needed = |frame: &Frame| {
        let board = frame.rows.iter().map(|row| clip(row, width).width()).max();
        board.unwrap_or(0).max(clip(&frame.caption, WIDEST_CAPTION).width())
    };
    let column = explanation.frames.iter().map(needed).max().unwrap_or(0).min(width);
    let frames_per_band = ((width + GAP.len()) / (column + GAP.len())).max(1);
    for band in explanation.frames.chunks(frames_per_band) {
        let captions: Vec<_> = band.iter().map(|frame| wrap(&frame.caption, column)).collect();
        let board = |frame: &Frame| frame.rows.iter().map(|row| clip(row, column)).collect();
        let boards: Vec<_> = band.iter().map(board).collect();
        drawing.push('\n');
        drawing.extend(side_by_side(&captions, column).map(|line| paint(BOLD, line) + "\n"));
        drawing.extend(side_by_side(&boards, column).map(|line| dim_terrain(&line) + "\n"));
    }
    drawing
}

fn side_by_side(blocks: &[Vec<String>], column: usize) -> impl Iterator<Item = String> {
    let height = blocks.iter().map(Vec::len).max().unwrap_or(0);
    (0..height).map(move |index| {
        let cell = |block: &Vec<String>| pad(block.get(index).map_or("", String::as_str), column);
        blocks.iter().map(cell).collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    })
}

/// Makes the pieces stand out from walls and floor.
fn dim_terrain(line: &str) -> String {
    let characters: Vec<char> = line.chars().collect();
    let is_terrain = |character: &char| matches!(character, '#' | '.' | ' ');
    let stretches = characters.chunk_by(|left, right| is_terrain(left) == is_terrain(right));
    let painted = |stretch: &[char]| {
        paint(if is_terrain(&stretch[0]) { DIM } else { BOLD }, String::from_iter(stretch))
    };
    stretches.map(painted).collect()
}
