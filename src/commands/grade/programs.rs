//! The students' programs that a grading folder keeps.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::outputs::{RESULTS, SOURCES};
use crate::files::{Cannot, show_path};
use crate::judge::Problem;
use crate::program::{Builder, Entry, Languages, Owner, Recipe, Rules, plan, resolve, unit_tests};

/// Returns each student's program for one exercise. Work that makes no program is left out.
pub(crate) fn programs_in(
    folder: &Path,
    problem: &Problem,
    builder: &Builder,
) -> Result<Vec<(String, Recipe)>> {
    let results = crate::report::results::load(&folder.join(RESULTS))?;
    let (exercises, name) =
        (BTreeSet::from_iter(results.runs.iter().map(|run| &*run.suite)), &problem.suite.name);
    // An assignment names its exercises by their paths within it.
    let exercise = exercises
        .iter()
        .filter(|own| *own == name || problem.suite.root.ends_with(own))
        .max_by_key(|own| own.len());
    ensure!(
        exercises.len() <= 1 || exercise.is_some(),
        "{} has no exercise {name}, but {}; name the folder of one of those",
        show_path(folder),
        Vec::from_iter(exercises.iter().copied()).join(", ")
    );
    let below = exercise.filter(|_| exercises.len() > 1).unwrap_or(&"");
    let settings = &problem.settings.programs;
    let languages = &Languages::new(&settings.languages)?;
    let of_student = |student: Entry| {
        let handed_in = entries(&student.path.join(below))?;
        let program = || {
            let rules = Rules { owner: Owner::Student, languages, assembly: &settings.assembly };
            let (resolution, choice) = resolve(&handed_in, rules)?;
            plan::of_resolved(builder, &resolution, choice, languages, settings)
        };
        let Some(tests) = &settings.tests else { return Ok((student.name, program()?)) };
        let program = (!tests.stand_alone).then(program).transpose()?;
        anyhow::Ok((
            student.name,
            unit_tests::plan_tests(builder, &handed_in, program, (tests, settings))?.0,
        ))
    };
    Ok(entries(&folder.join(SOURCES))?
        .into_iter()
        .filter_map(|student| of_student(student).ok())
        .collect())
}

fn entries(folder: &Path) -> Result<Vec<Entry>> {
    let paths = fs::read_dir(folder).cannot("read", folder)?.map(|entry| Ok(entry?.path()));
    let paths = paths.collect::<Result<BTreeSet<_>>>()?.into_iter();
    Ok(paths
        .map(|path| Entry {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            path,
        })
        .collect())
}
