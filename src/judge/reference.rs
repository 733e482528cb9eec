//! Which program's answers are taken as right.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Problem, puzzle};
use crate::program::{Builder, plan};
use crate::settings::ProgramSpec;

/// Of several accepted programs, one in these languages makes the quickest reference.
const QUICK_EXTENSIONS: [&str; 5] = ["c", "cc", "cpp", "rs", "go"];

/// Returns the stated reference, else the puzzle's solver, else an accepted example that is not
/// the program being `tested`.
pub(crate) fn choose(
    problem: &Problem,
    tested: Option<&ProgramSpec>,
    builder: &Builder,
) -> Result<ProgramSpec> {
    candidates(problem, tested, builder)?.next().with_context(|| {
        format!(
            "suite {} has no reference; pass --reference with a program whose answers are \
     right, set `reference` in problem.toml, or put one in submissions/accepted",
            problem.suite.name
        )
    })
}

/// Returns the reference, and then any other accepted example that could take its place.
pub(crate) fn candidates(
    problem: &Problem,
    tested: Option<&ProgramSpec>,
    builder: &Builder,
) -> Result<impl Iterator<Item = ProgramSpec>> {
    let of_puzzle = || problem.puzzle.map(|_| puzzle::builtin(problem)).transpose();
    let named =
        problem.settings.reference.clone().map_or_else(of_puzzle, |stated| Ok(Some(stated)))?;
    let tested = tested.and_then(ProgramSpec::path).map(|path| path.canonicalize().ok());
    let is_tested = |path: &Path| tested == Some(path.canonicalize().ok());
    let is_quick = |path: &Path| {
        QUICK_EXTENSIONS.iter().any(|extension| path.extension() == Some(extension.as_ref()))
    };
    let mut accepted = if named.is_some() { Vec::new() } else { problem.suite.examples()? };
    accepted.retain(|example| example.is_accepted && !is_tested(&example.path));
    accepted.sort_by_key(|example| !is_quick(&example.path));
    let specs = accepted.into_iter().map(|example| ProgramSpec::Path(example.path));
    let usable = specs
        .filter(move |spec| plan::of_spec(builder, spec, &problem.settings.of_reference()).is_ok());
    Ok(named.into_iter().chain(usable))
}
