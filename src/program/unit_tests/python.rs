//! The commands for pytest, unittest and doctest.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde_json::json;

use super::listing::ANSWER;
use super::visible::Split;
use super::{Commands, Context};
use crate::files::shell_quote;
use crate::files::text::names::{file_name, stem};
use crate::frameworks::python::{DOCSTRINGS, HARNESS, LIBRARIES, LISTER, SPLITTER};
use crate::frameworks::{Harness, OWN_FOLDER, SuiteFile, Test, TestFile, has_test_name};

/// Where a distribution's packages go, if `python3` on `PATH` is another installation.
const SYSTEMS_PYTHON: &str = "/usr/bin/python3";

pub(super) struct Listed {
    pub tests: Vec<Test>,
    pub wanted: Vec<String>,
    /// The suite has every module that its tests import.
    pub is_whole: bool,
}

#[derive(serde::Deserialize)]
struct ListingReply {
    /// Each with whether the tests cannot do without it.
    missing: BTreeMap<String, bool>,
    tests: Vec<Vec<Test>>,
}

pub(super) fn commands(context: Context<'_>) -> Result<Commands> {
    let (python, framework) = (interpreter(context)?, context.source.framework.name);
    let mut files = Vec::from(HARNESS.map(|(name, text)| SuiteFile::own(name, text)));
    // Tests may open their data from the top of the submission, or from beside themselves.
    let data = context
        .given
        .iter()
        .filter(|file| Harness::of(&file.name).is_none() && !context.tests.folder.is_empty());
    let at_top = data.filter_map(|file| {
        Some(SuiteFile {
            name: file.name.strip_prefix(&context.tests.folder)?.to_owned(),
            ..file.clone()
        })
    });
    files.extend(at_top.filter(|file| context.own.iter().all(|own| own.name != file.name)));
    let run = format!("exec {python} -B {OWN_FOLDER}/{} {framework}", HARNESS[0].0);
    Ok(Commands { run, files, ..Commands::default() })
}

/// Returns the first Python that has the suite's frameworks.
fn interpreter(context: Context<'_>) -> Result<String> {
    let usual = shell_quote(&context.language.run[0]);
    let Some(source) =
        context.tests.sources.iter().find(|source| source.framework.name == "pytest")
    else {
        return Ok(usual);
    };
    let line = format!(
        "for python in {usual} {SYSTEMS_PYTHON}; do \
         $python -c 'import pytest' 2>/dev/null && printf %s $python >{ANSWER} && exit; done; : >{ANSWER}"
    );
    Some(context.ask_for_text(&line, &[])?)
        .filter(|found| !found.is_empty())
        .ok_or_else(|| source.framework.missing())
}

fn ask<T: serde::de::DeserializeOwned>(
    context: Context<'_>,
    (name, script): (&str, &str),
    request: &serde_json::Value,
    files: &[SuiteFile],
) -> Result<T> {
    let own =
        HARNESS.into_iter().chain([(name, script)]).map(|(name, text)| SuiteFile::own(name, text));
    let files = Vec::from_iter(
        own.chain([SuiteFile::own("request.json", request.to_string())])
            .chain(files.iter().cloned()),
    );
    let line = format!("{} -B {OWN_FOLDER}/{name} >/dev/null", interpreter(context)?);
    Ok(serde_json::from_str(&context.ask_for_text(&line, &files)?)?)
}

fn sources<'a>(context: Context<'a>) -> impl Iterator<Item = (usize, &'a TestFile)> + Clone {
    context
        .tests
        .sources
        .iter()
        .enumerate()
        .filter(|(_, source)| source.framework.harness == Harness::Python)
}

/// A module's own doctests are run on the student's module. Returns a file of its docstrings for
/// each such source.
pub(super) fn docstrings(context: Context<'_>) -> Result<Vec<(usize, SuiteFile)>> {
    let modules =
        Vec::from_iter(sources(context).filter(|&(at, TestFile { name, framework, .. })| {
            let has_code = || {
                context
                    .tests
                    .file(at)
                    .text()
                    .lines()
                    .any(|line| line.starts_with("def ") || line.starts_with("class "))
            };
            framework.name == "doctest"
                && name.ends_with(".py")
                && !has_test_name(name)
                && !name.starts_with(DOCSTRINGS)
                && has_code()
        }));
    if modules.is_empty() {
        return Ok(Vec::new());
    }
    let files = Vec::from_iter(modules.iter().map(|&(at, _)| context.tests.file(at).clone()));
    let request = json!({ "docstrings": Vec::from_iter(files.iter().map(|file| &file.name)) });
    let texts: BTreeMap<String, String> = ask(context, SPLITTER, &request, &files)?;
    let of_module = |file: &SuiteFile| SuiteFile {
        name: format!("{DOCSTRINGS}{}", file_name(&file.name)),
        ..file.with_text(&texts[&file.name])
    };
    Ok(modules.iter().map(|&(at, _)| at).zip(files.iter().map(of_module)).collect())
}

