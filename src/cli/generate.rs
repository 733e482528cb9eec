//! `casejudge gen`: seeded boards, one to print or many as a suite.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::exit::{Exit, print};
use crate::files::{Cannot, show_path, write_new};
use crate::formats::read_text;
use crate::model::units::{MIB, count};
use crate::puzzles::{self, Puzzle};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  casejudge gen marbles --seed 7
  casejudge gen flood --count 20 --out demo && casejudge run demo")]
pub(super) struct Args {
    /// marbles or flood
    puzzle: String,
    /// The first board's seed; a seed always gives the same board
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many boards to write, from consecutive seeds
    #[arg(long, value_name = "N", default_value_t = 1, requires = "out")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// Write a suite here: seed-N.in, seed-N.out and problem.toml. No file is overwritten
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn execute(args: Args) -> Result<Exit> {
    let puzzle = puzzles::puzzle(&args.puzzle)?;
    let Some(folder) = args.out else { return print(&(puzzle.generate)(args.seed)) };
    let last = (args.seed.checked_add(u64::from(args.count) - 1))
        .with_context(|| format!("seeds end at {}; lower --seed or --count", u64::MAX))?;
    let seeds = args.seed..=last;

    // Look at everything first, so that a refusal leaves the folder as it was.
    if folder.exists() {
        ensure!(folder.is_dir(), "{} is not a folder; choose another --out", show_path(&folder));
        each_file(puzzle, seeds.clone(), &folder, refuse_if_different)?;
    }
    fs::create_dir_all(&folder).cannot("create", &folder)?;
    each_file(puzzle, seeds, &folder, add_file)?;
    print(&format!("wrote {} to {}\n", count(args.count as usize, "case"), show_path(&folder)))
}

/// Calls `visit` with the path and the content of each file that the suite needs.
fn each_file(
    puzzle: &Puzzle,
    seeds: RangeInclusive<u64>,
    folder: &Path,
    visit: fn(&Path, &str) -> Result<()>,
) -> Result<()> {
    let settings = folder.join("problem.toml");
    if !is_suite_of(&settings, puzzle) {
        let (name, seconds) = (puzzle.name, puzzle.time_limit.as_secs_f64());
        let memory = puzzle.memory_limit / MIB;
        let text = format!(
            "puzzle = \"{name}\"\ntime_limit = \"{seconds}s\"\nmemory_limit = \"{memory}MiB\"\n"
        );
        visit(&settings, &text)?;
    }
    for seed in seeds {
        let board = (puzzle.generate)(seed);
        let solution = (puzzle.solvers[0].solve)(board.as_bytes())?;
        visit(&folder.join(format!("seed-{seed}.in")), &board)?;
        visit(&folder.join(format!("seed-{seed}.out")), &format!("{}\n", solution.answer()))?;
    }
    Ok(())
}

/// Whether the folder is already a suite of this puzzle, whose settings are then kept as they are.
fn is_suite_of(settings: &Path, puzzle: &Puzzle) -> bool {
    let text = read_text(settings, &show_path(settings)).ok();
    let table = text.and_then(|text| text.parse::<toml::Table>().ok()).unwrap_or_default();
    table.get("puzzle").and_then(toml::Value::as_str) == Some(puzzle.name)
}

fn refuse_if_different(path: &Path, content: &str) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    let shown = show_path(path);
    let is_same_size = |old: fs::Metadata| old.is_file() && old.len() == content.len() as u64;
    let is_same = path.metadata().is_ok_and(is_same_size)
        && fs::read(path).with_context(|| format!("cannot read {shown}"))? == content.as_bytes();
    ensure!(is_same, "{shown} exists and differs; move it away or choose another --out");
    Ok(())
}

fn add_file(path: &Path, content: &str) -> Result<()> {
    let is_new = write_new(path, content.as_bytes()).cannot("write", path)?;
    if is_new { Ok(()) } else { refuse_if_different(path, content) }
}
