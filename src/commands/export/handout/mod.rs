//! A suite for students: the visible cases, and what it takes to judge them.
//!
//! It is written anew from the neutral suite, so nothing gets in that was not asked for.

mod cases;
mod groups;
mod leaks;
mod settings;
mod unit_tests;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

pub(crate) use self::leaks::Overlap;
use self::leaks::Secrets;
use super::program::ProgramFiles;
use super::tree::TreeFile;
use super::{Export, Exporter, Tree, inexpressible, kattis, unusual_procedure};
use crate::files::{file_identity, is_ignored_name, scratch_folder};
use crate::judge::Problem;
use crate::model::units::{abridged_list, count};
use crate::suite::{Case, Procedure};

const TARGET: &str = "a handout";
const README: &str = "README.md";
const MOST_NAMES: usize = 10;

pub(crate) fn handout(exporter: &Exporter<'_>, overlap: Overlap) -> Result<Export> {
    // One exercise must not give away another's secrets either.
    let secrets = Secrets::of(exporter, overlap)?;
    let mut export = Export::default();
    for problem in exporter.problems {
        let (name, mut left_out) = (&problem.suite.name, Vec::new());
        let cases = choose_cases(problem, &secrets, &mut left_out)?;
        if cases.is_empty() {
            left_out.push("the whole suite, as no case remains".to_owned());
        } else {
            let tree = leaks::check_provided(problem, overlap)
                .and_then(|()| write_suite(exporter, problem, &cases, &secrets, &mut left_out))
                .with_context(|| format!("suite {name}"))?;
            list_the_rest(problem, &tree, &mut left_out)?;
            export.tree.add_below(if exporter.problems.len() > 1 { name } else { "" }, tree)?;
            export.cases += cases.len();
            if problem.has_checker() {
                export.notes.push(format!("students can read the program that judges {name}"));
            }
            if problem.settings.programs.assembly.provided_paths().next().is_some() {
                let note = format!("students can read the files that {name} adds to submissions");
                export.notes.push(note);
            }
        }
        let label = exporter.label(problem);
        export.left_out.extend(left_out.iter().map(|line| format!("{label}{line}")));
    }
    ensure!(
        export.cases > 0,
        "there is no case to hand out; `hidden = false`, in a group or at the top of a \
         problem.toml, shows hidden ones. Left out:\n{}",
        export.left_out.join("\n")
    );
    export.tree.add(README, TreeFile::text(readme(exporter, export.cases)))?;
    Ok(Export { seen: Some(export.cases), ..export })
}

fn readme(exporter: &Exporter<'_>, handed_out: usize) -> String {
    let all: usize = exporter.problems.iter().map(|problem| problem.suite.cases.len()).sum();
    let rest = match all - handed_out {
        0 => "No case is hidden.".to_owned(),
        hidden => format!(
            "Your work is also judged on {}, so test it further yourself.",
            count(hidden, "hidden case")
        ),
    };
    let of_exercise = |problem: &Problem| {
        let program = problem.settings.programs.assembly.program.as_ref()?;
        Some(format!("\nFor {}, your file is called {program}", problem.suite.name))
    };
    let rest = rest + &String::from_iter(exporter.problems.iter().filter_map(of_exercise));
    format!(
        "This holds {} to check your work with. Install casejudge, and run\n\n\
         \x20   casejudge run HANDOUT PROGRAM\n\n\
         HANDOUT is this folder or its zip, and PROGRAM is your source file or your folder.\n\
         AC means that a case passed. A failure shows what was expected, and what you gave.\n\n{rest}\n",
        count(handed_out, "case")
    )
}

fn choose_cases<'a>(
    problem: &'a Problem,
    secrets: &Secrets,
    left_out: &mut Vec<String>,
) -> Result<Vec<&'a Case>> {
    let (mut chosen, mut hidden, mut unanswered) = (Vec::new(), Vec::new(), Vec::new());
    let stand_ins = problem.suite.stand_ins.iter().map(|case| (&case.name, case));
    let stand_ins = HashMap::<_, _>::from_iter(stand_ins);
    for own in &problem.suite.cases {
        let case = stand_ins.get(&own.name).copied().unwrap_or(own);
        if case.hidden {
            hidden.push(&case.name);
        } else if problem.lacks_answer(case) {
            unanswered.push(&case.name);
        } else if !case.tests.is_empty() {
            chosen.push(case);
        } else if let Some(leak) = secrets.leak_in_case(case)? {
            left_out.push(format!("the case {}: {leak}", case.name));
        } else {
            chosen.push(case);
        }
    }
    let lines = listing(&hidden, "hidden case").into_iter();
    left_out.splice(..0, lines.chain(listing(&unanswered, "unanswered case")));
    Ok(chosen)
}

