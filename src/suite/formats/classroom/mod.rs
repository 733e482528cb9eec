//! The tests of GitHub Classroom and of Classroom 50: shell lines that run in a student's repository.

mod autograding_json;
mod classroom50;
mod commands;
mod needs;
mod plan;
mod pytest;
mod runner;
mod steps;
mod teachers_files;
mod workflow;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::classroom50::Bundle;
use self::plan::{Plan, reads_bundle};
use self::runner::{BUNDLE, BUNDLE_VARIABLE};
use self::steps::Step;
use self::workflow::{GRADERS, OLDER_GRADER};
use super::course::{self, give_points, read_answers};
use super::{FolderFormat, Loading, suite_of};
use crate::model::units::{MIB, abridged_list, show_size};
use crate::settings::Layer;
use crate::suite::origin::Origin;
use crate::suite::{Case, Part, Source, Suite};
use crate::text::{clean, has_extension, start_of_file, visible};

pub(super) const FORMAT: FolderFormat = FolderFormat {
    name: "classroom",
    files: &[WORKFLOW],
    detect: |folder| file_in(folder).is_some() && !course::holds_plain_cases(folder),
    load,
};

const JSON: &str = ".github/classroom/autograding.json";
const WORKFLOW: &str = ".github/workflows/classroom.yml";
const CLASSROOM_50: &str = "tests.json";
const LARGEST_FILE: u64 = 4 * MIB;

/// A workflow that has graders wins, since GitHub then never reads the older file.
pub(super) fn file_in(folder: &Path) -> Option<PathBuf> {
    let [workflow, json, fifty] = [WORKFLOW, JSON, CLASSROOM_50].map(|name| folder.join(name));
    // A template that moved to Classroom 50 often keeps its old files.
    if classroom50::has_tests(&fifty) {
        return Some(fifty);
    }
    if uses(&workflow, &GRADERS) { Some(workflow) } else { json.is_file().then_some(json) }
}

fn uses(workflow: &Path, actions: &[&str]) -> bool {
    let is_use = |line: &str| {
        actions.iter().any(|action| line.contains(action)) && !line.trim_start().starts_with('#')
    };
    let has_use = |start: Vec<u8>| String::from_utf8_lossy(&clean(&start)).lines().any(is_use);
    workflow.is_file() && start_of_file(workflow, LARGEST_FILE).is_ok_and(has_use)
}

fn read_file(path: &Path, shown: &str) -> Result<String> {
    ensure!(
        !path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_FILE),
        "{shown} is larger than the limit of {}; put long inputs and outputs into files",
        show_size(LARGEST_FILE)
    );
    read_answers(path, shown)
}

fn is_shell_script(name: &Path, text: &str) -> bool {
    let first = text.lines().next().filter(|line| line.starts_with("#!"));
    first.is_some_and(|line| line.contains("sh")) || has_extension(name, &["sh"])
}

