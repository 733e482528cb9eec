//! Example programs in `submissions/VERDICT/`, as Kattis packages and plain suites keep them.

mod folders;
mod tag;
mod yaml;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::GlobMatcher;
use serde_json::Value;

use super::discovery::origin::{entries, read_yaml};
use super::settings_file::{LARGEST_SETTINGS, check_size};
use super::settings_text::SettingsText;
use crate::files::text::excerpt;
use crate::files::{Cannot, has_extension};
use crate::model::Verdict;
use crate::suite::names::{file_name, name_in};
use crate::suite::{Example, Requirement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// A program that is too slow may also be wrong on other cases, and so on.
    Lenient,
    Strict,
}

/// Returns the examples in natural order.
pub(super) fn read(root: &Path, strictness: Strictness) -> Result<Vec<Example>> {
    let (top, file) = (root.join("submissions"), root.join(yaml::FILE));
    check_size(&file, yaml::FILE, LARGEST_SETTINGS)?;
    let whole = if file.is_file() { read_yaml(&file, yaml::FILE)? } else { Value::Null };
    let stated = yaml::parse(&whole).context(yaml::FILE)?;
    let may_score_nothing = accepts_any_score(root);
    let example = |folder: &str, name: String, path: PathBuf| {
        let row = folders::of_folder(folder);
        let mut requirements = requirements(folder, &name, &stated, strictness);
        requirements
            .iter_mut()
            .for_each(|requirement| requirement.is_partial &= !may_score_nothing);
        // As in DOMjudge, a tag does not overrule a folder that is named for one verdict.
        if row.is_none_or(|row| row.required.len() > folders::CRASHES.len()) {
            requirements.extend(tag::requirement(&path));
        }
        let main = yaml::entry_point(&whole, &name).map(|entry| main_file(&path, entry));
        Example {
            is_accepted: row.is_some_and(|folder| folder.required == [Verdict::Ac]),
            requirements: match requirements {
                none if none.iter().all(|requirement| !demands_anything(requirement)) => {
                    Err("it is in no folder named for a verdict, such as wrong_answer")
                }
                _ if is_python_2(&path) => Err("it is written in Python 2"),
                // Included code may bring the entry point.
                _ if main == Some(None) && !root.join("include").is_dir() => {
                    Err("its `entrypoint` names none of its files")
                }
                some => Ok(some),
            },
            name,
            path: main.flatten().unwrap_or(path),
        }
    };
    let mut examples = Vec::new();
    for path in if top.is_dir() { entries(&top).cannot("read", &top)? } else { Vec::new() } {
        let folder = file_name(&path);
        if path.is_dir() {
            let inside = entries(&path).cannot("read", &path)?.into_iter();
            let inside = inside.filter(|path| !is_switched_off(path));
            examples.extend(inside.map(|path| example(&folder, name_in(&top, &path).into(), path)));
        } else if path != file && !is_switched_off(&path) {
            examples.push(example("", folder, path));
        }
    }
    Ok(examples)
}

/// Whether BAPCtools passes over a program for its name.
pub(super) fn is_switched_off(program: &Path) -> bool {
    has_extension(program, &["template", "disabled"])
}

/// Whether a program that fails every case is still accepted, with no points. A validator that
/// scores is left aside, since under it a program may also fall short without failing a case.
fn accepts_any_score(root: &Path) -> bool {
    let read = |name| SettingsText::read(&root.join(name));
    read("data/secret/testdata.yaml")
        .is_some_and(|settings| settings.value("grader_flags").contains("always_accept"))
        && read("problem.yaml")
            .is_some_and(|settings| !settings.value("validation").contains("score"))
}

fn requirements(
    folder: &str,
    name: &str,
    stated: &[(GlobMatcher, Vec<Requirement>)],
    strictness: Strictness,
) -> Vec<Requirement> {
    let mut of_folder = folders::of_folder(folder).map(|row| {
        let tolerated = if strictness == Strictness::Strict { &[] } else { row.tolerated };
        Requirement {
            permitted: Some([&[Verdict::Ac], row.required, tolerated].concat()),
            required: Some(row.required.to_vec()),
            is_partial: row.is_partial,
            ..Requirement::default()
        }
    });
    let mut all = Vec::new();
    for (glob, own) in stated.iter().filter(|(glob, _)| yaml::covers(glob, name)) {
        // Under the folder's very name, keys replace the folder's instead of adding to them.
        if let Some(usual) = of_folder.as_mut().filter(|_| glob.glob().glob() == folder) {
            usual.permitted.take_if(|_| own[0].permitted.is_some());
            usual.required.take_if(|_| own[0].required.is_some());
        }
        all.extend(
            own.iter()
                .filter(|requirement| requirement.is_untimed || demands_anything(requirement))
                .cloned(),
        );
    }
    of_folder.into_iter().chain(all).collect()
}

fn demands_anything(it: &Requirement) -> bool {
    let verdicts = [&it.permitted, &it.required, &it.overall];
    verdicts.iter().any(|stated| stated.is_some()) || it.score.is_some() || it.unchecked.is_some()
}

/// Finds the file that an entry point names: by its path, or as a class such as `app.Main`.
fn main_file(program: &Path, entry: &str) -> Option<PathBuf> {
    if program.is_file() {
        return Some(program.to_owned());
    }
    let class = entry.rsplit('.').next().map(|name| name.strip_suffix("Kt").unwrap_or(name));
    let files = walkdir::WalkDir::new(program).sort_by_file_name().into_iter().flatten();
    let files = Vec::from_iter(files.map(|entry| entry.into_path()).filter(|path| path.is_file()));
    let is_class = |file: &&PathBuf| {
        file.file_stem().zip(class).is_some_and(|(stem, class)| stem.eq_ignore_ascii_case(class))
    };
    files.iter().find(|file| **file == program.join(entry)).or(files.iter().find(is_class)).cloned()
}

/// Older packages say so in the first line, and Python 3 would find false faults in them.
fn is_python_2(path: &Path) -> bool {
    let first_line = || File::open(path).map(|file| excerpt::head(file, 1).text);
    path.is_file()
        && first_line().is_ok_and(|line| line.starts_with("#!") && line.contains("python2"))
}
