//! Compiling the JUnit tests of a whole class in one JVM, as `batch` does for plain programs.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::java::{CLASSES, JAVAC, Javac};
use super::{PlannedPart, TestRecipe, plan_part};
use crate::exec::Runner;
use crate::files::lock::lock;
use crate::frameworks::Harness;
use crate::program::Builder;
use crate::program::batch::{self, Compilation, FEWEST, MOST, java::DRIVER};
use crate::program::project::building::cache_key;

/// Puts the parts of `first` and of other expected submissions into the cache, as far as they compile.
pub(super) fn compile_with_others(
    builder: &Builder,
    first: &TestRecipe,
    runner: &Runner,
) -> Result<()> {
    lock(&builder.pending_tests).retain(|other| !std::ptr::eq(&**other, first));
    let unbuilt = |recipe: &TestRecipe| {
        let tests = &recipe.tests;
        let parts = tests
            .parts
            .iter()
            .filter(|part| tests.sources[part.source].framework.harness == Harness::Java);
        let planned = parts.filter_map(|part| plan_part(builder, recipe, part, runner).ok());
        let is_due = |part: &PlannedPart| {
            part.javac.is_some() && !builder.cache.has(&cache_key(builder, &part.project))
        };
        Vec::from_iter(planned.filter(is_due))
    };
    let is_plain = !builder.policy.is_loosened() && first.settings.assembly.build.is_none();
    let mut parts = if is_plain { unbuilt(first) } else { Vec::new() };
    if parts.is_empty() {
        return Ok(());
    }
    let turn = batch::take_turn(builder)?;
    let mut pending = lock(&builder.pending_tests);
    let is_alike =
        |other: &mut std::sync::Arc<TestRecipe>| std::sync::Arc::ptr_eq(&other.tests, &first.tests);
    let others = Vec::from_iter(pending.extract_if(.., is_alike).take(MOST / parts.len()));
    drop((pending, turn));
    parts.extend(others.iter().flat_map(|other| unbuilt(other)));
    let Some(model) = parts[0].project.control.as_ref().filter(|_| parts.len() >= FEWEST) else {
        return Ok(());
    };
    let Some(mut command) = (DRIVER.command)(model) else { return Ok(()) };
    command.readable.extend(parts.iter().flat_map(|part| part.project.readable.clone()));
    let all = parts.iter().filter_map(|PlannedPart { project, javac, .. }| {
        let javac = javac.as_ref()?;
        Some(Compilation {
            key: cache_key(builder, project),
            sources: &project.sources,
            arguments: Box::new(move |sources, out| arguments(javac, sources, out)),
            output_among_copies: Some(CLASSES),
        })
    });
    batch::compile_all(builder, (&DRIVER, model, command), &Vec::from_iter(all), runner)
}

fn arguments(javac: &Javac, folder: &Path, out: &Path) -> Vec<OsString> {
    let within = |name: &String| folder.join(name).into_os_string();
    let class_path = Vec::from_iter(javac.class_path.iter().map(within)).join(":".as_ref());
    let flags = JAVAC.split(' ').skip(1).filter(|word| !word.starts_with("-J")).chain([
        "-sourcepath",
        "",
        "-cp",
    ]);
    let places = [class_path, "-d".into(), out.into()];
    flags.map(OsString::from).chain(places).chain(javac.sources.iter().map(within)).collect()
}
