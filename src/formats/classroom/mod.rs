//! The tests of GitHub Classroom and of Classroom 50: shell lines that run in a student's repository.

mod autograding_json;
mod classroom50;
mod commands;
mod needs;
mod plan;
mod probes;
mod runner;
mod steps;
mod teachers_files;
mod unit_tests;
mod workflow;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::classroom50::Bundle;
use self::plan::{Plan, reads_bundle};
use self::probes::Probes;
use self::runner::{BUNDLE, BUNDLE_VARIABLE};
use self::steps::Step;
use self::workflow::{GRADERS, OLDER_GRADER};
use super::course::{self, give_points, read_answers};
use super::defaults::suite_of;
use super::loader::{FolderFormat, Loading};
use crate::files::{clean, has_extension, start_of_file, visible};
use crate::frameworks::Harness;
use crate::model::units::{MIB, abridged_list, show_size};
use crate::settings::Layer;
use crate::suite::{Case, Part, Source, Suite};

pub(super) const FORMAT: FolderFormat = FolderFormat {
    name: "classroom",
    files: &[WORKFLOW],
    detect: |folder| file_in(folder).is_some(),
    course_file: Some(file_in),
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
    let (origin, stated) = (loading.origin, loading.stated);
    let file = file_in(&folder).with_context(|| {
        format!(
            "{} has no {WORKFLOW} with graders, no {JSON}, and no {CLASSROOM_50} of Classroom 50",
            origin.show(&folder)
        )
    })?;
    let shown = origin.show(&file);
    let mut files = teachers_files::list(origin, &folder)?;
    files.retain(|name| name != JSON && folder.join(name) != file);
    let steps = read_steps(&Bundle { origin, folder: &folder }, &file, loading.warnings)?;
    let (mut harnesses, mut named) = (Vec::new(), Vec::new());
    for step in &steps {
        match step {
            Step::Pytest(_, paths) => {
                harnesses.push(Harness::Python);
                named.extend_from_slice(paths);
            }
            Step::ClassroomTest(test) if test.junit_globs().is_some() => {
                harnesses.push(Harness::Java)
            }
            _ => {}
        }
    }
    let tests =
        (!harnesses.is_empty()).then(|| unit_tests::list(loading, &folder, &harnesses, &named));
    let tests = tests.transpose().with_context(|| shown.clone())?.unwrap_or_default();
    let mut plan = Plan::new(file.ends_with(CLASSROOM_50) && stated.time_limit.is_none(), tests);
    steps.into_iter().try_for_each(|step| plan.add(step)).with_context(|| shown.clone())?;
    let warnings = &mut *loading.warnings;
    ensure!(!plan.cases.is_empty(), "{shown} has no test");
    let commands = plan.cases.iter().filter(|case| case.tests.is_empty());
    let texts = HashSet::<_>::from_iter(commands.flat_map(Case::files));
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
    let is_of_tests =
        |file: &PathBuf| plan.tests.files.iter().any(|own| Path::new(&own.name) == file);
    teachers.unclear.retain(|file| !is_settled(file) && !is_of_tests(file));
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
    let probes = Probes::new(&given);
    // Unit tests bring their own files, in which the hidden ones are parted from the others.
    let is_theirs = |name: &Path| plan.tests.files.iter().any(|file| Path::new(&file.name) == name);
    let others = Vec::from_iter(
        given
            .iter()
            .filter(|(name, _)| !is_theirs(name) && Harness::of(&name.to_string_lossy()).is_none())
            .cloned(),
    );
    for (index, case) in plan.cases.iter_mut().enumerate() {
        if case.invocation.script.as_ref().is_some_and(|script| !is_bundle || reads_bundle(script))
        {
            if !plan.probed.get(&index).is_some_and(|command| probes.add_to(case, command)) {
                let is_command = case.tests.is_empty() || is_bundle;
                case.invocation.files.extend_from_slice(if is_command { &given } else { &others });
            }
            case.read_from.extend(rewritten.iter().map(|path| (Part::Invocation, path.clone())));
        }
    }
    let of_tests = plan.tests.sources.iter_mut().filter_map(|source| source.script.as_mut());
    for script in plan
        .cases
        .iter_mut()
        .filter_map(|case| case.invocation.script.as_deref_mut())
        .chain(of_tests)
    {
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
        drops_test_settings: probes.have(Harness::Python),
        raw_input: Some(true),
        ..Layer::default()
    };
    let has_tests = plan.cases.iter().any(|case| !case.tests.is_empty());
    plan.tests.stand_alone = plan.cases.iter().all(|case| !case.tests.is_empty());
    let mut suite = suite_of(plan.cases, settings);
    suite.tests = has_tests.then(|| plan.tests.into());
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
        return classroom50::read(&text, bundle).context(shown);
    }
    if file.ends_with(WORKFLOW)
        || uses(&bundle.folder.join(WORKFLOW), &[&format!("{OLDER_GRADER}@")])
    {
        let (text, shown) = read(WORKFLOW)?;
        return workflow::read(&text, &of_json, warnings).context(shown);
    }
    Ok(of_json()?.into_iter().map(Step::ClassroomTest).collect())
}
