//! `casejudge solve`: a built-in solver as an ordinary program.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::exit::{Exit, print};
use crate::files::{read_whole, show_path};
use crate::model::units::MIB;
use crate::puzzles;
use crate::report::{draw_explanation, terminal_width};

/// This is far more than any board needs, and stops the reading of an endless input.
const LARGEST_INPUT: u64 = 16 * MIB;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge solve marbles board.in
  casejudge gen flood --seed 7 | casejudge solve flood --explain")]
pub(super) struct Args {
    /// marbles, marbles-dfs, flood or flood-layers
    solver: String,
    /// The board [default: standard input]
    file: Option<PathBuf>,
    /// After the answer, draw the best play or say why there is none
    #[arg(long)]
    explain: bool,
}

pub(super) fn execute(args: Args) -> anyhow::Result<Exit> {
    let solver = puzzles::solver(&args.solver)?;
    let file = args.file.as_deref().filter(|&file| file != Path::new("-"));
    let source = || file.map_or_else(|| "standard input".to_owned(), show_path);
    let board = read(file).with_context(|| format!("cannot read {}", source()))?;
    let solution = (solver.solve)(&board).with_context(source)?;
    let mut text = format!("{}\n", solution.answer());
    if args.explain {
        let explanation = (solver.puzzle().explain)(&board).with_context(source)?;
        text += &format!("\n{}", draw_explanation(&explanation, terminal_width()));
    }
    print(&text)
}

fn read(file: Option<&Path>) -> anyhow::Result<Vec<u8>> {
    match file {
        Some(file) => read_whole(File::open(file)?, LARGEST_INPUT, "give one board"),
        None => read_whole(io::stdin().lock(), LARGEST_INPUT, "give one board"),
    }
}