fn load(loading: &mut Loading<'_>) -> Result<Suite> {
    let folder = course::folder_of(loading);
    let Loading { origin, stated, warnings, .. } = loading;
    let file = file_in(&folder).with_context(|| {
        format!(
            "{} has no {WORKFLOW} with graders, no {JSON}, and no {CLASSROOM_50} of Classroom 50",
            origin.show(&folder)
        )
    })?;
    let shown = origin.show(&file);
    let mut files = teachers_files::list(origin, &folder)?;
    files.retain(|name| name != JSON && folder.join(name) != file);
    let mut plan = Plan::new(file.ends_with(CLASSROOM_50) && stated.time_limit.is_none());
    for step in read_steps(&Bundle { origin, folder: &folder, files: &files }, &file, warnings)? {
        let added = match step {
            Step::Pytest(whole) => found_by_pytest(origin, &folder, &files, warnings)
                .and_then(|names| plan.add_pytest(&whole, &names)),
            step => plan.add(step),
        };
        added.with_context(|| shown.clone())?;
    }
    ensure!(!plan.cases.is_empty(), "{shown} has no test");
    let texts = HashSet::<_>::from_iter(plan.cases.iter().flat_map(Case::files));
    files.retain(|name| !texts.contains(&folder.join(name)));

    let lines = plan.lines.clone();
    let lines = Vec::from_iter(lines.iter().map(String::as_str));
    let mut teachers = teachers_files::choose(&folder, &files, &lines);
    // The files of a bundle are for the teacher alone, so none goes among a student's.
    let is_bundle = lines.iter().any(|line| line.contains(BUNDLE_VARIABLE));
    if is_bundle {
        (teachers.tests, teachers.unclear) = (files.clone(), Vec::new());
    }
    let is_settled = |file: &PathBuf| {
        stated.files.iter().flatten().any(|given| folder.join(file).starts_with(given))
    };
    teachers.unclear.retain(|file| !is_settled(file));
    if !teachers.unclear.is_empty() {
        warnings.push(format!(
            "students' own copies are used of {}; name any that is part of the tests in `files` \
             in a problem.toml",
            origin.show_some(teachers.unclear.iter().map(|file| folder.join(file)))
        ));
    }
    let needs = needs::of(&folder, &lines, &files, &teachers.tests);
    let place = Path::new(if is_bundle { BUNDLE } else { "" });
    let given = teachers.tests.iter().map(|name| (place.join(name), plan.source(&folder, name)));
    let given: Vec<(PathBuf, Source)> = given.collect();
    // A script that lost its installs still hides a case by its name.
    let sources = teachers.tests.iter().zip(&given);
    let rewritten = sources.filter(|(_, (_, source))| source.path().is_none());
    let rewritten = Vec::from_iter(rewritten.map(|(name, _)| folder.join(name)));
    plan.relied_on.extend(needs.installs);
    if !plan.relied_on.is_empty() {
        warnings.push(format!(
            "{shown}: not run, for want of the network or sudo: {}; \
             see to it that this machine has what the tests need",
            abridged_list(plan.relied_on.iter().map(|text| format!("`{}`", visible(text))), 20)
        ));
    }
    for case in &mut plan.cases {
        let Some(script) = &mut case.invocation.script else { continue };
        if !is_bundle || reads_bundle(script) {
            case.invocation.files.extend_from_slice(&given);
            case.read_from.extend(rewritten.iter().map(|path| (Part::Invocation, path.clone())));
        }
        script.needs.clone_from(&needs.names);
        script.setup += &format!("\nrm -f {JSON} {WORKFLOW}");
        if file.ends_with(CLASSROOM_50) {
            script.setup += &format!(" {CLASSROOM_50}\nexport {BUNDLE_VARIABLE}=\"$PWD/{BUNDLE}\"");
        }
        if needs.installs_own_package {
            script.setup += "\nexport PYTHONPATH=\"${PYTHONPATH:+$PYTHONPATH:}$PWD/src:$PWD\"";
        }
    }
    let settings = Layer {
        as_submitted: true,
        keeps_history: needs.reads_history,
        raw_input: Some(true),
        ..Layer::default()
    };
    let mut suite = suite_of(plan.cases, settings);
    suite.rules.extend(plan.rules);
    if plan.points.iter().any(|&points| points > 0.0) {
        give_points(&mut suite, plan.points);
    }
    Ok(suite)
}

fn read_steps(bundle: &Bundle<'_>, file: &Path, warnings: &mut Vec<String>) -> Result<Vec<Step>> {
    let read = |name: &str| {
        let shown = bundle.origin.show(&bundle.folder.join(name));
        anyhow::Ok((read_file(&bundle.folder.join(name), &shown)?, shown))
    };
    let of_json =
        || read(JSON).and_then(|(text, shown)| autograding_json::read(&text).context(shown));
    if file.ends_with(CLASSROOM_50) {
        let (text, shown) = read(CLASSROOM_50)?;
        return classroom50::read(&text, bundle, warnings).context(shown);
    }
    if file.ends_with(WORKFLOW)
        || uses(&bundle.folder.join(WORKFLOW), &[&format!("{OLDER_GRADER}@")])
    {
        let (text, shown) = read(WORKFLOW)?;
        return workflow::read(&text, &of_json, warnings).context(shown);
    }
    Ok(of_json()?.into_iter().map(Step::Test).collect())
}

fn found_by_pytest(
    origin: &Origin,
    folder: &Path,
    files: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<Vec<String>> {
    let files = files.iter().filter(|file| pytest::is_test_file(file));
    let names = pytest::tests(origin, folder, files, warnings)?;
    ensure!(!names.is_empty(), "the Python grader finds no test in a test_*.py or *_test.py");
    Ok(names)
}
