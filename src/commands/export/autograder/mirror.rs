//! Copying suites as they are, with whatever they name outside their folders.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::commands::export::program::ProgramFiles;
use crate::commands::export::tree::{Tree, TreeFile};
use crate::commands::export::{Export, Exporter, generators};
use crate::files::{folder_of, scratch_folder, show_path};
use crate::judge::{self, Problem};
use crate::program::plan;
use crate::settings::ProgramSpec;

const FOLDER: &str = "suite";

/// Returns the SUITE argument that names the copy.
pub(super) fn copy_suites(
    exporter: &Exporter<'_>,
    given: &Path,
    export: &mut Export,
) -> Result<PathBuf> {
    let given = plain_path(given)?;
    let mut paths = vec![given.clone()];
    for problem in exporter.problems.iter().filter(|problem| problem.suite.unpacked.is_none()) {
        paths.push(problem.suite.root.clone());
        for path in named_paths(problem) {
            let program =
                ProgramFiles::of(&ProgramSpec::Path(path.clone()), problem, exporter.builder);
            paths.extend(program.into_iter().flat_map(|files| files.files).map(|(name, _)| {
                if path.is_dir() { path.clone() } else { path.with_file_name(name) }
            }));
            paths.push(path.clone());
        }
    }
    let mut paths = paths.iter().map(|path| plain_path(path)).collect::<Result<Vec<_>>>()?;
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    // The folders keep their names, and their places beside each other.
    let holds_all = |base: &&Path| paths.iter().all(|path| folder_of(path).starts_with(base));
    let base = given.ancestors().find(holds_all).unwrap_or(Path::new("/"));

    let mut tree = Tree::default();
    for path in &paths {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_litter(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    tree.add(entry.path().strip_prefix(base)?, TreeFile::Folder)?;
                }
                Ok(entry) if entry.file_type().is_file() => {
                    tree.add(
                        entry.path().strip_prefix(base)?,
                        TreeFile::Copy(entry.path().into()),
                    )?;
                }
                Ok(entry) => {
                    export.left_out.push(format!("{}: no regular file", show_path(entry.path())))
                }
                Err(error) => export.left_out.push(error.to_string()),
            }
        }
    }
    let name = given.strip_prefix(base)?;
    check_copy(exporter, &tree, name)?;
    export.tree.add_below(FOLDER, tree)?;
    Ok(Path::new(FOLDER).join(name))
}

/// Returns the files and folders that the suite's settings name.
fn named_paths(problem: &Problem) -> Vec<&PathBuf> {
    let own = &problem.settings;
    let programs = [&own.checker, &own.interactor, &own.reference, &own.validator];
    let programs =
        programs.into_iter().flatten().filter_map(ProgramSpec::path).chain(generators(problem));
    let paths = programs.chain(&own.files).chain(own.programs.assembly.provided_paths());
    // A copy with the suite's constants filled in is made again from the suite.
    let copies = problem.suite.constants.as_ref().map(|constants| constants.folder());
    paths.filter(|path| copies.is_none_or(|copies| !path.starts_with(copies))).collect()
}

fn is_litter(entry: &DirEntry) -> bool {
    entry.file_name() == ".git" || entry.path().join("CACHEDIR.TAG").exists()
}

/// Returns an absolute path without `..`, in which links keep their names.
fn plain_path(path: &Path) -> Result<PathBuf> {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    Ok(plain)
}

/// Makes sure that the copy stands by itself, and is judged as the original is.
fn check_copy(exporter: &Exporter<'_>, tree: &Tree, name: &Path) -> Result<()> {
    let scratch = scratch_folder()?;
    tree.write_into(scratch.path(), &Default::default())?;
    let copies =
        (exporter.load)(&scratch.path().join(name)).context("the autograder would not run")?;
    let top = plain_path(scratch.path())?;
    for copy in &copies {
        let home = if copy.suite.unpacked.is_some() { folder_of(&copy.suite.root) } else { &top };
        for path in named_paths(copy) {
            ensure!(
                plain_path(path)?.starts_with(home),
                "suite {} names {}, which will not be there on Gradescope; put it beside the \
                 cases, and give its path from there",
                copy.suite.name,
                show_path(path)
            );
        }
    }
    let describe = |problem: &Problem| {
        let any_program = ProgramSpec::Command("true".to_owned());
        let recipe = plan::of_spec(exporter.builder, &any_program, &problem.settings.tools)?;
        let identity = judge::identity::of_run(problem, &recipe)?;
        Ok((problem.suite.name.clone(), problem.settings.programs.limits, identity))
    };
    let describe_all =
        |problems: &[Problem]| problems.iter().map(describe).collect::<Result<Vec<_>>>();
    ensure!(
        describe_all(&copies)? == describe_all(exporter.problems)?,
        "a copy of the suite is not judged as the suite is; keep all its files in its own folder"
    );
    Ok(())
}
