//! The programs that may be wrong: mutants, those that were named, and a class's.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::commands::grade::{self, GradingFolder};
use crate::commands::setup::Setup;
use crate::files::{Cannot, scratch_folder, show_path};
use crate::judge::Problem;
use crate::program::mutants::{self, Constants, Mutant, Slips};
use crate::program::{Languages, Recipe, plan};
use crate::settings::ProgramSpec;

const MOST_MUTANTS: usize = 500;
/// A longer source is data or a library.
const LONGEST_SOURCE: usize = 200_000;

#[derive(Clone)]
pub(super) struct Suspect {
    pub origin: Origin,
    pub recipe: Recipe,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// All who wrote this program.
    People(Vec<String>),
    Mutant {
        place: String,
        old_line: String,
        change: String,
    },
    /// It is meant to be right, so where it fails the input is in doubt.
    Trusted(String),
}

impl Suspect {
    pub(super) fn is_mutant(&self) -> bool {
        matches!(self.origin, Origin::Mutant { .. })
    }

    pub(super) fn is_trusted(&self) -> bool {
        matches!(self.origin, Origin::Trusted(_))
    }

    /// How many programs it stands for.
    pub(super) fn weight(&self) -> usize {
        if let Origin::People(names) = &self.origin { names.len() } else { 1 }
    }

    pub(super) fn with_sanitizers(&self) -> Option<Self> {
        Some(Self { origin: self.origin.clone(), recipe: self.recipe.with_sanitizers()? })
    }
}

/// Returns each distinct program once. A grading folder stands for its students.
pub(super) fn named(paths: &[PathBuf], problem: &Problem, setup: &Setup) -> Result<Vec<Suspect>> {
    let mut all = Vec::new();
    for path in paths {
        if GradingFolder::is_in(path) {
            all.extend(grade::programs_in(path, problem, &setup.builder)?);
        } else {
            all.push((show_path(path), setup.plan(&ProgramSpec::Path(path.clone()), problem)?));
        }
    }
    let (mut suspects, mut places) = (Vec::new(), HashMap::new());
    for (name, recipe) in all {
        let at = *places.entry(recipe.digest()?).or_insert(suspects.len());
        suspects.extend((at == suspects.len()).then_some((Vec::new(), recipe)));
        suspects[at].0.push(name);
    }
    Ok(suspects
        .into_iter()
        .map(|(names, recipe)| Suspect { origin: Origin::People(names), recipe })
        .collect())
}

/// Returns the text of each of `files` that is in a language with known mistakes.
fn sources<'a>(
    files: impl Iterator<Item = &'a PathBuf>,
    problem: &Problem,
) -> Result<Vec<(&'a PathBuf, String, &'static Slips)>> {
    let languages = Languages::new(&problem.settings.programs.languages)?;
    let read = |file: &'a PathBuf| {
        let slips = languages.of(file)?.slips?;
        let text = crate::files::decode_any(&fs::read(file).ok()?);
        (text.len() <= LONGEST_SOURCE).then_some((file, text, slips))
    };
    Ok(files.filter_map(read).collect())
}

pub(super) fn constants<'a>(
    files: impl Iterator<Item = &'a PathBuf>,
    problem: &Problem,
) -> Result<Constants> {
    let mut constants = Constants::default();
    sources(files, problem)?.iter().for_each(|(_, text, slips)| constants.add(text, slips));
    Ok(constants)
}

/// Returns the mutants of the program at `path`, and the folder that holds their files. Each is a
/// changed copy, so that it is put together just as the program is.
pub(super) fn mutants_of(
    (path, recipe): (&Path, &Recipe),
    seed: u64,
    problem: &Problem,
    setup: &Setup,
) -> Result<(Vec<Suspect>, TempDir)> {
    let (scratch, path) = (scratch_folder()?, path.canonicalize()?);
    let files =
        BTreeSet::from_iter(recipe.files().iter().filter_map(|file| file.canonicalize().ok()));
    let provided = Vec::from_iter(
        problem
            .settings
            .programs
            .assembly
            .provided_paths()
            .filter_map(|own| own.canonicalize().ok()),
    );
    let own = files.iter().filter(|file| {
        file.starts_with(&path) && !provided.iter().any(|other| file.starts_with(other))
    });
    let (own, mut random) = (sources(own, problem)?, fastrand::Rng::with_seed(seed));
    let mut suspects = Vec::new();
    for (file, text, slips) in &own {
        for Mutant { line, old_line, change, source } in
            mutants::of_source(text, slips, MOST_MUTANTS / own.len(), &mut random)
        {
            setup.options.cancel.check()?;
            let folder = scratch.path().join(suspects.len().to_string());
            let copy_of = |file: &Path| folder.join(PathBuf::from_iter(file.components().skip(1)));
            for other in &files {
                fs::create_dir_all(crate::files::folder_of(&copy_of(other)))?;
                let copied = if other == *file {
                    fs::write(copy_of(other), &source)
                } else {
                    fs::copy(other, copy_of(other)).map(drop)
                };
                copied.cannot("copy", other)?;
            }
            let spec = ProgramSpec::Path(copy_of(&path));
            let Ok(recipe) = plan::of_spec(&setup.builder, &spec, &problem.settings.programs)
            else {
                continue;
            };
            let place = format!(
                "{}:{line}",
                show_path(Path::new(file.file_name().context("a file has a name")?))
            );
            suspects.push(Suspect { origin: Origin::Mutant { place, old_line, change }, recipe });
        }
    }
    Ok((suspects, scratch))
}