fn write_suite(
    exporter: &Exporter<'_>,
    problem: &Problem,
    cases: &[&Case],
    secrets: &Secrets,
    left_out: &mut Vec<String>,
) -> Result<Tree> {
    let is_managed = matches!(problem.suite.procedure, Procedure::Managed { .. });
    if let Some(feature) = unusual_procedure(problem).filter(|_| !is_managed) {
        return Err(inexpressible(TARGET, feature));
    }
    let tools = ProgramFiles::of_judging(problem, exporter.builder)?;
    let is_package = kattis::needs_package(problem, cases);
    let mut tree = if is_package {
        left_out.extend(problem.suite.groups.first().map(|_| "the groups and their points".into()));
        kattis::sample_package(problem, cases, exporter.builder)
            .context("only a Kattis package can state how it is judged")?
    } else {
        settings::write(problem, cases, &tools, groups::tables(problem, cases, left_out))?
    };
    let own =
        HashSet::<&Path>::from_iter(cases.iter().flat_map(|case| case.files()).map(|file| &**file));
    for file in tree.originals().filter(|file| !(is_package && own.contains(file))) {
        ensure!(
            !problem.suite.hides_by_name(file),
            "every case needs {}, which its name hides; rename it, or put `hidden = false` at the \
             top of problem.toml and `hidden = true` in the groups to hide",
            problem.suite.show(file)
        );
        if let Some(leak) = secrets.leak_in_file(file)? {
            bail!("every case needs a file that students must not get: {leak}");
        }
    }
    let (tests, cases): (Vec<&Case>, Vec<&Case>) =
        cases.iter().partition(|case| !case.tests.is_empty());
    if !is_package {
        cases.iter().try_for_each(|case| cases::write(case, problem, &mut tree))?;
    }

    let scratch = scratch_folder()?;
    tree.write_into(scratch.path(), &Default::default())?;
    let loaded = (exporter.load)(scratch.path()).context("the handout would not run")?;
    let loaded = Vec::from_iter(loaded.iter().flat_map(|problem| &problem.suite.cases));
    let (loaded_tests, loaded): (Vec<&Case>, Vec<&Case>) =
        loaded.iter().partition(|case| !case.tests.is_empty());
    if !is_package {
        cases::check_same(&cases, &loaded)?;
    }
    // Parameters that come from the solution are not known without it.
    let functions = |cases: &[&Case]| {
        HashSet::<_>::from_iter(
            cases.iter().map(|case| case.name.split('[').next().map(str::to_owned)),
        )
    };
    ensure!(
        functions(&tests) == functions(&loaded_tests),
        "the handout would have other tests than the suite"
    );
    ensure!(loaded.len() == cases.len(), "the handout would have other cases than the suite");
    Ok(tree)
}

/// Names the suite's programs and other files that the handout lacks.
fn list_the_rest(problem: &Problem, tree: &Tree, left_out: &mut Vec<String>) -> Result<()> {
    let suite = &problem.suite;
    let programs = leaks::private_programs(problem)?;
    for alike in programs.chunk_by(|a, b| a.0 == b.0) {
        let names = Vec::from_iter(alike.iter().map(|(_, path)| suite.show(path)));
        left_out.extend(listing(&names, alike[0].0));
    }
    let settings = suite.root.join(settings::FILE);
    let cases = suite.cases.iter().flat_map(Case::files).chain([&settings]).map(|path| &**path);
    let of_tests = suite.tests.as_ref().map(|tests| tests.handout()).unwrap_or_default();
    let named = cases
        .chain(of_tests.iter().map(|file| &*file.path))
        .chain(tree.originals())
        .chain(programs.iter().map(|(_, path)| &**path));
    let named = HashSet::<_>::from_iter(named.filter_map(file_identity));
    let walk = WalkDir::new(&suite.root).min_depth(1).sort_by_file_name().into_iter();
    let others = walk.filter_entry(|entry| {
        !is_ignored_name(&entry.file_name().to_string_lossy())
            && file_identity(entry.path()).is_some_and(|identity| !named.contains(&identity))
    });
    let described = suite.cases.iter().filter(|case| case.description.is_some());
    let described =
        HashSet::<_>::from_iter(described.map(|case| case.path().with_extension("desc")));
    let others = others
        .flatten()
        .filter(|entry| entry.path().is_file() && !described.contains(entry.path()));
    let others = Vec::from_iter(others.map(|entry| suite.show(entry.path())));
    left_out.extend(listing(&others, "other file"));
    Ok(())
}

/// Returns a line such as `2 hidden cases: a, b`, if there are any names.
fn listing(names: &[impl Display], noun: &str) -> Option<String> {
    let list = abridged_list(names.iter(), MOST_NAMES);
    (!names.is_empty()).then(|| format!("{}: {list}", count(names.len(), noun)))
}