pub(super) fn list(context: Context<'_>) -> Result<Listed> {
    let all = Vec::from_iter(sources(context));
    let ListingReply { missing, tests } = list_in(context, &all, context.given)?;
    let lacked = LIBRARIES.iter().find(|(module, _)| missing.get(*module) == Some(&true));
    if let Some((module, package)) = lacked {
        bail!(
            "the tests import {module}, which is not installed; install it with `pip install {package}`"
        );
    }
    let tests = all.iter().zip(tests).flat_map(|(&(source, _), tests)| {
        tests.into_iter().map(move |test| Test { source, ..test })
    });
    let own = missing.keys().filter(|name| LIBRARIES.iter().all(|(module, _)| module != name));
    Ok(Listed {
        tests: tests.collect(),
        wanted: own.map(|module| format!("{module}.py")).collect(),
        is_whole: !missing.values().any(|&is_needed| is_needed),
    })
}

fn list_in(
    context: Context<'_>,
    sources: &[(usize, &TestFile)],
    files: &[SuiteFile],
) -> Result<ListingReply> {
    let teachers = files.iter().filter(|file| !file.is_lent && file.name.ends_with(".py"));
    // What a doctest imports stands in its text.
    let examples = sources.iter().filter(|(_, source)| source.framework.name == "doctest");
    let modules = examples.flat_map(|&(at, source)| match source.name.strip_prefix(DOCSTRINGS) {
        Some(module) if module.ends_with(".py") => vec![stem(module).to_owned()],
        _ => imported(&context.tests.file(at).text()),
    });
    let request = json!({
        "sources": Vec::from_iter(sources.iter().map(|(_, source)| (&source.name, source.framework.name))),
        "teachers": Vec::from_iter(teachers.map(|file| &file.name)),
        "modules": Vec::from_iter(modules),
    });
    ask(context, LISTER, &request, files)
}

fn imported(examples: &str) -> Vec<String> {
    let lines = examples.lines().map(|line| line.trim_start().trim_start_matches(">>> "));
    let names = lines.filter_map(|line| {
        line.strip_prefix("import ")
            .or(line.strip_prefix("from ").filter(|rest| rest.contains(" import ")))
    });
    names
        .filter_map(|rest| rest.split([' ', '.', ',']).next())
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Cuts the files down to the visible tests, and lists those again to see that it worked.
pub(super) fn split(context: Context<'_>) -> Result<Split> {
    let (tests, files) = (&context.tests.tests, context.given);
    let active = |source: usize| tests.iter().filter(move |test| test.source == source);
    let ids_in = |file: &SuiteFile| {
        let source = sources(context).find(|(_, source)| source.name == file.name);
        let tests = source.into_iter().flat_map(|(source, _)| active(source));
        BTreeMap::from_iter(tests.map(|test| (&test.id, !test.is_hidden && !test.is_off)))
    };
    let python = files.iter().filter(|file| file.name.ends_with(".py"));
    let request =
        json!({ "tests": BTreeMap::from_iter(python.map(|file| (&file.name, ids_in(file)))) });
    let texts: BTreeMap<String, String> = ask(context, SPLITTER, &request, files)?;
    let cut = |file: &SuiteFile| match texts.get(&file.name) {
        Some(text) => Some(file.with_text(text)),
        None => Some(file.clone()).filter(|file| !file.name.ends_with(".py")),
    };
    let visible = |source: usize| {
        BTreeSet::from_iter(
            active(source)
                .filter(|test| !test.is_hidden && !test.is_off)
                .map(|test| function_of(&test.id)),
        )
    };
    let open = Vec::from_iter(sources(context).filter(|&(source, _)| !visible(source).is_empty()));
    if open.is_empty() {
        return Ok(Split { texts, mixed: Vec::new() });
    }
    let listed = list_in(context, &open, &Vec::from_iter(files.iter().filter_map(cut)))?.tests;
    let is_mixed = |&(&(source, _), ref left): &(&(usize, &TestFile), Vec<Test>)| {
        let left = BTreeSet::from_iter(left.iter().map(|test| function_of(&test.id)));
        let mut hidden = active(source).filter(|test| test.is_hidden && !test.is_off);
        hidden.any(|test| left.contains(function_of(&test.id)))
            || !left.is_superset(&visible(source))
    };
    let mixed =
        open.iter().zip(listed).filter(is_mixed).map(|((_, source), _)| source.name.clone());
    Ok(Split { mixed: mixed.collect(), texts })
}

/// Returns a test's id without the number of its parameters.
fn function_of(id: &str) -> &str {
    id.split('[').next().unwrap_or(id)
}
